import type { JobSpec } from '../../job/spec.js';
import type { InstanceShare } from '../placement/demand.js';
import type { NewTask } from '../state/entries.js';

/** An instance that has been placed. */
export interface InstanceLaunch {
  spec: JobSpec;
  instances: number;
  share: InstanceShare;
  /** A stored task is given as its record, which has its job in place of the key. */
  main: Omit<NewTask, 'job'>;
  sidecars: NewTask[];
  job?: { submittedAt: number };
  /** The main task's record comes first. */
  tasks?: { attempt: number }[];
}
