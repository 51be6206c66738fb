// Tasks and agents, of which there may be too many to make a row of each.
import { scalarIn } from '../../mesos/resource-summary.js';
import { shortState } from '../../mesos/task-states.js';
import { shortId } from '../../rpc/describe.js';
import type { AgentRow, TaskRow } from '../../rpc/rows.js';
import { openExtras, type AgentRecord, type ClusterTask } from '../cluster/records.js';
import type { Framework } from '../framework.js';
import { fieldValue } from '../placement/constraints.js';
import { isOwn } from '../rows.js';
import { exitCodeOf, summaryOf, type TaskRecord } from '../state/task-record.js';
import type { SortValue } from './sliced.js';
import type { View } from './view.js';

const shortStates = new Map<string, string>();

function cachedShortState(state: string): string {
  if (!shortStates.has(state)) shortStates.set(state, shortState(state));
  return shortStates.get(state) ?? state;
}

const attributeOf = (agent: AgentRecord | undefined, name: string): string | null =>
  agent
    ? fieldValue({ hostname: agent.hostname ?? '', attributes: agent.attributes, domain: agent.domain }, name)
    : null;

const jobName = (task: TaskRecord): string | undefined =>
  isOwn(task) && !task.job?.oneOff ? task.job?.spec.id : undefined;

const health = ({ healthy, ended }: TaskRecord): string | undefined =>
  healthy === undefined || ended ? undefined : healthy ? 'healthy' : 'unhealthy';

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

export function tasksView(framework: Framework): View<TaskRecord, TaskRow> {
  const { state, cluster } = framework;
  const fields = (task: TaskRecord, name: string): (string | null | undefined)[] => {
    switch (name) {
      case 'id':
        return [task.id];
      case 'name':
        return [task.name];
      case 'state':
        return [cachedShortState(task.state), task.state];
      case 'agent':
      case 'host':
      case 'hostname':
        return [framework.hostnameOf(task), task.agentId, task.agentId.slice(task.agentId.lastIndexOf('-') + 1)];
      case 'framework':
        return [framework.frameworkNameOf(task), task.frameworkId];
      case 'executor':
        return [task.executorId ?? task.id];
      case 'job':
        return [jobName(task)];
      case 'health':
        return [health(task)];
      case 'reason':
        return [task.reason, task.reason?.replace('REASON_', '')];
      case 'message':
        return [task.message];
      case 'exit_code':
        return [exitCodeOf(task)?.toString()];
      default:
        return [attributeOf(cluster.state.agents.byId.get(task.agentId), name) ?? labelOf(task, name)];
    }
  };
  return {
    items({ everyFramework, ended }) {
      const tasks: TaskRecord[] = everyFramework ? everyTask(framework) : Array.from(state.tasks.values());
      return (ended ? tasks : tasks.filter((task) => !task.ended)).reverse();
    },
    key: (task) => (task.frameworkId === state.frameworkId || isOwn(task) ? task.id : `${task.frameworkId}/${task.id}`),
    row: framework.taskRow,
    words: (task) => [
      task.name,
      framework.hostnameOf(task),
      cachedShortState(task.state),
      isOwn(task) ? undefined : framework.frameworkNameOf(task),
    ],
    field: fields,
    sortValue(task, column): SortValue {
      if (column === 'cpus' || column === 'mem') return scalarIn(summaryOf(task.resources), column);
      if (column === 'age') return task.createdAt && -task.createdAt;
      return fields(task, column)[0] ?? undefined;
    },
  };
}

export function agentsView(framework: Framework): View<AgentRecord, AgentRow> {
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
