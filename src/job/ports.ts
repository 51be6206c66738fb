// The port of a job whose file names none.
import type { JobPort, JobSpec } from './spec.js';

/** What Marathon gives an app that names no port. */
export const DEFAULT_PORT: JobPort = { name: 'default' };

/** A job of our own gets one only where it would miss it. */
export function expectsPort({ cmd, args = [], env, healthCheck }: JobSpec): boolean {
  if (healthCheck && healthCheck.protocol !== 'COMMAND' && healthCheck.port === undefined) return true;
  const name = /\$\{?(PORT0?)\b/.exec(cmd ?? args.join(' '))?.[1];
  return name !== undefined && env?.[name] === undefined;
}
