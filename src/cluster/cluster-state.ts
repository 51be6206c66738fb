// Every framework, agent and task, as the operator API tells of them. None of it is stored.
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { FrameworkInfo, master, Task } from '../generated/types.js';
import { isDoubtfulState } from '../mesos/task-states.js';
import { Ring } from '../util/ring.js';
import { forEachSliced } from '../util/sliced.js';
import type { TaskFields } from '../views/tasks.js';
import { Agents, type AgentObserver } from './agents.js';
import { EventLog } from './event-log.js';
import {
  forgetAllocated,
  isUnchanged,
  NO_EXECUTORS,
  NOT_BACK,
  taskRecordOf,
  tasksOf,
  type AgentRecord,
  type ClusterTask,
  type FrameworkRecord,
} from './records.js';
import { taskFields } from './rows.js';
import { noteExecutor, StateDraft, type ExecutorsByAgent } from './state-draft.js';
import {
  applyReport,
  endsTask,
  explainEnd,
  KEPT_ENDED_TASKS,
  reportOf,
  shareTexts,
  type Report,
  type TaskRecord,
} from './task-record.js';

type Listed = master.Response.GetFrameworks.Framework;

/** What our own framework adds to the cluster state, and hears of it. */
export interface OwnWork extends AgentObserver {
  /** Undefined if the task is another framework's. */
  factsOf(task: ClusterTask): { job: string | undefined; attempt: number; record: TaskRecord } | undefined;
}

export class ClusterState {
  readonly agents: Agents;
  readonly frameworks = new Map<string, FrameworkRecord>();
  /** Those of every framework. They start from the clock, so their numbers rise across the daemon's restarts. */
  readonly events = new EventLog(Date.now() * 1000);
  /** When a task with an executor of its own last came or went. */
  executorsChangedAt = 0;
  /** Without those of command tasks. */
  executorCount = 0;
  private readonly endedTasks = new Ring<ClusterTask>(KEPT_ENDED_TASKS);
  /** Tasks from before a failover, which the new master cannot list until their agents come back. */
  private readonly remembered = new WeakSet<ClusterTask>();
  /** The events of ends that are known only by their state so far. */
  private readonly unexplained = new WeakMap<ClusterTask, TaskFields>();
  private loads = 0;
  private loading = false;
  /** When the master last told us anything. Undefined until the first state is read. */
  private heardAt: number | undefined;

  constructor(private readonly own: OwnWork) {
    this.agents = new Agents(own, (agent, at) => this.reviewRemembered(agent, at));
  }

  frameworkName = (id: string): string => this.frameworks.get(id)?.info.name || id;

  task(frameworkId: string, taskId: string): ClusterTask | undefined {
    return this.frameworks.get(frameworkId)?.tasks.get(taskId);
  }

  allTasks(): ClusterTask[] {
    return tasksOf(this.frameworks.values());
  }

  /** Changes nothing here, so it can be given up half-way. */
  newDraft(): StateDraft {
    return new StateDraft((task) => {
      const known = this.task(task.frameworkId, task.id);
      return known && !this.remembered.has(known) && isUnchanged(known, task) ? known : this.withOwnTexts(task);
    });
  }

  /** Takes over a whole state, a slice at a time. What it does not name has gone. `electedAt` dates a failover. */
  async load(draft: StateDraft, at: number, electedAt?: number): Promise<void> {
    const agents = new Set<string>();
    await forEachSliced(draft.agents, (agent) => agents.add(this.agents.put(agent, at).id));
    await forEachSliced(draft.recoveredAgents, (info) => agents.add(this.agents.putRecovered(info, at).id));
    if (electedAt !== undefined) this.agents.dateFailover(electedAt);
    const frameworks = new Set(draft.frameworks.map((framework) => this.putFramework(framework)));
    const completed = new Set(
      draft.completedFrameworks.map((info) => Object.assign(this.describeFramework(info), { removed: true })),
    );
    await this.loadTasks(draft, frameworks);
    this.heardAt = at;
    this.setExecutors(draft.executors, true);

    for (const [id, since] of draft.unreachableSince)
      if (!agents.has(id)) this.agents.markLost(id, 'unreachable', since);
    // An agent that only ended tasks name was never seen, so it is not mourned.
    if (this.agents.announcing) this.markUnlistedLost(agents, at);
    await this.dropUnlistedTasks();
    for (const framework of this.frameworks.values()) {
      if (frameworks.has(framework)) continue;
      // A new master may not have heard of a framework yet, which is no end to its tasks.
      if (completed.has(framework)) this.removeFramework(framework);
      else this.unlistFramework(framework);
    }
    for (const agent of [...this.agents.lost, ...this.agents.disconnected]) this.reviewRemembered(agent, at);
    this.agents.reportOverdue(at);
    this.agents.announcing = true;
  }

  /** All of the cluster's. No event tells when one starts or ends. */
  async putExecutors(listed: master.Response.GetExecutors.Executor[]): Promise<void> {
    const byAgent: ExecutorsByAgent = new Map();
    await forEachSliced(listed, (executor) => noteExecutor(byAgent, executor));
    this.setExecutors(byAgent, false);
  }

  /** `GET_AGENTS` just stops listing an agent that is lost. */
  markUnlistedLost(listed: ReadonlySet<string>, at: number): void {
    for (const id of this.agents.byId.keys()) if (!listed.has(id)) this.agents.markLost(id, 'unreachable', at);
  }

  apply(event: master.Event, at: number): void {
    this.heardAt = at;
    if (event.task_updated) this.updateTask(event.task_updated, at);
    else if (event.task_added) this.addTask(event.task_added.task, at);
    else if (event.agent_added) this.agents.put(event.agent_added.agent, at);
    else if (event.agent_removed) this.agents.markLost(event.agent_removed.agent_id.value, 'gone', at);
    else if (event.framework_added) this.putFramework(event.framework_added.framework);
    else if (event.framework_updated) this.putFramework(event.framework_updated.framework);
    else if (event.framework_removed)
      this.removeFramework(this.describeFramework(event.framework_removed.framework_info));
  }

  /** The updates that a master makes when it gives an agent up are the first word of that, and often the only one. */
  inferAgentLoss(agentId: string, report: Report, at: number): void {
    if (report.unreachableAt !== undefined) this.agents.markLost(agentId, 'unreachable', report.unreachableAt);
    else if (report.reason?.startsWith('REASON_AGENT_REMOVED') && report.state !== 'TASK_DROPPED') {
      this.agents.markLost(agentId, report.state === 'TASK_UNREACHABLE' ? 'unreachable' : 'gone', at);
    }
  }

  /** Adds the frameworks that have live tasks to `listed`. */
  private async loadTasks({ completedTasks, tasks }: StateDraft, listed: Set<FrameworkRecord>): Promise<void> {
    const number = ++this.loads;
    this.loading = true;
    await forEachSliced(completedTasks, (task) => this.task(task.frameworkId, task.id) ?? this.putTask(task));
    await forEachSliced(tasks, (task) => {
      task.listedIn = number;
      const framework = this.putTask(task);
      if (!task.ended) listed.add(framework);
    });
    await forEachSliced(completedTasks, (task) => {
      const known = this.task(task.frameworkId, task.id);
      // An id may be used again once its task has ended.
      if (known?.ended === false && known.listedIn !== number) this.putTask(task);
    });
    this.loading = false;
  }

  private async dropUnlistedTasks(): Promise<void> {
    for (const { tasks } of this.frameworks.values()) {
      await forEachSliced([...tasks.values()], (task) => {
        if (task.ended || task.listedIn === this.loads) return;
        if (this.agents.byId.get(task.agentId)?.recovered) this.remembered.add(task);
        else this.dropTask(task);
      });
      await nextTurn();
    }
  }

  /** `withAgents` says that the agents' sums are from the same answer. */
  private setExecutors(byAgent: ExecutorsByAgent, withAgents: boolean): void {
    if (byAgent.size === 0 && this.executorCount === 0) return;
    this.executorCount = 0;
    for (const agent of this.agents.byId.values()) {
      const executors = byAgent.get(agent.id) ?? NO_EXECUTORS;
      if (!withAgents && executors.length !== agent.executors.length) forgetAllocated(agent);
      agent.executors = executors;
      agent.unallocated = undefined;
      this.executorCount += executors.length;
    }
  }

  private ensureFramework(id: string): FrameworkRecord {
    let framework = this.frameworks.get(id);
    if (!framework) {
      framework = {
        id,
        info: { name: '', user: '' },
        connected: false,
        active: false,
        removed: false,
        tasks: new Map(),
      };
      this.frameworks.set(id, framework);
    }
    return framework;
  }

  private describeFramework(info: FrameworkInfo): FrameworkRecord {
    return Object.assign(this.ensureFramework(info.id?.value ?? ''), { info });
  }

  private putFramework({ framework_info: info, connected, active }: Listed): FrameworkRecord {
    return Object.assign(this.describeFramework(info), { connected, active, removed: false });
  }

  private unlistFramework(framework: FrameworkRecord): void {
    Object.assign(framework, { removed: true, connected: false, active: false });
    if (framework.tasks.size === 0) this.frameworks.delete(framework.id);
  }

  private removeFramework(framework: FrameworkRecord): void {
    for (const task of framework.tasks.values()) if (!task.ended) this.dropTask(task);
    this.unlistFramework(framework);
  }

  /** An agent that comes back brings its tasks anew, so what we only remember of it is over. */
  private reviewRemembered(agent: AgentRecord, at: number): void {
    for (const task of agent.tasks.filter((each) => this.remembered.has(each))) {
      if (!agent.recovered || agent.state === 'gone') this.dropTask(task);
      else if (task.state !== NOT_BACK.state) {
        applyReport(task, NOT_BACK, at);
        this.announce(task, at);
      }
    }
  }

  private addTask(listed: Task, at: number): void {
    const frameworkId = this.ensureFramework(listed.framework_id.value).id;
    const agentId = this.agents.byId.get(listed.agent_id.value)?.id ?? listed.agent_id.value;
    const task = this.withOwnTexts(taskRecordOf(listed, { frameworkId, agentId }, at));
    this.putTask(task);
    this.announce(task, at);
  }

  private withOwnTexts(task: ClusterTask): ClusterTask {
    const own = this.own.factsOf(task);
    if (own) shareTexts(task, own.record);
    return task;
  }

  private putTask(task: ClusterTask): FrameworkRecord {
    const framework = this.ensureFramework(task.frameworkId);
    const known = framework.tasks.get(task.id);
    if (known === task) return framework;
    if (known) {
      this.leaveAgent(known);
      if (!known.ended) task.createdAt = known.createdAt ?? task.createdAt;
    }
    framework.tasks.set(task.id, task);
    if (task.ended) this.keepEnded(task);
    else this.joinAgent(task);
    if (this.loading && this.changedUnseen(task, known)) this.announce(task, Date.now());
    return framework;
  }

  /** Between two states, which is all that a polled master gives. Our own scheduler tells of our own tasks meanwhile. */
  private changedUnseen(task: ClusterTask, known: ClusterTask | undefined): boolean {
    if (this.heardAt === undefined || this.own.factsOf(task)) return false;
    // An old end may be one that we have only made room for.
    return known ? known.state !== task.state : !task.ended || (task.updatedAt ?? 0) >= this.heardAt;
  }

  private updateTask({ framework_id: frameworkId, status, state }: master.Event.TaskUpdated, at: number): void {
    const task = this.task(frameworkId.value, status.task_id.value);
    const report = reportOf(status);
    const agentId = task?.agentId ?? status.agent_id?.value;
    if (agentId !== undefined) this.inferAgentLoss(agentId, report, at);
    if (!task) return;
    const own = this.own.factsOf(task)?.record;
    if (own?.kill) task.kill = own.kill;
    // The state can run ahead of the status that carries the exit code.
    if (task.ended) return status.state === task.state ? this.explain(task, report) : undefined;
    applyReport(task, state === status.state ? report : { state }, at);
    if (own) shareTexts(task, own);
    if (isDoubtfulState(task.state) && !endsTask(report)) task.ended = false;
    if (task.ended) {
      this.leaveAgent(task);
      this.keepEnded(task);
    }
    const event = this.announce(task, at);
    if (task.ended && state !== status.state) this.unexplained.set(task, event);
  }

  private explain(task: ClusterTask, report: Report): void {
    explainEnd(task, report);
    const { reason, message, exit_code, cause } = taskFields(task, undefined);
    Object.assign(this.unexplained.get(task) ?? {}, { reason, message, exit_code, cause });
    this.unexplained.delete(task);
  }

  private announce(task: ClusterTask, at: number): TaskFields {
    const own = this.own.factsOf(task);
    return this.events.addUpdate(at, task, this.agents.byId.get(task.agentId)?.hostname, own?.job, own?.attempt);
  }

  private joinAgent(task: ClusterTask): void {
    const agent = this.agents.ensure(task.agentId);
    task.agentId = agent.id;
    this.setTasks(agent, agent.tasks.concat([task]), task);
  }

  private leaveAgent(task: ClusterTask): void {
    const agent = this.agents.byId.get(task.agentId);
    if (agent)
      this.setTasks(
        agent,
        agent.tasks.filter((other) => other !== task),
        task,
      );
  }

  private setTasks(agent: AgentRecord, tasks: ClusterTask[], changed: ClusterTask): void {
    agent.tasks = tasks;
    agent.unallocated = undefined;
    if (this.loading) return;
    forgetAllocated(agent);
    if (changed.executorId !== undefined) this.executorsChangedAt = Date.now();
  }

  private keepEnded(task: ClusterTask): void {
    const dropped = this.endedTasks.push(task);
    if (dropped) this.dropTask(dropped);
  }

  private dropTask(task: ClusterTask): void {
    const framework = this.frameworks.get(task.frameworkId);
    if (framework?.tasks.get(task.id) !== task) return;
    if (!task.ended) this.leaveAgent(task);
    framework.tasks.delete(task.id);
    if (framework.removed && framework.tasks.size === 0) this.frameworks.delete(framework.id);
  }
}
