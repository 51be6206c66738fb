// How the end of a task becomes the end of the command that attended it.
import { describeCause } from '../../mesos/causes.js';
import { describeEnd, shortState } from '../../mesos/task-states.js';
import type { TaskRow } from '../../views/tasks.js';
import { TaskLost } from './exit.js';

function describeFate({ ended, cause, state }: TaskRow): string {
  if (!ended) return `is ${shortState(state)}`;
  return cause ? describeCause(cause) : describeEnd(state);
}

export function exitCodeOf(task: TaskRow): number {
  if (task.exit_code !== null) return task.exit_code;
  if (task.state === 'TASK_FINISHED') return 0;
  const why = task.message ?? task.reason;
  throw new TaskLost(`Task ${task.id} ${describeFate(task)}${why ? `: ${why}` : '.'}`);
}
