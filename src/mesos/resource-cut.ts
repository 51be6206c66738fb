// Cuts what a task wants out of what is offered, so that the pieces keep their reservation and allocation.
import type { Resource } from '../generated/types.js';
import { firstInRanges } from './ranges.js';
import {
  commonAmount,
  isEmptyResource,
  lessAmount,
  rangesOf,
  rangesResource,
  reservedRole,
  scalarOf,
} from './resources.js';

export interface Demand {
  /** An entry with no reservation takes from any role, reserved parts first. One with a role takes only from it. */
  resources: readonly Resource[];
  /** How many ports of any number are wanted besides. */
  anyPorts?: number;
  /** Whether revocable resources may be used. */
  revocable?: boolean;
}

export type Cut =
  | { fits: true; taken: Resource[]; rest: Resource[]; /** The ports chosen for `anyPorts`. */ ports: number[] }
  | { fits: false; /** The name of the first resource that falls short. */ lacking: string };

function serves(offered: Resource, wanted: Resource, revocable: boolean): boolean {
  if (offered.name !== wanted.name || offered.type !== wanted.type) return false;
  if (Boolean(offered.revocable) !== revocable) return false;
  // Volumes and special disks hold somebody's data, so they are used only by name.
  const volume = wanted.disk?.persistence?.id;
  if (volume !== undefined) return offered.disk?.persistence?.id === volume;
  if (offered.disk?.persistence || offered.disk?.source) return false;
  const role = reservedRole(wanted);
  return role === '*' || role === reservedRole(offered);
}

/** Moves `wanted` from `rest` to `taken`, and tells whether all of it was there. */
function take(rest: Resource[], taken: Resource[], wanted: Resource, revocable: boolean): boolean {
  let missing = wanted;
  for (const reserved of [true, false]) {
    for (let index = 0; index < rest.length; index++) {
      const offered = rest[index] as Resource;
      if (!serves(offered, wanted, revocable) || (reservedRole(offered) !== '*') !== reserved) continue;
      const piece = wanted.disk?.persistence ? wholeVolume(offered, wanted) : commonAmount(offered, missing);
      if (isEmptyResource(piece)) continue;
      taken.push(piece);
      rest[index] = lessAmount(offered, piece);
      missing = lessAmount(missing, piece);
      if (isEmptyResource(missing)) return true;
    }
  }
  return false;
}

function wholeVolume(offered: Resource, wanted: Resource): Resource {
  return { ...offered, disk: { ...offered.disk, volume: wanted.disk?.volume ?? offered.disk?.volume } };
}

/** Mesos refuses a task that mixes the revocable and the firm part of one resource. */
function hasEnoughRevocable(offered: readonly Resource[], wanted: Resource): boolean {
  const parts = offered.filter((resource) => serves(resource, wanted, true));
  return parts.length > 0 && parts.reduce((sum, part) => sum + scalarOf(part), 0) >= scalarOf(wanted);
}

export function cutResources(offered: readonly Resource[], demand: Demand): Cut {
  const rest = [...offered];
  const taken: Resource[] = [];
  for (const wanted of demand.resources) {
    if (isEmptyResource(wanted)) continue;
    const revocable = Boolean(wanted.revocable) || (demand.revocable === true && hasEnoughRevocable(rest, wanted));
    if (!take(rest, taken, wanted, revocable)) return { fits: false, lacking: wanted.name };
  }

  let ports: number[] = [];
  if (demand.anyPorts) {
    const free = rest.filter((resource) => resource.name === 'ports' && !resource.revocable).flatMap(rangesOf);
    ports = firstInRanges(free, demand.anyPorts);
    const wanted = rangesResource(
      'ports',
      ports.map((port) => [port, port]),
    );
    if (ports.length < demand.anyPorts || !take(rest, taken, wanted, false)) return { fits: false, lacking: 'ports' };
  }
  return { fits: true, taken, rest: rest.filter((resource) => !isEmptyResource(resource)), ports };
}
