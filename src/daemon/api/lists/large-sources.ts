// Tasks and agents, of which there may be too many to make a row of each.
import { openExtras, type AgentRecord, type ClusterTask } from '../../../cluster/records.js';
import { portsOf, scalarAmong, type TaskRecord } from '../../../cluster/task-record.js';
import type { Framework } from '../../../framework/framework.js';
import { fieldValue } from '../../../framework/placement/constraints.js';
import { isOwn } from '../../../framework/state/state.js';
import { exactTaskName, shortId } from '../../../mesos/ids.js';
import { scalarIn, summarizeResources } from '../../../mesos/resource-summary.js';
import type { SortValue } from '../../../util/sliced.js';
import type { AgentRow } from '../../../views/agents.js';
import { VIEWS } from '../../../views/index.js';
import type { TaskRow } from '../../../views/tasks.js';
import type { Texts } from './filter.js';
import { freeOn, listedAgentRow, offeredOn, reservedOn } from './holdings.js';
import type { RowSource } from './row-source.js';
import { cachedShortState, TASK_FIELDS } from './task-fields.js';

const AGENT_NAMES = ['id', 'agent', 'host', 'hostname', 'name'];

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
    items({ everyFramework, ended, liveFirst }) {
      const tasks: TaskRecord[] = everyFramework ? everyTask(framework) : Array.from(state.tasks.values());
      if (ended && !liveFirst) return tasks.reverse();
      const live = tasks.filter((task) => !task.ended);
      return (ended ? tasks.filter((task) => task.ended).concat(live) : live).reverse();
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
    fieldNames: () => Object.keys(TASK_FIELDS),
    rules: VIEWS.tasks.fields,
    sortValue(task, column): SortValue {
      if (column === 'cpus' || column === 'mem') return scalarAmong(task.resources, column);
      if (column === 'age') return task.createdAt && -task.createdAt;
      if (column === 'host:port')
        return portsOf(task)
          .slice(0, 1)
          .map((port) => `${framework.hostnameOf(task)}:${port}`)[0];
      return fields(task, column)[0] ?? undefined;
    },
  };
}

export function agentSource(framework: Framework): RowSource<AgentRecord, AgentRow> {
  const {
    holdings,
    state: { agents },
  } = framework.cluster;
  const used = (agent: AgentRecord, name: string): number =>
    framework.tasksOn(agent).reduce((sum, task) => sum + scalarAmong(task.resources, name), 0);
  return {
    async items({ quick = false }, remarks) {
      await holdings.refreshOffers(quick);
      remarks?.warnings.push(...holdings.gapsInOffers, ...holdings.gapsInReservations);
      return [...(await agents.byHostname())];
    },
    sortedBy: 'host',
    key: (agent) => agent.id,
    row: (agent) => listedAgentRow(framework, agent),
    words: (agent) => [
      agent.hostname,
      shortId(agent.id),
      agent.state,
      ...(agent.attributes ?? []).map(({ text }) => text?.value),
    ],
    field(agent, name) {
      if (AGENT_NAMES.includes(name)) return [agent.hostname, agent.id, shortId(agent.id)];
      return [name === 'state' ? agent.state : attributeOf(agent, name)];
    },
    fieldNames: ({ attributes = [] }) => [...AGENT_NAMES, 'state', ...attributes.map(({ name }) => name)],
    rules: VIEWS.agents.fields,
    sortValue(agent, column): SortValue {
      if (['cpus', 'mem', 'disk'].includes(column))
        return used(agent, column) / (scalarAmong(agent.resources, column) || 1);
      if (column === 'free') return scalarIn(freeOn(framework, agent), 'cpus');
      if (column === 'offered') return scalarIn(summarizeResources(offeredOn(framework, agent)), 'cpus');
      if (column === 'reserved') return scalarIn(summarizeResources(reservedOn(agent)), 'cpus');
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
