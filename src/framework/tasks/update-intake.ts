// Takes in status updates: each is stored before it is acknowledged.
import type { SchedulerDriver } from '../../client/scheduler/driver.js';
import type { ClusterState } from '../../cluster/cluster-state.js';
import { reportOf, shareTexts } from '../../cluster/task-record.js';
import { asBuffer } from '../../generated/runtime.js';
import type { TaskStatus } from '../../generated/types.js';
import { isDoubtfulState, isFinalState } from '../../mesos/task-states.js';
import { hasLostItsPlace } from '../placement/occupancy.js';
import type { NewTask, UpdateEntry } from '../state/entries.js';
import { specOf, type OwnTask } from '../state/state.js';
import { isNews } from '../state/updates.js';
import { neverRan } from '../state/verdict.js';
import type { Store } from '../store.js';
import type { FileHost } from './launch-builder.js';
import type { RuntimeSupply } from './runtime-supply.js';

/** With this many updates not yet stored or acknowledged, the stream waits. More would outlive the young heap. */
const MAX_BEHIND = 1024;

/** A task of our framework that we have no record of, with what the operator API knows of it. */
export function adoptedTask(
  cluster: ClusterState,
  frameworkId: string,
  id: string,
  agentId: string,
  executorId?: string,
): NewTask {
  const known = cluster.task(frameworkId, id);
  const executor = known ? known.executorId : executorId === id ? undefined : executorId;
  return {
    id,
    agentId,
    name: known?.name ?? id,
    hostname: cluster.agents.byId.get(agentId)?.hostname,
    executor: executor === undefined ? 'command' : 'custom',
    executorId: executor,
    resources: known?.resources ?? [],
  };
}

export class UpdateIntake {
  private batch: TaskStatus[] | undefined;
  private behind = 0;
  private caughtUp: (() => void) | undefined;

  constructor(
    private readonly store: Store,
    private readonly cluster: ClusterState,
    private readonly files: Pick<FileHost, 'release'>,
    private readonly runtimes: Pick<RuntimeSupply, 'onFirstUpdate'>,
    /** Tasks whose accept may not have reached the master. */
    private readonly doubted: WeakSet<OwnTask>,
    /** Called for every update of a task that we know. `changed` says whether it was news. */
    private readonly onUpdate: (task: OwnTask, status: TaskStatus, changed: boolean) => void,
  ) {}

  receive(driver: SchedulerDriver, status: TaskStatus): Promise<void> | undefined {
    const task = this.store.state.tasks.get(status.task_id.value) ?? this.adopt(status);
    if (task) this.apply(task, status);
    if (status.uuid?.length && status.agent_id) this.acknowledgeWhenStored(driver, status);
    if (this.behind < MAX_BEHIND && this.store.journal.backlog < MAX_BEHIND * 32) return undefined;
    return new Promise((resolve) => {
      this.caughtUp = resolve;
      this.store.journal.afterStored(() => this.settle(0));
    });
  }

  private adopt(status: TaskStatus): OwnTask | undefined {
    const {
      task_id: { value: id },
      agent_id: agent,
      executor_id: executor,
      state,
      uuid,
    } = status;
    // This is only the master's way of saying that it does not know the task either.
    if (!agent || (!uuid && state !== 'TASK_UNREACHABLE' && (isFinalState(state) || isDoubtfulState(state))))
      return undefined;
    const { frameworkId = '', tasks } = this.store.state;
    this.store.record({ kind: 'task', ...adoptedTask(this.cluster, frameworkId, id, agent.value, executor?.value) });
    return tasks.get(id);
  }

  private apply(task: OwnTask, status: TaskStatus): void {
    const report = reportOf(status);
    const entry: UpdateEntry = {
      kind: 'update',
      id: task.id,
      state: report.state,
      reason: report.reason,
      message: report.message,
      healthy: report.healthy,
      unreachableAt: report.unreachableAt,
      container: report.container === task.container ? undefined : report.container,
      uuid: status.uuid && asBuffer(status.uuid).toString('base64'),
      reportedAt: status.timestamp,
    };
    // A group's task is TASK_STARTING before it has fetched.
    const hasFetched = !['TASK_STAGING', 'TASK_STARTING'].includes(status.state) && !isDoubtfulState(status.state);
    if (hasFetched && !task.heard && task.executor === 'built-in')
      Object.assign(entry, this.runtimes.onFirstUpdate(task, status, Date.now()));
    if (hasFetched && !this.files.release(task.id) && !task.heard) {
      const needsFiles = task.executor === 'built-in' || specOf(task)?.upload !== undefined;
      const ownServer =
        specOf(task)?.upload !== undefined || (task.job?.executorUri ?? this.store.settings.executorUri) === undefined;
      if (needsFiles && ownServer && status.reason === 'REASON_CONTAINER_LAUNCH_FAILED') entry.unserved = true;
    }
    if (!task.heard && !task.kill && !entry.uuid && this.doubted.has(task) && neverRan(task, entry))
      entry.withdrawn = true;
    const changed = isNews(task, entry);
    // The agent's loss goes first, while its tasks can still be named as its own.
    if (changed && status.source === 'SOURCE_MASTER') this.cluster.inferAgentLoss(task.agentId, report, Date.now());
    const returns =
      task.replaced === 'lost' && !task.kill && !isDoubtfulState(entry.state) && !isFinalState(entry.state);
    if (changed && returns && hasLostItsPlace(this.store.state, task, this.cluster.agents.byId))
      this.store.record({ kind: 'kill', ids: [task.id], cause: 'replaced' });
    if (changed) this.store.record(entry);
    const twin = entry.container === undefined ? undefined : this.cluster.task(task.frameworkId, task.id);
    if (twin) shareTexts(twin, task);
    this.onUpdate(task, status, changed);
  }

  /** A repeat waits too, because its first copy may not be on disk yet. */
  private acknowledgeWhenStored(driver: SchedulerDriver, status: TaskStatus): void {
    this.behind++;
    if (this.batch) {
      this.batch.push(status);
      return;
    }
    const batch = (this.batch = [status]);
    queueMicrotask(() => {
      this.batch = undefined;
      this.store.journal.afterStored(() => void driver.acknowledgeAll(batch).then(() => this.settle(batch.length)));
    });
  }

  private settle(acknowledged: number): void {
    this.behind -= acknowledged;
    if (this.behind > MAX_BEHIND / 2) return;
    this.caughtUp?.();
    this.caughtUp = undefined;
  }
}
