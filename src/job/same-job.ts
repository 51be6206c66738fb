// Whether submitting a job again would change it.
import { encodeJob } from './encoding.js';
import type { JobSpec } from './spec.js';

export const sameJob = (stored: JobSpec, submitted: JobSpec): boolean => encodeJob(stored).equals(encodeJob(submitted));
