// Keeps one log current for the UI, through whatever happens to its task and its server.
import { linesIn, type MesosLines } from '../../client/files/log-lines.js';
import { onlyFile } from '../../client/files/remote-file.js';
import { linesAboutReading, SERVER_LOG, SERVER_POLL_MS, type ServerLog } from '../../client/files/server-log.js';
import { WholeLog } from '../../client/files/whole-log.js';
import { executorLinesIn } from '../../mesos/executor-lines.js';
import type { LogLine } from '../../mesos/log-line.js';
import type { RemoteLog } from '../../rpc/file-host.js';
import { sleep } from '../../util/async.js';
import { codeOf, messageOf } from '../../util/errors.js';
import type { TaskRow } from '../../views/tasks.js';
import { MAX_POLL_MS } from './log-reader.js';
import type { TaskSandbox } from './sandboxes.js';

const FIRST_POLL_MS = 100;
const RETRY_MS = 1000;

export class FollowedLog implements RemoteLog {
  state: RemoteLog['state'] = 'opening';
  private failure: string | undefined;

  private constructor(
    private readonly log: WholeLog,
    readonly file: string,
    private readonly mesosLines: MesosLines,
    private readonly sandbox?: TaskSandbox,
  ) {}

  static ofStream(sandbox: TaskSandbox, stream: string): FollowedLog {
    return new FollowedLog(new WholeLog(sandbox, stream), stream, executorLinesIn, sandbox);
  }

  static ofFile(sandbox: TaskSandbox, path: string): FollowedLog {
    return new FollowedLog(new WholeLog(onlyFile(sandbox, path), path), path, () => [], sandbox);
  }

  static ofServer(server: ServerLog): FollowedLog {
    return new FollowedLog(new WholeLog(onlyFile(server, SERVER_LOG), SERVER_LOG), SERVER_LOG, linesAboutReading);
  }

  get task(): TaskRow | undefined {
    return this.sandbox?.task;
  }

  get start(): number {
    return this.log.start;
  }

  get end(): number {
    return this.log.end;
  }

  get problem(): string | undefined {
    const { gap } = this.log;
    return this.failure ?? (gap && `The ${this.file}${this.task ? ` of ${this.task.name}` : ''} ${gap}`);
  }

  lines(from: number, to: number): Promise<LogLine[]> {
    return linesIn(this.log, from, to, this.mesosLines);
  }

  /** `hasEnded` tells whether the task has, after which one more round reads the rest. Rejects when `signal` fires. */
  async follow(hasEnded: () => boolean, signal: AbortSignal, onChange: () => void): Promise<void> {
    for (let pause = FIRST_POLL_MS; ; pause = Math.min(pause * 1.5, MAX_POLL_MS)) {
      const { end, state, problem } = this;
      await this.poll(hasEnded());
      signal.throwIfAborted();
      if (end !== this.end || state !== this.state || problem !== this.problem) onChange();
      if (this.state === 'ended' || this.state === 'failed') return;
      if (end !== this.end) pause = FIRST_POLL_MS;
      await sleep(!this.sandbox ? SERVER_POLL_MS : this.state === 'waiting' ? RETRY_MS : pause, signal);
    }
  }

  private async poll(isLast: boolean): Promise<void> {
    const { sandbox } = this;
    try {
      if (this.state === 'waiting') await sandbox?.refresh();
      if (isLast || !sandbox || (await sandbox.hasOwnRun())) await this.log.poll();
      this.state = isLast ? 'ended' : 'following';
      this.failure = undefined;
    } catch (error) {
      const isMissing = sandbox !== undefined && codeOf(error) === 'not_found';
      const failure = messageOf(isMissing ? await sandbox.explainMissing(this.file) : error);
      const isStarting = isMissing && (sandbox.task.state === 'TASK_STAGING' || sandbox.task.state === 'TASK_STARTING');
      this.failure = isStarting && !isLast ? undefined : failure;
      if (isLast) this.state = 'failed';
      else this.state = isMissing ? 'following' : codeOf(error) === 'unreachable' ? 'waiting' : 'failed';
    }
  }
}
