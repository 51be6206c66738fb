// The reducer's part for whole jobs: submitting, scaling, retrying and cancelling.
import type { Cause } from '../../mesos/causes.js';
import { replaceTask } from './attempts.js';
import { Delays } from './delays.js';
import type { NewJob } from './entries.js';
import { addInstances, recountDelays, removeLastInstance, requeue, setStatus, unfinishedOf } from './instances.js';
import type { Instance, Job, State } from './state.js';
import { askKill } from './task-index.js';
import { failureOf } from './verdict.js';

export { unfinishedOf };

/** More would take gigabytes of memory, and make the daemon slow to answer. */
export const MAX_UNFINISHED_INSTANCES = 2_000_000;

const KEPT_ENDED_JOBS = 200;

/** An unreachable task that has been given up does not keep its job open. */
export const jobHasEnded = (job: Job): boolean => unfinishedOf(job) === 0 && job.live.size === job.doubtful.size;

/** The active instances whose task the master has lost sight of. */
export function unreachableOf({ doubtful, instances }: Job): number {
  let found = 0;
  for (const { id, index = -1 } of doubtful)
    if (instances[index]?.taskId === id && instances[index].status === 'active') found++;
  return found;
}

const awaitedNames = ({ jobsByName }: State): string[] =>
  [...jobsByName.values()].flatMap(({ awaiting, spec }) => (awaiting && spec.after) || []);

/**
 * Keeps those that ended last, as long as they have no more instances between them than live jobs may,
 * and any that another job waits for.
 */
function forgetOldJobs(state: State, { oneOff = false, spec: { after = [] } }: NewJob): void {
  const ended = [...state.idleJobs].filter((job) => Boolean(job.oneOff) === oneOff && job.live.size === 0);
  let instances = ended.reduce((sum, job) => sum + job.instances.length, 0);
  let kept = ended.length;
  let awaited: Set<string> | undefined;
  for (const job of ended) {
    if (kept <= KEPT_ENDED_JOBS && instances <= MAX_UNFINISHED_INSTANCES) return;
    awaited ??= new Set([...after, ...awaitedNames(state)]);
    if (state.jobsByName.get(job.spec.id) === job && awaited.has(job.spec.id)) continue;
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
    revision: 1,
    earlierSpecs: new Map(),
    rollout: undefined,
    awaiting: Boolean(spec.after?.length),
    restarts: 0,
    lastCrash: undefined,
    streaks: new Map(),
    instances: [],
    counts: { queued: 0, active: 0, finished: 0, failed: 0 },
    up: 0,
    queue: new Set(),
    delays: new Delays(),
    covered: new Set(),
    starting: new Set(),
    proving: new Set(),
    recovering: new Set(),
    looping: new Set(),
    live: new Set(),
    mainTasks: 0,
    killing: new Set(),
    doubtful: new Set(),
  };
  state.jobs.set(key, job);
  if (!oneOff) state.jobsByName.set(spec.id, job);
  addInstances(state, job, instances);
  recountDelays(job);
  return job;
}

export function submitJob(state: State, order: NewJob, at: number): void {
  forgetOldJobs(state, order);
  scaleJob(state, addJob(state, order, at), order.spec.instances);
}

const newInstance = (): Instance => ({ status: 'queued', taskId: undefined, attempts: 0, failures: 0, up: false });

export function scaleJob(state: State, job: Job, size: number, uneven: string[] = []): void {
  addInstances(state, job, Array.from({ length: Math.max(0, size - job.instances.length) }, newInstance));
  while (job.instances.length > size) removeLastInstance(state, job);
  recountDelays(job);
  for (const task of job.live) if ((task.index ?? 0) >= size) askKill(state, task, 'scaled_down');
  for (const id of uneven) replaceTask(state, state.tasks.get(id), 'uneven');
}

export function cancelJob(state: State, job: Job, cause: Cause, failure?: string): void {
  if (jobHasEnded(job) && job.live.size === 0) return;
  job.cancelled = true;
  job.failure ??= failure;
  job.awaiting = false;
  job.rollout = undefined;
  job.instances.forEach(({ status }, index) => {
    if (status === 'queued' || status === 'active') setStatus(state, job, index, 'failed');
  });
  recountDelays(job);
  for (const task of job.live) askKill(state, task, cause);
}

export function retryJob(state: State, job: Job, indexes: Iterable<number> = job.instances.keys()): void {
  for (const index of indexes) {
    const instance = job.instances[index];
    if (instance?.status !== 'failed') continue;
    instance.failures = 0;
    requeue(state, job, index);
  }
  const stillFailed = job.instances.find(({ status }) => status === 'failed');
  const task = state.tasks.get(stillFailed?.taskId ?? '');
  job.failure = stillFailed && (task ? failureOf(state, task) : job.failure);
}
