// Reads a log of a sandbox once, or follows it until its task has ended.
import { RotatedLog, type LogPiece } from '../../client/files/rotated-log.js';
import { abortable, sleep } from '../../util/async.js';
import { codeOf, messageOf } from '../../util/errors.js';
import type { TaskSandbox } from './sandboxes.js';

/** Each followed task is a request to its agent twice a second. */
export const MAX_FOLLOWED = 200;
const FIRST_POLL_MS = 25;
export const MAX_POLL_MS = 500;
const RETRY_MS = 1000;
/** How long an ended task's last lines are worth waiting for, if its agent is away. */
const LAST_LINES_MS = 10_000;

/** It keeps its place in bytes, so a read that fails is taken up again with no gap and no repeat. */
export class LogReader {
  private readonly log: RotatedLog;

  constructor(
    readonly sandbox: TaskSandbox,
    readonly file: string,
    private readonly warn: (line: string) => void,
    lines?: number,
  ) {
    this.log = new RotatedLog(sandbox, file, {
      lines,
      onGap: (what) => warn(`The ${file} of ${sandbox.task.name} ${what}`),
      sleep: (ms) => sleep(ms, sandbox.signal),
    });
  }

  /** What the log holds now, beyond what was read before. */
  read(): AsyncGenerator<LogPiece, void> {
    return this.log.read();
  }

  /** Throws `not_found` if the task ends without the file, and `unreachable` if it ends with its agent away. */
  async *follow(): AsyncGenerator<LogPiece, void> {
    const { sandbox, warn } = this;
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
        const pieces = lastRound ? this.log.read() : (await sandbox.hasOwnRun()) ? this.log.poll() : [];
        for await (const piece of pieces) {
          pause = FIRST_POLL_MS;
          yield piece;
        }
        awaySince = undefined;
        if (lastRound) return;
      } catch (error) {
        // Our own closing of the connection is no outage.
        sandbox.signal.throwIfAborted();
        if (codeOf(error) === 'unreachable') {
          if (lastRound && Date.now() - (awaySince ?? Date.now()) > LAST_LINES_MS) throw error;
          if (lastRound && !sandbox.place.agent_url) throw error;
          if (!awaySince && sandbox.task.agent_id) warn(`${messageOf(error)} Waiting for ${sandbox.host}.`);
          awaySince ??= Date.now();
          await sleep(RETRY_MS, sandbox.signal);
          await sandbox.refresh();
        } else if (codeOf(error) !== 'not_found' || lastRound) throw error;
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
