import { ROOMY } from './text.js';

interface Candidate {
  /** The width of its widest cell. With 0 it is left out. */
  wanted: number;
  optional: number | undefined;
}

const GAP = 2;
const WIDE_GAP = 3;
/** Optional columns are dropped before any column is cut shorter than this. */
const READABLE = { required: 56, optional: 20 };

const total = (widths: number[], gap: number): number => widths.reduce((sum, width) => sum + width + gap, -gap);

/** Which columns show in this room, and how wide each is. */
export function fitColumns<Entry extends Candidate>(
  candidates: Entry[],
  room: number,
): { shown: (Entry & { width: number })[]; gap: number } {
  const readable = ({ wanted, optional }: Candidate): number =>
    Math.min(wanted, optional ? READABLE.optional : READABLE.required);
  let kept = candidates.filter((entry) => entry.wanted > 0);
  while (total(kept.map(readable), GAP) > room) {
    const rank = Math.max(...kept.map((entry) => entry.optional ?? 0));
    if (rank === 0) break;
    const dropped = kept.findLast((entry) => entry.optional === rank);
    kept = kept.filter((entry) => entry !== dropped);
  }

  // Every column is cut at one width: the greatest that lets them all fit.
  const floor = total(kept.map(readable), GAP) <= room ? readable : (): number => 1;
  const widthAt = (entry: Candidate, cap: number): number => Math.max(floor(entry), Math.min(entry.wanted, cap));
  const widthsAt = (cap: number): number[] => kept.map((entry) => widthAt(entry, cap));
  let cap = 1;
  for (let step = 512; step >= 1; step /= 2) if (total(widthsAt(cap + step), GAP) <= room) cap += step;
  return {
    shown: kept.map((entry) => ({ ...entry, width: widthAt(entry, cap) })),
    gap: room >= ROOMY && total(widthsAt(cap), WIDE_GAP) <= room ? WIDE_GAP : GAP,
  };
}
