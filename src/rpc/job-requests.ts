// What clients ask about jobs, beyond their rows.
import type { JobRow } from '../views/jobs.js';

/** `done` is the end of a batch job, and for a service that it is up. */
export type JobGoal = 'finished' | 'failed' | 'running' | 'healthy' | 'done';

export interface JobOutcome {
  job: JobRow;
  /** Why the goal was missed, as a sentence. */
  problem?: string;
  /** The end of the stderr of the task that is to blame. */
  stderr?: { task: string } & ({ lines: string[] } | { missing: string });
}
