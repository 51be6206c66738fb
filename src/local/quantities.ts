// The arithmetic of quota, on amounts by name.
import type { Resource } from '../generated/types.js';
import { quantitiesOf } from '../mesos/quantities.js';
import { addScalars } from '../mesos/resources.js';

/** In the order of the names. */
export type Quantities = ReadonlyMap<string, number>;

type Entry = readonly [string, number];

export const inOrder = (entries: Iterable<Entry>): Quantities =>
  new Map([...entries].toSorted(([a], [b]) => (a < b ? -1 : 1)));

/** Leaves out what comes to nothing, or to less. */
export function sumOf(...lists: Iterable<Entry>[]): Quantities {
  const sums = new Map<string, number>();
  for (const list of lists) for (const [name, amount] of list) sums.set(name, addScalars(sums.get(name) ?? 0, amount));
  return inOrder([...sums].filter(([, amount]) => amount > 0));
}

export const less = (from: Quantities, taken: Quantities): Quantities =>
  sumOf(
    from,
    [...taken].map(([name, amount]) => [name, -amount]),
  );

export const amountsIn = (resources: readonly Resource[]): Quantities => sumOf(Object.entries(quantitiesOf(resources)));

export const covers = (whole: Quantities, part: Quantities): boolean => less(part, whole).size === 0;

/** A name with no limit may have any amount. */
export const isWithin = (limits: Quantities, amounts: Quantities): boolean =>
  [...limits].every(([name, limit]) => (amounts.get(name) ?? 0) <= limit);

export const quantitiesText = (amounts: Quantities): string =>
  [...amounts].map((entry) => entry.join(':')).join('; ') || '{}';
