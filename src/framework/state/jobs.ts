// The reducer's part for jobs: which instances wait, and what the end of a task means for its instance.
import { describeCause, type Cause } from '../../mesos/causes.js';
import { describeEnd } from '../../mesos/task-states.js';
import type { NewJob, UpdateEntry } from './entries.js';
import type { Instance, Job, OwnTask, State } from './state.js';
import { askKill } from './task-index.js';

/** More would take gigabytes of memory, and make the daemon slow to answer. */
export const MAX_UNFINISHED_INSTANCES = 2_000_000;

const KEPT_ENDED_JOBS = 200;
const FIRST_RETRY_MS = 1000;
const MAX_RETRY_MS = 300_000;
/** Mesos's default. */
const HEALTH_CHECK_FAILURES = 3;

const reasons = (names: string): Set<string | undefined> => new Set(names.split(' ').map((name) => `REASON_${name}`));

/** A task that is dropped for any other reason, such as a user that the agent lacks, would only be dropped again. */
const PASSING_DROPS = reasons(
  'INVALID_OFFERS AGENT_DISCONNECTED AGENT_REMOVED AGENT_RESTARTED AGENT_REREGISTERED AGENT_DRAINING MASTER_DISCONNECTED RECONCILIATION RESOURCES_UNKNOWN',
);

const TAKEN_BY_CLUSTER = reasons(
  'AGENT_DRAINING CONTAINER_PREEMPTED AGENT_REMOVED AGENT_REMOVED_BY_OPERATOR AGENT_RESTARTED',
);

function countInstance(state: State, job: Job, status: Instance['status'], change: number): void {
  job.counts[status] += change;
  if (status === 'queued' || status === 'active') state.unfinishedInstances += change;
}

function indexJob(state: State, job: Job): void {
  state.waitingJobs[job.queue.size > 0 ? 'add' : 'delete'](job);
  state.idleJobs[unfinishedOf(job) === 0 ? 'add' : 'delete'](job);
}

function setStatus(state: State, job: Job, index: number, status: Instance['status'] | undefined): void {
  const instance = job.instances[index] as Instance;
  countInstance(state, job, instance.status, -1);
  if (status) countInstance(state, job, (instance.status = status), 1);
  if (status === 'queued') {
    job.queue.add(index);
    state.instancesQueued++;
  } else {
    job.queue.delete(index);
  }
  indexJob(state, job);
}

/** In bulk, because a job may have 100,000. */
function addInstances(state: State, job: Job, instances: Instance[]): void {
  for (const instance of instances) {
    countInstance(state, job, instance.status, 1);
    const index = job.instances.push(instance) - 1;
    if (instance.status === 'queued') job.queue.add(index);
  }
  if (job.queue.size > 0) state.instancesQueued++;
  indexJob(state, job);
}

/** An unreachable task that has been given up does not keep its job open. */
export const jobHasEnded = (job: Job): boolean => unfinishedOf(job) === 0 && job.live.size === job.doubtful.size;

export const unfinishedOf = ({ counts }: Job): number => counts.queued + counts.active;

/** The active instances whose task the master has lost sight of. */
export function unreachableOf({ doubtful, instances }: Job): number {
  let found = 0;
  for (const { id, index = -1 } of doubtful)
    if (instances[index]?.taskId === id && instances[index].status === 'active') found++;
  return found;
}

/** Keeps those that ended last, as long as they have no more instances between them than live jobs may. */
function forgetOldJobs(state: State, oneOff: boolean): void {
  const ended = [...state.idleJobs].filter((job) => Boolean(job.oneOff) === oneOff && job.live.size === 0);
  let instances = ended.reduce((sum, job) => sum + job.instances.length, 0);
  let kept = ended.length;
  for (const job of ended) {
    if (kept <= KEPT_ENDED_JOBS && instances <= MAX_UNFINISHED_INSTANCES) return;
    kept--;
    instances -= job.instances.length;
    state.jobs.delete(job.key);
    state.idleJobs.delete(job);
    if (state.jobsByName.get(job.spec.id) === job) state.jobsByName.delete(job.spec.id);
  }
}

export function addJob(state: State, order: NewJob, at: number, instances: Instance[] = []): Job {
  const { key, spec, oneOff, agent, giveUpAt, executorUri } = order;
  const job: Job = {
    key,
    spec,
    oneOff,
    agent,
    giveUpAt,
    executorUri,
    submittedAt: at,
    cancelled: false,
    failure: undefined,
    instances: [],
    counts: { queued: 0, active: 0, finished: 0, failed: 0 },
    queue: new Set(),
    live: new Set(),
    doubtful: new Set(),
  };
  state.jobs.set(key, job);
  if (!oneOff) state.jobsByName.set(spec.id, job);
  addInstances(state, job, instances);
  return job;
}

export function submitJob(state: State, order: NewJob, at: number): void {
  forgetOldJobs(state, Boolean(order.oneOff));
  scaleJob(state, addJob(state, order, at), order.spec.instances);
}

const newInstance = (): Instance => ({ status: 'queued', attempts: 0, failures: 0 });

export function scaleJob(state: State, job: Job, size: number): void {
  addInstances(state, job, Array.from({ length: Math.max(0, size - job.instances.length) }, newInstance));
  while (job.instances.length > size) {
    setStatus(state, job, job.instances.length - 1, undefined);
    job.instances.pop();
  }
  for (const task of job.live) if ((task.index ?? 0) >= size) askKill(state, task, 'scaled_down');
}

export function cancelJob(state: State, job: Job, cause: Cause, failure?: string): void {
  if (jobHasEnded(job) && job.live.size === 0) return;
  job.cancelled = true;
  job.failure ??= failure;
  job.instances.forEach(({ status }, index) => {
    if (status === 'queued' || status === 'active') setStatus(state, job, index, 'failed');
  });
  for (const task of job.live) askKill(state, task, cause);
}

/** The instance that a task is an attempt at. Sidecars have no say in it. */
function instanceOf({ job, index, mainId }: OwnTask): [Job, number, Instance] | undefined {
  if (!job || index === undefined || mainId !== undefined) return undefined;
  const instance = job.instances[index];
  return instance && [job, index, instance];
}

/** A sidecar has the number of its main task, which is recorded first. */
export function numberAttempt(task: OwnTask): void {
  const instance = task.job?.instances[task.index ?? -1];
  if (instance) task.attempt = task.mainId === undefined ? ++instance.attempts : instance.attempts;
}

export function startInstance(state: State, task: OwnTask): void {
  const [job, index, instance] = instanceOf(task) ?? [];
  if (!job || !instance || index === undefined) return;
  instance.taskId = task.id;
  instance.notBefore = undefined;
  setStatus(state, job, index, 'active');
}

export function replaceTask(state: State, task: OwnTask, cause: 'lost' | 'moved'): void {
  const [job, index, instance] = instanceOf(task) ?? [];
  if (!job || index === undefined || instance?.taskId !== task.id || instance.status !== 'active') return;
  task.replaced = cause;
  // A replacement that has to move in turn has not run yet, so the older task stays the one to wait for.
  if (cause === 'moved' && instance.movingId !== undefined) askKill(state, task, 'preempted');
  else if (cause === 'moved') instance.movingId = task.id;
  instance.taskId = undefined;
  setStatus(state, job, index, 'queued');
}

function finishMove(state: State, instance: Instance): void {
  if (instance.movingId !== undefined) askKill(state, state.tasks.get(instance.movingId), 'preempted');
  instance.movingId = undefined;
}

/** For an update that shows the task alive. */
export function onTaskAlive(state: State, task: OwnTask): void {
  const [job, index, instance] = instanceOf(task) ?? [];
  if (!job || !instance || index === undefined) return;
  if (task.replaced === 'lost' && !task.kill) {
    if (instance.status !== 'queued') return askKill(state, task, 'replaced');
    // It is back before its replacement was launched.
    task.replaced = undefined;
    startInstance(state, task);
  }
  const serves = task.state === 'TASK_RUNNING' && (!job.spec.healthCheck || task.healthy === true);
  if (serves && instance.taskId === task.id) finishMove(state, instance);
}

export function neverRan(task: OwnTask, update: Pick<UpdateEntry, 'state' | 'reason' | 'unserved'>): boolean {
  if (task.heard) return false;
  if (update.state === 'TASK_DROPPED') return PASSING_DROPS.has(update.reason);
  return update.unserved === true || (update.state === 'TASK_GONE' && update.reason === 'REASON_RECONCILIATION');
}

function verdict(
  task: OwnTask,
  job: Job,
  instance: Instance,
  update: UpdateEntry,
): 'finished' | 'failed' | 'again' | 'retry' {
  // A task that was told to leave may exit with 0 without having done its work.
  const taken = TAKEN_BY_CLUSTER.has(update.reason);
  if (update.state === 'TASK_FINISHED' && !taken) return 'finished';
  if (task.kill) return 'failed';
  if (neverRan(task, update) || (taken && !job.oneOff)) return 'again';
  if (update.state === 'TASK_ERROR' || update.state === 'TASK_DROPPED') return 'failed';
  return instance.failures < (job.spec.retries ?? 0) ? 'retry' : 'failed';
}

function failureOf({ name, state, cause, message }: OwnTask, { spec }: Job): string {
  const times = spec.healthCheck?.maxConsecutiveFailures ?? HEALTH_CHECK_FAILURES;
  const howOften = cause === 'health_check' ? ` ${['once', 'twice'][times - 1] ?? `${times} times`}` : '';
  return `${name} ${cause ? describeCause(cause) : describeEnd(state)}${howOften}${message ? `: ${message}` : ''}`;
}

/** Mesos kills the rest of a group when one of its tasks fails. */
function failedSidecarOf(state: State, main: OwnTask): OwnTask | undefined {
  if (main.executor !== 'group' || main.cause !== 'killed' || main.kill) return undefined;
  return [...state.tasks.values()].find((task) => task.mainId === main.id && task.state === 'TASK_FAILED');
}

/** It was no attempt, since nothing was launched. */
export function onTaskWithdrawn(state: State, task: OwnTask): void {
  const [job, index, instance] = instanceOf(task) ?? [];
  if (!job || index === undefined || instance?.taskId !== task.id || instance.status !== 'active') return;
  instance.attempts--;
  instance.taskId = undefined;
  setStatus(state, job, index, 'queued');
}

export function onTaskEnded(state: State, task: OwnTask, update: UpdateEntry, at: number): void {
  if (task.executor === 'group' && task.mainId === undefined) {
    for (const other of state.liveByAgent.get(task.agentId) ?? [])
      if (other.mainId === task.id) askKill(state, other, task.kill?.cause ?? 'killed');
  }
  const [job, index, instance] = instanceOf(task) ?? [];
  if (!job || !instance || index === undefined || instance.status === 'finished' || instance.status === 'failed')
    return;

  const outcome = verdict(task, job, instance, update);
  if (instance.taskId !== task.id) {
    if (instance.movingId === task.id) instance.movingId = undefined;
    if (outcome !== 'finished' || !task.replaced || task.kill) return;
    // The task that was given up did the work after all, so its replacement is the surplus one.
    if (instance.taskId !== undefined) askKill(state, state.tasks.get(instance.taskId), 'replaced');
  }

  if (outcome === 'again' || outcome === 'retry') {
    if (outcome === 'retry')
      instance.notBefore = at + Math.min(MAX_RETRY_MS, FIRST_RETRY_MS * 2 ** instance.failures++);
    instance.taskId = undefined;
    return setStatus(state, job, index, 'queued');
  }
  if (outcome === 'failed') job.failure ??= failureOf(failedSidecarOf(state, task) ?? task, job);
  finishMove(state, instance);
  setStatus(state, job, index, outcome);
}
