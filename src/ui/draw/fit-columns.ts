import { fitColumns as fit, GAP, totalWidth, type Candidate } from '../../views/fit-columns.js';
import { ROOMY } from './text.js';

const WIDE_GAP = 3;

/** The columns that show, with a wider gap where there is room to spare. */
export function fitColumns<Entry extends Candidate>(
  candidates: Entry[],
  room: number,
): { shown: (Entry & { width: number })[]; gap: number } {
  const shown = fit(candidates, room);
  const widths = shown.map(({ width }) => width);
  return { shown, gap: room >= ROOMY && totalWidth(widths, WIDE_GAP) <= room ? WIDE_GAP : GAP };
}
