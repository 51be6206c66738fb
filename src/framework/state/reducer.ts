// The one place where state changes: deterministic, free of I/O, in place.
// The live state and the state read back from the journal both come through here.
import { numberAttempt, onInstancesReady, onInstancesStable, replaceTask, startInstance } from './attempts.js';
import type { Entry } from './entries.js';
import { cancelJob, retryJob, scaleJob, submitJob } from './jobs.js';
import { releaseJob, reviseJob } from './rollouts.js';
import { restoreEvent, restoreJob, restoreTask } from './snapshot.js';
import { liveTasks, type Job, type OwnTask, type State } from './state.js';
import { addTask, askKill, makeTask } from './task-index.js';
import { applyUpdate } from './updates.js';

const KEPT_ANSWERS = 1000;
const NONE: readonly OwnTask[] = [];

function removeFramework(state: State, at: number, keepJobs = false): OwnTask[] {
  for (const job of state.jobs.values()) cancelJob(state, job, 'killed', 'the framework was removed');
  // Mesos sends no last updates for a framework that it removes.
  const ended = liveTasks(state);
  for (const { id } of ended) {
    applyUpdate(
      state,
      {
        kind: 'update',
        id,
        state: 'TASK_KILLED',
        reason: 'REASON_FRAMEWORK_REMOVED',
        message: 'The framework was removed',
      },
      at,
    );
  }
  // The settings of a framework that was taken over were never the user's choice.
  if (state.adopted) state.settings = {};
  Object.assign(state, { frameworkId: undefined, adopted: undefined, evicted: false, paused: false });
  state.sharedExecutors.clear();
  state.answers.clear();
  if (keepJobs) return ended;
  state.jobsByName.clear();
  state.idleJobs.clear();
  state.jobs.clear();
  return ended;
}

/** Gives the tasks that the entry has ended. */
export function reduce(state: State, entry: Entry): readonly OwnTask[] {
  if (entry.kind === 'removed') return removeFramework(state, entry.at, entry.keepJobs);
  if (entry.kind !== 'update') applyOther(state, entry);
  const ended = entry.kind === 'update' && applyUpdate(state, entry, entry.at);
  return ended ? [ended] : NONE;
}

function applyToJob(state: State, job: Job, entry: Extract<Entry, { job: string }>): void {
  switch (entry.kind) {
    case 'scale':
      return scaleJob(state, job, entry.instances, entry.uneven);
    case 'cancel':
      return cancelJob(state, job, entry.cause ?? 'cancelled', entry.failure);
    case 'revise':
      job.executorUri = entry.executorUri;
      return reviseJob(state, job, entry.spec, entry.revision, entry.at);
    case 'retry':
      return retryJob(state, job, entry.indexes);
    case 'release':
      return releaseJob(state, job, entry.at);
    case 'ready':
      return onInstancesReady(state, job, entry.indexes);
    case 'stable':
      return onInstancesStable(state, job, entry.indexes);
    case 'rolled-out':
      job.rollout = undefined;
  }
}

function applyOther(state: State, entry: Exclude<Entry, { kind: 'update' | 'removed' }>): void {
  const { at } = entry;
  switch (entry.kind) {
    case 'task': {
      const task = makeTask(state, entry, at);
      numberAttempt(task);
      addTask(state, task);
      return startInstance(state, task, at);
    }
    case 'kill':
      for (const id of entry.ids) askKill(state, state.tasks.get(id), entry.cause ?? 'killed', entry.graceMs);
      return;
    case 'replace':
      return replaceTask(state, state.tasks.get(entry.id), entry.cause);
    case 'submit':
      return submitJob(state, entry, at);
    case 'scale':
    case 'cancel':
    case 'revise':
    case 'retry':
    case 'release':
    case 'ready':
    case 'stable':
    case 'rolled-out': {
      const job = state.jobs.get(entry.job);
      return job && applyToJob(state, job, entry);
    }
    case 'note':
      return state.events.add(at, entry.event);
    case 'settings':
      state.settings = { ...state.settings, ...entry.settings };
      return;
    case 'framework':
      state.frameworkId = entry.id;
      state.adopted = entry.adopted;
      return;
    case 'evicted':
      state.evicted = entry.evicted;
      return;
    case 'paused':
      state.paused = entry.paused;
      return;
    case 'executor':
      if (entry.info === undefined) state.sharedExecutors.delete(entry.key);
      else state.sharedExecutors.set(entry.key, entry.info);
      return;
    case 'answer':
      state.answers.set(entry.preemption, { answer: entry.answer, at });
      for (const oldest of [...state.answers.keys()].slice(0, -KEPT_ANSWERS)) state.answers.delete(oldest);
      return;
    case 'kept-job':
      return restoreJob(state, entry, at);
    case 'kept-task':
      return restoreTask(state, entry, at);
    case 'kept-event':
      return restoreEvent(state, entry.event);
    default:
      throw new Error('it is of no known kind');
  }
}
