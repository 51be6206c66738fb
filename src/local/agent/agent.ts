// An agent: it runs what the master sends, and reports on it until it is acknowledged.
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import type {
  AgentInfo,
  DrainConfig,
  FrameworkInfo,
  KillPolicy,
  Operation,
  Resource,
  Task,
  TaskState,
  TaskStatus,
} from '../../generated/types.js';
import { fromNanoseconds, toNanoseconds } from '../../mesos/durations.js';
import { LogFile } from '../glog.js';
import type { AgentPort, Launch, Link, MasterPort, Registration } from '../link.js';
import {
  frameworkIdOf,
  isTerminal,
  LOOPBACK,
  newUuid,
  remember,
  scopedKey,
  statusText,
  taskTitle,
  uuidText,
} from '../messages.js';
import { isVolume, resourcesText } from '../resource-forms.js';
import type { Settings } from '../settings.js';
import { Executor } from './executor.js';
import { commandExecutorInfo } from './executor-setup.js';
import type { Processes } from './processes.js';
import { Resender } from './resender.js';
import { DEFAULT_GRACE_MS } from './running-task.js';
import { volumePath } from './sandbox.js';
import { TaskRecord } from './task-record.js';

const COMPLETED = 200;

export class Agent implements AgentPort {
  readonly id: string;
  /** Where `/frameworks/…` leads. */
  readonly sandboxes: string;
  link: Link<MasterPort> | undefined;
  /** Lasts until the last task is settled. */
  drainConfig: DrainConfig | undefined;
  /** Every run that still has processes. */
  readonly runs = new Set<Executor>();
  /** The latest run of each executor, and the tasks that are not settled, by `scopedKey`. */
  readonly executors = new Map<string, Executor>();
  readonly tasks = new Map<string, TaskRecord<Executor>>();
  readonly operations = new Map<string, { operation: Operation; resender: Resender }>();
  readonly completedTasks: Task[] = [];
  /** How many tasks have ended in each state. */
  readonly ends = new Map<TaskState, number>();
  readonly log: LogFile;
  startedAt = 0;
  total: Resource[];

  constructor(
    readonly info: AgentInfo,
    readonly folder: string,
    readonly processes: Processes,
    readonly taskPath: string,
    private readonly settings: Settings,
  ) {
    this.id = info.id?.value ?? '';
    this.sandboxes = join(folder, 'slaves', this.id);
    this.log = new LogFile(join(folder, 'mesos-agent.INFO'), 'slave');
    this.total = [...(info.resources ?? []), ...settings.revocable];
  }

  get frameworks(): FrameworkInfo[] {
    const live = [...this.executors.values()].filter(({ isTerminating }) => !isTerminating);
    const executors = [...live, ...[...this.tasks.values()].map(({ executor }) => executor)];
    return [...new Map(executors.map(({ frameworkId, framework }) => [frameworkId, framework])).values()];
  }

  /** Its process starts, for the first time or again. */
  start(): void {
    this.startedAt = Date.now();
    this.log.begin(`Mesos agent started on (1)@${LOOPBACK}:${this.info.port}`);
    this.log.write(`Agent hostname: ${this.info.hostname}`);
    this.log.write(`Agent resources: ${resourcesText(this.total)}`);
  }

  registration(): Registration {
    return {
      info: this.info,
      total: this.total,
      frameworks: this.frameworks,
      executors: [...this.executors.values()].filter(({ kind }) => kind !== 'command').map(({ info }) => info),
      tasks: [...this.tasks.values()].map(({ task }) => ({ ...task })),
      operations: [...this.operations.values()].map(({ operation }) => operation),
    };
  }

  connect(link: Link<MasterPort>): void {
    this.link = link;
    this.log.write(`Registered with the master as agent ${this.id}`);
    this.drainConfig = undefined;
    for (const record of this.tasks.values()) record.resend();
    for (const { resender } of this.operations.values()) resender.start();
  }

  launch(launch: Launch): void {
    const executor = this.executorFor(launch);
    const { frameworkId } = executor;
    for (const info of launch.tasks) {
      const key = scopedKey(frameworkId, info.task_id.value);
      const record = new TaskRecord(info, executor, this.settings.resendMs, (status, latest) =>
        this.link?.send((master) => master.update(frameworkId, status, latest)),
      );
      this.log.write(`Got assigned ${taskTitle(record.task)}`);
      this.tasks.get(key)?.abandon();
      this.tasks.set(key, record);
      executor.tasks.set(info.task_id.value, record);
      if (executor.isTerminating)
        executor.endTask(info, {
          state: 'TASK_DROPPED',
          reason: 'REASON_EXECUTOR_TERMINATED',
          message: 'Executor terminating',
        });
    }
    if (!executor.isTerminating) executor.enqueue(launch);
  }

  kill(frameworkId: string, taskId: string, policy?: KillPolicy): void {
    this.log.write(`Asked to kill task ${taskId} of framework ${frameworkId}`);
    const record = this.tasks.get(scopedKey(frameworkId, taskId));
    if (record && !record.hasEnded && !record.executor.isTerminating) record.executor.kill(taskId, policy);
  }

  acknowledge(frameworkId: string, taskId: string, uuid: Uint8Array): void {
    const record = this.tasks.get(scopedKey(frameworkId, taskId));
    record?.acknowledge(uuid);
    if (record?.isSettled) this.retire(record);
  }

  message(frameworkId: string, executorId: string, data: Uint8Array): void {
    this.executors.get(scopedKey(frameworkId, executorId))?.channel?.send({ type: 'MESSAGE', message: { data } });
  }

  shutDownExecutor(frameworkId: string, executorId: string): void {
    this.executors.get(scopedKey(frameworkId, executorId))?.shutDown();
  }

  updateFramework(framework: FrameworkInfo): void {
    const isTheirs = ({ frameworkId }: Executor): boolean => frameworkId === frameworkIdOf(framework);
    for (const executor of this.executors.values()) if (isTheirs(executor)) executor.framework = framework;
    for (const record of this.tasks.values()) if (isTheirs(record.executor)) record.resend();
  }

  removeFramework(frameworkId: string): void {
    for (const executor of this.runs) if (executor.frameworkId === frameworkId) executor.shutDown();
    for (const record of this.tasks.values()) if (record.executor.frameworkId === frameworkId) this.retire(record);
    for (const [key, { operation }] of this.operations)
      if (operation.framework_id?.value === frameworkId) this.acknowledgeOperation(key);
  }

  applyOperation(pending: Operation, total: Resource[]): void {
    const pathsIn = (resources: Resource[]): string[] =>
      resources.filter(isVolume).map((volume) => volumePath(this.folder, volume));
    for (const path of pathsIn(this.total)) {
      if (!pathsIn(total).includes(path)) rm(path, { recursive: true, force: true }).catch(() => {});
    }
    this.total = total;
    if (!pending.info.id) return;
    const latest_status = {
      ...pending.latest_status,
      state: 'OPERATION_FINISHED',
      uuid: { value: newUuid() },
    } as const;
    const operation = { ...pending, latest_status, statuses: [latest_status] };
    const resender = new Resender(this.settings.resendMs, () =>
      this.link?.send((master) => master.operationUpdate(operation)),
    );
    this.operations.set(uuidText(operation.uuid.value), { operation, resender });
    resender.start();
  }

  acknowledgeOperation(operationUuid: string): void {
    this.operations.get(operationUuid)?.resender.stop();
    this.operations.delete(operationUuid);
  }

  drain(config: DrainConfig): void {
    this.log.write('Initiating drain');
    if (this.tasks.size > 0) this.drainConfig = config;
    for (const { info, executor } of this.tasks.values()) {
      const own = info.kill_policy?.grace_period;
      const most = config.max_grace_period;
      const grace_period =
        most && toNanoseconds(Math.min(fromNanoseconds(most), own ? fromNanoseconds(own) : DEFAULT_GRACE_MS));
      this.kill(executor.frameworkId, info.task_id.value, grace_period && { grace_period });
    }
  }

  executorExited(executor: Executor, waitStatus: number): void {
    const { frameworkId, info, kind } = executor;
    const key = scopedKey(frameworkId, info.executor_id.value);
    this.log.write(`Executor '${info.executor_id.value}' of framework ${frameworkId} has terminated`);
    this.runs.delete(executor);
    if (this.executors.get(key) === executor) this.executors.delete(key);
    if (kind !== 'command')
      this.link?.send((master) => master.executorExited(frameworkId, info.executor_id.value, waitStatus));
  }

  noteUpdate(task: Task, status: TaskStatus): void {
    const hasFailed = status.state === 'TASK_FAILED' && status.source === 'SOURCE_AGENT';
    this.log.write(`Handling status update ${statusText(status)} for ${taskTitle(task)}`, hasFailed ? 'E' : 'I');
    if (isTerminal(status.state)) this.ends.set(status.state, (this.ends.get(status.state) ?? 0) + 1);
  }

  markIfDraining(status: TaskStatus): TaskStatus {
    const isKill = status.state === 'TASK_KILLING' || status.state === 'TASK_KILLED';
    if (!this.drainConfig || !isKill) return status;
    const isGone = status.state === 'TASK_KILLED' && this.drainConfig.mark_gone;
    return { ...status, state: isGone ? 'TASK_GONE_BY_OPERATOR' : status.state, reason: 'REASON_AGENT_DRAINING' };
  }

  /** Ends every process at once, and reports nothing more. */
  async close(): Promise<void> {
    this.link = undefined;
    for (const record of this.tasks.values()) this.retire(record);
    for (const key of this.operations.keys()) this.acknowledgeOperation(key);
    for (const executor of this.runs) executor.destroy();
    await Promise.all([...this.runs].map(({ ended }) => ended));
  }

  private retire(record: TaskRecord<Executor>): void {
    const { executor, task } = record;
    record.abandon();
    executor.tasks.delete(task.task_id.value);
    this.tasks.delete(scopedKey(executor.frameworkId, task.task_id.value));
    if (this.tasks.size === 0) this.drainConfig = undefined;
    remember(this.completedTasks, record.hasEnded ? task : { ...task, state: 'TASK_KILLED' }, COMPLETED);
  }

  private executorFor({ framework, executor: given, tasks: [task] }: Launch): Executor {
    const info = given ?? commandExecutorInfo(task as NonNullable<typeof task>, framework);
    const key = scopedKey(frameworkIdOf(framework), info.executor_id.value);
    const known = this.executors.get(key);
    if (known && given && known.kind !== 'command') return known;

    const executor = new Executor(
      this,
      framework,
      info,
      !given ? 'command' : given.type === 'DEFAULT' ? 'default' : 'custom',
    );
    this.log.write(
      `Launching container ${executor.container.id.value} for executor '${info.executor_id.value}' of framework ${executor.frameworkId}`,
    );
    this.runs.add(executor);
    this.executors.set(key, executor);
    return executor;
  }
}
