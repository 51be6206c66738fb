// The state as the journal keeps it, and back. Each field is named, so that a rename in memory changes nothing on disk.
import { flatStates, packFlatStates } from '../../cluster/past-states.js';
import { shareText } from '../../cluster/sharing.js';
import { causeOfEnd } from '../../mesos/causes.js';
import type { EventRow } from '../../views/events.js';
import { numberAttempt } from './attempts.js';
import type { Entry, KeptInstance, KeptJob, KeptTask } from './entries.js';
import { passesChecks, reindexTask } from './instances.js';
import { addJob } from './jobs.js';
import type { Instance, Job, OwnTask, State } from './state.js';
import { addTask, makeTask } from './task-index.js';

function keepInstance({ status, taskId, movingId, attempts, failures, notBefore, failedOn }: Instance): KeptInstance {
  return { status, taskId, movingId, attempts, failures, notBefore, failedOn };
}

const keepJob = (job: Job): KeptJob => ({
  key: job.key,
  spec: job.spec,
  oneOff: job.oneOff,
  agent: job.agent,
  giveUpAt: job.giveUpAt,
  executorUri: job.executorUri,
  cancelled: job.cancelled,
  failure: job.failure,
  instances: job.instances.map(keepInstance),
  revision: job.revision,
  earlierSpecs: [...job.earlierSpecs],
  rollout: job.rollout,
  awaiting: job.awaiting,
  restarts: job.restarts,
  lastCrash: job.lastCrash,
  streaks: [...job.streaks],
});

/** The fields that few instances have take room only in those. */
function restoreInstance({
  status,
  taskId,
  movingId,
  attempts = 0,
  failures,
  notBefore,
  failedOn,
}: KeptInstance): Instance {
  const instance: Instance = { status, taskId, attempts, failures, up: false };
  if (movingId !== undefined) instance.movingId = movingId;
  if (notBefore !== undefined) instance.notBefore = notBefore;
  if (failedOn !== undefined) instance.failedOn = failedOn;
  return instance;
}

export function restoreJob(state: State, kept: KeptJob, at: number): void {
  const job = addJob(state, kept, at, kept.instances.map(restoreInstance));
  job.cancelled = kept.cancelled;
  job.failure = kept.failure;
  job.revision = kept.revision ?? 1;
  job.earlierSpecs = new Map(kept.earlierSpecs);
  job.rollout = kept.rollout;
  job.awaiting = kept.awaiting ?? false;
  job.restarts = kept.restarts ?? 0;
  job.lastCrash = kept.lastCrash;
  job.streaks = new Map(kept.streaks);
}

const keepTask = (task: OwnTask): KeptTask => ({
  id: task.id,
  name: task.name,
  frameworkId: task.frameworkId,
  agentId: task.agentId,
  executorId: task.executorId,
  resources: task.resources,
  state: task.state,
  ended: task.ended,
  reason: task.reason,
  message: task.message,
  healthy: task.healthy,
  cause: task.cause,
  container: task.container,
  createdAt: task.createdAt,
  updatedAt: task.updatedAt,
  earlier: flatStates(task.earlier),
  hostname: task.hostname,
  executor: task.executor,
  job: task.job?.key,
  index: task.index,
  attempt: task.attempt,
  revision: task.revision,
  ready: task.ready,
  mainId: task.mainId,
  placed: task.placed,
  heard: task.heard,
  launchSeq: task.launchSeq,
  uuid: task.uuid,
  reportedAt: task.reportedAt,
  doubtSince: task.doubtSince,
  kill: task.kill && { cause: task.kill.cause, graceMs: task.kill.graceMs },
  replaced: task.replaced,
});

export function restoreTask(state: State, kept: KeptTask, at: number): void {
  const task = makeTask(state, kept, at);
  // Otherwise it shares the state's string.
  if (kept.frameworkId !== task.frameworkId) task.frameworkId = kept.frameworkId;
  task.state = shareText(kept.state);
  task.ended = kept.ended;
  task.reason = kept.reason && shareText(kept.reason);
  task.message = kept.message && shareText(kept.message);
  task.healthy = kept.ended || kept.doubtSince === undefined ? kept.healthy : undefined;
  task.container = kept.container;
  task.createdAt = kept.createdAt;
  task.updatedAt = kept.updatedAt;
  task.earlier = packFlatStates(kept.earlier);
  task.heard = kept.heard;
  task.launchSeq = kept.launchSeq;
  task.uuid = kept.uuid;
  task.reportedAt = kept.reportedAt;
  task.doubtSince = kept.doubtSince;
  task.replaced = kept.replaced;
  // The first release stored neither causes nor attempts, so for its tasks they are worked out.
  const intent = kept.kill?.cause ?? (task.job?.cancelled ? 'cancelled' : 'killed');
  task.kill = kept.kill && { cause: intent, graceMs: kept.kill.graceMs };
  task.cause = kept.attempt === undefined && kept.ended ? causeOfEnd(kept, task.kill?.cause) : kept.cause;
  if (kept.attempt === undefined) numberAttempt(task);
  else task.attempt = kept.attempt;
  task.ready = kept.ready ?? passesChecks(task);
  // So that the id is in memory once.
  const instance = task.job?.instances[task.index ?? -1];
  if (instance?.taskId === task.id) instance.taskId = task.id;
  addTask(state, task);
  reindexTask(state, task);
}

export function restoreEvent(state: State, event: EventRow): void {
  state.events.restore(
    event.type === 'task_update' ? { ...event, cause: event.cause ?? null, attempt: event.attempt ?? null } : event,
  );
}

/** With its live tasks only. */
export function* snapshotOfJob(job: Job, at: number): Generator<Entry> {
  yield { kind: 'kept-job', at: job.submittedAt, ...keepJob(job) };
  for (const task of job.live) yield { kind: 'kept-task', at, ...keepTask(task) };
}

/** The fewest entries that take an empty state to this one. */
export function* snapshot(state: State, at: number): Generator<Entry> {
  yield { kind: 'settings', at, settings: state.settings };
  if (state.frameworkId !== undefined) yield { kind: 'framework', at, id: state.frameworkId, adopted: state.adopted };
  yield { kind: 'evicted', at, evicted: state.evicted };
  yield { kind: 'paused', at, paused: state.paused };
  for (const [key, info] of state.sharedExecutors) yield { kind: 'executor', at, key, info };
  for (const [preemption, given] of state.answers)
    yield { kind: 'answer', at: given.at, preemption, answer: given.answer };
  for (const job of state.jobs.values()) yield { kind: 'kept-job', at: job.submittedAt, ...keepJob(job) };
  for (const task of state.tasks.values()) yield { kind: 'kept-task', at, ...keepTask(task) };
  for (const event of state.events.between(0)) yield { kind: 'kept-event', at, event };
}
