// Which columns of a table show in the room there is, and how wide each is.

export interface Candidate {
  /** The width of its widest cell. With 0 it is left out. */
  wanted: number;
  /** As in `Column`. */
  dropRank: number | undefined;
  /** It is shown whole, or dropped. */
  whole?: boolean;
}

export const GAP = 2;
/** Optional columns are dropped before any column is cut shorter than this. */
const READABLE = { required: 56, optional: 20 };
/** Those that tell what went wrong are cut short rather than dropped, for as long as every column keeps this much. */
const LAST_RANK = 2;
const LEAST_WIDTH = 12;

export const totalWidth = (widths: number[], gap: number): number =>
  widths.reduce((sum, width) => sum + width + gap, -gap);

const cutTo = ({ wanted, whole }: Candidate, most: number): number => (whole ? wanted : Math.min(wanted, most));

const readable = (entry: Candidate): number => cutTo(entry, entry.dropRank ? READABLE.optional : READABLE.required);

export function fitColumns<Entry extends Candidate>(candidates: Entry[], room: number): (Entry & { width: number })[] {
  let kept = candidates.filter((entry) => entry.wanted > 0);
  const fits = (widthOf: (entry: Entry) => number): boolean => totalWidth(kept.map(widthOf), GAP) <= room;
  while (!fits(readable)) {
    const rank = Math.max(...kept.map((entry) => entry.dropRank ?? 0));
    if (rank === 0 || (rank <= LAST_RANK && fits((entry) => cutTo(entry, LEAST_WIDTH)))) break;
    const dropped = kept.findLast((entry) => entry.dropRank === rank);
    kept = kept.filter((entry) => entry !== dropped);
  }

  // Every column is cut at one width: the greatest that lets them all fit.
  const floor = fits(readable) ? readable : (): number => 1;
  const widthAt = (entry: Candidate, cap: number): number => Math.max(floor(entry), cutTo(entry, cap));
  let cap = 1;
  for (let step = 2 ** 16; step >= 1; step /= 2) if (fits((entry) => widthAt(entry, cap + step))) cap += step;
  return kept.map((entry) => ({ ...entry, width: widthAt(entry, cap) }));
}
