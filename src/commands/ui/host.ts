// Lends the subcommands to the UI's `:` line.
import { readdir } from 'node:fs/promises';
import { Writable } from 'node:stream';
import { StringDecoder } from 'node:string_decoder';
import { split } from 'shlex';
import type { DaemonClient } from '../../rpc/daemon-client.js';
import type { CommandIo, ContextSwitch, UiHost } from '../../rpc/ui-host.js';
import { printable, shellQuote } from '../../util/text.js';
import { candidates, contextNames } from '../completion/candidates.js';
import type { Cli } from '../core/cli.js';
import { Interruption } from '../core/exit.js';
import type { Output } from '../core/io.js';
import { runCommandLine } from '../core/program.js';
import { fileHost } from '../sandbox/file-host.js';
import { configPath } from '../settings/config-path.js';
import { chooseCluster, targetOf, type GlobalOptions } from '../settings/target.js';

const CONTEXT_SUBCOMMANDS = ['list', 'add', 'use', 'colour', 'current', 'unset', 'remove'];

function capture(io: CommandIo): Output {
  const decoder = new StringDecoder();
  const output = new Writable({
    write(chunk: Buffer, _, done) {
      io.write(decoder.write(chunk));
      done();
    },
  });
  return Object.assign(output, { columns: io.columns });
}

/** As a shell splits it, with no expansion. Undefined if a quote is left open. */
function wordsOf(line: string): string[] | undefined {
  try {
    const words = split(line);
    return words[0] === 'mesos-ts' ? words.slice(1) : words;
  } catch {
    return undefined;
  }
}

async function runCommand({ commands }: Cli, daemon: DaemonClient, line: string, io: CommandIo): Promise<number> {
  const words = wordsOf(line);
  if (!words) {
    io.write(`A quote is left open in: ${printable(line)}\n`);
    return 2;
  }
  const ui = { daemon, confirm: io.confirm };
  return runCommandLine(words, { stdout: capture(io), stderr: capture(io), signal: io.signal, ui }, commands);
}

/** A folder's path ends in a slash. */
async function pathsStarting(start: string): Promise<string[]> {
  const folder = start.slice(0, start.lastIndexOf('/') + 1);
  const entries = await readdir(folder || '.', { withFileTypes: true }).catch(() => []);
  return entries
    .filter(({ name }) => !name.startsWith('.') || start.startsWith(`${folder}.`))
    .map((entry) => `${folder}${entry.name}${entry.isDirectory() ? '/' : ''}`)
    .filter((path) => path.startsWith(start) && printable(path) === path);
}

async function complete(cli: Cli, daemon: DaemonClient, line: string): Promise<string[]> {
  const words = wordsOf(line);
  if (!words) return [];
  if (/(^|\s)$/.test(line)) words.push('');
  const found = await candidates(words, cli, (query) => daemon.list(query));
  const start = words.at(-1) ?? '';
  if (found === 'files') return (await pathsStarting(start)).map(shellQuote);
  const contexts = words.length === 2 && words[0] === 'context' ? await contextNames() : [];
  return [...contexts.filter((name) => name.startsWith(start)), ...found].map(shellQuote);
}

async function runInTerminal({ io, commands }: Cli, daemon: DaemonClient, args: string[]): Promise<number> {
  const interruption = new AbortController();
  const interrupt = (): void => interruption.abort(new Interruption(130));
  process.on('SIGINT', interrupt);
  try {
    const { stdin, stdout, stderr } = io;
    const ui = { daemon, confirm: () => Promise.resolve(false) };
    return await runCommandLine(args, { stdin, stdout, stderr, signal: interruption.signal, ui }, commands);
  } finally {
    process.off('SIGINT', interrupt);
  }
}

/** `context NAME` and `context use NAME`. Of the UI's own options only `--read-only` goes along, and no credential. */
function switchIn(cli: Cli, line: string): ContextSwitch | undefined {
  const words = wordsOf(line)?.filter((word) => !/^(--json|--yes|--quiet|-[qy]+)$/.test(word)) ?? [];
  const makesCurrent = words[1] === 'use';
  const [name, ...more] = words.slice(makesCurrent ? 2 : 1);
  if (words[0] !== 'context' || name === undefined || name.startsWith('-') || more.length > 0) return undefined;
  if (!makesCurrent && CONTEXT_SUBCOMMANDS.includes(name)) return undefined;
  const open = async (): Promise<UiHost> => {
    const isBuiltIn = name === 'local' && !makesCurrent && !(await contextNames()).includes(name);
    return openUiHost(cli, { ...(isBuiltIn ? { master: name } : { context: name }), readOnly: cli.options.readOnly });
  };
  return { name, makesCurrent, open };
}

export async function openUiHost(cli: Cli, options: GlobalOptions): Promise<UiHost> {
  const choice = await chooseCluster(options);
  const daemon = await cli.attach({ ...(await targetOf(choice, options, true)), ask: true });
  daemon.onLinkState = () => {};
  return {
    daemon,
    defaulted: !choice,
    context: choice?.context === undefined ? undefined : { name: choice.context, colour: choice.settings.colour },
    switchIn: (line) => switchIn(cli, line),
    configPath: configPath(),
    runCommand: (line, io) => runCommand(cli, daemon, line, io),
    complete: (line) => complete(cli, daemon, line),
    ...fileHost(daemon),
    runInTerminal: (args) => runInTerminal(cli, daemon, args),
  };
}
