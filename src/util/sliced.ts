// Going through lists in slices, so that acknowledgements and other clients never wait for a large list.
import { setImmediate as nextTurn } from 'node:timers/promises';

export type SortValue = string | number | undefined;

const SORTED_RUN = 4096;
const MERGED_PER_TURN = 16_384;
/** An acknowledgement takes several turns of the event loop, so a turn must be short. */
const TURN_MS = 4;
const ITEMS_BETWEEN_CLOCKS = 64;

export async function someSliced<Item>(items: readonly Item[], matches: (item: Item) => boolean): Promise<boolean> {
  let turnEnds = performance.now() + TURN_MS;
  for (let index = 0; index < items.length; index++) {
    if (index % ITEMS_BETWEEN_CLOCKS === 0 && performance.now() > turnEnds) {
      await nextTurn();
      turnEnds = performance.now() + TURN_MS;
    }
    if (matches(items[index] as Item)) return true;
  }
  return false;
}

export async function forEachSliced<Item>(items: readonly Item[], visit: (item: Item) => unknown): Promise<void> {
  await someSliced(items, (item) => {
    visit(item);
    return false;
  });
}

export async function filterSliced<Item>(items: readonly Item[], matches: (item: Item) => boolean): Promise<Item[]> {
  const kept: Item[] = [];
  await forEachSliced(items, (item) => matches(item) && kept.push(item));
  return kept;
}

export async function mapSliced<Item, Result>(items: readonly Item[], make: (item: Item) => Result): Promise<Result[]> {
  const results: Result[] = [];
  await forEachSliced(items, (item) => results.push(make(item)));
  return results;
}

/** Pads numbers, so that `web-2` sorts before `web-10` by plain comparison, which is far quicker than a collator. */
const natural = (text: string): string => text.toLowerCase().replaceAll(/\d+/g, (digits) => digits.padStart(8, '0'));

/** The built-in sort would merge two runs too, but in one turn. */
async function mergeSliced(
  left: number[],
  right: number[],
  compare: (a: number, b: number) => number,
): Promise<number[]> {
  const merged: number[] = [];
  let [l, r] = [0, 0];
  while (l < left.length && r < right.length) {
    if (merged.length % MERGED_PER_TURN === 0) await nextTurn();
    const isLeft = compare(left[l] as number, right[r] as number) <= 0;
    merged.push((isLeft ? left[l++] : right[r++]) as number);
  }
  return merged.concat(left.slice(l), right.slice(r));
}

/** Stable. Missing values come last. */
export async function sortSliced<Item>(
  items: Item[],
  valueOf: (item: Item) => SortValue,
  descending: boolean,
): Promise<Item[]> {
  const values = await mapSliced(items, (item) => {
    const value = valueOf(item);
    return typeof value === 'string' ? natural(value) : value;
  });
  const compare = (a: number, b: number): number => {
    const [x, y] = [values[a], values[b]];
    if (x === y) return 0;
    if (x === undefined || y === undefined) return x === undefined ? 1 : -1;
    return x < y === descending ? 1 : -1;
  };

  let runs: number[][] = [];
  for (let start = 0; start < items.length; start += SORTED_RUN) {
    if (start > 0) await nextTurn();
    const run = Array.from({ length: Math.min(SORTED_RUN, items.length - start) }, (_, index) => start + index);
    runs.push(run.sort(compare));
  }
  while (runs.length > 1) {
    const merged: number[][] = [];
    for (let index = 0; index < runs.length; index += 2)
      merged.push(await mergeSliced(runs[index] ?? [], runs[index + 1] ?? [], compare));
    runs = merged;
  }
  return mapSliced(runs[0] ?? [], (index) => items[index] as Item);
}
