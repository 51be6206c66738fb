// Lends the subcommands to the UI's `:` line.
import { readdir } from 'node:fs/promises';
import { Writable } from 'node:stream';
import { StringDecoder } from 'node:string_decoder';
import { split } from 'shlex';
import type { DaemonClient } from '../../rpc/daemon-client.js';
import type { CommandIo, UiHost } from '../../rpc/ui-host.js';
import { printable, shellQuote } from '../../util/text.js';
import { candidates } from '../completion/candidates.js';
import type { Cli } from '../core/cli.js';
import { Interruption } from '../core/exit.js';
import type { Output } from '../core/io.js';
import { runCommandLine } from '../core/program.js';
import { fileHost } from '../sandbox/file-host.js';
import { configPath } from '../settings/config-path.js';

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
  return (found === 'files' ? await pathsStarting(words.at(-1) ?? '') : found).map(shellQuote);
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

export function createUiHost(cli: Cli, daemon: DaemonClient, defaulted: boolean): UiHost {
  return {
    daemon,
    defaulted,
    configPath: configPath(),
    runCommand: (line, io) => runCommand(cli, daemon, line, io),
    complete: (line) => complete(cli, daemon, line),
    ...fileHost(daemon),
    runInTerminal: (args) => runInTerminal(cli, daemon, args),
  };
}
