// One run of an executor, as its agent sees it.
import type {
  executor,
  ExecutorInfo,
  FrameworkInfo,
  KillPolicy,
  Resource,
  TaskInfo,
  TaskState,
  TaskStatus,
} from '../../generated/types.js';
import { MAX_TIMER_MS } from '../../util/async.js';
import { messageOf } from '../../util/errors.js';
import type { Launch } from '../link.js';
import { frameworkIdOf, newUuid, nowSeconds, orLost } from '../messages.js';
import { commandExecutor, DefaultExecutor, type Channel } from './built-in-executors.js';
import { checkNetworks, type Container } from './container.js';
import { containerFor, shutdownGraceOf, type AgentSite } from './executor-setup.js';
import { fetchAll } from './fetcher.js';
import { accountFor, linkVolumes, makeSandbox, markLatest } from './sandbox.js';
import { spawnMain } from './switchboard.js';
import type { RecordKeeper, TaskRecord } from './task-record.js';

const REGISTRATION_MS = 60_000;
/** In place of a wait status. */
const NEVER_RAN = -1;

/** What the agent says of a task in its executor's place. */
export interface Ending {
  state: TaskState;
  reason: TaskStatus['reason'];
  message: string;
}

const TERMINATED: Ending = {
  state: 'TASK_FAILED',
  reason: 'REASON_EXECUTOR_TERMINATED',
  message: 'Executor terminated',
};
const KILLED_EARLY: Ending = {
  state: 'TASK_KILLED',
  reason: 'REASON_TASK_KILLED_DURING_LAUNCH',
  message: 'Killed before delivery to the executor',
};

const launchFailure = (error: unknown): Ending => ({
  state: 'TASK_FAILED',
  reason: 'REASON_CONTAINER_LAUNCH_FAILED',
  message: `Failed to launch container: ${messageOf(error)}`,
});

interface ExecutorHost extends AgentSite, RecordKeeper {
  markIfDraining(status: TaskStatus): TaskStatus;
  executorExited(executor: Executor, waitStatus: number | undefined): void;
}

export class Executor {
  readonly frameworkId: string;
  readonly container: Container;
  readonly shutdownGraceMs: number;
  readonly tasks = new Map<string, TaskRecord<Executor>>();
  channel: Channel | undefined;
  hasSubscribed = false;
  private hasSandbox = false;
  private shuttingDown = false;
  private queued: Launch[] = [];
  /** Preparations take turns, so that launches are delivered in order. */
  private work: Promise<void>;
  private ending = TERMINATED;
  private timer: NodeJS.Timeout | undefined;
  /** Resolves when its processes are gone and its tasks are reported. */
  readonly ended: Promise<void>;

  constructor(
    readonly agent: ExecutorHost,
    public framework: FrameworkInfo,
    readonly info: ExecutorInfo,
    readonly kind: 'command' | 'default' | 'custom',
  ) {
    this.frameworkId = frameworkIdOf(framework);
    this.shutdownGraceMs = shutdownGraceOf(info);
    this.container = containerFor(agent, framework, info);
    this.work = this.start().catch((error: unknown) => this.destroy(launchFailure(error)));
    this.ended = this.container.ended.then(async (waitStatus) => {
      await this.work;
      clearTimeout(this.timer);
      this.disconnect();
      agent.executorExited(this, waitStatus);
      for (const { info: task } of this.tasks.values()) this.endTask(task, this.ending);
    });
  }

  get isTerminating(): boolean {
    return this.shuttingDown || this.container.signal.aborted;
  }

  isQueued(taskId: string): boolean {
    return this.launchOf(taskId) !== undefined;
  }

  /** Its own, and those of its tasks that have not ended. */
  get resources(): Resource[] {
    const live = [...this.tasks.values()].filter(({ hasEnded }) => !hasEnded);
    return [this.info, ...live.map(({ task }) => task)].flatMap(({ resources = [] }) => resources);
  }

  /** A task is pending until its executor has a sandbox, and then queued until the executor is given it. */
  stageOf(taskId: string): 'pending' | 'queued' | 'launched' {
    if (!this.isQueued(taskId)) return 'launched';
    return this.hasSandbox ? 'queued' : 'pending';
  }

  enqueue(launch: Launch): void {
    this.queued.push(launch);
    if (this.hasSubscribed) this.deliverSoon();
  }

  update(status: TaskStatus): void {
    const record = this.tasks.get(status.task_id.value);
    const container_status =
      status.source === 'SOURCE_AGENT' ? undefined : { ...this.container.status, ...status.container_status };
    record?.add(
      this.agent.markIfDraining({ timestamp: nowSeconds(), ...status, agent_id: this.agent.info.id, container_status }),
    );
    if (status.uuid && status.source === 'SOURCE_EXECUTOR') {
      this.channel?.send({ type: 'ACKNOWLEDGED', acknowledged: { task_id: status.task_id, uuid: status.uuid } });
    }
  }

  endTask({ task_id }: TaskInfo, { state, ...why }: Ending): void {
    const told = state === 'TASK_DROPPED' || state === 'TASK_GONE' ? orLost(this.framework, state) : state;
    this.update({
      task_id,
      state: told,
      source: 'SOURCE_AGENT',
      executor_id: this.info.executor_id,
      uuid: newUuid(),
      ...why,
    });
  }

  /** A subscription, the first or a later one. */
  connect(
    channel: Channel,
    { unacknowledged_tasks = [], unacknowledged_updates = [] }: executor.Call.Subscribe = {},
  ): void {
    this.disconnect();
    this.channel = channel;
    if (this.isTerminating) return channel.send({ type: 'SHUTDOWN' });
    clearTimeout(this.timer);
    const subscribed = {
      executor_info: this.info,
      framework_info: this.framework,
      agent_info: this.agent.info,
      container_id: this.container.id,
    };
    channel.send({ type: 'SUBSCRIBED', subscribed });
    for (const { status } of unacknowledged_updates) this.update(status);
    for (const [id, { task, info }] of this.tasks) {
      if (
        task.state !== 'TASK_STAGING' ||
        this.isQueued(id) ||
        unacknowledged_tasks.some(({ task_id }) => task_id.value === id)
      )
        continue;
      this.endTask(info, {
        state: 'TASK_DROPPED',
        reason: 'REASON_AGENT_RESTARTED',
        message: 'Task launched during agent restart',
      });
    }
    this.hasSubscribed = true;
    this.deliverSoon();
  }

  disconnect(): void {
    this.channel?.end();
    this.channel = undefined;
  }

  kill(taskId: string, kill_policy: KillPolicy | undefined): void {
    const launch = this.launchOf(taskId);
    if (!launch) return this.channel?.send({ type: 'KILL', kill: { task_id: { value: taskId }, kill_policy } });
    this.queued = this.queued.filter((other) => other !== launch);
    for (const task of launch.tasks) this.endTask(task, KILLED_EARLY);
    if (!this.hasSubscribed && this.queued.length === 0) this.destroy();
  }

  /** Asks it to end, and ends it after its grace period. */
  shutDown(): void {
    if (this.isTerminating) return;
    this.shuttingDown = true;
    const hasWork = [...this.tasks].some(([id, { hasEnded }]) => !hasEnded && !this.isQueued(id));
    if (!this.channel || (this.kind !== 'custom' && !hasWork)) return this.destroy();
    this.channel.send({ type: 'SHUTDOWN' });
    this.destroyAfter(this.shutdownGraceMs, TERMINATED);
  }

  destroy(ending = TERMINATED): void {
    if (!this.container.signal.aborted) this.ending = ending;
    void this.container.destroy(this.kind === 'custom' && !this.container.main ? NEVER_RAN : undefined);
  }

  private destroyAfter(ms: number, ending: Ending): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.destroy(ending), Math.min(ms, MAX_TIMER_MS));
  }

  private launchOf(taskId: string): Launch | undefined {
    return this.queued.find(({ tasks }) => tasks.some(({ task_id }) => task_id.value === taskId));
  }

  private async start(): Promise<void> {
    const { container, info } = this;
    try {
      container.account = await accountFor(info.command?.user ?? this.framework.user);
      await makeSandbox(container.sandbox, container.account);
      await markLatest(container.sandbox);
      this.hasSandbox = true;
    } catch (error) {
      const message = `Failed to create executor directory '${container.sandbox}': ${messageOf(error)}`;
      return this.destroy({ ...TERMINATED, state: 'TASK_DROPPED', message });
    }
    await linkVolumes(this.agent.folder, info.resources ?? [], container.sandbox, container.account);
    checkNetworks(info.container);
    await fetchAll(info.command, container);
    if (container.signal.aborted) return;
    if (this.kind === 'command') return this.connect(commandExecutor(this));
    if (this.kind === 'default') return this.connect(new DefaultExecutor(this));
    container.follow(spawnMain(container, info.command, info.container?.tty_info));
    const message = 'Executor did not register within 1mins';
    this.destroyAfter(REGISTRATION_MS, {
      state: 'TASK_FAILED',
      reason: 'REASON_EXECUTOR_REGISTRATION_TIMEOUT',
      message,
    });
  }

  private deliverSoon(): void {
    this.work = this.work.then(() => this.deliver()).catch((error: unknown) => this.destroy(launchFailure(error)));
  }

  private async deliver(): Promise<void> {
    const { sandbox, account } = this.container;
    for (let launch = this.queued[0]; launch; launch = this.queued[0]) {
      const { tasks, isGroup } = launch;
      if (this.kind === 'command') for (const task of tasks) checkNetworks(task.container);
      const resources = this.kind === 'default' ? [] : tasks.flatMap((task) => task.resources ?? []);
      await linkVolumes(this.agent.folder, resources, sandbox, account);
      if (!this.channel || this.isTerminating) return;
      if (this.queued[0] !== launch) continue;
      this.queued.shift();
      if (isGroup) this.channel.send({ type: 'LAUNCH_GROUP', launch_group: { task_group: { tasks } } });
      else for (const task of tasks) this.channel.send({ type: 'LAUNCH', launch: { task } });
    }
  }
}
