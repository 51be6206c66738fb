// The executor's side of Mesos: subscribes to the agent that started this process, and outlives that agent's restart.
import type { executor, TaskInfo, TaskState, TaskStatus } from '../../generated/types.js';
import { fromNanoseconds } from '../../mesos/durations.js';
import { backoffMs, deferred, sleep } from '../../util/async.js';
import { abortError, invalid, MesosError, messageOf } from '../../util/errors.js';
import { within } from '../../util/within.js';
import { Emitter, type DriverResult, type DriverStatus } from '../emitter.js';
import { ENCODINGS } from '../encodings.js';
import { ExecutorLink } from './link.js';
import { readExecutorSettings, type Environment, type ExecutorSettings } from './settings.js';
import { ExecutorUpdates } from './updates.js';

/** An agent that is removing a framework acknowledges nothing more. */
const LAST_ACKNOWLEDGEMENT_MS = 2000;

export interface ExecutorEvents {
  registered: [info: executor.Event.Subscribed];
  reregistered: [info: executor.Event.Subscribed];
  disconnected: [error: MesosError];
  /** An attempt to subscribe failed, and another follows. `attempts` counts those that have failed in a row. */
  retrying: [error: MesosError, attempts: number];
  launch: [task: TaskInfo];
  launchGroup: [tasks: TaskInfo[]];
  /** `graceMs` is there if the scheduler overrides the task's kill policy. */
  kill: [taskId: string, options: { graceMs?: number }];
  frameworkMessage: [data: Uint8Array];
  /** End every task within `graceMs`. The driver stops once the handlers are done. It also comes when the agent is gone for good. */
  shutdown: [options: { graceMs: number }];
  /** The agent reported an error, or refused the subscription. The driver then aborts. */
  error: [error: MesosError];
}

export interface ExecutorDriverOptions {
  /** Where the agent's `MESOS_*` variables are: `process.env` by default. */
  env?: Environment;
  contentType?: 'protobuf' | 'json';
  /** Aborts the driver. */
  signal?: AbortSignal;
}

/** The rest of a status update. The driver fills in the ids, the time, the source and the uuid. */
export type StatusDetails = Omit<TaskStatus, 'task_id' | 'state' | 'executor_id' | 'source' | 'uuid'>;

/**
 * Handlers start in the order of their events, and the driver does not wait for them: a `launch` handler may last as
 * long as its task. One that throws or rejects aborts the driver.
 */
export class ExecutorDriver extends Emitter<ExecutorEvents> {
  private readonly settings: ExecutorSettings;
  private readonly link: ExecutorLink;
  private readonly updates: ExecutorUpdates;
  private readonly subscribed = deferred();
  private readonly ended = deferred<DriverResult>();
  private readonly life = new AbortController();
  private result: DriverResult = { status: 'not_started' };
  private subscriptions = 0;
  private isConnected = false;
  private shuttingDown: Promise<void> | undefined;

  /** Throws if the process was not started by an agent. */
  constructor(private readonly options: ExecutorDriverOptions = {}) {
    super();
    this.settings = readExecutorSettings(options.env ?? process.env);
    this.link = new ExecutorLink(this.settings, ENCODINGS[options.contentType ?? 'protobuf']);
    this.updates = new ExecutorUpdates(
      (status) => this.link.call({ type: 'UPDATE', update: { status } }),
      () => this.connected,
      (error) => void this.abort(error),
    );
  }

  get status(): DriverStatus {
    return this.result.status;
  }

  get connected(): boolean {
    return this.isConnected && this.status === 'running';
  }

  /** Resolves once subscribed, and rejects if the driver aborts before that. */
  async start(): Promise<DriverResult> {
    if (this.status !== 'not_started') return this.result;
    this.result = { status: 'running' };
    const { signal } = this.options;
    const abort = (): void => void (signal && this.abort(abortError(signal)));
    signal?.addEventListener('abort', abort, { signal: this.life.signal });
    if (signal?.aborted) abort();
    void this.staySubscribed();
    await Promise.race([this.subscribed.promise, this.ended.promise]);
    if (this.subscriptions === 0 && this.result.error) throw this.result.error;
    return this.result;
  }

  /** Waits until the agent has acknowledged every update, and disconnects. */
  async stop(): Promise<DriverResult> {
    await this.updates.settled();
    return this.end({ status: 'stopped' });
  }

  /** Disconnects at once. `join` reports `error`. */
  abort(error?: Error): Promise<DriverResult> {
    return this.end(error ? { status: 'aborted', error } : { status: 'aborted' });
  }

  /** Resolves when the driver has stopped or aborted. */
  join(): Promise<DriverResult> {
    return this.ended.promise;
  }

  /** Resolves when the agent has stored the update, across its restart if need be. It need not be awaited. */
  update(taskId: string, state: TaskState, details: StatusDetails = {}): Promise<void> {
    if (state === 'TASK_STAGING')
      throw invalid('An executor cannot report TASK_STAGING. Start with TASK_STARTING or TASK_RUNNING.');
    const executor_id = { value: this.settings.executorId };
    const status: TaskStatus = {
      timestamp: Date.now() / 1000,
      ...details,
      task_id: { value: taskId },
      state,
      executor_id,
      source: 'SOURCE_EXECUTOR',
    };
    const stored = this.status === 'running' ? this.updates.add(status) : Promise.reject(this.notRunning());
    // An update fails only together with the driver, and `join` says why.
    stored.catch(() => {});
    return stored;
  }

  /** Resolves when the agent has taken the message. Mesos may still lose it: a MessageChannel makes sure. */
  async message(data: Uint8Array | string): Promise<void> {
    if (this.status !== 'running') throw this.notRunning();
    if (!this.connected)
      throw new MesosError('unreachable', 'The agent is not connected, so the message was not sent.');
    await this.link.call({ type: 'MESSAGE', message: { data: typeof data === 'string' ? Buffer.from(data) : data } });
  }

  private notRunning(): MesosError {
    const { status, error } = this.result;
    if (status === 'not_started') return invalid('The driver is not running. Call start first.');
    return new MesosError('aborted', `The driver has ${status}. ${error?.message ?? ''}`.trim(), { cause: error });
  }

  private async end(result: DriverResult): Promise<DriverResult> {
    if (this.status === 'stopped' || this.status === 'aborted') return this.join();
    this.result = result;
    this.life.abort();
    this.updates.abandon(this.notRunning());
    await this.link.close();
    this.ended.resolve(result);
    return result;
  }

  private async staySubscribed(): Promise<void> {
    const { checkpoint, recoveryMs, backoffMaxMs } = this.settings;
    let lostAt = performance.now();
    let failures = 0;
    for (let attempt = 0; this.status === 'running'; attempt++) {
      const cause = await this.link
        .listen(this.updates.handOver(), (event) => this.handle(event))
        .catch((error: unknown) => error);
      if (this.status !== 'running') return;
      const error = cause instanceof MesosError ? cause : new MesosError('unreachable', messageOf(cause), { cause });
      failures = this.isConnected ? 0 : failures + 1;
      if (this.isConnected) {
        this.isConnected = false;
        [lostAt, attempt] = [performance.now(), 0];
        void this.tell('disconnected', error);
      }
      if (this.shuttingDown) return;
      if (!['unreachable', 'protocol'].includes(error.code)) return this.fail(error);
      if (!checkpoint || performance.now() - lostAt >= recoveryMs) {
        const lost = checkpoint ? 'did not return in time' : 'is gone, and the framework does not checkpoint';
        const why = this.subscriptions === 0 ? 'could not be reached' : lost;
        return this.shutDown(new MesosError('unreachable', `The agent ${why}. ${error.message}`, { cause }));
      }
      if (failures > 0) void this.tell('retrying', error, failures);
      // A restarted agent waits only `backoffMaxMs` for its executors, so several attempts must fit in that.
      await sleep(backoffMs(attempt, 50, backoffMaxMs / 4), this.life.signal).catch(() => {});
    }
  }

  private handle(event: executor.Event): void {
    if (this.status !== 'running') return;
    const { type, subscribed, acknowledged, launch, launch_group, kill, message, error } = event;
    if (subscribed) {
      this.isConnected = true;
      void this.tell(this.subscriptions++ === 0 ? 'registered' : 'reregistered', subscribed);
      this.subscribed.resolve();
      void this.updates.send();
    } else if (acknowledged) {
      this.updates.acknowledge(acknowledged);
    } else if (launch) {
      this.updates.launched(launch.task);
      void this.tell('launch', launch.task);
    } else if (launch_group) {
      const { tasks = [] } = launch_group.task_group;
      for (const task of tasks) this.updates.launched(task);
      void this.tell('launchGroup', tasks);
    } else if (kill) {
      const grace = kill.kill_policy?.grace_period;
      void this.tell('kill', kill.task_id.value, grace ? { graceMs: fromNanoseconds(grace) } : {});
    } else if (message) {
      void this.tell('frameworkMessage', message.data);
    } else if (error) {
      this.fail(new MesosError('refused', error.message));
    } else if (type === 'SHUTDOWN') {
      this.shuttingDown ??= this.shutDown();
    }
  }

  private async tell<Name extends keyof ExecutorEvents>(name: Name, ...args: ExecutorEvents[Name]): Promise<void> {
    try {
      await this.emit(name, ...args);
    } catch (error) {
      void this.abort(error instanceof Error ? error : new Error(messageOf(error)));
    }
  }

  private fail(error: MesosError): void {
    void this.tell('error', error);
    void this.abort(error);
  }

  /** With `error`, the agent is gone and nothing more can be reported. */
  private async shutDown(error?: MesosError): Promise<void> {
    const graceMs = this.settings.shutdownGraceMs;
    await within(graceMs, this.tell('shutdown', { graceMs }));
    if (!error) await within(LAST_ACKNOWLEDGEMENT_MS, this.updates.settled());
    await this.end(error ? { status: 'aborted', error } : { status: 'stopped' });
  }
}
