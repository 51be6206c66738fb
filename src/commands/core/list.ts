// What the commands that list something share: their options, and paging through the daemon's view.
import { Option, type Command } from 'commander';
import type { ListQuery } from '../../rpc/queries.js';
import { invalid } from '../../util/errors.js';
import { quote } from '../../util/text.js';
import { viewNamed, type Rows, type ViewName } from '../../views/index.js';
import type { View } from '../../views/view.js';
import type { Cli } from './cli.js';
import { examples, FILTER_HELP, reader, wholeNumber } from './options.js';
import { printPages } from './table.js';

const PAGE_ROWS = 5000;

export interface ListOptions {
  by?: string;
  filter?: string;
  sort?: string;
  reverse?: boolean;
  limit?: number;
  all?: boolean;
  allFrameworks?: boolean;
}

export const ASKING = { message: 'Asking the cluster…' };

export const ALL_FRAMEWORKS = ['-A, --all-frameworks', 'cover every framework, not only ours'] as const;

async function* pagesOf(
  cli: Cli,
  query: ListQuery,
  most: number,
  onFirst?: () => Promise<void>,
): AsyncGenerator<Rows[ViewName][]> {
  const daemon = await cli.daemon();
  // The list may change between pages. Each page starts at the last row of the one before, wherever that has moved.
  const seen = new Set<string>();
  let place: Pick<ListQuery, 'offset' | 'anchor' | 'anchorAt'> = {};
  while (seen.size < most) {
    const limit = Math.min(PAGE_ROWS, most - seen.size + 1);
    const page = await daemon.list({ ...query, ...place, limit }, cli.signal);
    if (seen.size === 0) await onFirst?.();
    if (page.warning && seen.size === 0) cli.warn(page.warning);
    if (page.note && seen.size === 0) cli.inform(page.note);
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

function emptyNote({ empty, ...view }: View<Rows[ViewName]>, { filter, all, allFrameworks }: ListOptions): string {
  if (filter) return `Nothing matches ${quote(filter)}.`;
  const more = [
    view.all && !all && '--all adds what has ended',
    view.everyFramework && !allFrameworks && '-A covers every framework',
  ];
  const hints = more.filter(Boolean).join(', and ');
  return hints ? `${empty.text} ${hints}.` : empty.text;
}

/** `onFirst` runs when the first rows have come, before anything is printed. */
export async function printList(
  cli: Cli,
  name: ViewName,
  options: ListOptions,
  onFirst?: () => Promise<void>,
): Promise<void> {
  const { filter, sort, reverse, limit = Infinity, all, allFrameworks, by } = options;
  const view = viewNamed(name);
  const query = { view: name, filter, sort, descending: reverse, ended: all, everyFramework: allFrameworks, by };
  const columns = view.columns.filter((column) => !(cli.forPeople && column.everyFramework && !allFrameworks));
  const printed = await printPages(cli, { ...view, columns }, pagesOf(cli, query, limit, onFirst));
  if (printed === 0 && cli.forPeople) cli.inform(emptyNote(view, options));
}

/** Makes `command` print that list. */
export function addList(command: Command, cli: Cli, name: ViewName): Command {
  const view = viewNamed(name);
  const keys = view.columns.map((column) => column.key);
  const column = (text: string): string => {
    if (keys.includes(text.toLowerCase())) return text.toLowerCase();
    throw invalid(`There is no column ${quote(text)}. The columns are ${keys.join(', ')}.`);
  };
  command
    .description(`${view.summary}.`)
    .option('--filter <words>', FILTER_HELP)
    .addOption(new Option('--sort <column>', 'the column to sort by').choices(keys).argParser(reader(column)))
    .option('--reverse', 'sort the other way')
    .option('--limit <n>', 'list no more than this many', wholeNumber);
  if (view.all) command.option('-a, --all', view.all);
  if (view.groupings) command.addOption(new Option('--by <what>', 'sum the rows up by this').choices(view.groupings));
  if (view.everyFramework) command.option(...ALL_FRAMEWORKS);
  return command.addHelpText('after', examples(...(view.examples ?? [name]))).action((options: ListOptions) => {
    cli.progress(ASKING);
    return printList(cli, name, options);
  });
}
