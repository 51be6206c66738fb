// A whole state of the cluster while it is being read. Nothing of it counts until all of it has come.
import type { AgentInfo, FrameworkInfo, master, Resource, Task } from '../generated/types.js';
import { taskRecordOf, type ClusterTask } from './records.js';
import { shareResources } from './sharing.js';
import { reportOf } from './task-record.js';

export type ExecutorsByAgent = Map<string, Resource[][]>;

export function noteExecutor(byAgent: ExecutorsByAgent, executor: master.Response.GetExecutors.Executor): void {
  const { value: agentId } = executor.agent_id;
  byAgent.set(agentId, (byAgent.get(agentId) ?? []).concat([shareResources(executor.executor_info.resources)]));
}

export class StateDraft {
  readonly agents: master.Response.GetAgents.Agent[] = [];
  readonly recoveredAgents: AgentInfo[] = [];
  readonly frameworks: master.Response.GetFrameworks.Framework[] = [];
  readonly completedFrameworks: FrameworkInfo[] = [];
  readonly executors: ExecutorsByAgent = new Map();
  readonly tasks: ClusterTask[] = [];
  readonly completedTasks: ClusterTask[] = [];
  /** By the id of each agent that has unreachable tasks. */
  readonly unreachableSince = new Map<string, number | undefined>();
  private readonly ids = new Map<string, string>();

  /** `leanest` gives the record to keep for a task, which is the present one if nothing has changed. */
  constructor(private readonly leanest: (task: ClusterTask) => ClusterTask) {}

  add({ get_agents, get_frameworks, get_executors, get_tasks }: master.Response.GetState): this {
    for (const agent of get_agents?.agents ?? []) this.agents.push(agent);
    for (const info of get_agents?.recovered_agents ?? []) this.recoveredAgents.push(info);
    for (const framework of get_frameworks?.frameworks ?? []) this.frameworks.push(framework);
    for (const { framework_info } of get_frameworks?.completed_frameworks ?? [])
      this.completedFrameworks.push(framework_info);
    for (const executor of get_executors?.executors ?? []) noteExecutor(this.executors, executor);
    for (const task of get_tasks?.completed_tasks ?? []) this.completedTasks.push(this.recordOf(task, true));
    for (const task of get_tasks?.pending_tasks ?? []) this.tasks.push(this.recordOf(task));
    for (const task of get_tasks?.tasks ?? []) this.tasks.push(this.recordOf(task));
    for (const task of get_tasks?.unreachable_tasks ?? []) {
      this.tasks.push(this.recordOf(task, false));
      const last = task.statuses?.at(-1);
      this.unreachableSince.set(task.agent_id.value, last && reportOf(last).unreachableAt);
    }
    return this;
  }

  private recordOf(listed: Task, ended?: boolean): ClusterTask {
    const ids = { frameworkId: this.share(listed.framework_id.value), agentId: this.share(listed.agent_id.value) };
    const task = taskRecordOf(listed, ids, undefined);
    task.ended = ended ?? task.ended;
    return this.leanest(task);
  }

  private share(id: string): string {
    const shared = this.ids.get(id);
    if (shared === undefined) this.ids.set(id, id);
    return shared ?? id;
  }
}
