// Arithmetic on Mesos resources. No function here changes its arguments.
import type { Resource } from '../generated/types.js';
import { intersectRanges, normalizeRanges, subtractRanges, type Range } from './ranges.js';

/** Mesos keeps three decimals, so sums are done in whole thousandths and 3 × 0.1 is exactly 0.3. */
export const toThousandths = (value: number): number => Math.round(value * 1000);

export const addScalars = (a: number, b: number): number => (toThousandths(a) + toThousandths(b)) / 1000;

export const scalarResource = (name: string, value: number): Resource => ({ name, type: 'SCALAR', scalar: { value } });

export const rangesResource = (name: string, ranges: readonly Range[]): Resource => ({
  name,
  type: 'RANGES',
  ranges: { range: normalizeRanges(ranges).map(([begin, end]) => ({ begin, end })) },
});

export const scalarOf = (resource: Pick<Resource, 'scalar'>): number => resource.scalar?.value ?? 0;

export const rangesOf = (resource: Pick<Resource, 'ranges'>): Range[] =>
  (resource.ranges?.range ?? []).map(({ begin, end }) => [begin, end]);

export const itemsOf = (resource: Pick<Resource, 'set'>): string[] => resource.set?.item ?? [];

/** The role that a resource is reserved for, in either of Mesos's two formats, or `*`. */
export const reservedRole = (resource: Resource): string => resource.reservations?.at(-1)?.role ?? resource.role ?? '*';

export function isEmptyResource(resource: Resource): boolean {
  if (resource.type === 'SCALAR') return toThousandths(scalarOf(resource)) <= 0;
  return !(resource.type === 'RANGES' ? resource.ranges?.range : resource.set?.item)?.length;
}

function kindOf(resource: Resource): string {
  const { reservations, reservation, disk, revocable, shared, provider_id } = resource;
  const role = reservedRole(resource);
  if (role === '*' && !disk && !revocable && !shared && !provider_id) return '';
  const stack = reservations?.length
    ? reservations
    : [{ type: reservation ? 'DYNAMIC' : 'STATIC', role, ...reservation }];
  return JSON.stringify([
    stack.map((r) => [r.type, r.role, r.principal, r.labels?.labels?.map((label) => [label.key, label.value])]),
    disk?.persistence?.id,
    disk?.source && [disk.source.type, disk.source.id, disk.source.path?.root, disk.source.mount?.root],
    Boolean(revocable),
    Boolean(shared),
    provider_id?.value,
  ]);
}

/** Whether two resources differ at most in amount and in whom they are allocated to. */
export const sameKind = (a: Resource, b: Resource): boolean =>
  a.name === b.name && a.type === b.type && reservedRole(a) === reservedRole(b) && kindOf(a) === kindOf(b);

interface Operation {
  scalar: (a: number, b: number) => number;
  ranges: (a: Range[], b: Range[]) => Range[];
  set: (a: string[], b: string[]) => string[];
}

function combine(a: Resource, b: Resource, operation: Operation): Resource {
  if (a.type === 'SCALAR') return { ...a, scalar: { value: operation.scalar(scalarOf(a), scalarOf(b)) } };
  if (a.type === 'RANGES')
    return { ...a, ranges: rangesResource(a.name, operation.ranges(rangesOf(a), rangesOf(b))).ranges };
  return { ...a, set: { item: operation.set(itemsOf(a), itemsOf(b)) } };
}

const SUM: Operation = {
  scalar: addScalars,
  ranges: (a, b) => [...a, ...b],
  set: (a, b) => [...new Set([...a, ...b])],
};

const DIFFERENCE: Operation = {
  scalar: (a, b) => addScalars(a, -b),
  ranges: subtractRanges,
  set: (a, b) => a.filter((item) => !b.includes(item)),
};

const OVERLAP: Operation = {
  scalar: Math.min,
  ranges: intersectRanges,
  set: (a, b) => a.filter((item) => b.includes(item)),
};

/** `a` less the amount of `b`, keeping the reservation and allocation of `a`. */
export const lessAmount = (a: Resource, b: Resource): Resource => combine(a, b, DIFFERENCE);

/** The amount that both have, keeping the reservation and allocation of `a`. */
export const commonAmount = (a: Resource, b: Resource): Resource => combine(a, b, OVERLAP);

/** The sum, with one entry for each kind of resource. A shared volume counts once, however often it is there. */
export function addResources(...lists: readonly (readonly Resource[])[]): Resource[] {
  const sum: Resource[] = [];
  for (const list of lists) {
    for (const resource of list) {
      if (isEmptyResource(resource)) continue;
      const index = sum.findIndex((other) => sameKind(other, resource));
      const existing = sum[index];
      if (!existing) sum.push(resource);
      else if (!resource.shared) sum[index] = combine(existing, resource, SUM);
    }
  }
  return sum;
}

function lessAll(resource: Resource, parts: readonly Resource[]): Resource {
  if (resource.type !== 'SCALAR' || parts.length < 2) return parts.reduce(lessAmount, resource);
  // One copy, however many tasks an agent has.
  return lessAmount(resource, scalarResource(resource.name, parts.map(scalarOf).reduce(addScalars)));
}

/** What is left of `from`. Amounts stop at zero, and empty entries are dropped. */
export function subtractResources(from: readonly Resource[], taken: readonly Resource[]): Resource[] {
  return addResources(from)
    .map((resource) =>
      lessAll(
        resource,
        taken.filter((part) => sameKind(resource, part)),
      ),
    )
    .filter((resource) => !isEmptyResource(resource));
}

/** What others can still use of `total`. A shared volume is never used up. */
export const unusedResources = (total: readonly Resource[], used: readonly Resource[]): Resource[] =>
  subtractResources(
    total,
    used.filter(({ shared }) => !shared),
  );

/** Whether all of `part` is in `whole`, reservation for reservation. */
export const containsResources = (whole: readonly Resource[], part: readonly Resource[]): boolean =>
  subtractResources(part, whole).length === 0;
