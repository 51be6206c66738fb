/** Both ends are included. */
export type Range = readonly [begin: number, end: number];

/** Sorted, with overlapping and touching ranges joined. */
export function normalizeRanges(ranges: readonly Range[]): Range[] {
  const joined: [number, number][] = [];
  // Most come sorted, and to sort even those would take most of the time.
  const isSorted = ranges.every((range, index) => index === 0 || (ranges[index - 1] as Range)[0] <= range[0]);
  for (const [begin, end] of isSorted ? ranges : ranges.toSorted((a, b) => a[0] - b[0])) {
    const last = joined.at(-1);
    if (last && begin <= last[1] + 1) last[1] = Math.max(last[1], end);
    else if (begin <= end) joined.push([begin, end]);
  }
  return joined;
}

export function subtractRanges(from: readonly Range[], taken: readonly Range[]): Range[] {
  const holes = normalizeRanges(taken);
  const rest: Range[] = [];
  for (const [begin, end] of normalizeRanges(from)) {
    let next = begin;
    for (const [holeBegin, holeEnd] of holes) {
      if (holeEnd < next || holeBegin > end) continue;
      if (holeBegin > next) rest.push([next, holeBegin - 1]);
      next = holeEnd + 1;
    }
    if (next <= end) rest.push([next, end]);
  }
  return rest;
}

export function intersectRanges(a: readonly Range[], b: readonly Range[]): Range[] {
  const others = normalizeRanges(b);
  const common: Range[] = [];
  for (const [begin, end] of normalizeRanges(a)) {
    for (const [from, to] of others)
      if (from <= end && to >= begin) common.push([Math.max(begin, from), Math.min(end, to)]);
  }
  return common;
}

export const countInRanges = (ranges: readonly Range[]): number =>
  ranges.reduce((count, [begin, end]) => count + end - begin + 1, 0);

/** The first `count` numbers, or all of them if there are fewer. */
export function firstInRanges(ranges: readonly Range[], count: number): number[] {
  const numbers: number[] = [];
  for (const [begin, end] of ranges) {
    for (let n = begin; n <= end && numbers.length < count; n++) numbers.push(n);
  }
  return numbers;
}
