// A job's plan: from the job, its tasks and the time to what must start and stop. It is pure, and reads the job's
// indexes, so its cost follows what is due and not the job's size.
import { firstTimeIn } from '../../cluster/task-record.js';
import type { JobSidecar, JobSpec } from '../../job/spec.js';
import type { Waiting } from '../placement/takers.js';
import type { Change } from '../state/entries.js';
import { causeOfLeaving } from '../state/handover.js';
import { currentTask, outgoingTask, serves } from '../state/instances.js';
import { isRolling, revisionToLaunch } from '../state/rollouts.js';
import { isGivenUp, isService, specAt, specOf, type Job, type OwnTask, type State } from '../state/state.js';
import { AVOID_MS, failingAgents, isFailing } from './avoidance.js';
import { unmetDependencies } from './dependencies.js';
import type { Hold } from './holds.js';

/** How long a service's task with no health check must run to count as working. */
export const TRIAL_MS = 5000;
/** How long it must go on working for its backoff to start afresh. */
export const STABLE_MS = 30_000;
/** Executors end a task at its time limit. This is how long one that does not is waited for. */
const TIMEOUT_SLACK_MS = 5000;

export interface Facts {
  state: Pick<State, 'tasks' | 'jobsByName' | 'liveByAgent'>;
  now: number;
  /** Outgoing tasks that hold the only places which their successors could take. */
  inTheWay?: readonly OwnTask[];
}

export interface JobPlan {
  /** How many instances should get a task now, which of them, and from what. */
  starts: number;
  waiting: Waiting;
  spec: JobSpec;
  revision: number;
  /** Whether instances wait beside their old tasks, with nothing under way that would make room. */
  stalled: boolean;
  /** What to record: the tasks to stop, and what has been reached. */
  changes: () => Change[];
  /** What keeps the rest from starting, the deciding one first. */
  holds: () => Hold[];
}

/** 0.07 of 100 is a little over 7 in floating point. */
const shareOf = (instances: number, share: number): number => Math.round(instances * share * 1e6) / 1e6;

/** How many instances must stay up, and how many tasks may run at once. Both are as in Marathon. */
export function boundsOf(job: Job): { minimum: number; capacity: number } {
  const { maxParallel = Infinity, upgradeStrategy } = job.spec;
  if (!isService(job)) return { minimum: 0, capacity: maxParallel };
  const { minimumHealthCapacity = 1, maximumOverCapacity = 1 } = upgradeStrategy ?? {};
  const size = job.instances.length;
  const minimum = Math.ceil(shareOf(size, minimumHealthCapacity));
  // With no room either way a rollout could not begin, so it gets one task more.
  const most = Math.max(size + Math.floor(shareOf(size, maximumOverCapacity)), minimum + 1);
  return { minimum, capacity: isRolling(job) ? most : Infinity };
}

function occupancyOf({ mainTasks, doubtful }: Job): number {
  let givenUp = 0;
  for (const task of doubtful) if (task.mainId === undefined && isGivenUp(task)) givenUp++;
  return mainTasks - givenUp;
}

function firstDying({ killing }: Job): OwnTask | undefined {
  for (const task of killing) if (!isGivenUp(task)) return task;
  return undefined;
}

/** An instance that has no task comes before one whose old task still runs. */
function waitingOf(job: Job, now: number): Waiting {
  const { queue, covered, instances, streaks } = job;
  const isDue = (index: number): boolean => (instances[index]?.notBefore ?? 0) <= now;
  return {
    *indexes() {
      if (queue.size > covered.size) for (const index of queue) if (!covered.has(index) && isDue(index)) yield index;
      for (const index of covered) if (isDue(index)) yield index;
    },
    shuns: (index, agentId) =>
      instances[index]?.failedOn?.includes(agentId) === true || isFailing(streaks.get(agentId), now),
  };
}

/** The first of `indexes` whose task has been as it is now for long enough. */
function lasting(job: Job, indexes: Set<number>, msOf: (task: OwnTask) => number, { state, now }: Facts): number[] {
  const due: number[] = [];
  for (const index of indexes) {
    const task = currentTask(state, job.instances[index]) as OwnTask;
    if (now < (task.updatedAt ?? 0) + msOf(task)) break;
    due.push(index);
  }
  return due;
}

const checkedSidecars = (task: OwnTask): JobSidecar[] =>
  specOf(task)?.sidecars?.filter((each) => each.healthCheck) ?? [];

/** The instances whose new task has shown that it works, as have those of its sidecars that have a check. */
function provenInstances(job: Job, facts: Facts): number[] {
  const { state } = facts;
  return lasting(job, job.proving, (task) => (specOf(task)?.healthCheck ? 0 : TRIAL_MS), facts).filter((index) => {
    const main = currentTask(state, job.instances[index]) as OwnTask;
    const wanted = checkedSidecars(main).length;
    const beside = (wanted > 0 && state.liveByAgent.get(main.agentId)) || [];
    return beside.filter(({ mainId, healthy }) => mainId === main.id && healthy).length >= wanted;
  });
}

const runningSince = (task: OwnTask): number => firstTimeIn(task, 'TASK_RUNNING') ?? 0;

/** The job's tasks are in the order of their launch, so the search ends at the first that is too young. */
function overdueTasks({ live, spec }: Job, now: number): OwnTask[] {
  const overdue: OwnTask[] = [];
  if (spec.timeoutSeconds === undefined) return overdue;
  for (const task of live) {
    const latest = now - (specOf(task)?.timeoutSeconds ?? Infinity) * 1000 - TIMEOUT_SLACK_MS;
    if ((task.createdAt ?? now) > latest) break;
    if (task.state === 'TASK_RUNNING' && !task.kill && runningSince(task) <= latest) overdue.push(task);
  }
  return overdue;
}

/** As many of the tasks as may go before their successors have started. */
function mayGoFirst(job: Job, tasks: readonly OwnTask[], minimum: number): OwnTask[] {
  let spare = job.up - minimum;
  const reachable = tasks.filter((task) => !task.ended && !task.kill && task.replaced && !job.doubtful.has(task));
  return reachable.filter((task) => !serves(task) || spare-- > 0);
}

export function planJob(job: Job, facts: Facts): JobPlan {
  const { state, now } = facts;
  const { minimum, capacity } = boundsOf(job);
  const revision = revisionToLaunch(job);
  const delayed = job.delays.after(now);
  // While a rollout waits for other jobs, the revision before it is kept up.
  const due = job.awaiting && !job.rollout ? 0 : Math.max(0, job.queue.size - delayed.count);
  const room = capacity === Infinity ? capacity : Math.max(0, capacity - occupancyOf(job));
  const stalled = job.covered.size > 0 && due > 0 && job.starting.size === 0 && !firstDying(job);

  const obstacles = (): readonly OwnTask[] => {
    if (!stalled) return [];
    if (room > 0) return facts.inTheWay ?? [];
    return [...job.covered].flatMap((index) => outgoingTask(state, job.instances[index]) ?? []);
  };

  function changes(): Change[] {
    const { key } = job;
    const ready = provenInstances(job, facts);
    const stable = lasting(job, job.recovering, () => STABLE_MS, facts);
    const overdue = overdueTasks(job, now).map(({ id }) => id);
    const found: Change[] = mayGoFirst(job, obstacles(), minimum).map((task) => ({
      kind: 'kill',
      ids: [task.id],
      cause: causeOfLeaving(task),
    }));
    if (ready.length > 0) found.push({ kind: 'ready', job: key, indexes: ready });
    if (stable.length > 0) found.push({ kind: 'stable', job: key, indexes: stable });
    if (overdue.length > 0) found.push({ kind: 'kill', ids: overdue, cause: 'timeout', graceMs: 0 });
    if (job.awaiting && unmetDependencies(job, state.jobsByName).length === 0)
      found.push({ kind: 'release', job: key });
    if (isRolling(job) && job.queue.size + job.starting.size === 0 && !firstDying(job))
      found.push({ kind: 'rolled-out', job: key });
    return found;
  }

  function* rolloutHolds(): Generator<Hold> {
    const blocking = obstacles();
    if (blocking.length > 0 && mayGoFirst(job, blocking, minimum).length === 0)
      yield { kind: 'minimum', strategy: job.spec.upgradeStrategy, minimum, up: job.up, forRoom: room > 0 };
    if (job.rollout?.stoppedBy) yield { kind: 'stopped', failure: job.rollout.stoppedBy.failure };
    if (!isRolling(job) || (due > 0 && room >= due)) return;
    const [index] = job.starting;
    const task = index === undefined ? firstDying(job) : currentTask(state, job.instances[index]);
    if (task) {
      const isChecked = specOf(task)?.healthCheck !== undefined || checkedSidecars(task).length > 0;
      const until = index === undefined ? 'ended' : isChecked ? 'healthy' : 'tried';
      yield { kind: 'step', task: task.name, until, others: Math.max(0, job.starting.size - 1) };
    }
    if (due > room) yield { kind: 'capacity', capacity, strategy: job.spec.upgradeStrategy };
  }

  function* holds(): Generator<Hold> {
    if (job.cancelled) return;
    for (const dependency of unmetDependencies(job, state.jobsByName)) yield { kind: 'dependency', ...dependency };
    const ms = delayed.next === undefined ? undefined : delayed.next - now;
    if (job.looping.size > 0)
      yield {
        kind: 'crash_loop',
        instances: job.looping.size,
        restarts: job.restarts,
        failure: job.lastCrash?.failure,
        ms,
      };
    yield* rolloutHolds();
    if (due > room && !isService(job)) yield { kind: 'max_parallel', limit: capacity };
    if (ms !== undefined && job.looping.size === 0)
      yield { kind: 'backoff', instances: delayed.count, ms, service: isService(job) };
    const failing = job.queue.size > 0 ? failingAgents(job, now) : [];
    if (failing.length === 0) return;
    const hosts = failing.map(([agentId, { hostname }]) => hostname ?? agentId);
    const first = failing.reduce((least, [, { lastAt }]) => Math.min(least, lastAt), Infinity);
    yield { kind: 'avoided', hosts, ms: first + AVOID_MS - now };
  }

  const [starts, spec] = [Math.min(due, room), specAt(job, revision)];
  return { starts, waiting: waitingOf(job, now), spec, revision, stalled, changes, holds: () => [...holds()] };
}
