// What each operation on resources takes and gives, or why it is not valid.
import type { FrameworkInfo, Offer, Resource } from '../../generated/types.js';
import { goesWhole } from '../../mesos/disks.js';
import { hasCapability } from '../../mesos/frameworks.js';
import { addScalars, reservedRole, sameKind, scalarOf } from '../../mesos/resources.js';
import { badRequest, refuseIf } from '../http/server.js';
import { allocateTo, isVolume, resourcesText, upgradeResource } from '../resource-forms.js';
import { firstRepeat } from './check-framework.js';
import { malformedProblem, resourcesProblem } from './check-resources.js';
import type { Agent } from './state.js';

export interface Conversion {
  consumed: Resource[];
  converted: Resource[];
}

export interface Actor {
  principal: string | undefined;
  /** The role of the offer. An operator has none. */
  role?: string;
  framework?: FrameworkInfo;
}

function checked(resources: Resource[] = []): Resource[] {
  refuseIf(malformedProblem(resources), 'Invalid resources: ');
  const upgraded = allocateTo(undefined, resources.map(upgradeResource));
  refuseIf(resourcesProblem(upgraded), 'Invalid resources: ');
  return upgraded;
}

function checkedVolumes(resources: Resource[] | undefined): Resource[] {
  const volumes = checked(resources);
  const other = volumes.find((resource) => !isVolume(resource));
  if (other) throw badRequest(`Not a persistent volume: Resource ${resourcesText([other])} does not have DiskInfo`);
  return volumes;
}

function lessReservation(resource: Resource): Resource {
  const { reservations = [] } = resource;
  if (reservations.at(-1)?.type !== 'DYNAMIC')
    throw badRequest(`Resource ${resourcesText([resource])} is not dynamically reserved`);
  return { ...resource, reservations: reservations.length > 1 ? reservations.slice(0, -1) : undefined };
}

const plainDisk = ({ disk, shared: _shared, ...volume }: Resource): Resource => ({
  ...volume,
  disk: disk?.source && { source: disk.source },
});

const resized = (disk: Resource, value: number): Resource => ({ ...disk, scalar: { value } });

function requirePrincipal({ principal }: Actor, named: string | undefined, what: string): void {
  if (principal === undefined || named === principal) return;
  const found = named === undefined ? 'no principal set' : `principal '${named}'`;
  throw badRequest(
    `An operation was attempted by principal '${principal}', but there is a ${what} in the request with ${found}`,
  );
}

function reserve(resources: Resource[], actor: Actor): Conversion {
  const consumed = resources.map(lessReservation);
  for (const resource of resources) {
    requirePrincipal(actor, resource.reservations?.at(-1)?.principal, 'reserved resource');
    if (resource.revocable) throw badRequest('A dynamic reservation cannot be created from revocable resources');
    if (actor.role === undefined || reservedRole(resource) === actor.role) continue;
    throw badRequest(
      `A reserve operation was attempted for a resource with role '${reservedRole(resource)}', but the resource was allocated to role '${actor.role}'`,
    );
  }
  return { consumed, converted: resources };
}

function unreserve(resources: Resource[]): Conversion {
  const volume = resources.find(isVolume);
  if (!volume) return { consumed: resources, converted: resources.map(lessReservation) };
  throw badRequest(
    `A dynamically reserved persistent volume ${resourcesText([volume])} cannot be unreserved directly. Please destroy the persistent volume first then unreserve the resource`,
  );
}

function create(volumes: Resource[], actor: Actor, agent: Agent): Conversion {
  const names = [...agent.total.filter(isVolume), ...volumes].map(
    (volume) => `${reservedRole(volume)} ${volume.disk?.persistence?.id}`,
  );
  const repeated = firstRepeat(names);
  if (repeated) throw badRequest(`Persistence ID '${repeated.slice(repeated.indexOf(' ') + 1)}' is not unique`);
  for (const volume of volumes) {
    const { disk, shared } = volume;
    if (shared && actor.framework && !hasCapability(actor.framework, 'SHARED_RESOURCES'))
      throw badRequest(
        `Create volume operation for '${resourcesText([volume])}' has been attempted by framework '${actor.framework.id?.value}' with no SHARED_RESOURCES capability`,
      );
    requirePrincipal(actor, disk?.persistence?.principal, 'volume');
    if (disk?.volume?.mode === 'RO')
      throw badRequest('Not a persistent volume: Read-only persistent volume not supported');
  }
  return { consumed: volumes.map(plainDisk), converted: volumes };
}

function destroy(volumes: Resource[], agent: Agent): Conversion {
  const isIn = (resources: Resource[]) => (volume: Resource) => resources.some((other) => sameKind(other, volume));
  if (!volumes.every(isIn(agent.total))) throw badRequest('Persistent volumes not found');
  if (volumes.some(isIn(agent.used()))) throw badRequest('Persistent volumes in use');
  return { consumed: volumes, converted: volumes.map(plainDisk) };
}

function grow(given: Offer.Operation.GrowVolume): Conversion {
  const [volume, addition] = [...checkedVolumes([given.volume]), ...checked([given.addition])] as [Resource, Resource];
  if (scalarOf(addition) <= 0) throw badRequest("The size of 'GrowVolume.addition' field must be greater than zero");
  if (volume.shared) throw badRequest('Growing a shared persistent volume is not supported');
  if (goesWhole(volume) || !sameKind(plainDisk(volume), addition)) {
    throw badRequest("Incompatible resources in the 'GrowVolume.volume' and 'GrowVolume.addition' fields");
  }
  return {
    consumed: [volume, addition],
    converted: [resized(volume, addScalars(scalarOf(volume), scalarOf(addition)))],
  };
}

function shrink(given: Offer.Operation.ShrinkVolume): Conversion {
  const [volume] = checkedVolumes([given.volume]) as [Resource];
  const less = given.subtract.value;
  if (!(less > 0)) throw badRequest("Value of 'ShrinkVolume.subtract' must be greater than zero");
  if (less >= scalarOf(volume))
    throw badRequest("Value of 'ShrinkVolume.subtract' must be smaller than the size of 'ShrinkVolume.volume'");
  if (goesWhole(volume)) throw badRequest('Shrinking a volume on a MOUNT disk is not supported');
  if (volume.shared) throw badRequest('Shrinking a shared persistent volume is not supported');
  return {
    consumed: [volume],
    converted: [resized(volume, addScalars(scalarOf(volume), -less)), resized(plainDisk(volume), less)],
  };
}

/** Throws a Refusal for an operation that is not valid. */
export function conversionOf(operation: Offer.Operation, actor: Actor, agent: Agent): Conversion {
  const { type, grow_volume, shrink_volume } = operation;
  if (operation.reserve?.source?.length)
    throw badRequest('The local cluster cannot move a reservation. Unreserve it first');
  if (type === 'RESERVE') return reserve(checked(operation.reserve?.resources), actor);
  if (type === 'UNRESERVE') return unreserve(checked(operation.unreserve?.resources));
  if (type === 'CREATE') return create(checkedVolumes(operation.create?.volumes), actor, agent);
  if (type === 'DESTROY') return destroy(checkedVolumes(operation.destroy?.volumes), agent);
  if (type === 'GROW_VOLUME' && grow_volume) return grow(grow_volume);
  if (type === 'SHRINK_VOLUME' && shrink_volume) return shrink(shrink_volume);
  throw badRequest(`The local cluster cannot apply this ${type ?? 'UNKNOWN'} operation`);
}
