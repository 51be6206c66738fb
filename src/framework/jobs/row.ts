import { isoTime } from '../../util/time.js';
import type { JobRow, JobState } from '../../views/jobs.js';
import { jobHasEnded, unreachableOf } from '../state/jobs.js';
import type { Job } from '../state/state.js';
import { describeWait, type WaitReason } from './wait-reason.js';

function jobState(job: Job, ended: boolean): JobState {
  if (job.cancelled) return 'cancelled';
  if (ended) return job.counts.failed > 0 ? 'failed' : 'finished';
  return job.counts.active === 0 && job.counts.queued > 0 && job.live.size === 0 ? 'waiting' : 'running';
}

export function jobRow(job: Job, waiting: WaitReason | undefined): JobRow {
  const ended = jobHasEnded(job);
  const unreachable = unreachableOf(job);
  return {
    name: job.spec.id,
    state: jobState(job, ended),
    ended,
    instances: job.instances.length,
    queued: job.counts.queued,
    running: job.counts.active - unreachable,
    finished: job.counts.finished,
    failed: job.cancelled ? 0 : job.counts.failed,
    waiting_for: waiting ? describeWait(waiting) : null,
    failure: job.failure ?? null,
    submitted_at: isoTime(job.submittedAt),
    unreachable,
  };
}
