import type { Entry } from './entries.js';
import type { State } from './state.js';

/** The fewest entries that take an empty state to this one. */
export function* snapshot(state: State, at: number): Generator<Entry> {
  yield { kind: 'settings', at, settings: state.settings };
  if (state.frameworkId !== undefined) yield { kind: 'framework', at, id: state.frameworkId, adopted: state.adopted };
  yield { kind: 'evicted', at, evicted: state.evicted };
  yield { kind: 'paused', at, paused: state.paused };
  for (const [key, info] of state.sharedExecutors) yield { kind: 'executor', at, key, info };
  for (const [preemption, given] of state.answers) yield { kind: 'answer', preemption, ...given };
  for (const { submittedAt, counts: _counts, queue: _queue, live: _live, ...job } of state.jobs.values()) {
    yield { kind: 'kept-job', at: submittedAt, ...job };
  }
  for (const task of state.tasks.values()) yield { kind: 'kept-task', at, ...task, job: task.job?.key };
  for (const event of state.events.between(0)) yield { kind: 'kept-event', at, event };
}
