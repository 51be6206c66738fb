// Tasks and agents, of which there may be too many to make a row of each.
import { openExtras, type AgentRecord, type ClusterTask } from '../../../cluster/records.js';
import { summaryOf, type TaskRecord } from '../../../cluster/task-record.js';
import type { Framework } from '../../../framework/framework.js';
import { fieldValue } from '../../../framework/placement/constraints.js';
import { isOwn } from '../../../framework/state/state.js';
import { exactTaskName, shortId } from '../../../mesos/ids.js';
import { scalarIn } from '../../../mesos/resource-summary.js';
import type { SortValue } from '../../../util/sliced.js';
import type { AgentRow } from '../../../views/agents.js';
import { VIEWS } from '../../../views/index.js';
import type { TaskRow } from '../../../views/tasks.js';
import type { Texts } from './filter.js';
import type { RowSource } from './row-source.js';
import { cachedShortState, TASK_FIELDS } from './task-fields.js';

const attributeOf = (agent: AgentRecord | undefined, name: string): string | null =>
  agent
    ? fieldValue({ hostname: agent.hostname ?? '', attributes: agent.attributes, domain: agent.domain }, name)
    : null;

function labelOf(task: TaskRecord, name: string): string | undefined {
  if (!isOwn(task)) return openExtras(task as ClusterTask)?.labels?.labels?.find(({ key }) => key === name)?.value;
  return task.job?.spec.labels?.[name];
}

/** Every framework's tasks. Ours come from our own records while those are current, since they know more. */
export function everyTask({ cluster, state, subscription }: Framework): TaskRecord[] {
  const ownAreCurrent = subscription.phase === 'connected' || !cluster.loaded;
  const tasks: TaskRecord[] = [];
  for (const { id, tasks: theirs } of cluster.state.frameworks.values()) {
    if (id !== state.frameworkId || !ownAreCurrent) for (const task of theirs.values()) tasks.push(task);
  }
  if (ownAreCurrent)
    for (const task of state.tasks.values()) if (task.frameworkId === state.frameworkId) tasks.push(task);
  return tasks;
}

export function taskSource(framework: Framework): RowSource<TaskRecord, TaskRow> {
  const { state, cluster } = framework;
  const fields = (task: TaskRecord, name: string): Texts =>
    (Object.hasOwn(TASK_FIELDS, name) && TASK_FIELDS[name]?.(task, framework)) || [
      attributeOf(cluster.state.agents.byId.get(task.agentId), name) ?? labelOf(task, name),
    ];
  return {
    items({ everyFramework, ended }) {
      const tasks: TaskRecord[] = everyFramework ? everyTask(framework) : Array.from(state.tasks.values());
      return (ended ? tasks : tasks.filter((task) => !task.ended)).reverse();
    },
    key: (task) =>
      task.frameworkId === state.frameworkId || isOwn(task) ? task.id : exactTaskName(task.frameworkId, task.id),
    row: framework.taskRow,
    words: (task) => [
      task.name,
      framework.hostnameOf(task),
      cachedShortState(task.state),
      isOwn(task) ? undefined : framework.frameworkNameOf(task),
    ],
    field: fields,
    rules: VIEWS.tasks.fields,
    sortValue(task, column): SortValue {
      if (column === 'cpus' || column === 'mem') return scalarIn(summaryOf(task.resources), column);
      if (column === 'age') return task.createdAt && -task.createdAt;
      return fields(task, column)[0] ?? undefined;
    },
  };
}

export function agentSource(framework: Framework): RowSource<AgentRecord, AgentRow> {
  const { agents } = framework.cluster.state;
  const used = (agent: AgentRecord, name: string): number =>
    framework.tasksOn(agent).reduce((sum, task) => sum + scalarIn(summaryOf(task.resources), name), 0);
  return {
    items: () => [...agents.byId.values()],
    key: (agent) => agent.id,
    row: framework.agentRow,
    words: (agent) => [
      agent.hostname,
      shortId(agent.id),
      agent.state,
      ...(agent.attributes ?? []).map(({ text }) => text?.value),
    ],
    field(agent, name) {
      if (['id', 'agent', 'host', 'hostname', 'name'].includes(name))
        return [agent.hostname, agent.id, shortId(agent.id)];
      return [name === 'state' ? agent.state : attributeOf(agent, name)];
    },
    rules: VIEWS.agents.fields,
    sortValue(agent, column): SortValue {
      if (['cpus', 'mem', 'disk'].includes(column))
        return used(agent, column) / (scalarIn(summaryOf(agent.resources), column) || 1);
      if (column === 'tasks') return framework.tasksOn(agent).length;
      if (column === 'attributes') return agent.attributes?.map(({ text }) => text?.value).join();
      return {
        id: agent.id,
        state: agent.state,
        lost: agent.lostAt,
        maintenance: agent.maintenanceAt,
        host: agent.hostname,
      }[column];
    },
  };
}
