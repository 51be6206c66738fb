import type { TaskState } from '../generated/types.js';

export const TASK_STATES: readonly TaskState[] = [
  'TASK_STAGING',
  'TASK_STARTING',
  'TASK_RUNNING',
  'TASK_KILLING',
  'TASK_FINISHED',
  'TASK_FAILED',
  'TASK_KILLED',
  'TASK_ERROR',
  'TASK_LOST',
  'TASK_DROPPED',
  'TASK_UNREACHABLE',
  'TASK_GONE',
  'TASK_GONE_BY_OPERATOR',
  'TASK_UNKNOWN',
];

const FINAL = new Set<string>([
  'TASK_FINISHED',
  'TASK_FAILED',
  'TASK_KILLED',
  'TASK_ERROR',
  'TASK_DROPPED',
  'TASK_GONE',
  'TASK_GONE_BY_OPERATOR',
]);
const IN_DOUBT = new Set<string>(['TASK_UNREACHABLE', 'TASK_LOST', 'TASK_UNKNOWN']);

/** Whether a task in this state will never run again. */
export const isFinalState = (state: string): boolean => FINAL.has(state);

/** Whether the master has lost sight of the task. It may still run, and come back. */
export const isDoubtfulState = (state: string): boolean => IN_DOUBT.has(state);

const ENDS: Record<string, string | undefined> = {
  TASK_FINISHED: 'finished',
  TASK_FAILED: 'failed',
  TASK_ERROR: 'could not be launched',
  TASK_GONE: 'is gone',
  TASK_GONE_BY_OPERATOR: 'was written off',
};

/** Words that follow the name of a task that ended in this state. */
export const describeEnd = (state: string): string => ENDS[state] ?? `was ${shortState(state)}`;

/** `running` for `TASK_RUNNING`. */
export const shortState = (state: string): string => state.replace(/^TASK_/, '').toLowerCase();
