// The one table, which draws every view.
import { fitColumns, GAP, totalWidth } from '../../views/fit-columns.js';
import type { Tone } from '../../views/tone.js';
import type { Pane } from '../pane.js';
import type { ShownColumn } from '../settings.js';
import { cellsOf, changesEveryMs } from './row-cells.js';
import { pad, ROOMY, type Line, type Span } from './text.js';

/** The selection's pointer and the mark. */
const GUTTER = 2;
const WIDE_GAP = 3;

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

export interface TableOptions {
  columns: ShownColumn[];
  width: number;
  focused: boolean;
  now: number;
}

/** The head and the rows in sight, and how often time alone changes them. */
export function table(pane: Pane, options: TableOptions): { rows: Line[]; changesEveryMs: number } {
  const { columns, width, focused, now } = options;
  const { sort, descending } = pane.query;
  const { inSight } = pane;
  const barWidth = width >= ROOMY ? 12 : 6;
  const rows = cellsOf(
    pane.view,
    inSight.map(({ row }) => row),
    columns,
    barWidth,
    now,
  );
  const candidates = columns.map((column, at) => {
    const title = (column.title ?? column.key).toUpperCase() + (column.key === sort ? (descending ? '↓' : '↑') : '');
    const widest = Math.max(0, ...rows.map(({ widths }) => widths[at] ?? 0));
    const content = Math.max(pane.widths.get(column.key) ?? 0, widest);
    pane.widths.set(column.key, content);
    const dropRank = column.key === sort ? undefined : column.dropRank;
    const wanted = content === 0 && dropRank ? 0 : Math.max(content, title.length);
    return { column, title, at, dropRank, wanted, filled: widest > 0 };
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
  const layout = [gap, ...shown.flatMap((entry) => [entry.at, entry.width])].join();
  const lines = rows.map((row, index): Line => {
    if (row.laidOut?.layout !== layout) {
      const cells = lineOf(({ at }) => row.cells[at]).map((cell) => ({ ...cell, shade: cell.shade ?? row.tone }));
      row.laidOut = { layout, line: joined(cells) };
    }
    const { selected = false, marked = false } = inSight[index] ?? {};
    if (selected && focused) return selectedLine(row.laidOut.line, marked, row.tone, width);
    return [marked ? { text: ' *', shade: 'accent', bold: true } : { text: '  ' }, ...row.laidOut.line];
  });
  return {
    rows: [[{ text: ' '.repeat(GUTTER) + titles.join(''), shade: 'quiet' }], ...lines],
    changesEveryMs: changesEveryMs(shown.flatMap(({ column, filled }) => (filled ? column : []))),
  };
}
