// The one table, which draws every view.
import { printable } from '../../util/text.js';
import type { Column } from '../../views/columns.js';
import { fitColumns, GAP, totalWidth } from '../../views/fit-columns.js';
import { viewNamed } from '../../views/index.js';
import type { Tone } from '../../views/tone.js';
import type { Pane } from '../pane.js';
import type { ShownColumn } from '../settings.js';
import type { Row } from '../views.js';
import { bar, pad, ROOMY, widthOf, type Line, type Span } from './text.js';

/** The selection's pointer and the mark. */
const GUTTER = 2;
const WIDE_GAP = 3;
/** No terminal is wider, and measuring the rest of a huge cell would be slow. */
const MAX_CELL = 600;
const STATE_COLUMNS = ['state', 'health'];

/** Each span costs time to draw, so neighbours of one colour become one. */
function joined(cells: Line): Line {
  const line: Line = [];
  for (const cell of cells) {
    const last = line.at(-1);
    if (last && last.shade === cell.shade && last.bold === cell.bold) last.text += cell.text;
    else line.push({ ...cell });
  }
  return line;
}

/** The selection is a bar across the screen, in the colour of its row. */
function selectedLine(cells: Line, marked: boolean, tone: Tone | undefined, width: number): Line {
  const text = `▸${marked ? '*' : ' '}${cells.map((cell) => cell.text).join('')}`;
  return [{ text: pad(text, width), shade: tone === 'quiet' ? undefined : tone, inverse: true }];
}

function cellOf(column: Column<Row>, row: Row, now: number, barWidth: number): Span {
  const text = printable(column.text(row, now).slice(0, MAX_CELL));
  const share = text ? column.share?.(row) : undefined;
  if (share === undefined) return { text, shade: column.tone?.(row) };
  return { text: `${bar(share, barWidth)} ${text}`, shade: share >= 0.9 ? 'warning' : undefined };
}

/** A row takes the colour of its state, unless all is well: a screen of green would hide the one row that is not. */
function rowTone({ view }: Pane, row: Row, now: number): Tone | undefined {
  const states = viewNamed(view).columns.filter(({ key, text }) => STATE_COLUMNS.includes(key) && text(row, now));
  const tones = states.flatMap(({ tone }) => tone?.(row) ?? []);
  return tones.find((tone) => tone !== 'good');
}

export interface TableOptions {
  columns: ShownColumn[];
  width: number;
  focused: boolean;
  now: number;
}

/** The head and the rows in sight, and the keys of the columns that have something in them. */
export function table(pane: Pane, options: TableOptions): { rows: Line[]; filled: string[] } {
  const { columns, width, focused, now } = options;
  const { sort, descending } = pane.query;
  const { inSight } = pane;
  const barWidth = width >= ROOMY ? 12 : 6;
  const candidates = columns.map((column) => {
    const title = (column.title ?? column.key).toUpperCase() + (column.key === sort ? (descending ? '↓' : '↑') : '');
    const cells = inSight.map(({ row }) => cellOf(column, row, now, barWidth));
    const widest = Math.max(0, ...cells.map((cell) => widthOf(cell.text)));
    const content = Math.max(pane.widths.get(column.key) ?? 0, widest);
    pane.widths.set(column.key, content);
    const dropRank = column.key === sort ? undefined : column.dropRank;
    const wanted = content === 0 && dropRank ? 0 : Math.max(content, title.length);
    return { column, title, cells, dropRank, wanted, filled: widest > 0 };
  });
  const shown = fitColumns(candidates, width - GUTTER);
  const widths = shown.map((entry) => entry.width);
  const gap = width - GUTTER >= ROOMY && totalWidth(widths, WIDE_GAP) <= width - GUTTER ? WIDE_GAP : GAP;

  const lineOf = (cellIn: (entry: (typeof shown)[number]) => Span | undefined): Line =>
    shown.map((entry, index) => {
      const cell = cellIn(entry) ?? { text: '' };
      const padded = pad(cell.text, entry.width, entry.column.alignRight);
      return { ...cell, text: index === shown.length - 1 ? padded.trimEnd() : padded + ' '.repeat(gap) };
    });
  const titles = lineOf(({ title }) => ({ text: title })).map((cell) => cell.text);
  return {
    rows: [
      [{ text: ' '.repeat(GUTTER) + titles.join(''), shade: 'quiet' }],
      ...inSight.map(({ row, selected, marked }, index) => {
        const tone = rowTone(pane, row, now);
        const cells = lineOf((entry) => entry.cells[index]).map((cell) => ({ ...cell, shade: cell.shade ?? tone }));
        if (selected && focused) return selectedLine(cells, marked, tone, width);
        return joined([marked ? { text: ' *', shade: 'accent', bold: true } : { text: '  ' }, ...cells]);
      }),
    ],
    filled: shown.filter((entry) => entry.filled).map((entry) => entry.column.key),
  };
}
