// Why Mesos would refuse resources, in its words.
import type { Resource } from '../../generated/types.js';
import { goesWhole } from '../../mesos/disks.js';
import { countInRanges, normalizeRanges } from '../../mesos/ranges.js';
import { containsResources, itemsOf, rangesOf, sameKind, scalarOf } from '../../mesos/resources.js';
import { isVolume, quantityOf } from '../resource-forms.js';
import { firstProblem, firstRepeat, mesosIdProblem, prefixed, roleProblem, type Problem } from './check-framework.js';

function amountProblem(resource: Resource): Problem {
  const { type, scalar, ranges, set } = resource;
  const alone = [scalar, ranges, set].filter(Boolean).length === 1;
  if (type === 'SCALAR') {
    if (!scalar || !alone) return 'Invalid scalar resource';
    if (!Number.isFinite(scalar.value)) return 'Invalid scalar resource: value is not finite';
    return scalar.value < 0 ? 'Invalid scalar resource: value <= 0' : undefined;
  }
  if (type === 'RANGES') {
    const all = rangesOf(resource);
    if (!ranges || !alone) return 'Invalid ranges resource';
    if (all.some(([begin, end]) => begin > end)) return 'Invalid ranges resource: begin > end';
    return countInRanges(normalizeRanges(all)) < countInRanges(all)
      ? 'Invalid ranges resource: overlapping ranges'
      : undefined;
  }
  if (type !== 'SET') return 'Unsupported resource type';
  if (!set || !alone) return 'Invalid set resource';
  return firstRepeat(itemsOf(resource)) === undefined ? undefined : 'Invalid set resource: duplicated elements';
}

function reservationProblem({ role = '*', reservation, reservations = [] }: Resource): Problem {
  if (reservations.length === 0) {
    return reservation && role === '*'
      ? 'Invalid reservation: role "*" cannot be dynamically reserved'
      : roleProblem(role);
  }
  return firstProblem([...reservations.entries()], ([index, { type, role: reserved }]) => {
    if (!type) return "Invalid reservation: 'Resource.ReservationInfo.type' field must be set.";
    if (reserved === undefined) return "Invalid reservation: 'Resource.ReservationInfo.role' field must be set.";
    if (reserved === '*') return 'Invalid reservation: role "*" cannot be reserved';
    const parent = reservations[index - 1]?.role;
    if (parent && !reserved.startsWith(`${parent}/`)) {
      return `Invalid refined reservation: role '${reserved}' is not a refinement of '${parent}'`;
    }
    return roleProblem(reserved);
  });
}

function sharingProblem(resource: Resource): Problem {
  if (!resource.shared || isVolume(resource)) return undefined;
  return resource.name === 'disk'
    ? 'Only persistent volumes can be shared'
    : `Resource ${resource.name} cannot be shared`;
}

/** A fault of form, which fails the whole operation. */
export const malformedProblem = (resources: readonly Resource[]): Problem =>
  firstProblem(resources, (resource) => {
    if (resource.name === '') return 'Empty resource name';
    if (resource.disk && resource.name !== 'disk') return `DiskInfo should not be set for ${resource.name} resource`;
    return prefixed(
      `Resource '${resource.name}' is invalid: `,
      amountProblem(resource) ?? reservationProblem(resource) ?? sharingProblem(resource),
    );
  });

function diskProblem({ disk, reservations, revocable }: Resource): Problem {
  if (!disk) return undefined;
  if (!disk.persistence && disk.volume) return 'Non-persistent volume not supported';
  if (!disk.persistence) return disk.source ? undefined : 'DiskInfo is set but empty';
  if (revocable) return 'Persistent volumes cannot be created from revocable resources';
  if (!reservations) return 'Persistent volumes cannot be created from unreserved resources';
  if (!disk.volume) return "Expecting 'volume' to be set for persistent volume";
  if (disk.volume.host_path !== undefined) return "Expecting 'host_path' to be unset for persistent volume";
  return prefixed('Invalid persistence ID for persistent volume: ', mesosIdProblem(disk.persistence.id));
}

export function mixProblem(resources: readonly Resource[]): Problem {
  const mixed = resources.find((a) => a.revocable && resources.some((b) => b.name === a.name && !b.revocable));
  return mixed && `Cannot use both revocable and non-revocable '${mixed.name}' at the same time`;
}

export function resourcesProblem(resources: readonly Resource[]): Problem {
  if (quantityOf(resources, 'gpus') % 1 !== 0)
    return "Invalid 'gpus' resource: The 'gpus' resource must be an unsigned integer";
  return prefixed('Invalid DiskInfo: ', firstProblem(resources, diskProblem));
}

/** Whether `wanted` can be taken from `available`. A volume or a MOUNT disk is taken whole or not at all. */
export const canTake = (available: readonly Resource[], wanted: readonly Resource[]): boolean =>
  containsResources(available, wanted) &&
  wanted
    .filter((resource) => isVolume(resource) || goesWhole(resource))
    .every((volume) => available.some((other) => sameKind(other, volume) && scalarOf(other) === scalarOf(volume)));
