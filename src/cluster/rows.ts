// Agents, frameworks and tasks as clients see them.
import { summarizeAttributes, summarizeResources } from '../mesos/resource-summary.js';
import { addResources } from '../mesos/resources.js';
import { timeOrNull } from '../util/time.js';
import type { AgentRow } from '../views/agents.js';
import type { FrameworkRow } from '../views/frameworks.js';
import type { TaskFields } from '../views/tasks.js';
import { isLost, listedRoles, usedBy, type AgentRecord, type FrameworkRecord } from './records.js';
import { exitCodeOf, summaryOf, type TaskRecord } from './task-record.js';

export const agentRow = (agent: AgentRecord, tasks: readonly TaskRecord[]): AgentRow => ({
  id: agent.id,
  hostname: agent.hostname ?? null,
  state: agent.state,
  resources: summaryOf(agent.resources),
  used: isLost(agent.state)
    ? {}
    : summarizeResources(agent.allocated ?? addResources(usedBy(tasks), ...agent.executors)),
  attributes: summarizeAttributes(agent.attributes),
  tasks: tasks.length,
  lost_at: timeOrNull(agent.lostAt),
  maintenance_at: timeOrNull(agent.maintenanceAt),
});

/** Scalars only, summed once for each list of resources that tasks share: ports mean nothing across agents. */
export function frameworkRow({ id, info, connected, tasks }: FrameworkRecord, ours: boolean): FrameworkRow {
  const users = new Map<TaskRecord['resources'], number>();
  for (const { ended, resources } of tasks.values()) if (!ended) users.set(resources, (users.get(resources) ?? 0) + 1);
  const used: Record<string, number> = {};
  let live = 0;
  for (const [resources, times] of users) {
    live += times;
    for (const { name, scalar } of resources)
      if (scalar) used[name] = Math.round(((used[name] ?? 0) + scalar.value * times) * 1000) / 1000;
  }
  return { id, name: info.name, roles: listedRoles(info), connected, user: info.user, tasks: live, used, ours };
}

export const taskFields = (
  task: TaskRecord,
  hostname: string | undefined,
  job?: string,
  attempt?: number,
): TaskFields => ({
  id: task.id,
  name: task.name,
  state: task.state,
  ended: task.ended,
  agent_id: task.agentId,
  hostname: hostname ?? null,
  resources: summaryOf(task.resources),
  reason: task.reason ?? null,
  message: task.message ?? null,
  exit_code: exitCodeOf(task),
  healthy: task.healthy ?? null,
  framework_id: task.frameworkId,
  job: job ?? null,
  cause: task.cause ?? null,
  attempt: attempt ?? null,
});
