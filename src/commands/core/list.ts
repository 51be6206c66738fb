// What the commands that list something share: their options, and paging through the daemon's view.
import type { Command } from 'commander';
import type { ListQuery, Rows, ViewName } from '../../rpc/queries.js';
import { invalid } from '../../util/errors.js';
import { quote } from '../../util/text.js';
import { COLUMNS, type Column } from '../../views/columns.js';
import type { Cli } from './cli.js';
import { FILTER_HELP, reader, wholeNumber } from './options.js';
import { printPages } from './table.js';

const PAGE_ROWS = 5000;

export interface ListOptions {
  filter?: string;
  sort?: string;
  reverse?: boolean;
  limit?: number;
  all?: boolean;
  allFrameworks?: boolean;
}

export interface Listing<View extends ViewName> {
  view: View;
  idOf: (row: Rows[View]) => string;
  /** What a person is told in place of an empty table. */
  empty: string;
  /** The keys of columns that would say nothing to a person. */
  without?: string[];
}

export const ALL_FRAMEWORKS = ['-A, --all-frameworks', 'cover every framework, not only ours'] as const;

export function addListOptions(command: Command, view: ViewName): Command {
  const keys = COLUMNS[view].map((column) => column.key);
  const column = (text: string): string => {
    if (keys.includes(text.toLowerCase())) return text.toLowerCase();
    throw invalid(`There is no column ${quote(text)}. The columns are ${keys.join(', ')}.`);
  };
  return command
    .option('--filter <words>', FILTER_HELP)
    .option('--sort <column>', keys.join(', '), reader(column))
    .option('--reverse', 'sort the other way')
    .option('--limit <n>', 'list no more than this many', wholeNumber);
}

async function* pagesOf<View extends ViewName>(
  cli: Cli,
  query: ListQuery<View>,
  most: number,
): AsyncGenerator<Rows[View][]> {
  const daemon = await cli.daemon();
  // The list may change between pages. Each page starts at the last row of the one before, wherever that has moved.
  const seen = new Set<string>();
  let place: Pick<ListQuery, 'offset' | 'anchor' | 'anchorAt'> = {};
  while (seen.size < most) {
    const limit = Math.min(PAGE_ROWS, most - seen.size + 1);
    const page = await daemon.list({ ...query, ...place, limit }, cli.signal);
    if (page.warning && seen.size === 0) cli.warn(page.warning);
    const fresh = page.rows.filter((_, at) => {
      const key = page.keys[at] as string;
      return seen.size < most && !seen.has(key) && seen.add(key);
    });
    yield fresh;
    const end = page.offset + page.rows.length;
    if (end >= page.total || fresh.length === 0) return;
    place = { offset: end, anchor: page.keys.at(-1), anchorAt: 0 };
    cli.progress({ message: `Listing ${query.view}`, done: end, total: page.total });
  }
}

export async function printList<View extends ViewName>(
  cli: Cli,
  { view, idOf, empty, without = [] }: Listing<View>,
  { filter, sort, reverse, limit = Infinity, all, allFrameworks }: ListOptions,
): Promise<void> {
  const query = { view, filter, sort, descending: reverse, ended: all, everyFramework: allFrameworks };
  const every: Column<Rows[View]>[] = COLUMNS[view];
  const columns = cli.forPeople ? every.filter((column) => !without.includes(column.key)) : every;
  cli.progress({ message: 'Asking the cluster…' });
  const printed = await printPages(cli, { columns, idOf }, pagesOf(cli, query, limit));
  if (printed === 0 && cli.forPeople) cli.inform(filter ? `Nothing matches ${quote(filter)}.` : empty);
}
