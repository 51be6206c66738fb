// Most of what a task or an agent has, many others have too. These give one copy of equal values, as far as they
// remember them. What they give must never be changed.
import type { Resource } from '../generated/types.js';
import { Memo } from '../util/memo.js';

const KEPT_TEXTS = 10_000;
const KEPT_VALUE_LISTS = 1000;
/** Each hash has one slot, and a newer value takes it from an older one. */
const SLOTS = 2 ** 16;
const LIST_SLOTS = 2 ** 13;

const texts = new Memo<string, string>(KEPT_TEXTS, (text) => text);

export const shareText = (text: string): string => texts.get(text);

const valueLists = new Memo(KEPT_VALUE_LISTS, (json: string) => JSON.parse(json) as (string | null)[]);

export const shareValues = (values: (string | null)[]): (string | null)[] => valueLists.get(JSON.stringify(values));

function mix(hash: number, number: number): number {
  const mixed = Math.imul(hash ^ number, 0x9e3779b1);
  return mixed ^ (mixed >>> 15);
}

function mixText(hash: number, text = ''): number {
  let sum = 0;
  for (let at = 0; at < text.length; at++) sum = (Math.imul(sum, 31) + text.charCodeAt(at)) | 0;
  return mix(hash, sum);
}

/** Of the fields in which resources mostly differ. To make a key of all would cost ten times as much. */
function hashOf({ name, scalar, ranges, allocation_info: allocation, reservations }: Resource): number {
  let hash = mixText(mixText(mixText(0, name), allocation?.role), reservations?.at(-1)?.role);
  if (ranges?.range) for (const { begin, end } of ranges.range) hash = mix(mix(hash, begin), end);
  return mix(hash, (scalar?.value ?? 0) * 1000);
}

const isSame = (a: unknown, b: unknown): boolean => a === b || JSON.stringify(a) === JSON.stringify(b);

const isSameList = <T>(a: readonly T[] = [], b: readonly T[] = [], same: (a: T, b: T) => boolean): boolean =>
  a === b || (a.length === b.length && a.every((item, index) => same(item, b[index] as T)));

/** Field by field, because a general comparison takes many times as long. A test holds it to the schema. */
const isSameResource = (a: Resource, b: Resource): boolean =>
  a === b ||
  (a.name === b.name &&
    a.type === b.type &&
    a.scalar?.value === b.scalar?.value &&
    a.role === b.role &&
    a.allocation_info?.role === b.allocation_info?.role &&
    isSameList(a.ranges?.range, b.ranges?.range, (x, y) => x.begin === y.begin && x.end === y.end) &&
    isSameList(
      a.reservations,
      b.reservations,
      (x, y) => x.type === y.type && x.role === y.role && x.principal === y.principal && isSame(x.labels, y.labels),
    ) &&
    isSame(a.reservation, b.reservation) &&
    isSame(a.set, b.set) &&
    isSame(a.disk, b.disk) &&
    isSame(a.revocable, b.revocable) &&
    isSame(a.shared, b.shared) &&
    isSame(a.provider_id, b.provider_id));

export const areSameResources = (a: readonly Resource[], b: readonly Resource[]): boolean =>
  isSameList(a, b, isSameResource);

const resources: (Resource | undefined)[] = Array.from({ length: SLOTS });
const lists: (Resource[] | undefined)[] = Array.from({ length: LIST_SLOTS });

/** A list that is like no other, as that of a task with a port, still shares the resources in it. */
export function shareResources(list: readonly Resource[] = []): Resource[] {
  let listHash = 0;
  const shared = list.map((resource) => {
    const hash = hashOf(resource);
    listHash = mix(listHash, hash);
    const known = resources[hash & (SLOTS - 1)];
    return known && isSameResource(known, resource) ? known : (resources[hash & (SLOTS - 1)] = resource);
  });
  const known = lists[listHash & (LIST_SLOTS - 1)];
  return known && areSameResources(known, shared) ? known : (lists[listHash & (LIST_SLOTS - 1)] = shared);
}
