// Everything about our framework that outlasts the daemon. Only the reducer changes it.
import { EventLog } from '../../cluster/event-log.js';
import { KEPT_ENDED_TASKS, type TaskRecord } from '../../cluster/task-record.js';
import type { FrameworkInfo } from '../../generated/types.js';
import type { JobSpec } from '../../job/spec.js';
import type { Cause } from '../../mesos/causes.js';
import type { FrameworkSettings } from '../../rpc/framework-settings.js';
import { Ring } from '../../util/ring.js';
import type { Delays } from './delays.js';
import type { Crash, ExecutorKind, NewJob, Replacement, Rollout, Streak } from './entries.js';

export interface OwnTask extends TaskRecord {
  /** Unknown for a task that was adopted on an agent that we never saw. */
  hostname: string | undefined;
  executor: ExecutorKind;
  job: Job | undefined;
  index: number | undefined;
  /** Counts its instance's tasks, from 1. */
  attempt: number;
  /** The revision of its job that it was launched from. */
  revision: number;
  /** Whether it has shown that it works, so that the task before it may go. */
  ready: boolean;
  /** Set on a sidecar: the task whose group it is in. */
  mainId: string | undefined;
  /** The agent's values for its revision's constraints, in their order. */
  placed: (string | null)[] | undefined;
  /** Whether it is known to have reached its executor. */
  heard: boolean;
  /** The event that first showed it started. */
  launchSeq: number | undefined;
  /** Of the last update, to tell a repeat. */
  uuid: string | undefined;
  reportedAt: number | undefined;
  doubtSince: number | undefined;
  kill: { cause: Cause; graceMs?: number } | undefined;
  /** Why its instance has been queued again while it lives. */
  replaced: Replacement | undefined;
}

export interface Instance {
  status: 'queued' | 'active' | 'finished' | 'failed';
  taskId?: string;
  /** The task that is on its way out, which runs until this instance's new one is ready. */
  movingId?: string;
  /** How many tasks it has had. */
  attempts: number;
  /** How many of its retries it has used, or for a service how often it has crashed since its last stable run. */
  failures: number;
  notBefore?: number;
  /** The last few agents on which it failed. */
  failedOn?: string[];
  /** Whether one of its tasks is ready, and still running and healthy. */
  up?: boolean;
}

export interface Job extends NewJob {
  submittedAt: number;
  cancelled: boolean;
  failure: string | undefined;
  /** The number of `spec`. Tasks of another number are outdated. */
  revision: number;
  /** By revision, as far as tasks or the rollout still need them. */
  earlierSpecs: Map<number, JobSpec>;
  rollout: Rollout | undefined;
  /** It has yet to see the jobs of its `after` done. */
  awaiting: boolean;
  /** How often a service's task has ended and had to be started again. */
  restarts: number;
  lastCrash: Crash | undefined;
  /** By agent id. */
  streaks: Map<string, Streak>;
  instances: Instance[];

  // Indexes, so that no plan costs a walk over all instances.
  counts: Record<Instance['status'], number>;
  /** How many instances are up. */
  up: number;
  /** The indexes of the queued instances. */
  queue: Set<number>;
  /** When their backoffs end. */
  delays: Delays;
  /** Those of them whose earlier task still runs. */
  covered: Set<number>;
  /** The instances of a service, or that are being moved, whose task is not ready yet. */
  starting: Set<number>;
  /** Those of them whose task runs and passes its check, in the order in which it began to. */
  proving: Set<number>;
  /** The instances of a service that work again after a crash, in the order in which they began to. */
  recovering: Set<number>;
  /** The instances of a service that are in a crash loop. */
  looping: Set<number>;
  /** Its tasks that have not ended. */
  live: Set<OwnTask>;
  /** How many of them are no sidecars. */
  mainTasks: number;
  /** Those of them that are being killed. */
  killing: Set<OwnTask>;
  /** Those of them that the master has lost sight of. */
  doubtful: Set<OwnTask>;
}

export interface State {
  frameworkId: string | undefined;
  /** How a framework that we took over described itself. */
  adopted: FrameworkInfo | undefined;
  /** Another scheduler has the framework, and only `start` may take it back. */
  evicted: boolean;
  settings: Partial<FrameworkSettings>;
  paused: boolean;
  jobs: Map<string, Job>;
  tasks: Map<string, OwnTask>;
  /** Base64 ExecutorInfo by `agent/executor`. A later task for a running executor must describe it the same way. */
  sharedExecutors: Map<string, string>;
  /** By preemption id. */
  answers: Map<string, { answer: 'accepted' | 'declined'; at: number }>;
  events: EventLog;

  // Indexes, so that no event costs a walk over all tasks.
  jobsByName: Map<string, Job>;
  waitingJobs: Set<Job>;
  /** Those with no instance that is queued or active. */
  idleJobs: Set<Job>;
  /** Of all jobs: those that are queued or active. */
  unfinishedInstances: number;
  endedTasks: Ring<OwnTask>;
  liveByAgent: Map<string, OwnTask[]>;
  countsByState: Map<string, number>;
  liveCount: number;
  unheard: Set<OwnTask>;
  doubtful: Set<OwnTask>;
  killing: Set<OwnTask>;
  /** Rises when a task needs its kill sent, or an instance is queued or may now fit. */
  killsAsked: number;
  instancesQueued: number;
}

export const emptyState = (): State => ({
  frameworkId: undefined,
  adopted: undefined,
  evicted: false,
  settings: {},
  paused: false,
  jobs: new Map(),
  tasks: new Map(),
  sharedExecutors: new Map(),
  answers: new Map(),
  events: new EventLog(),
  jobsByName: new Map(),
  waitingJobs: new Set(),
  idleJobs: new Set(),
  unfinishedInstances: 0,
  endedTasks: new Ring(KEPT_ENDED_TASKS),
  liveByAgent: new Map(),
  countsByState: new Map(),
  liveCount: 0,
  unheard: new Set(),
  doubtful: new Set(),
  killing: new Set(),
  killsAsked: 0,
  instancesQueued: 0,
});

export const hasLiveWork = (state: State): boolean => state.liveCount > 0 || state.waitingJobs.size > 0;

export const queuedInstances = (state: State): number =>
  [...state.waitingJobs].reduce((sum, job) => sum + job.queue.size, 0);

/** Those that have not ended, which includes the unreachable. */
export const liveTasks = (state: State): OwnTask[] => [...state.liveByAgent.values()].flat();

export const isService = ({ spec }: Pick<Job, 'spec'>): boolean => spec.restart === 'always';

export const specAt = (job: Job, revision: number): JobSpec =>
  (revision !== job.revision && job.earlierSpecs.get(revision)) || job.spec;

/** What the task was launched from, which in a rollout need not be its job's present spec. */
export const specOf = ({ job, revision }: OwnTask): JobSpec | undefined => job && specAt(job, revision);

/** It may still run somewhere, but it no longer holds a place. */
export const isGivenUp = ({ doubtSince, replaced, kill }: OwnTask): boolean =>
  doubtSince !== undefined && (replaced === 'lost' || kill !== undefined);

export const executorKey = (agentId: string, executorId: string): string => `${agentId}/${executorId}`;

export const isOwn = (task: TaskRecord): task is OwnTask => 'executor' in task;

export const hearsMessages = (task: OwnTask): boolean => task.executor === 'built-in' || task.executor === 'custom';

/** The job of `run` or `accept` is not listed as one. */
export const jobNameOf = ({ job }: OwnTask): string | undefined => (job?.oneOff ? undefined : job?.spec.id);
