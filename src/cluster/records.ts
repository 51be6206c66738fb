// What is kept of the cluster's agents, frameworks and tasks, and how Mesos's messages become that.
import { Task as TaskCodec } from '../generated/codecs.js';
import type { Attribute, DomainInfo, FrameworkInfo, master, Resource, Task } from '../generated/types.js';
import { addResources } from '../mesos/resources.js';
import type { AgentState } from '../views/agents.js';
import { areSameResources, shareResources, shareText } from './sharing.js';
import { applyReport, endsTask, reportOf, type Report, type TaskRecord } from './task-record.js';

export interface ClusterTask extends TaskRecord {
  /** Its labels, container and the like as an encoded Task, which only `inspect` and a few filters open. */
  extras: string | undefined;
  /** The number of the last whole state that listed it. */
  listedIn: number;
}

export interface AgentRecord {
  id: string;
  hostname: string | undefined;
  /** `slave(1)@10.0.0.5:5051`. */
  pid: string | undefined;
  version: string | undefined;
  state: AgentState;
  /** It has not registered since the master failed over, so the master knows none of its tasks. */
  recovered: boolean;
  resources: Resource[];
  /** The master's own sum, which includes executors. It holds until a task comes or goes. */
  allocated: Resource[] | undefined;
  /** What each executor has beside its tasks. The master counts nothing for that of a command task. */
  executors: readonly Resource[][];
  /** Kept for `unallocatedOn`, until something that it was made from changes. */
  unallocated: Resource[] | undefined;
  attributes: Attribute[] | undefined;
  domain: DomainInfo | undefined;
  lostAt: number | undefined;
  maintenanceAt: number | undefined;
  /** Those that have not ended. */
  tasks: ClusterTask[];
}

export interface FrameworkRecord {
  id: string;
  info: FrameworkInfo;
  connected: boolean;
  active: boolean;
  removed: boolean;
  /** With those that ended lately. */
  tasks: Map<string, ClusterTask>;
}

export const isLost = (state: AgentState): boolean => state === 'unreachable' || state === 'gone';

/** What we say of a task on such an agent. The master says nothing of it, even when it is asked. */
export const NOT_BACK: Report = {
  state: 'TASK_UNREACHABLE',
  message: 'Its agent has not come back since the master failed over',
};

export const listedRoles = (info: FrameworkInfo): string[] => info.roles ?? [info.role ?? '*'];

export const usedBy = (tasks: Iterable<TaskRecord>): Resource[] =>
  [...tasks].reduce<Resource[]>((sum, task) => (task.ended ? sum : addResources(sum, task.resources)), []);

export const NO_EXECUTORS: AgentRecord['executors'] = [];

export function forgetAllocated(agent: AgentRecord): void {
  agent.allocated = agent.unallocated = undefined;
}

export const unknownAgent = (id: string): AgentRecord => ({
  id,
  hostname: undefined,
  pid: undefined,
  version: undefined,
  state: 'active',
  recovered: false,
  resources: shareResources(),
  allocated: undefined,
  executors: NO_EXECUTORS,
  unallocated: undefined,
  attributes: undefined,
  domain: undefined,
  lostAt: undefined,
  maintenanceAt: undefined,
  tasks: [],
});

export function agentStateOf({ active, deactivated, drain_info: drain }: master.Response.GetAgents.Agent): AgentState {
  if (drain) return drain.state === 'DRAINED' ? 'drained' : 'draining';
  if (deactivated) return 'deactivated';
  return active ? 'active' : 'disconnected';
}

const NO_ID = { value: '' };

function extrasOf(task: Task): string | undefined {
  const { labels, discovery, container, health_check, kill_policy, user, limits } = task;
  if (!(labels ?? discovery ?? container ?? health_check ?? kill_policy ?? user ?? limits)) return undefined;
  const extras: Task = {
    name: '',
    task_id: NO_ID,
    framework_id: NO_ID,
    agent_id: NO_ID,
    state: 'TASK_STAGING',
    labels,
    discovery,
    container,
    health_check,
    kill_policy,
    user,
    limits,
  };
  // A one-byte string has a fraction of a Buffer's overhead, and the tasks of one app can share it.
  return shareText(TaskCodec.encode(extras).toString('latin1'));
}

export const openExtras = (task: ClusterTask | undefined): Task | undefined =>
  task?.extras === undefined ? undefined : TaskCodec.decode(Buffer.from(task.extras, 'latin1'));

/** `ids` are strings that other records hold already, so that they are stored once. */
export function taskRecordOf(
  task: Task,
  ids: { frameworkId: string; agentId: string },
  seenAt: number | undefined,
): ClusterTask {
  const record: ClusterTask = {
    id: task.task_id.value,
    name: shareText(task.name),
    frameworkId: ids.frameworkId,
    agentId: ids.agentId,
    executorId: task.executor_id?.value,
    resources: shareResources(task.resources),
    state: task.state,
    ended: false,
    reason: undefined,
    message: undefined,
    healthy: undefined,
    cause: undefined,
    container: undefined,
    createdAt: undefined,
    updatedAt: task.statuses ? undefined : seenAt,
    earlier: undefined,
    extras: extrasOf(task),
    listedIn: 0,
  };
  for (const status of task.statuses ?? []) {
    const at = Math.round((status.timestamp ?? 0) * 1000) || seenAt;
    record.createdAt ??= at;
    applyReport(record, reportOf(status), at ?? Date.now());
  }
  record.createdAt ??= seenAt;
  // The state is the latest that the agent knows; the statuses stop at the last one that was acknowledged.
  if (record.state !== task.state || !task.statuses)
    Object.assign(record, { state: task.state, ended: endsTask({ state: task.state }) });
  return record;
}

const COMPARED = ['state', 'ended', 'agentId', 'container', 'healthy', 'reason', 'name', 'extras'] as const;

export const isUnchanged = (known: ClusterTask, listed: ClusterTask): boolean =>
  COMPARED.every((key) => known[key] === listed[key]) && areSameResources(known.resources, listed.resources);

export function tasksOf(frameworks: Iterable<FrameworkRecord>): ClusterTask[] {
  const tasks: ClusterTask[] = [];
  for (const framework of frameworks) for (const task of framework.tasks.values()) tasks.push(task);
  return tasks;
}
