// Cuts what a task wants out of what is offered, so that the pieces keep their reservation and allocation.
import type { Resource } from '../generated/types.js';
import { goesWhole, isOnDisk } from './disks.js';
import { firstInRanges } from './ranges.js';
import {
  commonAmount,
  isEmptyResource,
  lessAmount,
  rangesOf,
  rangesResource,
  reservedRole,
  sameKind,
  scalarOf,
} from './resources.js';

export interface Demand {
  /** An entry with no reservation takes from any role, reserved parts first. One with a role takes only from it.
   * A disk with a `source` takes only from such a disk, and gets a MOUNT disk whole. A shared volume stays in `rest`. */
  resources: readonly Resource[];
  /** How many ports of any number are wanted besides. */
  anyPorts?: number;
  /** Whether revocable resources may be used. */
  revocable?: boolean;
  /** The only roles to take from, where `*` is what is not reserved. */
  roles?: readonly string[];
}

/** A volume is asked for by name, so its role does not matter. */
export const isOpenTo = ({ roles }: Demand, offered: Resource): boolean =>
  !roles || offered.disk?.persistence !== undefined || roles.includes(reservedRole(offered));

export type Cut =
  | { fits: true; taken: Resource[]; rest: Resource[]; /** The ports chosen for `anyPorts`. */ ports: number[] }
  | { fits: false; /** The name of the first resource that falls short. */ lacking: string };

function serves(offered: Resource, wanted: Resource, revocable: boolean): boolean {
  if (offered.name !== wanted.name || offered.type !== wanted.type) return false;
  if (Boolean(offered.revocable) !== revocable) return false;
  // Volumes and special disks hold somebody's data, so they are used only by name.
  const volume = wanted.disk?.persistence?.id;
  if (volume !== undefined) return offered.disk?.persistence?.id === volume;
  if (offered.disk?.persistence || !isOnDisk(offered, wanted)) return false;
  const role = reservedRole(wanted);
  return role === '*' || role === reservedRole(offered);
}

/** Moves `wanted` from `rest` to `taken`, and tells whether all of it was there. */
function take(rest: Resource[], taken: Resource[], wanted: Resource, revocable: boolean): boolean {
  if (wanted.disk?.persistence || goesWhole(wanted)) return takeWhole(rest, taken, wanted, revocable);
  let missing = wanted;
  for (const reserved of [true, false]) {
    for (let index = 0; index < rest.length; index++) {
      const offered = rest[index] as Resource;
      if (!serves(offered, wanted, revocable) || (reservedRole(offered) !== '*') !== reserved) continue;
      const piece = commonAmount(offered, missing);
      if (isEmptyResource(piece)) continue;
      taken.push(piece);
      rest[index] = lessAmount(offered, piece);
      if (piece.scalar && scalarOf(piece) === scalarOf(missing)) return true;
      missing = lessAmount(missing, piece);
      if (isEmptyResource(missing)) return true;
    }
  }
  return false;
}

/** Takes the smallest volume or MOUNT disk that is large enough. */
function takeWhole(rest: Resource[], taken: Resource[], wanted: Resource, revocable: boolean): boolean {
  const [offered] = rest
    .filter((other) => serves(other, wanted, revocable) && scalarOf(other) >= scalarOf(wanted))
    // Not even a shared volume may be in one task twice.
    .filter((other) => !taken.some((piece) => sameKind(piece, other)))
    .sort((a, b) => scalarOf(a) - scalarOf(b));
  if (!offered) return false;
  const volume = wanted.disk?.volume;
  taken.push(volume ? { ...offered, disk: { ...offered.disk, volume } } : offered);
  if (!offered.shared) rest.splice(rest.indexOf(offered), 1);
  return true;
}

/**
 * The names of the resources to take from the revocable part. Mesos refuses a mix of the revocable and the firm part
 * of one resource, within a task and between tasks and their executor, so one choice holds for all `demands`.
 * `settled` is what an executor that runs already holds.
 */
export function revocableNames(
  offered: readonly Resource[],
  demands: readonly Demand[],
  settled: readonly Resource[] = [],
): string[] {
  const names: string[] = [];
  for (const { resources } of demands) for (const { name, revocable } of resources) if (revocable) names.push(name);
  if (!demands.every(({ revocable }) => revocable)) return names;
  for (const { name, revocable } of settled) if (revocable) names.push(name);
  for (const { name, revocable } of offered) {
    if (!revocable || settled.some((resource) => resource.name === name)) continue;
    if (name === 'ports' && demands.some(({ anyPorts }) => anyPorts)) continue;
    const rest = [...offered];
    const fits = (wanted: Resource): boolean =>
      wanted.name !== name || isEmptyResource(wanted) || take(rest, [], wanted, true);
    if (demands.every(({ resources }) => resources.every(fits))) names.push(name);
  }
  return names;
}

export function cutResources(offered: readonly Resource[], demand: Demand): Cut {
  return cutWithRevocable(offered, demand, revocableNames(offered, [demand]));
}

export function cutWithRevocable(offered: readonly Resource[], demand: Demand, revocable: readonly string[]): Cut {
  const rest = [...offered];
  const taken: Resource[] = [];
  for (const wanted of demand.resources) {
    if (isEmptyResource(wanted)) continue;
    if (!take(rest, taken, wanted, revocable.includes(wanted.name))) return { fits: false, lacking: wanted.name };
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
