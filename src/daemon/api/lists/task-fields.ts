// What `field:value` can ask of a task. Any other field is an attribute of its agent, or one of its labels.
import { exitCodeOf, portsOf, type TaskRecord } from '../../../cluster/task-record.js';
import type { Framework } from '../../../framework/framework.js';
import { isOwn, jobNameOf } from '../../../framework/state/state.js';
import { shortState } from '../../../mesos/task-states.js';
import type { Texts } from './filter.js';

/** Every way to write the task's value. A column of the same name sorts by the first. */
type TaskField = (task: TaskRecord, framework: Framework) => Texts;

const shortStates = new Map<string, string>();

export function cachedShortState(state: string): string {
  if (!shortStates.has(state)) shortStates.set(state, shortState(state));
  return shortStates.get(state) ?? state;
}

const agent: TaskField = (task, framework) => [
  framework.hostnameOf(task),
  task.agentId,
  task.agentId.slice(task.agentId.lastIndexOf('-') + 1),
];

export const TASK_FIELDS: Record<string, TaskField> = {
  id: (task) => [task.id],
  name: (task) => [task.name],
  state: (task) => [cachedShortState(task.state), task.state],
  agent,
  host: agent,
  hostname: agent,
  framework: (task, framework) => [framework.frameworkNameOf(task), task.frameworkId],
  executor: (task) => [task.executorId ?? task.id],
  job: (task) => [isOwn(task) ? jobNameOf(task) : undefined],
  health: ({ healthy, ended }) => (healthy === undefined || ended ? [] : [healthy ? 'healthy' : 'unhealthy']),
  reason: (task) => [task.reason, task.reason?.replace('REASON_', '')],
  cause: (task) => [task.cause],
  attempt: (task) => [isOwn(task) ? String(task.attempt) : undefined],
  message: (task) => [task.message],
  exit_code: (task) => [exitCodeOf(task)?.toString()],
  ports: (task) => portsOf(task).map(String),
  allocation_role: (task) => [task.resources[0]?.allocation_info?.role],
};
