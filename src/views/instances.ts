// A job's instances with their attempts, as its detail shows them.
import { describeCause, type Cause } from '../mesos/causes.js';
import { shortState } from '../mesos/task-states.js';

export interface Attempt {
  attempt: number;
  id: string;
  hostname: string | null;
  state: string;
  cause: Cause | null;
  exit_code: number | null;
  message: string | null;
  /** Whether it is of another revision than its service's latest. */
  outdated: boolean;
}

export interface InstanceDetail {
  name: string;
  state: 'queued' | 'running' | 'finished' | 'failed' | 'cancelled';
  /** The latest that are still on record, oldest first. */
  attempts: Attempt[];
}

/** Such as `on a1 failed with exit code 1`. */
export function describeAttempt({ hostname, state, cause, exit_code, outdated }: Attempt): string {
  const how = cause ? describeCause(cause) : `${shortState(state)}${exit_code ? ` with exit code ${exit_code}` : ''}`;
  return `${hostname ? `on ${hostname} ` : ''}${how}${outdated ? ' (other version)' : ''}`;
}
