import { exitCodeOf } from '../../../cluster/task-record.js';
import type { Instance, Job, OwnTask, State } from '../../../framework/state/state.js';
import { instanceName } from '../../../framework/tasks/launcher.js';
import type { Attempt, InstanceDetail } from '../../../views/instances.js';

const MOST_INSTANCES = 200;
const MOST_ATTEMPTS = 10;

const attemptOf = (task: OwnTask, job: Job): Attempt => ({
  attempt: task.attempt,
  id: task.id,
  hostname: task.hostname ?? null,
  state: task.state,
  cause: task.cause ?? null,
  exit_code: exitCodeOf(task),
  message: task.message ?? null,
  outdated: !task.ended && task.revision !== job.revision,
});

function stateOf({ cancelled, covered }: Job, { status }: Instance, index: number): InstanceDetail['state'] {
  if (status === 'active' || covered.has(index)) return 'running';
  return cancelled && status === 'failed' ? 'cancelled' : status;
}

/** Those that failed come first, and then those that took several attempts, since a large job shows only some. */
export function instancesOf({ tasks }: State, job: Job): InstanceDetail[] {
  const shown = new Map<number, Attempt[]>();
  const choices: ((instance: Instance) => boolean)[] = [
    ({ status }) => status === 'failed' && !job.cancelled,
    ({ attempts }) => attempts > 1,
    () => true,
  ];
  for (const isChosen of choices)
    job.instances.forEach(
      (instance, index) => shown.size < MOST_INSTANCES && isChosen(instance) && shown.set(index, []),
    );
  for (const task of tasks.values())
    if (task.job === job && task.mainId === undefined) shown.get(task.index ?? -1)?.push(attemptOf(task, job));
  return [...shown].map(([index, attempts]) => ({
    name: instanceName(job, index),
    state: stateOf(job, job.instances[index] as Instance, index),
    attempts: attempts.slice(-MOST_ATTEMPTS),
  }));
}
