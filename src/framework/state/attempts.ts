// The reducer's part for the attempts at an instance: what a task's start, life and end mean for it.
import type { Replacement, UpdateEntry } from './entries.js';
import { beginHandover, endHandover, markReady, takeOver } from './handover.js';
import { currentTask, passesChecks, reindex, requeue, setDelay, setStatus } from './instances.js';
import { alignInstance, isRolling, stopRollout } from './rollouts.js';
import { isService, specOf, type Instance, type Job, type OwnTask, type State } from './state.js';
import { askKill } from './task-index.js';
import { backoffMs, culpritOf, failureOf, verdict } from './verdict.js';

const KEPT_FAILED_AGENTS = 8;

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

export function startInstance(state: State, task: OwnTask, at: number): void {
  const [job, index] = instanceOf(task) ?? [];
  if (job && index !== undefined) takeOver(state, job, index, task, at);
}

export function replaceTask(state: State, task: OwnTask | undefined, why: Replacement): void {
  const [job, index, instance] = (task && instanceOf(task)) ?? [];
  if (!task || !job || !instance || index === undefined) return;
  if (currentTask(state, instance) === task) return beginHandover(state, job, index, task, why);
  if (why !== 'lost' || instance.movingId !== task.id) return;
  task.replaced = 'lost';
  instance.movingId = undefined;
  reindex(state, job, index);
  state.instancesQueued++;
}

/** For an update that shows the task alive. */
export function onTaskAlive(state: State, task: OwnTask, at: number): void {
  const [job, index, instance] = instanceOf(task) ?? [];
  if (!job || !instance || index === undefined) return;
  if (task.replaced === 'lost' && !task.kill) {
    if (instance.status !== 'queued') return askKill(state, task, 'replaced');
    // It is back before its replacement was launched.
    takeOver(state, job, index, task, at);
    if (task.ready) endHandover(state, instance);
    if (job.rollout) alignInstance(state, job, index, at);
  }
  if (!passesChecks(task)) return;
  // A service's new task is declared ready by the plan, which has the time.
  if (instance.taskId !== task.id) task.ready = true;
  else if (!isService(job)) markReady(state, job, index, task);
}

export function onInstancesReady(state: State, job: Job, indexes: number[]): void {
  for (const index of indexes) {
    const task = currentTask(state, job.instances[index]);
    if (!task) continue;
    job.streaks.delete(task.agentId);
    markReady(state, job, index, task);
  }
}

export function onInstancesStable(state: State, job: Job, indexes: number[]): void {
  for (const index of indexes) {
    Object.assign(job.instances[index] ?? {}, { failures: 0, failedOn: undefined });
    reindex(state, job, index);
  }
}

/** It was no attempt, since nothing was launched. */
export function onTaskWithdrawn(state: State, task: OwnTask): void {
  const [job, index, instance] = instanceOf(task) ?? [];
  if (!job || !instance || index === undefined) return;
  if (instance.movingId === task.id) instance.movingId = undefined;
  if (instance.taskId !== task.id || instance.status !== 'active') return reindex(state, job, index);
  instance.attempts--;
  requeue(state, job, index);
}

function blameAgent(job: Job, instance: Instance, { agentId, hostname }: OwnTask, at: number): void {
  const others = instance.failedOn?.filter((other) => other !== agentId) ?? [];
  instance.failedOn = [...others, agentId].slice(-KEPT_FAILED_AGENTS);
  job.streaks.set(agentId, { failures: (job.streaks.get(agentId)?.failures ?? 0) + 1, lastAt: at, hostname });
}

/** A rollout stops once a new task has crashed more often than `retries` allows. */
function onCrash(state: State, job: Job, instance: Instance, task: OwnTask, at: number): void {
  const failure =
    task.state === 'TASK_FINISHED'
      ? `${task.name} exited with status 0, but a service must keep running`
      : failureOf(state, task);
  const crash = (job.lastCrash = { taskId: culpritOf(state, task).id, failure });
  const isUntried = isRolling(job) && task.revision !== job.rollout?.from;
  if (isUntried && instance.failures > (job.spec.retries ?? 0)) stopRollout(state, job, crash, at);
}

/** Sidecars end with their main task. A pod's containers each have work of their own, so they are left to finish it. */
function endSidecars(state: State, main: OwnTask, update: UpdateEntry): void {
  const [job, , instance] = instanceOf(main) ?? [];
  const isPods = job && instance?.taskId === main.id && specOf(main)?.origin?.format === 'pod';
  if (isPods && !main.kill && verdict(main, job, instance, update) === 'finished') return;
  for (const other of state.liveByAgent.get(main.agentId) ?? [])
    if (other.mainId === main.id) askKill(state, other, main.kill?.cause ?? 'killed');
}

/** One that was left to finish, and has not, fails its instance after all. */
function onSidecarEnded(state: State, task: OwnTask): void {
  const { job, index = -1, mainId } = task;
  const instance = job?.instances[index];
  if (!job || instance?.status !== 'finished' || instance.taskId !== mainId) return;
  if (specOf(task)?.origin?.format !== 'pod' || task.state === 'TASK_FINISHED') return;
  job.failure ??= failureOf(state, task);
  setStatus(state, job, index, 'failed');
}

export function onTaskEnded(state: State, task: OwnTask, update: UpdateEntry, at: number): void {
  if (task.mainId !== undefined) return onSidecarEnded(state, task);
  if (task.executor === 'group') endSidecars(state, task, update);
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

  if (outcome === 'finished') job.streaks.delete(task.agentId);
  // A task that the master refuses never saw its agent.
  if ((outcome === 'retry' || outcome === 'failed') && update.state !== 'TASK_ERROR')
    blameAgent(job, instance, task, at);
  if (outcome === 'again' || outcome === 'retry') {
    if (outcome === 'retry') setDelay(job, instance, at + backoffMs(job, instance.failures++), at);
    requeue(state, job, index);
    if (isService(job) && task.heard) job.restarts++;
    if (isService(job) && outcome === 'retry') onCrash(state, job, instance, task, at);
    return;
  }
  if (outcome !== 'finished') job.failure ??= failureOf(state, task);
  endHandover(state, instance);
  setDelay(job, instance, undefined, at);
  setStatus(state, job, index, outcome === 'finished' ? 'finished' : 'failed');
}
