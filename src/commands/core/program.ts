// Turns a command line into a run of one command, loading only that command's module.
import { Command, type Option } from 'commander';
import { VERSION } from '../../system/build.js';
import { setDebugOutput } from '../../util/debug.js';
import { invalid } from '../../util/errors.js';
import { quote } from '../../util/text.js';
import { addGlobalOptions } from '../settings/target.js';
import { Cli, type Commands, type Options } from './cli.js';
import { endingOf } from './exit.js';
import type { Io } from './io.js';
import { duration } from './options.js';

/** The global options that say how a command behaves. The others say which cluster it is for. */
const BEHAVIOUR_OPTIONS = new Set(['json', 'quiet', 'yes', 'confirm', 'timeout']);

export function createProgram({ io }: Cli): Command {
  const program = new Command('mesos-ts')
    .exitOverride()
    .enablePositionalOptions()
    .helpOption('-h, --help', 'show help')
    .helpCommand(false)
    .configureOutput({
      writeOut: (text) => io.stdout.write(text),
      writeErr: (text) => io.stderr.write(text),
      getOutHelpWidth: () => Math.min(io.stdout.columns || 100, 120),
      outputError: () => {},
    });
  program
    .option('--json', 'print JSON; a stream is one object a line')
    .option('-q, --quiet', 'print ids only')
    .option('-y, --yes', 'answer yes to a confirmation')
    .option('--confirm <name>', 'answer a confirmation that wants a name typed')
    .option('--timeout <duration>', 'give up after this long, with exit code 124', duration)
    .option('--debug', 'trace requests, replies and events to stderr, and the daemon to its log');
  addGlobalOptions(program);
  return program;
}

export const hasFlag = (option: Option, flag: string | undefined): boolean =>
  flag !== undefined && (option.long === flag || option.short === flag);

/** Where the command's name stands among the words, or -1. */
export function commandPosition(args: readonly string[], globals: readonly Option[]): number {
  for (let at = 0; at < args.length; at++) {
    const word = args[at] as string;
    if (!word.startsWith('-')) return at;
    // In `-qm local`, the last letter decides.
    const flag = /^-[qy]+\w$/.test(word) ? `-${word.at(-1)}` : word;
    if (globals.some((option) => option.required && hasFlag(option, flag))) at++;
  }
  return -1;
}

/** Lets the global options follow the command too, except where it has one of the same name. */
function shareOptions(command: Command, globals: readonly Option[]): void {
  const own = [...command.options];
  for (const option of globals) {
    if (!own.some((other) => hasFlag(other, option.long) || hasFlag(other, option.short))) command.addOption(option);
  }
  command.helpCommand(false).configureHelp({
    visibleOptions: () => own.filter((option) => !option.hidden),
    subcommandTerm: (sub) => `${sub.name()} ${sub.usage().replace('[options]', '').trim()}`,
  });
  command.addHelpText('after', "\nThe options of every command, such as --master and --json: 'mesos-ts --help'.");
  for (const subcommand of command.commands) shareOptions(subcommand, globals);
}

/** The later of two values wins, and lists add up. */
function globalValues(command: Command | null, globals: readonly Option[]): Record<string, unknown> {
  if (!command) return {};
  const values = globalValues(command.parent, globals);
  for (const option of command.options.filter((each) => globals.includes(each))) {
    const name = option.attributeName();
    const [before, value] = [values[name], command.getOptionValue(name) as unknown];
    if (Array.isArray(before) && Array.isArray(value)) values[name] = before.concat(value);
    else if (value !== undefined) values[name] = value;
  }
  return values;
}

/** Adds one command to the program, and gives it back. */
export async function loadCommand(program: Command, name: string, cli: Cli): Promise<Command> {
  const entry = await cli.commands.find(name);
  if (!entry) {
    const { didYouMean } = await import('../../util/suggest.js');
    const hint = didYouMean(name, [...(await cli.commands.all()).keys()]) || " 'mesos-ts --help' lists them.";
    throw invalid(`There is no command ${quote(name)}.${hint}`);
  }
  (await entry.load()).register(program, cli);
  const command = program.commands.find((each) => each.name() === name) as Command;
  if (!command.description()) command.description(`${entry.summary}.`);
  shareOptions(command, program.options);
  return command;
}

function optionsFor(command: Command, globals: readonly Option[], io: Io): Options {
  const values = globalValues(command, globals);
  if (!io.ui) return values;
  const foreign = globals.find(
    (option) => option.attributeName() in values && !BEHAVIOUR_OPTIONS.has(option.attributeName()),
  );
  if (foreign) throw invalid(`${foreign.long} has no place here: these commands go to the UI's own cluster.`);
  return { ...values, readOnly: io.ui.daemon.target.readOnly };
}

/** The UI has the terminal to itself, so there only the daemon's trace, or a redirected one, can be read. */
function startTrace({ io, options }: Cli, name: string): void {
  if (io.ui || !(options.debug || /^(1|true)$/i.test(process.env['MESOS_TS_DEBUG'] ?? ''))) return;
  const hidden = name === 'ui' && io.stderr.isTTY;
  setDebugOutput((line) => hidden || io.stderr.write(`${line}\n`));
}

async function dispatch(words: readonly string[], cli: Cli, onName: (name: string) => void) {
  const program = createProgram(cli);
  const globals = [...program.options];
  let args = [...words];
  let position = commandPosition(args, globals);
  if (args[position] === 'help') {
    args = [...args.slice(position + 1), '--help'];
    position = commandPosition(args, globals);
  }

  const name = args[position] ?? 'ui';
  if (position < 0) args.unshift(name);
  const before = position < 0 ? args : args.slice(0, position);
  if (before.includes('-V') || before.includes('--version')) return cli.print(VERSION);
  if (before.includes('-h') || before.includes('--help')) {
    if (position < 0) return (await import('./help.js')).printRootHelp(program, await cli.commands.all());
    args = [name, '--help'];
  }

  await loadCommand(program, name, cli);
  if (position >= 0) onName(name);
  program.hook('preAction', (_, command) => {
    cli.begin(optionsFor(command, globals, cli.io));
    startTrace(cli, name);
  });
  await program.parseAsync(args, { from: 'user' });
}

/** Gives the exit code. It never throws, and never exits. */
export async function runCommandLine(args: readonly string[], io: Io, commands: Commands): Promise<number> {
  const cli = new Cli(io, commands);
  let helpCommand = 'mesos-ts --help';
  try {
    await dispatch(args, cli, (name) => (helpCommand = `mesos-ts ${name} --help`));
    return cli.exitCode;
  } catch (error) {
    // Whatever an interruption made the command throw, the interruption is the news.
    const { exitCode, complaint } = endingOf(cli.signal.aborted ? cli.signal.reason : error, helpCommand);
    if (complaint) cli.note(io.ui ? complaint : `mesos-ts: ${complaint}`);
    return exitCode;
  } finally {
    cli.close();
  }
}
