// The reducer's part for status updates, which may come twice, late, or as a master's guess.
import { applyReport, endsTask, explainEnd, isPresumedLost } from '../../cluster/task-record.js';
import { agentLackIn, describeAgentLack } from '../../mesos/container-refusals.js';
import { isDoubtfulState } from '../../mesos/task-states.js';
import { onTaskAlive, onTaskEnded, onTaskWithdrawn } from './attempts.js';
import type { UpdateEntry } from './entries.js';
import { reindexTask } from './instances.js';
import { jobNameOf, specOf, type OwnTask, type State } from './state.js';
import { countState, forgetTask, keepEnded, markDoubtful, retireTask } from './task-index.js';
import { neverRan } from './verdict.js';

const PROGRESS: Record<string, number> = { TASK_STAGING: 0, TASK_STARTING: 1, TASK_RUNNING: 2, TASK_KILLING: 3 };

const STARTED = new Set(['TASK_STARTING', 'TASK_RUNNING', 'TASK_FINISHED']);

/** A reconciliation names the end without the exit code, which the executor's own update then brings. */
const explainsEnd = (task: OwnTask, update: UpdateEntry): boolean =>
  task.reason === 'REASON_RECONCILIATION' && update.uuid !== undefined && update.state === task.state;

/** Whether the update says something that is not known already. */
export function isNews(task: OwnTask, update: UpdateEntry): boolean {
  if (task.ended) return explainsEnd(task, update);
  if (update.uuid !== undefined && update.uuid === task.uuid) return false;
  if (endsTask(update)) return true;
  if (update.state === task.state) {
    if (isPresumedLost(task)) return update.reason !== undefined;
    if (update.uuid === undefined) return update.healthy !== undefined && update.healthy !== task.healthy;
    return (update.reportedAt ?? Infinity) >= (task.reportedAt ?? 0);
  }
  // This is how a master answers a kill of an unreachable task.
  if (update.state === 'TASK_UNKNOWN') return !isDoubtfulState(task.state);
  return (PROGRESS[update.state] ?? Infinity) > (PROGRESS[task.state] ?? -1);
}

/** Gives the task if this update ends it. */
export function applyUpdate(state: State, update: UpdateEntry, at: number): OwnTask | undefined {
  const task = state.tasks.get(update.id);
  if (!task || !isNews(task, update)) return undefined;
  if (task.ended) {
    explainEnd(task, update);
    return undefined;
  }

  const wasDoubtful = task.doubtSince !== undefined;
  countState(state, task.state, -1);
  countState(state, update.state, 1);
  applyReport(task, update, at);
  const lack = task.state === 'TASK_FAILED' && agentLackIn(update.message ?? '');
  if (lack) task.message = describeAgentLack(lack, specOf(task)?.container?.type);
  if (update.withdrawn) {
    retireTask(state, task);
    forgetTask(state, task);
    onTaskWithdrawn(state, task);
    return task;
  }
  if (update.uuid !== undefined) {
    task.uuid = update.uuid;
    task.reportedAt = update.reportedAt;
  }
  state.events.addUpdate(at, task, task.hostname, jobNameOf(task), task.attempt);
  if (STARTED.has(task.state)) task.launchSeq ??= state.events.seq;

  if (task.ended) {
    task.heard ||= !neverRan(task, update);
    retireTask(state, task);
    keepEnded(state, task);
    onTaskEnded(state, task, update, at);
    reindexTask(state, task);
    return task;
  }
  if (isDoubtfulState(task.state)) {
    task.doubtSince ??= at;
    markDoubtful(state, task, true);
  } else {
    if (!task.heard && task.state !== 'TASK_STAGING') task.heard = state.unheard.delete(task);
    if (wasDoubtful) {
      task.doubtSince = undefined;
      markDoubtful(state, task, false);
      if (task.kill) state.killsAsked++;
    }
    onTaskAlive(state, task, at);
  }
  reindexTask(state, task);
  return undefined;
}
