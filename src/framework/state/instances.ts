// Changes a job's instances, and keeps the indexes over them true.
import { isService, specOf, type Instance, type Job, type OwnTask, type State } from './state.js';

/** Crashes in a row, with no stable run between them. */
const CRASH_LOOP = 3;

export const unfinishedOf = ({ counts }: Job): number => counts.queued + counts.active;

export const passesChecks = (task: OwnTask): boolean =>
  task.state === 'TASK_RUNNING' && !task.kill && (!specOf(task)?.healthCheck || task.healthy === true);

export const serves = (task: OwnTask | undefined): boolean => task !== undefined && task.ready && passesChecks(task);

export const currentTask = ({ tasks }: Pick<State, 'tasks'>, instance: Instance | undefined): OwnTask | undefined =>
  instance?.status === 'active' ? tasks.get(instance.taskId ?? '') : undefined;

/** The task that the instance is leaving, unless its end is already asked for. */
export function outgoingTask({ tasks }: Pick<State, 'tasks'>, instance: Instance | undefined): OwnTask | undefined {
  const task = instance?.movingId === undefined ? undefined : tasks.get(instance.movingId);
  return task?.kill ? undefined : task;
}

function mark(indexes: Set<number>, index: number, isIn: boolean): void {
  if (isIn) indexes.add(index);
  else if (indexes.size > 0) indexes.delete(index);
}

/** For whenever the instance or one of its tasks has changed. */
export function reindex(state: State, job: Job, index: number): void {
  const instance = job.instances[index];
  if (!instance) return;
  const service = isService(job);
  const [task, outgoing] = [currentTask(state, instance), outgoingTask(state, instance)];
  const up = serves(task) || serves(outgoing);
  job.up += Number(up) - Number(instance.up ?? false);
  instance.up = up;
  const starting = task !== undefined && !task.ready && (service || outgoing !== undefined);
  mark(job.covered, index, instance.status === 'queued' && outgoing !== undefined);
  mark(job.starting, index, starting);
  mark(job.proving, index, starting && passesChecks(task));
  mark(job.recovering, index, service && instance.failures > 0 && serves(task));
  mark(job.looping, index, service && instance.failures >= CRASH_LOOP);
}

export function reindexTask(state: State, { job, index }: OwnTask): void {
  if (job && index !== undefined) reindex(state, job, index);
}

function countInstance(state: State, job: Job, status: Instance['status'], change: number): void {
  job.counts[status] += change;
  if (status === 'queued' || status === 'active') state.unfinishedInstances += change;
}

function indexJob(state: State, job: Job): void {
  state.waitingJobs[job.queue.size > 0 ? 'add' : 'delete'](job);
  state.idleJobs[unfinishedOf(job) === 0 ? 'add' : 'delete'](job);
}

export function setStatus(state: State, job: Job, index: number, status: Instance['status']): void {
  const instance = job.instances[index] as Instance;
  countInstance(state, job, instance.status, -1);
  countInstance(state, job, (instance.status = status), 1);
  mark(job.queue, index, status === 'queued');
  if (status === 'queued') state.instancesQueued++;
  indexJob(state, job);
  reindex(state, job, index);
}

/** The instance waits for a new task. */
export function requeue(state: State, job: Job, index: number): void {
  (job.instances[index] as Instance).taskId = undefined;
  setStatus(state, job, index, 'queued');
}

export function setDelay(job: Job, instance: Instance, until: number | undefined, now: number): void {
  // To store the absence of a field would take room in every instance.
  if (until === undefined && instance.notBefore === undefined) return;
  if (instance.notBefore !== undefined) job.delays.remove(instance.notBefore, now);
  instance.notBefore = until;
  if (until !== undefined) job.delays.add(until, now);
}

/** For after a change to many instances at once. */
export function recountDelays(job: Job): void {
  job.delays.reset([...job.queue].flatMap((index) => job.instances[index]?.notBefore ?? []));
}

/** In bulk, because a job may have 100,000. */
export function addInstances(state: State, job: Job, instances: Instance[]): void {
  for (const instance of instances) {
    countInstance(state, job, instance.status, 1);
    const index = job.instances.push(instance) - 1;
    if (instance.status === 'queued') job.queue.add(index);
    if (instance.failures > 0) reindex(state, job, index);
  }
  if (job.queue.size > 0) state.instancesQueued++;
  indexJob(state, job);
}

export function removeLastInstance(state: State, job: Job): void {
  const index = job.instances.length - 1;
  Object.assign(job.instances[index] as Instance, { movingId: undefined, failures: 0 });
  setStatus(state, job, index, 'failed');
  countInstance(state, job, 'failed', -1);
  job.instances.pop();
}
