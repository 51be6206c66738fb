// How an instance passes from one task to the next. A move and a rollout both do it so.
import type { Cause } from '../../mesos/causes.js';
import type { Replacement } from './entries.js';
import { passesChecks, reindex, requeue, setDelay, setStatus } from './instances.js';
import type { Instance, Job, OwnTask, State } from './state.js';
import { askKill } from './task-index.js';

export const causeOfLeaving = ({ replaced }: OwnTask): Cause => (replaced === 'moved' ? 'preempted' : 'replaced');

/** Makes the task its instance's own. */
export function takeOver(state: State, job: Job, index: number, task: OwnTask, at: number): void {
  const instance = job.instances[index] as Instance;
  task.replaced = undefined;
  instance.taskId = task.id;
  setDelay(job, instance, undefined, at);
  setStatus(state, job, index, 'active');
}

/** Queues the instance of this task again. The task runs on until the next one is ready, unless it is lost. */
export function beginHandover(state: State, job: Job, index: number, task: OwnTask, why: Replacement): void {
  const instance = job.instances[index] as Instance;
  task.replaced = why;
  task.ready ||= passesChecks(task);
  // A replacement that has to go in turn is not ready yet, so the older task stays the one to wait for.
  if (why !== 'lost' && instance.movingId !== undefined) askKill(state, task, causeOfLeaving(task));
  else if (why !== 'lost') instance.movingId = task.id;
  requeue(state, job, index);
}

export function endHandover(state: State, instance: Instance): void {
  if (instance.movingId === undefined) return;
  const outgoing = state.tasks.get(instance.movingId);
  instance.movingId = undefined;
  if (outgoing) askKill(state, outgoing, causeOfLeaving(outgoing));
}

/** For the instance's own task. */
export function markReady(state: State, job: Job, index: number, task: OwnTask): void {
  task.ready = true;
  endHandover(state, job.instances[index] as Instance);
  reindex(state, job, index);
}
