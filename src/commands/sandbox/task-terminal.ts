// Joins a task's own terminal. Mesos streams only what is written after the attach, but it copies everything to the
// sandbox's stdout, so what came before is read from there.
import type { agent, ContainerID } from '../../generated/types.js';
import { attachRefusalOf } from '../../mesos/container-refusals.js';
import { codeOf } from '../../util/errors.js';
import { shellQuote } from '../../util/text.js';
import { within } from '../../util/within.js';
import type { Cli } from '../core/cli.js';
import { TaskLost } from '../core/exit.js';
import type { Output } from '../core/io.js';
import { ExecutorLineFilter } from '../../mesos/executor-lines.js';
import { LogReader } from './log-reader.js';
import { TaskOutput } from './output.js';
import type { TaskSandbox } from './sandboxes.js';
import { converse, hasEnded, runningContainer } from './session.js';

/** How far back `attach` looks for the start of the line that the cursor is on. */
const PROMPT_BYTES = 4096;
/** How long the stream may take to deliver what the file has already shown. */
const OVERLAP_MS = 250;
/** How long the end of a task whose container has gone may take to be reported. */
const REPORT_MS = 10_000;

export interface Joining {
  screen: Output;
  /** Whether to show all that the task has written, or only its present line. */
  fromStart: boolean;
  detachable: boolean;
}

/** How many bytes at the end of `earlier` are repeated at the start of `later`. */
export function overlapOf(earlier: Buffer, later: Buffer): number {
  let length = Math.min(earlier.length, later.length);
  while (earlier.compare(later, 0, length, earlier.length - length) !== 0) length--;
  return length;
}

/** From `offset` to where the file ends now. */
async function writtenSince(sandbox: TaskSandbox, offset: number): Promise<Buffer> {
  const { data, size } = await sandbox.read('stdout', offset);
  const pieces = [data];
  for (let at = offset + data.length, last = data; at < size && last.length > 0; at += last.length) {
    pieces.push((last = (await sandbox.read('stdout', at)).data));
  }
  return Buffer.concat(pieces);
}

/** `past`, and then the stream. The last `doubtful` bytes of `past` were written while we attached, and may be in both. */
export async function* spliced(
  past: Buffer,
  doubtful: number,
  stream: AsyncIterable<agent.ProcessIO>,
): AsyncGenerator<Buffer, void> {
  const events = stream[Symbol.asyncIterator]();
  const read = async (): Promise<Buffer | undefined> => {
    const next = await events.next();
    return next.done ? undefined : Buffer.from(next.value.data?.data ?? []);
  };
  let head = Buffer.alloc(0);
  let pending = read();
  while (head.length < doubtful && (await within(OVERLAP_MS, pending))) {
    const data = await pending;
    if (!data) break;
    head = Buffer.concat([head, data]);
    pending = read();
  }
  // If the reader leaves at the next line, nobody awaits it.
  pending.catch(() => {});
  yield Buffer.concat([past, head.subarray(overlapOf(past.subarray(past.length - doubtful), head))]);
  for (let data = await pending; data; data = await read()) yield data;
}

/** Mesos's executor logs to the terminal too. */
async function* ownOutput(pieces: AsyncIterable<Buffer>): AsyncGenerator<agent.ProcessIO, void> {
  const filter = new ExecutorLineFilter();
  for await (const piece of pieces) yield { data: { type: 'STDOUT', data: filter.push(piece, true) } };
  yield { data: { type: 'STDOUT', data: filter.end() } };
}

async function attachOutput(
  sandbox: TaskSandbox,
  container_id: ContainerID,
  fromStart: boolean,
): Promise<AsyncIterable<agent.ProcessIO>> {
  const { size } = await sandbox.read('stdout', 0, 0);
  const call: agent.Call = { type: 'ATTACH_CONTAINER_OUTPUT', attach_container_output: { container_id } };
  const stream = await sandbox.agent.output(call, { signal: sandbox.signal });
  const start = fromStart ? 0 : Math.max(0, size - PROMPT_BYTES);
  const written = await writtenSince(sandbox, start);
  const before = written.subarray(0, size - start);
  const past = fromStart ? written : written.subarray(before.lastIndexOf('\n') + 1);
  return ownOutput(spliced(past, written.length - before.length, stream));
}

async function replay(sandbox: TaskSandbox, screen: Output, warn: (line: string) => void): Promise<void> {
  const [filter, output] = [new ExecutorLineFilter(), new TaskOutput(screen, false, sandbox.signal)];
  try {
    for await (const { data, caughtUp } of new LogReader(sandbox, 'stdout', warn).read()) {
      await output.write(filter.push(data, caughtUp));
    }
  } catch (error) {
    // A task that never started has no such file.
    if (codeOf(error) !== 'not_found') throw error;
  }
  await output.write(filter.end());
}

const endsSoon = (sandbox: TaskSandbox): Promise<boolean> => within(REPORT_MS, sandbox.waitFor());

/** Resolves when the task has ended, as `sandbox.task` then shows, or when the user has detached. */
export async function joinTerminal(cli: Cli, sandbox: TaskSandbox, joining: Joining): Promise<'ended' | 'detached'> {
  const { screen, fromStart, detachable } = joining;
  const { name, id } = sandbox.task;
  if (sandbox.place.docker) {
    throw new TaskLost(
      `${name} runs under the Docker containerizer, which lets nobody attach to a task. Use 'exec -it', or 'docker attach' on ${sandbox.host}.`,
    );
  }
  const container_id = await runningContainer(sandbox);
  const output =
    container_id &&
    (await attachOutput(sandbox, container_id, fromStart).catch(async (error: unknown) => {
      if (attachRefusalOf(error) === 'no_terminal' && !fromStart) {
        throw new TaskLost(
          `${name} has no terminal, and Mesos gives one only at launch ('run -t'). Use 'exec -it' or 'logs --follow'.`,
        );
      }
      // A short task may have ended meanwhile.
      if (codeOf(error) !== 'unauthorized' && (await endsSoon(sandbox))) return undefined;
      if (fromStart) cli.warn(`${id} was launched and keeps running, but its terminal could not be joined.`);
      throw error;
    }));
  if (!container_id || !output) {
    if (!fromStart) throw hasEnded(sandbox);
    await replay(sandbox, screen, (line) => cli.warn(line));
    return 'ended';
  }
  const outcome = await converse(cli, sandbox, {
    container_id,
    output,
    screen,
    interactive: true,
    tty: true,
    detachable,
  });
  const wayBack = `'mesos-ts attach ${shellQuote(id)}' joins it again.`;
  if (outcome === 'detached') cli.inform(`${name} keeps running. ${wayBack}`);
  else if (!(await endsSoon(sandbox))) throw new TaskLost(`The connection to ${name} was closed. ${wayBack}`);
  return outcome;
}
