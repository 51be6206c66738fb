// How the end of a task becomes the end of the command that attended it.
import type { JobSpec } from '../../job/spec.js';
import { describeCause } from '../../mesos/causes.js';
import { agentLackIn, describeAgentLack } from '../../mesos/container-refusals.js';
import { describeEnd, shortState } from '../../mesos/task-states.js';
import type { TaskRow } from '../../views/tasks.js';
import { TaskLost } from './exit.js';

function describeFate({ ended, cause, state }: TaskRow): string {
  if (!ended) return `is ${shortState(state)}`;
  return cause ? describeCause(cause) : describeEnd(state);
}

/** Our words for a launch that failed for want of something on the agent, if Mesos's `message` tells of one. */
export function explainLaunch(message: string, { container }: JobSpec): string | undefined {
  const lack = agentLackIn(message);
  return lack && describeAgentLack(lack, container?.type);
}

/** `job` is given if this command launched the task. */
export function exitCodeOf(task: TaskRow, job?: JobSpec): number {
  if (task.exit_code !== null) return task.exit_code;
  if (task.state === 'TASK_FINISHED') return 0;
  const explained = job && explainLaunch(task.message ?? '', job);
  if (explained) throw new TaskLost(`Task ${task.id} could not start on ${task.hostname}. ${explained}`);
  const why = task.message ?? task.reason;
  throw new TaskLost(`Task ${task.id} ${describeFate(task)}${why ? `: ${why}` : '.'}`);
}
