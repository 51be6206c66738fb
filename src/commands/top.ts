import { ReadStream, WriteStream } from 'node:tty';
import type { Command } from 'commander';
import { sleep } from '../util/async.js';
import type { Cli } from './core/cli.js';
import type { Output } from './core/io.js';
import { addList, printList, type ListOptions } from './core/list.js';

const REST_MS = 1000;
const CLEAR_SCREEN = '\x1b[H\x1b[J';
/** For the heading, the cursor, and a warning that may wrap. */
const OTHER_LINES = 5;
const CTRL_C = '\x03';

const rowsOf = (stdout: Output): number => (stdout instanceof WriteStream && stdout.rows) || 24;

/** Resolves when the user asks to leave. */
function leaveKey({ io: { stdin } }: Cli, done: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    if (!(stdin instanceof ReadStream)) return;
    const onData = (keys: Buffer): void => {
      if (keys.includes('q') || keys.includes(CTRL_C)) resolve();
    };
    stdin.setRawMode(true).on('data', onData);
    done.addEventListener('abort', () => stdin.setRawMode(false).off('data', onData).pause());
  });
}

async function keepPrinting(cli: Cli, options: ListOptions, done: AbortSignal): Promise<void> {
  const { stdout } = cli.io;
  const clear = (): Promise<void> => cli.write(CLEAR_SCREEN);
  // What was on the screen moves into the scrollback, rather than being wiped.
  const scroll = (): Promise<void> => cli.write(`${'\n'.repeat(rowsOf(stdout))}${CLEAR_SCREEN}`);
  for (let first = true; !done.aborted; first = false) {
    const limit = options.limit ?? Math.max(1, rowsOf(stdout) - OTHER_LINES);
    await printList(cli, 'top', { ...options, limit }, first ? scroll : clear);
    await sleep(REST_MS, AbortSignal.any([cli.signal, done]));
  }
}

export function register(program: Command, cli: Cli): void {
  addList(program.command('top'), cli, 'top')
    .description(
      'Show the cpu and memory that tasks really use, against what they asked for. On a terminal it refreshes until you press q.',
    )
    .option('--once', 'print once, even on a terminal')
    .action(async (options: ListOptions & { once?: boolean }) => {
      const { json, quiet } = cli.options;
      cli.progress({ message: 'Measuring…' });
      if (options.once || json || quiet || !cli.io.stdout.isTTY || cli.io.ui || process.env['TERM'] === 'dumb')
        return printList(cli, 'top', options);
      const done = new AbortController();
      await Promise.race([leaveKey(cli, done.signal), keepPrinting(cli, options, done.signal)]).finally(() =>
        done.abort(),
      );
    });
}
