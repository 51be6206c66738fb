// One task of the built-in executor, from its launch to its last update.
import type { ExecutorDriver, StatusDetails } from '../client/executor/driver.js';
import type { HealthCheck, TaskInfo, TaskState } from '../generated/types.js';
import { decodeJob } from '../job/encoding.js';
import type { JobSpec } from '../job/spec.js';
import { fromNanoseconds } from '../mesos/durations.js';
import { describeWaitStatus } from '../mesos/exit-codes.js';
import { isChannelFrame, MessageChannel, type ReceivedMessage } from '../messages/channel.js';
import { OWN_NODE_LABEL, OWN_NODE_VARIABLE } from '../messages/executor-start.js';
import { watchHealth } from '../system/health-check.js';
import { ProcessTree } from '../system/process-tree.js';
import { fileProblem } from '../system/user-files.js';
import { MAX_TIMER_MS } from '../util/async.js';
import { MesosError, messageOf } from '../util/errors.js';
import { quote } from '../util/text.js';
import { notePassing } from './garbage.js';
import { log } from './log.js';
import { destinationOf, saveAs, SCRATCH } from './sandbox.js';
import { StdinFeed } from './stdin-feed.js';
import { StdinStream } from './stdin-stream.js';
import { StdoutRelay } from './stdout-relay.js';
import { startProcess, taskEnvironment } from './task-process.js';

/** As in Mesos's command executor. */
const DEFAULT_GRACE_MS = 3000;
/** The longest that the last update waits for the last lines. Whoever kills a task wants its end more than its output. */
const LAST_LINES_MS = { ended: 60_000, killed: 1000 };

type Ending = [state: TaskState, details: StatusDetails];

export class Task {
  readonly id: string;
  /** Resolves when no process is left and the last update is on its way. */
  readonly done: Promise<void>;
  private readonly tree = new ProcessTree();
  private readonly channel: MessageChannel;
  /** Fires when the task is killed, or ends by itself. */
  private readonly ending = new AbortController();
  private stdin: StdinFeed | undefined;
  private stream: StdinStream | undefined;
  private killing: Promise<void> | undefined;
  private diedOfIllHealth = false;
  private ranOutOfTime = false;
  private deadline = Infinity;

  constructor(
    private readonly driver: ExecutorDriver,
    private readonly info: TaskInfo,
    private readonly reportsKilling: boolean,
  ) {
    this.id = info.task_id.value;
    this.channel = new MessageChannel({
      transmit: (frame) => {
        notePassing(frame.length);
        return driver.message(frame);
      },
      timeoutMs: Infinity,
      onMessage: (message) => (this.stream ? this.pour(this.stream, message) : this.listener().add(message)),
      spool: {
        folder: SCRATCH,
        onStart: ({ as }) => (as === undefined ? this.listener().checkRoom('disk') : destinationOf(as)),
        onFile: (message) =>
          message.as === undefined ? this.listener().add(message) : saveAs(message.file, message.as),
      },
    });
    this.done = this.run().then((ending) => {
      this.ending.abort();
      this.channel.close();
      this.report(...ending);
    });
  }

  /** Plain bytes, from a scheduler that uses no channel, go to stdin too. */
  async receive(data: Uint8Array): Promise<void> {
    notePassing(data.length);
    try {
      if (isChannelFrame(data)) this.channel.receive(data);
      else await this.listener().add({ data });
    } catch (error) {
      log(`A message was dropped. ${messageOf(error)}`);
    }
  }

  /** A later kill can shorten the grace period of an earlier one. */
  kill(graceMs = this.graceMs): void {
    if (this.killing) setTimeout(() => void this.tree.kill(), Math.min(graceMs, MAX_TIMER_MS)).unref();
    if (this.ending.signal.aborted) return;
    this.ending.abort();
    if (this.reportsKilling) this.report('TASK_KILLING');
    this.killing = this.tree.terminate(graceMs);
  }

  /** Kills the task soon enough to report its end within `ms`. */
  shutDown(ms: number): Promise<void> {
    const graceMs = Math.min(this.graceMs, Math.max(ms - 1000, ms / 2));
    this.deadline = Math.min(this.deadline, performance.now() + graceMs);
    this.kill(graceMs);
    return this.done;
  }

  private get graceMs(): number {
    const period = this.info.kill_policy?.grace_period;
    return period ? fromNanoseconds(period) : DEFAULT_GRACE_MS;
  }

  /** The sender waits for our reply, which has no deadline, where a confirmation has. */
  private pour(stream: StdinStream, { id, data }: ReceivedMessage): void {
    void stream
      .add(data)
      .then((isOpen) => this.channel.send(Uint8Array.of(Number(isOpen)), { inReplyTo: id }))
      .catch(() => {});
  }

  private listener(): StdinFeed {
    if (this.stdin) return this.stdin;
    throw new MesosError('refused', 'The task is not interactive, so it cannot hear messages. Launch it with -i.');
  }

  private report(state: TaskState, details: StatusDetails = {}): void {
    log(`${state} ${details.message ?? ''}`.trim());
    void this.driver.update(this.id, state, details);
  }

  private async run(): Promise<Ending> {
    let job: JobSpec;
    try {
      job = decodeJob(this.info.data ?? new Uint8Array());
    } catch (error) {
      return ['TASK_FAILED', { reason: 'REASON_TASK_INVALID', message: messageOf(error) }];
    }
    let started;
    try {
      started = await startProcess(job, this.tree);
    } catch (error) {
      const message = `Cannot run ${quote(job.args?.[0] ?? '/bin/sh')}: ${fileProblem(error)}.`;
      return ['TASK_FAILED', { reason: 'REASON_COMMAND_EXECUTOR_FAILED', message }];
    }
    const { exited, stdin, stdout } = started;
    if (job.stdin) this.stream = stdin && new StdinStream(stdin);
    else this.stdin = stdin && new StdinFeed(stdin, job.input);
    const relay = stdout && new StdoutRelay(stdout, this.channel, () => this.stdin?.lastId);
    const labels = process.env[OWN_NODE_VARIABLE] ? { labels: [{ key: OWN_NODE_LABEL }] } : undefined;
    if (!this.killing) this.report('TASK_RUNNING', { labels });
    if (this.info.health_check) this.watch(this.info.health_check, job);
    if (this.info.max_completion_time) this.limitTo(fromNanoseconds(this.info.max_completion_time));

    const status = await exited;
    this.ending.abort();
    // What a killed task started has the rest of the grace period. What an ended one left behind has none.
    await (this.killing ?? this.tree.kill());
    this.deadline = Math.min(this.deadline, performance.now() + LAST_LINES_MS[this.killing ? 'killed' : 'ended']);
    await relay?.finish(() => performance.now() > this.deadline);

    const message = `Command ${describeWaitStatus(status)}`;
    if (this.ranOutOfTime) return ['TASK_FAILED', { message, reason: 'REASON_MAX_COMPLETION_TIME_REACHED' }];
    const state = this.killing ? 'TASK_KILLED' : status === 0 ? 'TASK_FINISHED' : 'TASK_FAILED';
    return [state, { message, ...(this.diedOfIllHealth && { healthy: false }) }];
  }

  /** As in Mesos's executors, a task that outlasts its time gets no grace period. */
  private limitTo(ms: number): void {
    setTimeout(
      () => {
        if (ms > MAX_TIMER_MS) return this.limitTo(ms - MAX_TIMER_MS);
        if (this.ending.signal.aborted) return;
        this.ranOutOfTime = true;
        this.ending.abort();
        this.killing = this.tree.kill();
      },
      Math.min(ms, MAX_TIMER_MS),
    ).unref();
  }

  private watch(check: HealthCheck, job: JobSpec): void {
    void watchHealth(check, {
      env: taskEnvironment(job),
      signal: this.ending.signal,
      onHealth: (healthy, fatal) => {
        this.report('TASK_RUNNING', { healthy, reason: 'REASON_TASK_HEALTH_CHECK_STATUS_UPDATED' });
        this.diedOfIllHealth = fatal;
        if (fatal) this.kill();
      },
    });
  }
}
