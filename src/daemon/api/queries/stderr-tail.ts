// The end of a task's stderr, for an answer that explains what became of the task.
import { stripVTControlCharacters } from 'node:util';
import { isLost } from '../../../cluster/records.js';
import type { TaskRecord } from '../../../cluster/task-record.js';
import { ExecutorLineFilter } from '../../../mesos/executor-lines.js';
import { SandboxFolder } from '../../../rpc/sandbox-folder.js';
import { codeOf, messageOf } from '../../../util/errors.js';
import type { ApiRequest } from '../request.js';
import { sandboxOf } from './sandboxes.js';

const PATIENCE_MS = 3000;
/** More is read than is given, because the executor has the last word. */
const READ_BYTES = 32 * 1024;
const MOST_LINE_LENGTH = 500;
const MOST_CHARACTERS = 8000;

export interface TailOptions {
  lines: number;
  /** Keeps what the executor and the fetcher wrote. The fetcher's errors are always kept. */
  executorLines?: boolean;
}

/** The lines have no colours, but are not yet printable. `missing` is a sentence. */
export type Tail = { lines: string[] } | { missing: string };

async function readTail(sandbox: SandboxFolder, { lines, executorLines }: TailOptions): Promise<string[]> {
  const { size } = await sandbox.read('stderr', 0, 0);
  const from = Math.max(0, size - READ_BYTES);
  const { data } = await sandbox.read('stderr', from, READ_BYTES);
  const whole = from === 0 ? data : data.subarray(data.subarray(0, -1).indexOf('\n') + 1);
  const filter = new ExecutorLineFilter();
  const kept = executorLines ? whole : Buffer.concat([filter.push(whole, true), filter.end()]);
  const text = stripVTControlCharacters(kept.toString()).trimEnd();
  const tail = (text && lines > 0 ? text.split(/\r?\n/).slice(-lines) : []).map((line) =>
    line.length > MOST_LINE_LENGTH ? `${line.slice(0, MOST_LINE_LENGTH)}…` : line,
  );
  while (tail.join('').length > MOST_CHARACTERS) tail.shift();
  return tail;
}

/** Takes a few seconds at most, and throws only if the request is cancelled. */
export async function stderrTail(
  { framework, signal }: Pick<ApiRequest, 'framework' | 'signal'>,
  task: TaskRecord,
  options: TailOptions,
): Promise<Tail> {
  const patience = AbortSignal.timeout(PATIENCE_MS);
  const place = sandboxOf(framework, task);
  const sandbox = new SandboxFolder(framework.connection, place, async () => place, patience);
  const cannot = (why: string): Tail => ({ missing: `The stderr of ${task.name} cannot be read. ${why}` });
  if (place.agent_state && isLost(place.agent_state))
    return cannot(`The agent ${sandbox.host} is ${place.agent_state}.`);
  try {
    if (!task.ended && !(await sandbox.hasOwnRun())) return cannot('Its sandbox is not known until it has started.');
    return { lines: await readTail(sandbox, options) };
  } catch (error) {
    signal.throwIfAborted();
    const cause = codeOf(error) === 'not_found' ? await sandbox.explainMissing('stderr') : error;
    return cannot(patience.aborted ? `The agent ${sandbox.host} does not answer.` : messageOf(cause));
  }
}
