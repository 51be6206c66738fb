// What a row shows in each column. Most frames show the rows of the frame before, so each is worked out once.
import { printable } from '../../util/text.js';
import type { Column } from '../../views/columns.js';
import { viewNamed, type ViewName } from '../../views/index.js';
import type { Tone } from '../../views/tone.js';
import type { Row } from '../views.js';
import { bar, widthOf, type Line, type Span } from './text.js';

/** No terminal is wider, and measuring the rest of a huge cell would be slow. */
const MAX_CELL = 600;
const STATE_COLUMNS = ['state', 'health'];

/** The columns whose text depends on the time, and how often they are drawn again. */
const TICKS: Record<string, number> = { left: 1000, maintenance: 1000, age: 20_000, seen: 20_000 };

export const changesEveryMs = (columns: Column<Row>[]): number =>
  Math.min(...columns.map(({ key }) => TICKS[key] ?? Infinity));

export interface RowCells {
  cells: Span[];
  widths: number[];
  tone: Tone | undefined;
  /** The cells side by side, as the table last laid its columns out. */
  laidOut?: { layout: string; line: Line };
}

const known = new WeakMap<Row, RowCells & { stamp: string }>();

function cellOf(column: Column<Row>, row: Row, now: number, barWidth: number): Span {
  const text = printable(column.text(row, now).slice(0, MAX_CELL));
  const share = text ? column.share?.(row) : undefined;
  if (share === undefined) return { text, shade: column.tone?.(row) };
  return { text: `${bar(share, barWidth)} ${text}`, shade: share >= 0.9 ? 'warning' : undefined };
}

/** A row takes the colour of its state, unless all is well: a screen of green would hide the one row that is not. */
function rowTone(view: ViewName, row: Row, now: number): Tone | undefined {
  const states = viewNamed(view).columns.filter(({ key, text }) => STATE_COLUMNS.includes(key) && text(row, now));
  const tones = states.flatMap(({ tone }) => tone?.(row) ?? []);
  return tones.find((tone) => tone !== 'good');
}

export function cellsOf(
  view: ViewName,
  rows: Row[],
  columns: Column<Row>[],
  barWidth: number,
  now: number,
): RowCells[] {
  const stamp = [Math.floor(now / changesEveryMs(columns)), barWidth, ...columns.map(({ key }) => key)].join();
  return rows.map((row) => {
    let found = known.get(row);
    if (found?.stamp !== stamp) {
      const cells = columns.map((column) => cellOf(column, row, now, barWidth));
      found = { stamp, cells, widths: cells.map(({ text }) => widthOf(text)), tone: rowTone(view, row, now) };
      known.set(row, found);
    }
    return found;
  });
}
