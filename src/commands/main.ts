// The `mesos-ts` process: its streams, its signals and its exit.
import { codeOf, MesosError } from '../util/errors.js';
import { Interruption } from './core/exit.js';
import type { Io } from './core/io.js';
import { runCommandLine } from './core/program.js';
import { COMMANDS } from './registry.js';

const EXIT_CODES = { SIGINT: 130, SIGTERM: 143 } as const;

const EXIT_ON_HANG_UP = 129;

const interruption = new AbortController();

/** The first signal lets the command tidy up. A second one finds no handler, and ends the process. */
function interrupt(signal: NodeJS.Signals): void {
  releaseSignals();
  interruption.abort(new Interruption(EXIT_CODES[signal as keyof typeof EXIT_CODES]));
}

function releaseSignals(): void {
  for (const signal of Object.keys(EXIT_CODES)) process.off(signal, interrupt);
}

for (const signal of Object.keys(EXIT_CODES)) process.on(signal, interrupt);

let writeFailure: MesosError | undefined;
process.stdout.on('error', (error: Error) => {
  // The terminal has gone. Like a hang-up, that leaves no time to tidy up, so a task runs on.
  if (codeOf(error) === 'EIO' && process.stdout.isTTY) process.exit(EXIT_ON_HANG_UP);
  // A reader that has seen enough, such as `head`, is no failure.
  if (codeOf(error) !== 'EPIPE') writeFailure ??= new MesosError('failed', `Cannot write the output: ${error.message}`);
  interruption.abort(writeFailure ?? new Interruption(0));
});

let stderr: NodeJS.WriteStream | undefined;

const io: Io = {
  stdout: process.stdout,
  // Node makes these streams when they are first asked for, and most commands never ask.
  get stderr() {
    return (stderr ??= process.stderr.on('error', () => {}));
  },
  get stdin() {
    return process.stdin;
  },
  signal: interruption.signal,
  releaseSignals,
};

void runCommandLine(process.argv.slice(2), io, COMMANDS).then((code) => {
  const streams = stderr ? [process.stdout, stderr] : [process.stdout];
  const flushes = streams.map((stream) => new Promise((resolve) => stream.write('', resolve)));
  return Promise.all(flushes).then(() => process.exit(writeFailure ? 1 : code));
});
