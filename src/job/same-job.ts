// Whether submitting a job again would change it.
import { isDeepStrictEqual } from 'node:util';
import { findJobProblem } from './check.js';
import { encodeJob } from './encoding.js';
import { DEFAULT_PORT, expectsPort } from './ports.js';
import type { JobSpec } from './spec.js';

/**
 * What release 0.1.0 may have read from the Marathon app that now reads as `job`. It kept neither the origin nor the
 * roles and service ports, gave a port only where one was missed, and took `args` for a program.
 */
function earlierReadings({ origin: _origin, resourceRoles: _roles, entrypointArgs, ...job }: JobSpec): JobSpec[] {
  const ports = job.ports?.map(({ servicePort: _port, ...port }) => port);
  const plain = { ...job, args: job.args ?? entrypointArgs, ports };
  const mayBeDefault = isDeepStrictEqual(job.ports, [DEFAULT_PORT]);
  return mayBeDefault ? [plain, { ...plain, ports: expectsPort(plain) ? [{}] : undefined }] : [plain];
}

export function sameJob(stored: JobSpec, submitted: JobSpec): boolean {
  const bytes = encodeJob(stored);
  const isEarlier = !stored.origin && !stored.restart && submitted.origin?.format === 'marathon';
  return (isEarlier ? earlierReadings(submitted) : [submitted]).some(
    (job) => !findJobProblem(job) && bytes.equals(encodeJob(job)),
  );
}
