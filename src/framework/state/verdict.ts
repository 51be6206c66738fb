// What the end of a task means for its instance.
import { describeCause } from '../../mesos/causes.js';
import { describeEnd } from '../../mesos/task-states.js';
import type { UpdateEntry } from './entries.js';
import { isService, specOf, type Instance, type Job, type OwnTask, type State } from './state.js';

const BACKOFF = { backoffSeconds: 1, backoffFactor: 2, maxLaunchDelaySeconds: 300 };
/** Mesos's default. */
const HEALTH_CHECK_FAILURES = 3;

const reasons = (names: string): Set<string | undefined> => new Set(names.split(' ').map((name) => `REASON_${name}`));

/** A task that is dropped for any other reason, such as a user that the agent lacks, would only be dropped again. */
const PASSING_DROPS = reasons(
  'INVALID_OFFERS AGENT_DISCONNECTED AGENT_REMOVED AGENT_RESTARTED AGENT_REREGISTERED AGENT_DRAINING MASTER_DISCONNECTED RECONCILIATION RESOURCES_UNKNOWN',
);

const TAKEN_BY_CLUSTER = reasons(
  'AGENT_DRAINING CONTAINER_PREEMPTED AGENT_REMOVED AGENT_REMOVED_BY_OPERATOR AGENT_RESTARTED',
);

export function neverRan(task: OwnTask, update: Pick<UpdateEntry, 'state' | 'reason' | 'unserved'>): boolean {
  if (task.heard) return false;
  if (update.state === 'TASK_DROPPED') return PASSING_DROPS.has(update.reason);
  return update.unserved === true || (update.state === 'TASK_GONE' && update.reason === 'REASON_RECONCILIATION');
}

/** `again` is nobody's fault, and costs neither a retry nor a wait. `stopped` is the operator's own doing. */
export type Verdict = 'finished' | 'failed' | 'stopped' | 'again' | 'retry';

export function verdict(task: OwnTask, job: Job, instance: Instance, update: UpdateEntry): Verdict {
  // A task that was told to leave may exit with 0 without having done its work.
  const taken = TAKEN_BY_CLUSTER.has(update.reason);
  const asked = task.kill !== undefined && task.kill.cause !== 'timeout';
  if (isService(job)) {
    const lost = task.cause === 'agent_lost' || update.state === 'TASK_GONE' || update.state === 'TASK_LOST';
    return asked || taken || lost || neverRan(task, update) ? 'again' : 'retry';
  }
  if (update.state === 'TASK_FINISHED' && !taken) return 'finished';
  if (asked) return 'stopped';
  if (neverRan(task, update) || (taken && !job.oneOff)) return 'again';
  if (update.state === 'TASK_ERROR' || update.state === 'TASK_DROPPED') return 'failed';
  return instance.failures < (job.spec.retries ?? 0) ? 'retry' : 'failed';
}

/** The wait after a failure that follows `failures` others. */
export function backoffMs({ spec }: Job, failures: number): number {
  const first = spec.backoffSeconds ?? BACKOFF.backoffSeconds;
  const most = spec.maxLaunchDelaySeconds ?? BACKOFF.maxLaunchDelaySeconds;
  return first && Math.round(1000 * Math.min(most, first * (spec.backoffFactor ?? BACKOFF.backoffFactor) ** failures));
}

/** Mesos kills the rest of a group when one of its tasks fails, and then that one is to blame. */
export function culpritOf(state: State, main: OwnTask): OwnTask {
  if (main.executor !== 'group' || main.cause !== 'killed' || main.kill) return main;
  return [...state.tasks.values()].find((task) => task.mainId === main.id && task.state === 'TASK_FAILED') ?? main;
}

export function failureOf(state: State, main: OwnTask): string {
  const { name, state: end, cause, message } = culpritOf(state, main);
  const times = specOf(main)?.healthCheck?.maxConsecutiveFailures ?? HEALTH_CHECK_FAILURES;
  const howOften = cause === 'health_check' ? ` ${['once', 'twice'][times - 1] ?? `${times} times`}` : '';
  return `${name} ${cause ? describeCause(cause) : describeEnd(end)}${howOften}${message ? `: ${message}` : ''}`;
}
