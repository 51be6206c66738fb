// What `field:value` can ask of a task. Any other field is an attribute of its agent, or one of its labels.
import { exitCodeOf, type TaskRecord } from '../../../cluster/task-record.js';
import type { Framework } from '../../../framework/framework.js';
import { isOwn } from '../../../framework/rows.js';
import { CAUSES } from '../../../mesos/causes.js';
import { isFinalState, shortState, TASK_STATES } from '../../../mesos/task-states.js';
import { TASK_STATE } from './choices.js';
import type { FieldRule, Texts } from './filter.js';

interface TaskField extends FieldRule {
  /** Every way to write the task's value. A column of the same name sorts by the first. */
  values: (task: TaskRecord, framework: Framework) => Texts;
}

const shortStates = new Map<string, string>();

export function cachedShortState(state: string): string {
  if (!shortStates.has(state)) shortStates.set(state, shortState(state));
  return shortStates.get(state) ?? state;
}

/** A lost task has ended if its agent was removed in an orderly way. */
const ENDED_STATES = TASK_STATES.filter((state) => isFinalState(state) || state === 'TASK_LOST');

const agent: TaskField = {
  values: (task, framework) => [
    framework.hostnameOf(task),
    task.agentId,
    task.agentId.slice(task.agentId.lastIndexOf('-') + 1),
  ],
};

export const TASK_FIELDS: Record<string, TaskField> = {
  id: { values: (task) => [task.id] },
  name: { values: (task) => [task.name] },
  state: {
    ...TASK_STATE,
    values: (task) => [cachedShortState(task.state), task.state],
    ended: [...ENDED_STATES.map(shortState), ...ENDED_STATES],
  },
  agent,
  host: agent,
  hostname: agent,
  framework: { values: (task, framework) => [framework.frameworkNameOf(task), task.frameworkId] },
  executor: { values: (task) => [task.executorId ?? task.id] },
  job: { values: (task) => [isOwn(task) && !task.job?.oneOff ? task.job?.spec.id : undefined] },
  health: {
    values: ({ healthy, ended }) => (healthy === undefined || ended ? [] : [healthy ? 'healthy' : 'unhealthy']),
    choices: ['healthy', 'unhealthy'],
  },
  // Nearly every reason is why a task ended.
  reason: { values: (task) => [task.reason, task.reason?.replace('REASON_', '')], ended: 'always' },
  cause: { values: (task) => [task.cause], choices: CAUSES, ended: 'always' },
  attempt: { values: (task) => [isOwn(task) ? String(task.attempt) : undefined] },
  message: { values: (task) => [task.message] },
  exit_code: { values: (task) => [exitCodeOf(task)?.toString()], ended: 'always' },
};
