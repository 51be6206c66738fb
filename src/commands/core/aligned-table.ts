// A table for people: aligned by display width, coloured, and no wider than the terminal.
import { printable } from '../../util/text.js';
import { cut, widthOf } from '../../views/cells.js';
import type { Column } from '../../views/columns.js';
import { fitColumns, GAP } from '../../views/fit-columns.js';
import type { Tone } from '../../views/tone.js';
import type { Cli } from './cli.js';
import { paintFor, type Paint } from './style.js';

const BAR_CELLS = 5;
const ID_RANK = 2.5;
const LINES_AT_ONCE = 1000;

interface Cell {
  text: string;
  tone?: Tone | 'heading';
}

interface Strip extends Pick<Column<never>, 'key' | 'alignRight' | 'dropRank'> {
  /** The heading, then one for each row. */
  cells: Cell[];
  width: number;
  blank: boolean;
}

function cellOf<Row>(column: Column<Row>, row: Row, now: number): Cell {
  const text = printable(column.text(row, now));
  if (!column.share || text === '') return { text, tone: column.tone?.(row) };
  const filled = Math.ceil(Math.min(1, column.share(row)) * BAR_CELLS);
  return { text: `${'█'.repeat(filled)}${'░'.repeat(BAR_CELLS - filled)} ${text}` };
}

/** An id and an address are for copying, so they are never cut. The id outlasts all but what went wrong. */
function fit(strips: Strip[], room: number): Strip[] {
  const candidates = strips.map((strip) => ({
    ...strip,
    wanted: strip.blank ? 0 : strip.width,
    whole: strip.key === 'id' || strip.key === 'host:port',
    dropRank: strip.key === 'id' && strip.dropRank ? ID_RANK : strip.dropRank,
  }));
  return fitColumns(candidates, room);
}

function line(strips: Strip[], index: number, paint: Paint): string {
  const parts = strips.map(({ cells, width, alignRight }) => {
    const { text, tone } = cells[index] as Cell;
    const shown = cut(text, width);
    const padding = ' '.repeat(Math.max(0, width - widthOf(shown)));
    return alignRight ? padding + paint(tone, shown) : paint(tone, shown) + padding;
  });
  return `${parts.join(' '.repeat(GAP)).trimEnd()}\n`;
}

export async function printAligned<Row>(
  cli: Cli,
  columns: readonly Column<Row>[],
  pages: AsyncIterable<readonly Row[]> | Iterable<readonly Row[]>,
): Promise<number> {
  const strips = columns.map(({ key, alignRight, dropRank }): Strip => {
    const cells: Cell[] = [{ text: key.toUpperCase(), tone: 'heading' }];
    return { key, alignRight, dropRank, cells, width: key.length, blank: true };
  });
  let total = 0;
  for await (const rows of pages) {
    const now = Date.now();
    total += rows.length;
    strips.forEach((strip, at) => {
      for (const row of rows) {
        const cell = cellOf(columns[at] as Column<Row>, row, now);
        strip.cells.push(cell);
        strip.width = Math.max(strip.width, widthOf(cell.text));
        strip.blank &&= cell.text === '';
      }
    });
  }
  if (total === 0) return 0;

  const shown = fit(strips, cli.io.stdout.columns || Infinity);
  const paint = await paintFor(cli.io.stdout);
  for (let first = 0; first <= total; first += LINES_AT_ONCE) {
    const length = Math.min(LINES_AT_ONCE, total + 1 - first);
    await cli.write(Array.from({ length }, (_, at) => line(shown, first + at, paint)).join(''));
  }
  return total;
}
