// The reducer's part for jobs: which instances wait, and what the end of a task means for its instance.
import { isDoubtfulState, shortState } from '../../mesos/task-states.js';
import type { UpdateEntry } from './entries.js';
import type { Instance, Job, JobOrder, OwnTask, State } from './state.js';
import { askKill } from './task-index.js';

const KEPT_ENDED_JOBS = 200;
const FIRST_RETRY_MS = 1000;
const MAX_RETRY_MS = 300_000;

const reasons = (names: string): Set<string | undefined> => new Set(names.split(' ').map((name) => `REASON_${name}`));

/** A task that is dropped for any other reason, such as a user that the agent lacks, would only be dropped again. */
const PASSING_DROPS = reasons(
  'INVALID_OFFERS AGENT_DISCONNECTED AGENT_REMOVED AGENT_RESTARTED AGENT_REREGISTERED AGENT_DRAINING MASTER_DISCONNECTED RECONCILIATION RESOURCES_UNKNOWN',
);

const TAKEN_BY_CLUSTER = reasons(
  'AGENT_DRAINING CONTAINER_PREEMPTED AGENT_REMOVED AGENT_REMOVED_BY_OPERATOR AGENT_RESTARTED',
);

function setStatus(state: State, job: Job, index: number, status: Instance['status'] | undefined): void {
  const instance = job.instances[index] as Instance;
  job.counts[instance.status]--;
  if (status) job.counts[(instance.status = status)]++;
  if (status === 'queued') {
    job.queue.add(index);
    state.instancesQueued++;
  } else {
    job.queue.delete(index);
  }
  if (job.queue.size > 0) state.waitingJobs.add(job);
  else state.waitingJobs.delete(job);
}

function addInstance(state: State, job: Job, instance: Instance): void {
  job.counts[instance.status]++;
  setStatus(state, job, job.instances.push(instance) - 1, instance.status);
}

/** An unreachable task that has been given up does not keep its job open. */
export function jobHasEnded(job: Job): boolean {
  if (job.counts.queued > 0 || job.counts.active > 0) return false;
  for (const task of job.live) if (!isDoubtfulState(task.state)) return false;
  return true;
}

function forgetOldJobs(state: State, oneOff: boolean): void {
  if (state.jobs.size <= KEPT_ENDED_JOBS) return;
  const ended = [...state.jobs.values()].filter(
    (job) => Boolean(job.oneOff) === oneOff && job.live.size === 0 && jobHasEnded(job),
  );
  for (const job of ended.slice(0, -KEPT_ENDED_JOBS)) {
    state.jobs.delete(job.key);
    if (state.jobsByName.get(job.spec.id) === job) state.jobsByName.delete(job.spec.id);
  }
}

export function addJob(state: State, order: JobOrder, at: number, instances: Instance[] = []): Job {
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
  };
  state.jobs.set(key, job);
  if (!oneOff) state.jobsByName.set(spec.id, job);
  for (const instance of instances) addInstance(state, job, instance);
  return job;
}

export function submitJob(state: State, order: JobOrder, at: number): void {
  forgetOldJobs(state, Boolean(order.oneOff));
  scaleJob(state, addJob(state, order, at), order.spec.instances);
}

export function scaleJob(state: State, job: Job, size: number): void {
  while (job.instances.length < size) addInstance(state, job, { status: 'queued', failures: 0 });
  while (job.instances.length > size) {
    setStatus(state, job, job.instances.length - 1, undefined);
    job.instances.pop();
  }
  for (const task of job.live) if ((task.index ?? 0) >= size) askKill(state, task);
}

export function cancelJob(state: State, job: Job, failure?: string): void {
  if (jobHasEnded(job) && job.live.size === 0) return;
  job.cancelled = true;
  job.failure ??= failure;
  job.instances.forEach(({ status }, index) => {
    if (status === 'queued' || status === 'active') setStatus(state, job, index, 'failed');
  });
  for (const task of job.live) askKill(state, task);
}

/** The instance that a task is an attempt at. Sidecars have no say in it. */
function instanceOf({ job, index, mainId }: OwnTask): [Job, number, Instance] | undefined {
  if (!job || index === undefined || mainId !== undefined) return undefined;
  const instance = job.instances[index];
  return instance && [job, index, instance];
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
  if (cause === 'moved' && instance.movingId !== undefined) askKill(state, task);
  else if (cause === 'moved') instance.movingId = task.id;
  instance.taskId = undefined;
  setStatus(state, job, index, 'queued');
}

function finishMove(state: State, instance: Instance): void {
  if (instance.movingId !== undefined) askKill(state, state.tasks.get(instance.movingId));
  instance.movingId = undefined;
}

/** For an update that shows the task alive. */
export function onTaskAlive(state: State, task: OwnTask): void {
  const [job, index, instance] = instanceOf(task) ?? [];
  if (!job || !instance || index === undefined) return;
  if (task.replaced === 'lost' && !task.kill) {
    if (instance.status !== 'queued') return askKill(state, task);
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

export function onTaskEnded(state: State, task: OwnTask, update: UpdateEntry, at: number): void {
  if (task.executor === 'group' && task.mainId === undefined) {
    for (const other of state.liveByAgent.get(task.agentId) ?? []) if (other.mainId === task.id) askKill(state, other);
  }
  const [job, index, instance] = instanceOf(task) ?? [];
  if (!job || !instance || index === undefined || instance.status === 'finished' || instance.status === 'failed')
    return;

  const outcome = verdict(task, job, instance, update);
  if (instance.taskId !== task.id) {
    if (instance.movingId === task.id) instance.movingId = undefined;
    if (outcome !== 'finished' || !task.replaced || task.kill) return;
    // The task that was given up did the work after all, so its replacement is the surplus one.
    if (instance.taskId !== undefined) askKill(state, state.tasks.get(instance.taskId));
  }

  if (outcome === 'again' || outcome === 'retry') {
    if (outcome === 'retry')
      instance.notBefore = at + Math.min(MAX_RETRY_MS, FIRST_RETRY_MS * 2 ** instance.failures++);
    instance.taskId = undefined;
    return setStatus(state, job, index, 'queued');
  }
  if (outcome === 'failed')
    job.failure ??= `${task.name} ${shortState(task.state)}${task.message ? `: ${task.message}` : ''}`;
  finishMove(state, instance);
  setStatus(state, job, index, outcome);
}
