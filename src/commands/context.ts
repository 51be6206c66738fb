import { Argument, Option, type Command } from 'commander';
import { canonicalMaster } from '../mesos/master-address.js';
import { invalid, MesosError } from '../util/errors.js';
import { quote } from '../util/text.js';
import { CONTEXT_COLOURS, type ContextColour } from '../views/colours.js';
import type { Column } from '../views/columns.js';
import type { Cli } from './core/cli.js';
import { examples } from './core/options.js';
import { printTable } from './core/table.js';
import {
  type Config,
  contextNamed,
  readConfig,
  setColour,
  setContext,
  setCurrent,
  writeConfig,
} from './settings/config-file.js';
import { configPath } from './settings/config-path.js';
import { absoluteSettings, connectionSettings } from './settings/settings.js';

interface ContextRow {
  name: string;
  current: boolean;
  master: string;
  framework: string | null;
  read_only: boolean;
  ask: boolean;
  colour: ContextColour | null;
}

interface AddOptions {
  use?: true;
  replace?: true;
  ask?: true;
  colour?: ContextColour;
}

const COLUMNS: Column<ContextRow>[] = [
  { key: 'name', text: (row) => row.name },
  { key: 'master', text: (row) => row.master },
  { key: 'framework', text: (row) => row.framework ?? '' },
  { key: 'access', text: (row) => (row.read_only ? 'read-only' : 'read-write') },
  { key: 'current', text: (row) => (row.current ? 'current' : '') },
  { key: 'ask', text: (row) => (row.ask ? 'asks' : '') },
  { key: 'colour', text: (row) => row.colour ?? '' },
];

const shownMaster = (master: string): string => (master === 'local' ? master : canonicalMaster(master));

function rowsOf({ contexts, current }: Config): ContextRow[] {
  return [...contexts].map(([name, { master, framework = null, readOnly = false, ask = false, colour = null }]) => {
    let shown = '(malformed)';
    try {
      shown = shownMaster(master);
    } catch {
      // The list is how one finds the context to correct.
    }
    return { name, current: name === current, master: shown, framework, read_only: readOnly, ask, colour };
  });
}

function edit(cli: Cli, name: string | undefined, change: (config: Config) => string): void {
  const config = readConfig();
  const message = change(config);
  writeConfig(config);
  cli.report({ message }, name === undefined ? [] : [name]);
}

async function add(cli: Cli, name: string, { use, replace, ask, colour }: AddOptions): Promise<void> {
  if (!/^[\p{L}\p{N}][\p{L}\p{N}_.@-]*$/u.test(name)) {
    throw invalid(`${quote(name)} cannot name a context. Use letters, digits, dots and dashes.`);
  }
  const { master, ...settings } = absoluteSettings({ ...cli.options, ask, colour });
  if (master === undefined)
    throw invalid(`A context needs a master: 'mesos-ts context add ${name} --master HOST:5050'.`);
  const shown = shownMaster(master);
  await connectionSettings(settings);
  edit(cli, name, (config) => {
    if (config.contexts.has(name) && !replace)
      throw invalid(`The context ${quote(name)} exists. Pass --replace to change it.`);
    setContext(config, name, { master, ...settings });
    if (use) setCurrent(config, name);
    const next =
      use || config.current === name
        ? 'It is the current one.'
        : `'mesos-ts context use ${name}' makes it the default.`;
    return `Saved ${name} (${shown}) in ${configPath()}. ${cli.io.ui ? `':context ${name}' switches to it.` : next}`;
  });
}

export function register(program: Command, cli: Cli): void {
  const list = async (): Promise<void> => {
    const rows = rowsOf(readConfig());
    await printTable(cli, COLUMNS, rows, (row) => row.name);
    if (rows.length === 0) cli.inform("No contexts. Add one with 'mesos-ts context add NAME --master HOST:5050'.");
  };
  const command = program
    .command('context')
    .addHelpText(
      'after',
      examples(
        'context add prod -m zk://zk1,zk2/mesos --credential ops.json --read-only',
        'context add live -m mesos1:5050 --ask --colour red',
        'context use prod',
        'context',
      ),
    );
  const subcommand = (usage: string, description: string, example: string, isDefault = false): Command =>
    command
      .command(usage, { isDefault })
      .description(description)
      .addHelpText('after', examples(`context ${example}`));

  subcommand('list', 'List the contexts.', 'list --json', true).action(list);
  subcommand('add <name>', 'Save --master and the other connection options under a name.', 'add dev -m dev1:5050 --use')
    .option('--use', 'make it the current context')
    .option('--ask', 'ask before cancel, scale, submit --replace, shutdown and the like kill tasks')
    .addOption(new Option('--colour <colour>', 'the colour of the UI in this context').choices(CONTEXT_COLOURS))
    .option('--replace', 'replace a context of that name')
    .action((name: string, options: AddOptions) => add(cli, name, options));
  subcommand('use <name>', 'Make a context the default.', 'use prod').action((name: string) => {
    edit(cli, name, (config) => {
      const { master } = contextNamed(config, name);
      setCurrent(config, name);
      return `Now using ${name} (${shownMaster(master)}).`;
    });
    if (process.env['MESOS_MASTER']) cli.warn('MESOS_MASTER is set, and comes before the current context.');
  });
  subcommand('colour <name>', 'Set the colour of the UI in a context.', 'colour prod red')
    .addArgument(new Argument('<colour>', 'the colour, or none').choices([...CONTEXT_COLOURS, 'none']))
    .action((name: string, colour: ContextColour | 'none') =>
      edit(cli, name, (config) => {
        contextNamed(config, name);
        setColour(config, name, colour === 'none' ? undefined : colour);
        const next = cli.io.ui ? ` ':context ${name}' shows it.` : '';
        return `${name} ${colour === 'none' ? 'has no colour' : `is ${colour}`} now.${next}`;
      }),
    );
  subcommand('current', "Print the current context's name.", 'current').action(() => {
    const row = rowsOf(readConfig()).find(({ current }) => current);
    if (!row) throw new MesosError('not_found', "No context is current. Choose one with 'mesos-ts context use NAME'.");
    if (cli.options.json) cli.printJson(row);
    else cli.print(row.name);
  });
  subcommand('unset', 'Make no context the default.', 'unset').action(() =>
    edit(cli, undefined, (config) => {
      setCurrent(config, undefined);
      return 'No context is current now.';
    }),
  );
  subcommand('remove <name>', 'Forget a context. Its framework and tasks are untouched.', 'remove dev').action(
    (name: string) =>
      edit(cli, name, (config) => {
        contextNamed(config, name);
        setContext(config, name, undefined);
        if (config.current === name) setCurrent(config, undefined);
        return `Removed ${name}.`;
      }),
  );
}
