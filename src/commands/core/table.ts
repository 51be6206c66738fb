// Lists in their four forms: JSON, ids, an aligned table for people, and tab-separated rows for programs.
import { printable } from '../../util/text.js';
import type { Column } from '../../views/columns.js';
import { safeJson, type Cli } from './cli.js';

export interface Table<Row> {
  columns: readonly Column<Row>[];
  /** What `-q` prints. */
  idOf: (row: Row) => string;
}

export const plainRow = <Row>(columns: readonly Column<Row>[], row: Row): string =>
  columns.map((column) => printable(column.plain?.(row) ?? column.text(row, Date.now()))).join('\t');

/** Prints each page as it comes, except to a terminal, where every row bears on the widths. Gives the number of rows. */
export async function printPages<Row>(
  cli: Cli,
  { columns, idOf }: Table<Row>,
  pages: AsyncIterable<readonly Row[]> | Iterable<readonly Row[]>,
): Promise<number> {
  const { json, quiet } = cli.options;
  if (!json && !quiet && cli.forPeople) {
    return (await import('./aligned-table.js')).printAligned(cli, columns, pages);
  }

  const piped = columns.toSorted((a, b) => (a.placeInPipe ?? 0) - (b.placeInPipe ?? 0));
  let printed = 0;
  const format = (row: Row): string => {
    const first = printed++ === 0;
    if (json) return `${first ? '[' : ','}\n${safeJson(JSON.stringify(row))}`;
    return `${quiet ? printable(idOf(row)) : plainRow(piped, row)}\n`;
  };
  for await (const rows of pages) await cli.write(rows.map(format).join(''));
  if (json) await cli.write(printed === 0 ? '[]\n' : '\n]\n');
  return printed;
}

export function printTable<Row>(
  cli: Cli,
  columns: readonly Column<Row>[],
  rows: readonly Row[],
  idOf: (row: Row) => string,
): Promise<number> {
  return printPages(cli, { columns, idOf }, [rows]);
}
