// What submitting a spec, or restarting a job, does to the job of that name.
import { randomUUID } from 'node:crypto';
import { sameJob } from '../../job/same-job.js';
import type { JobSpec } from '../../job/spec.js';
import { unevenAfterScaling, type Agents } from '../placement/occupancy.js';
import type { Change } from '../state/entries.js';
import { jobHasEnded, unfinishedOf } from '../state/jobs.js';
import { isService, specAt, type Job, type OwnTask } from '../state/state.js';

/**
 * `replace` ends the job and starts another. `revise` gives a service a new spec, which it rolls out. `refuse`: the job
 * is live and differs, and `--replace` was not given.
 */
export type Step = 'submit' | 'replace' | 'revise' | 'keep' | 'refuse';

export interface Submission {
  spec: JobSpec;
  existing: Job | undefined;
  step: Step;
  /** For `revise`. */
  revision?: number;
}

/** Whether the two differ only in what the daemon does with the tasks, so that no task needs replacing. */
function launchAlike(stored: JobSpec, submitted: JobSpec): boolean {
  const { instances, retries, after, upgradeStrategy, replaceAfterSeconds, onPreemption } = stored;
  const { backoffSeconds, backoffFactor, maxLaunchDelaySeconds } = stored;
  const handling = { instances, retries, after, upgradeStrategy, replaceAfterSeconds, onPreemption };
  return sameJob(stored, { ...submitted, ...handling, backoffSeconds, backoffFactor, maxLaunchDelaySeconds });
}

const newRevision = ({ revision, earlierSpecs }: Job): number => Math.max(revision, ...earlierSpecs.keys()) + 1;

/** Going back to a revision keeps the tasks that it still has. */
function revisionFor(job: Job, spec: JobSpec): number {
  const { from = job.revision, stoppedBy } = job.rollout ?? {};
  const known = stoppedBy ? [from, job.revision] : [job.revision, from];
  return known.find((revision) => launchAlike(specAt(job, revision), spec)) ?? newRevision(job);
}

export function submissionOf(existing: Job | undefined, spec: JobSpec, replace: boolean): Submission {
  const as = (step: Step): Submission => ({ spec, existing, step });
  if (!existing || existing.cancelled) return as('submit');
  const same = sameJob(existing.spec, spec);
  if (jobHasEnded(existing)) return as(same && !replace ? 'keep' : 'submit');
  const { rollout } = existing;
  const goesBack = rollout?.stoppedBy !== undefined && sameJob(specAt(existing, rollout.from), spec);
  if (!goesBack && same && !(replace && rollout?.stoppedBy)) return as('keep');
  if (!goesBack && !replace) return as('refuse');
  // A job that becomes a service rolls too, unless some of its instances have ended.
  if (!isService({ spec }) || unfinishedOf(existing) < existing.instances.length) return as('replace');
  return { ...as('revise'), revision: revisionFor(existing, spec) };
}

/** A service rolls. Any other job starts over. Both keep the size that they were scaled to. */
export function restartOf(existing: Job): Submission {
  const { spec } = existing;
  if (existing.cancelled || jobHasEnded(existing)) return { spec, existing, step: 'submit' };
  if (!isService(existing)) return { spec, existing, step: 'replace' };
  return { spec, existing, step: 'revise', revision: newRevision(existing) };
}

export function scalingOf(job: Job, instances: number, agents: Agents): Extract<Change, { kind: 'scale' }> {
  const uneven = unevenAfterScaling(job, instances, agents).map(({ id }) => id);
  return { kind: 'scale', job: job.key, instances, uneven: uneven.length > 0 ? uneven : undefined };
}

export interface SubmitOptions {
  agents: Agents;
  executorUri?: string;
  /** By default, the spec's. */
  instances?: number;
}

export function changesFor({ spec, existing, step, revision }: Submission, options: SubmitOptions): Change[] {
  const { agents, executorUri, instances = spec.instances } = options;
  if (step === 'keep' || step === 'refuse') return [];
  if (existing && revision !== undefined) {
    const scaling = scalingOf(existing, instances, agents);
    // A rollout moves every task anyway.
    if (revision !== existing.revision) scaling.uneven = undefined;
    return [{ kind: 'revise', job: existing.key, spec, revision, executorUri }, scaling];
  }
  const key = randomUUID();
  const changes: Change[] = [{ kind: 'submit', key, spec, executorUri }];
  if (existing && step === 'replace') changes.unshift({ kind: 'cancel', job: existing.key, cause: 'replaced' });
  if (instances !== spec.instances) changes.push({ kind: 'scale', job: key, instances });
  return changes;
}

/** The tasks that it ends, at once or in the course of a rollout. */
export function tasksEndedBy({ existing, step, revision }: Submission, instances: number): OwnTask[] {
  const live = [...(existing?.live ?? [])];
  if (step === 'revise') return live.filter((task) => task.revision !== revision || (task.index ?? 0) >= instances);
  return step === 'replace' ? live : [];
}
