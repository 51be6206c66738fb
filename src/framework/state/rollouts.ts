// The reducer's part for a service's revisions. It marks which tasks are outdated; the plan sets the pace.
import type { JobSpec } from '../../job/spec.js';
import type { Crash } from './entries.js';
import { beginHandover, takeOver } from './handover.js';
import { currentTask, outgoingTask, recountDelays, reindex } from './instances.js';
import type { Job, State } from './state.js';
import { askKill } from './task-index.js';

export const isRolling = ({ rollout, awaiting }: Job): boolean =>
  rollout !== undefined && !rollout.stoppedBy && !awaiting;

/** The revision that a task would be launched from now. */
export const revisionToLaunch = (job: Job): number =>
  job.rollout && !isRolling(job) ? job.rollout.from : job.revision;

/** While the job rolls, a task of another revision is on its way out. Otherwise every task that is ready stays. */
export function alignInstance(state: State, job: Job, index: number, at: number): void {
  const instance = job.instances[index];
  if (!instance) return;
  const [task, outgoing] = [currentTask(state, instance), outgoingTask(state, instance)];
  const rolling = isRolling(job);
  if (outgoing?.replaced === 'outdated' && (!rolling || outgoing.revision === job.revision)) {
    instance.movingId = undefined;
    takeOver(state, job, index, outgoing, at);
    askKill(state, task, 'replaced');
  } else if (task && task.revision !== revisionToLaunch(job) && (rolling || !task.ready)) {
    beginHandover(state, job, index, task, 'outdated');
    if (!rolling) askKill(state, task, 'replaced');
  }
}

/** The backoff that one revision earned is not held against another. */
function alignAll(state: State, job: Job, at: number): void {
  job.streaks.clear();
  job.instances.forEach((instance, index) => {
    instance.failures = 0;
    instance.notBefore = instance.failedOn = undefined;
    alignInstance(state, job, index, at);
    reindex(state, job, index);
  });
  recountDelays(job);
  state.instancesQueued++;
}

/** A service that only crashes, or that has never worked, has no version to fall back on. */
function hasNothingToKeep({ tasks }: State, job: Job): boolean {
  if (job.up > 0) return false;
  return job.looping.size > 0 || ![...tasks.values()].some((task) => task.job === job && task.ready);
}

export function reviseJob(state: State, job: Job, spec: JobSpec, revision: number, at: number): void {
  const neverStarted = job.awaiting && !job.rollout;
  const rolls = !neverStarted && (revision !== job.revision || job.rollout !== undefined);
  const working = job.rollout?.from ?? job.revision;
  const goesBack = revision === working;
  const from = hasNothingToKeep(state, job) ? revision : working;
  const needed = new Set([from, job.revision, ...[...job.live].map((task) => task.revision)]);
  job.earlierSpecs.set(job.revision, job.spec).delete(revision);
  for (const earlier of job.earlierSpecs.keys()) if (!needed.has(earlier)) job.earlierSpecs.delete(earlier);
  Object.assign(job, { spec, revision });
  // Going back waits for nothing.
  if (neverStarted || rolls) job.awaiting = Boolean(spec.after?.length) && (neverStarted || !goesBack);
  state.instancesQueued++;
  if (!rolls) return;
  job.rollout = { from };
  alignAll(state, job, at);
}

export function releaseJob(state: State, job: Job, at: number): void {
  job.awaiting = false;
  if (job.rollout) alignAll(state, job, at);
  else state.instancesQueued++;
}

export function stopRollout(state: State, job: Job, crash: Crash, at: number): void {
  if (!job.rollout) return;
  job.rollout = { ...job.rollout, stoppedBy: crash };
  alignAll(state, job, at);
}
