// The one place where state changes: deterministic, free of I/O, in place.
// The live state and the state read back from the journal both come through here.
import type { Entry } from './entries.js';
import { addJob, cancelJob, replaceTask, scaleJob, startInstance, submitJob } from './jobs.js';
import { liveTasks, type OwnTask, type State } from './state.js';
import { addTask, askKill, makeTask } from './task-index.js';
import { applyUpdate } from './updates.js';

const KEPT_ANSWERS = 1000;

function removeFramework(state: State, at: number, keepJobs = false): void {
  for (const job of state.jobs.values()) cancelJob(state, job, 'the framework was removed');
  // Mesos sends no last updates for a framework that it removes.
  for (const { id } of liveTasks(state)) {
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
  if (keepJobs) return;
  state.jobsByName.clear();
  state.jobs.clear();
}

function restoreTask(state: State, { kind: _kind, at, ...kept }: Extract<Entry, { kind: 'kept-task' }>): void {
  const task = makeTask(state, kept, at);
  const { job, resources, agentId, hostname } = task;
  const frameworkId = kept.frameworkId === state.frameworkId ? task.frameworkId : kept.frameworkId;
  addTask(
    state,
    Object.assign<OwnTask, object, Partial<OwnTask>>(task, kept, { job, resources, agentId, hostname, frameworkId }),
  );
}

export function reduce(state: State, entry: Entry): void {
  const { at } = entry;
  switch (entry.kind) {
    case 'update':
      return applyUpdate(state, entry, at);
    case 'task': {
      const task = makeTask(state, entry, at);
      addTask(state, task);
      return startInstance(state, task);
    }
    case 'kill':
      for (const id of entry.ids) askKill(state, state.tasks.get(id), entry.graceMs);
      return;
    case 'replace': {
      const task = state.tasks.get(entry.id);
      return task && replaceTask(state, task, entry.cause);
    }
    case 'submit':
      return submitJob(state, entry, at);
    case 'scale': {
      const job = state.jobs.get(entry.job);
      return job && scaleJob(state, job, entry.instances);
    }
    case 'cancel': {
      const job = state.jobs.get(entry.job);
      return job && cancelJob(state, job, entry.failure);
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
    case 'removed':
      return removeFramework(state, at, entry.keepJobs);
    case 'executor':
      if (entry.info === undefined) state.sharedExecutors.delete(entry.key);
      else state.sharedExecutors.set(entry.key, entry.info);
      return;
    case 'answer':
      state.answers.set(entry.preemption, { answer: entry.answer, at });
      for (const oldest of [...state.answers.keys()].slice(0, -KEPT_ANSWERS)) state.answers.delete(oldest);
      return;
    case 'kept-job':
      Object.assign(addJob(state, entry, at, entry.instances), { cancelled: entry.cancelled, failure: entry.failure });
      return;
    case 'kept-task':
      return restoreTask(state, entry);
    case 'kept-event':
      return state.events.restore(entry.event);
    default:
      throw new Error('it is of no known kind');
  }
}
