import { CAUSES, type Cause } from '../mesos/causes.js';
import type { ResourceSummary } from '../mesos/resource-summary.js';
import { isFinalState, shortState, TASK_STATES } from '../mesos/task-states.js';
import type { Time } from '../util/time.js';
import { above, amountColumn, hostColumn, idColumn, numberColumn, stateColumn, timeColumn } from './columns.js';
import { byId, type View } from './view.js';

/** What a task's row and its events have in common. */
export interface TaskFields {
  id: string;
  name: string;
  state: string;
  /** Whether it will never run again. An unreachable task has not ended. */
  ended: boolean;
  agent_id: string;
  hostname: string | null;
  resources: ResourceSummary;
  reason: string | null;
  message: string | null;
  exit_code: number | null;
  healthy: boolean | null;
  framework_id: string;
  job: string | null;
  /** Why it ended. Null while it runs, and if it ended by itself. */
  cause: Cause | null;
  /** Counts the tasks of its instance, from 1. Null for another framework's task. */
  attempt: number | null;
}

export interface TaskRow extends TaskFields {
  framework: string;
  executor_id: string;
  index: number | null;
  /** A kill is stored, and is repeated until the task ends. */
  kill_pending: boolean;
  /** Whether we can send it messages. */
  hears_messages: boolean;
  created_at: Time | null;
  updated_at: Time | null;
  /** The ports of its agent that it was given. */
  ports: number[];
}

export const TASK_STATE = { choices: TASK_STATES.map(shortState), spellings: TASK_STATES };

/** A lost task has ended if its agent was removed in an orderly way. */
const ENDED_STATES = TASK_STATES.filter((state) => isFinalState(state) || state === 'TASK_LOST');

function taskNote(task: TaskRow): string {
  if (task.kill_pending && !task.ended) return 'kill pending';
  return task.message?.startsWith('Reconciliation: Latest') ? '' : (task.message ?? '');
}

const SHOWN_PORTS = 3;

const portsNow = (task: TaskRow): number[] => (task.ended || task.hostname === null ? [] : task.ports);

function addressText(task: TaskRow): string {
  const ports = portsNow(task);
  const more = ports.length > SHOWN_PORTS ? `,+${ports.length - SHOWN_PORTS}` : '';
  return ports.length === 0 ? '' : `${task.hostname}:${ports.slice(0, SHOWN_PORTS).join(',')}${more}`;
}

export const tasks: View<TaskRow> = {
  title: 'Tasks',
  digit: 2,
  summary: 'List tasks',
  examples: ['tasks', "tasks -A --all --filter 'state:failed agent:a1'"],
  belongsTo: 'framework',
  columns: [
    { ...idColumn, dropRank: 7 },
    { key: 'name', text: (row) => row.name },
    stateColumn,
    hostColumn,
    {
      key: 'host:port',
      text: addressText,
      plain: (row) =>
        portsNow(row)
          .map((port) => `${row.hostname}:${port}`)
          .join(','),
      dropRank: 3.5,
      placeInPipe: 3,
    },
    { key: 'framework', text: (row) => row.framework, dropRank: 3, everyFramework: true },
    amountColumn('cpus', (row) => row.resources, 6),
    amountColumn('mem', (row) => row.resources, 6),
    {
      key: 'health',
      text: (row) => (row.healthy === null || row.ended ? '' : row.healthy ? 'healthy' : 'unhealthy'),
      tone: (row) => (row.healthy ? 'good' : 'bad'),
      dropRank: 2,
    },
    {
      ...numberColumn('attempt', (row: TaskRow) => row.attempt, 5),
      text: (row) => above(1, row.attempt),
      placeInPipe: 2,
    },
    timeColumn('age', (row) => row.created_at, 'age', 4),
    {
      key: 'cause',
      text: (row) => row.cause?.replace('_', ' ') ?? '',
      plain: (row) => row.cause ?? '',
      dropRank: 1,
      placeInPipe: 1,
    },
    { key: 'message', text: taskNote, dropRank: 1 },
  ],
  fields: {
    state: { ...TASK_STATE, ended: [...ENDED_STATES.map(shortState), ...ENDED_STATES] },
    health: { choices: ['healthy', 'unhealthy'] },
    cause: { choices: CAUSES, ended: 'always' },
    // Nearly every reason is why a task ended.
    reason: { ended: 'always' },
    exit_code: { ended: 'always' },
  },
  all: 'add the tasks that have ended',
  everyFramework: true,
  kind: 'task',
  completes: { task: ['name', 'id'], id: ['name', 'id'] },
  empty: { text: 'No tasks.', ui: 'No tasks yet. Press {offers}, then {accept} to run one on an offer.' },
  idOf: byId,
};
