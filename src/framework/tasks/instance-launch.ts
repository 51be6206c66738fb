import type { JobSpec } from '../../job/spec.js';
import type { InstanceShare } from '../placement/demand.js';
import type { NewTask } from '../state/entries.js';

/** An instance that has been placed. */
export interface InstanceLaunch {
  spec: JobSpec;
  instances: number;
  share: InstanceShare;
  main: NewTask;
  sidecars: NewTask[];
  job?: { submittedAt: number };
  /** The main task's record comes first. */
  tasks?: { attempt: number }[];
}
