import { isoTime } from '../../util/time.js';
import type { JobRow, JobState } from '../../views/jobs.js';
import { jobHasEnded, unreachableOf } from '../state/jobs.js';
import { isRolling } from '../state/rollouts.js';
import { isService, type Job } from '../state/state.js';
import { describeWait, type WaitReason } from './wait-reason.js';

function jobState(job: Job, ended: boolean): JobState {
  if (job.cancelled) return 'cancelled';
  if (ended) return job.counts.failed > 0 ? 'failed' : 'finished';
  if (job.looping.size > 0) return 'crash_loop';
  if (isRolling(job)) return 'rolling';
  return job.counts.active === 0 && job.counts.queued > 0 && job.live.size === 0 ? 'waiting' : 'running';
}

export function jobRow(job: Job, waiting: WaitReason | undefined): JobRow {
  const ended = jobHasEnded(job);
  const unreachable = unreachableOf(job);
  const service = isService(job);
  // A service's instance runs on in its old task while it waits for a new one.
  const covered = service ? job.covered.size : 0;
  return {
    name: job.spec.id,
    state: jobState(job, ended),
    ended,
    instances: job.instances.length,
    queued: job.counts.queued - covered,
    running: job.counts.active + covered - unreachable,
    finished: job.counts.finished,
    failed: job.cancelled ? 0 : job.counts.failed,
    waiting_for: waiting ? describeWait(waiting) : null,
    failure: job.failure ?? job.rollout?.stoppedBy?.failure ?? null,
    submitted_at: isoTime(job.submittedAt),
    unreachable,
    service,
    healthy: job.up,
    restarts: job.restarts,
  };
}
