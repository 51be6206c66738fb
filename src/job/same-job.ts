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
function earlierReadings({ origin: _origin, resourceRoles: _roles, ...job }: JobSpec): JobSpec[] {
  const plain = { ...job, ports: job.ports?.map(({ servicePort: _port, ...port }) => port) };
  const readings = job.entrypointArgs?.[0]
    ? [plain, { ...plain, args: job.entrypointArgs, entrypointArgs: undefined }]
    : [plain];
  if (!isDeepStrictEqual(job.ports, [DEFAULT_PORT])) return readings;
  return [...readings, ...readings.map((reading) => ({ ...reading, ports: expectsPort(reading) ? [{}] : undefined }))];
}

export function sameJob(stored: JobSpec, submitted: JobSpec): boolean {
  const bytes = encodeJob(stored);
  const isEarlier = !stored.origin && submitted.origin?.format === 'marathon';
  return (isEarlier ? earlierReadings(submitted) : [submitted]).some(
    (job) => !findJobProblem(job) && bytes.equals(encodeJob(job)),
  );
}
