// Reads a file of a sandbox once, or follows it until its task has ended.
import { abortable, sleep } from '../../mesos/async.js';
import { codeOf, messageOf } from '../../mesos/errors.js';
import type { TaskSandbox } from './sandboxes.js';

const FIRST_POLL_MS = 25;
const MAX_POLL_MS = 500;
const RETRY_MS = 1000;
/** How long an ended task's last lines are worth waiting for, if its agent is away. */
const LAST_LINES_MS = 10_000;
const SCAN_BYTES = 64 * 1024;
const NEWLINE = 10;

export interface LogPiece {
  data: Buffer;
  /** Whether this reaches what was then the end of the file. */
  caughtUp: boolean;
}

/** Where the file's last `lines` lines begin. */
async function startOfLastLines(sandbox: TaskSandbox, file: string, lines: number): Promise<number> {
  const { size } = await sandbox.read(file, 0, 0);
  if (lines === 0) return size;
  // A newline at the very end closes the last line, and starts no other.
  for (let end = size - 1, wanted = lines; end > 0; end -= SCAN_BYTES) {
    const start = Math.max(0, end - SCAN_BYTES);
    let block = Buffer.alloc(0);
    while (start + block.length < end) {
      const { data } = await sandbox.read(file, start + block.length, end - start - block.length);
      if (data.length === 0) return 0;
      block = Buffer.concat([block, data]);
    }
    for (let at = block.length - 1; at >= 0; at--) if (block[at] === NEWLINE && --wanted === 0) return start + at + 1;
  }
  return 0;
}

/** It keeps its place in bytes, so a read that fails is taken up again with no gap and no repeat. */
export class LogReader {
  private offset: number | undefined;

  constructor(
    readonly sandbox: TaskSandbox,
    readonly file: string,
    private readonly lines?: number,
  ) {
    if (lines === undefined) this.offset = 0;
  }

  /** What the file holds now, beyond what was read before. */
  async *read(): AsyncGenerator<LogPiece, void> {
    this.offset ??= await startOfLastLines(this.sandbox, this.file, this.lines ?? 0);
    for await (const { data, size } of this.sandbox.readFrom(this.file, this.offset)) {
      if (size < this.offset) {
        // The agent's logrotate has begun a new file.
        this.offset = 0;
        return yield* this.read();
      }
      this.offset += data.length;
      if (data.length > 0) yield { data, caughtUp: this.offset >= size };
    }
  }

  /** Throws `not_found` if the task ends without the file, and `unreachable` if it ends with its agent away. */
  async *follow(warn: (line: string) => void): AsyncGenerator<LogPiece, void> {
    const { sandbox } = this;
    let ended = sandbox.task.ended;
    let nap = new AbortController();
    let failure: unknown;
    const wake = (error?: unknown): void => {
      ended = true;
      // A task that the daemon has forgotten has ended too.
      if (codeOf(error) !== 'not_found') failure = error;
      nap.abort();
    };
    if (!ended) sandbox.waitFor().then(wake, wake);

    let awaySince: number | undefined;
    for (let pause = FIRST_POLL_MS; ; pause = Math.min(pause * 1.5, MAX_POLL_MS)) {
      if (failure) throw failure;
      const lastRound = ended;
      try {
        for await (const piece of this.read()) {
          pause = FIRST_POLL_MS;
          yield piece;
        }
        awaySince = undefined;
        if (lastRound) return;
      } catch (error) {
        if (codeOf(error) === 'unreachable') {
          if (lastRound && Date.now() - (awaySince ?? Date.now()) > LAST_LINES_MS) throw error;
          if (lastRound && !sandbox.place.agent_url) throw error;
          if (!awaySince && sandbox.task.agent_id) warn(`${messageOf(error)} Waiting for ${sandbox.host}.`);
          awaySince ??= Date.now();
          await sleep(RETRY_MS, sandbox.signal);
          await sandbox.refresh();
        } else if (codeOf(error) !== 'not_found' || lastRound) throw error;
        // All of a file that appears later is new.
        else this.offset ??= 0;
      }
      nap = new AbortController();
      if (!ended)
        await abortable(
          sleep(pause, nap.signal).catch(() => {}),
          sandbox.signal,
        );
    }
  }
}
