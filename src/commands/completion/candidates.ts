// What could stand at the end of an unfinished command line. It reads the commands' own definitions.
import type { Argument, Command, Option } from 'commander';
import { shortState, TASK_STATES } from '../../mesos/task-states.js';
import type { ListQuery, Page } from '../../rpc/queries.js';
import { printable } from '../../util/text.js';
import { EVENT_TYPES } from '../../views/events.js';
import { VIEW_NAMES, VIEWS, type Rows, type ViewName } from '../../views/index.js';
import type { Cli } from '../core/cli.js';
import { commandPosition, createProgram, hasFlag, loadCommand } from '../core/program.js';

const MOST_ROWS = 2000;

/** Lists what a running daemon knows, given the global options on the line. */
export type Lister = (query: ListQuery, globals: Record<string, unknown>) => Promise<Page<Rows[ViewName]>>;

const FIXED: Record<string, readonly string[]> = {
  state: TASK_STATES.map(shortState),
  type: EVENT_TYPES,
  address: ['local'],
};

/** Commands that are as much about other frameworks' tasks, and ended ones, as about ours. */
const ABOUT_ANY_TASK = new Set(['inspect', 'logs', 'ls', 'download']);

interface Position {
  command: Command;
  /** What the last word is the value of. */
  slot: Option | Argument | undefined;
  globals: Record<string, unknown>;
  pastOptions: boolean;
}

function positionAfter(words: readonly string[], root: Command): Position {
  const position: Position = { command: root, slot: undefined, globals: {}, pastOptions: false };
  let awaited: Option | undefined;
  let operands = 0;
  for (const word of words) {
    const { command, globals } = position;
    const subcommand = command.commands.find((each) => each.name() === word);
    if (awaited) {
      if (root.options.includes(awaited)) globals[awaited.attributeName()] = word;
      awaited = undefined;
    } else if (word === '--') position.pastOptions = true;
    else if (word.startsWith('-') && !position.pastOptions) {
      const [flag, value] = word.split(/=(.*)/s);
      const option = command.options.find((each) => each.required && hasFlag(each, flag));
      if (value === undefined) awaited = option;
      else if (option && root.options.includes(option)) globals[option.attributeName()] = value;
    } else if (subcommand && operands === 0) position.command = subcommand;
    else operands++;
  }
  const { registeredArguments } = position.command;
  const last = registeredArguments.at(-1);
  position.slot = awaited ?? registeredArguments[operands] ?? (last?.variadic ? last : undefined);
  return position;
}

const slotName = (slot: Option | Argument): string =>
  'flags' in slot ? (/<(\w+)/.exec(slot.flags)?.[1] ?? '') : (/^[a-z]+/.exec(slot.name())?.[0] ?? '');

export async function contextNames(): Promise<string[]> {
  return [...(await import('../settings/config-file.js')).readConfig().contexts.keys()];
}

async function valuesOf({ command, slot, globals }: Position, start: string, list: Lister): Promise<string[]> {
  if (!slot)
    return command
      .createHelp()
      .visibleCommands(command)
      .map((each) => each.name());
  const name = slotName(slot);
  if (slot.argChoices) return slot.argChoices;
  const namesContext = 'flags' in slot ? slot.long === '--context' : command.parent?.name() === 'context';
  if (namesContext) return command.name() === 'add' ? [] : contextNames().catch(() => []);
  const wide = ABOUT_ANY_TASK.has(command.name());
  // The daemon narrows a long list down, as far as the filter's syntax lets it.
  const filter = /^\w[\w.-]*$/.test(start) ? start : undefined;
  const live = VIEW_NAMES.map(async (view) => {
    const fields = VIEWS[view].completes?.[name];
    if (!fields) return [];
    const query = { view, filter, ended: wide, everyFramework: wide, limit: MOST_ROWS, quick: true };
    const rows = await list(query, globals).then(
      (page) => page.rows as unknown as Record<string, string | null>[],
      () => [],
    );
    // Names are enough until what is typed can only be an id.
    const values = fields.map((field) => rows.flatMap((row) => row[field] ?? []));
    return values.find((each) => each.some((value) => value.startsWith(start))) ?? [];
  });
  return [...(FIXED[name] ?? []), ...(await Promise.all(live)).flat()];
}

/** The last of `words` is the unfinished one. `files` means that the shell should offer file names. */
export async function candidates(words: readonly string[], cli: Cli, list: Lister): Promise<string[] | 'files'> {
  const finished = words.slice(0, -1);
  const start = words.at(-1) ?? '';
  const program = createProgram(cli);
  const name = finished[commandPosition(finished, program.options)];
  if (name !== undefined && !(await cli.commands.find(name))) return [];
  if (name !== undefined) await loadCommand(program, name, cli);

  const position = positionAfter(finished, program);
  const { command, slot, pastOptions } = position;
  let found: string[];
  if (start.startsWith('-') && !pastOptions) {
    found = [...command.options.flatMap((option) => (option.hidden ? [] : (option.long ?? []))), '--help'];
  } else if (slot && ['file', 'folder', 'program'].includes(slotName(slot))) return 'files';
  else
    found =
      command === program && !slot ? [...(await cli.commands.all()).keys()] : await valuesOf(position, start, list);
  return [...new Set(found)].filter((word) => word.startsWith(start) && printable(word) === word);
}
