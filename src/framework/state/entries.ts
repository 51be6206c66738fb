// The journal's records. They are a stored format: a change needs a new journal version and a migration, unless it
// only adds an optional field that an older release can pass over.
import type { FrameworkInfo, Resource } from '../../generated/types.js';
import type { JobSpec } from '../../job/spec.js';
import type { Cause } from '../../mesos/causes.js';
import type { FrameworkSettings } from '../../rpc/framework-settings.js';
import type { EventBody, EventRow } from '../../views/events.js';

export type ExecutorKind = 'command' | 'built-in' | 'custom' | 'group';

/** A task is `uneven` if scaling down has left too many in its group of a GROUP_BY. */
export type Replacement = 'lost' | 'moved' | 'outdated' | 'uneven';

export interface Crash {
  taskId: string;
  /** How the task ended, in words. */
  failure: string;
}

export interface Rollout {
  /** The last revision that is known to work, which instances start from while the rollout waits or has stopped. */
  from: number;
  stoppedBy?: Crash;
}

/** Failures of a job's tasks on one agent, with no success between them. */
export interface Streak {
  failures: number;
  lastAt: number;
  hostname?: string;
}

export interface NewJob {
  /** Unique for ever, unlike the spec's id. */
  key: string;
  spec: JobSpec;
  /** Made by `run` or `accept`: not listed as a job, and never run a second time. */
  oneOff?: boolean;
  /** The hostname or id of the only agent that will do. */
  agent?: string;
  giveUpAt?: number;
  executorUri?: string;
}

export interface NewTask {
  id: string;
  name: string;
  agentId: string;
  hostname?: string;
  executor: ExecutorKind;
  executorId?: string;
  resources: Resource[];
  /** The job's key. */
  job?: string;
  index?: number;
  revision?: number;
  mainId?: string;
  placed?: (string | null)[];
}

export interface UpdateEntry {
  kind: 'update';
  id: string;
  state: string;
  reason?: string;
  message?: string;
  healthy?: boolean;
  container?: string;
  unreachableAt?: number;
  uuid?: string;
  /** The executor's clock, in seconds. */
  reportedAt?: number;
  /** It could not fetch its files because the daemon that served them had gone. */
  unserved?: boolean;
  /** The master never took its launch, so the task is forgotten and its instance waits again. */
  withdrawn?: boolean;
}

export type Change =
  | { kind: 'settings'; settings: Partial<FrameworkSettings> }
  | { kind: 'framework'; id: string; adopted?: FrameworkInfo }
  | { kind: 'evicted'; evicted: boolean }
  /** The framework is gone, and its tasks with it. One that was only tidied away keeps the record of its jobs. */
  | { kind: 'removed'; keepJobs?: boolean }
  | { kind: 'paused'; paused: boolean }
  | ({ kind: 'submit' } & NewJob)
  /** `uneven` are the ids of the tasks that must move for the rest to be spread evenly. */
  | { kind: 'scale'; job: string; instances: number; uneven?: string[] }
  /** A service's new spec. Its tasks of any other revision are replaced. */
  | { kind: 'revise'; job: string; spec: JobSpec; revision: number; executorUri?: string }
  /** Queues these failed instances again, or all of them. */
  | { kind: 'retry'; job: string; indexes?: number[] }
  /** The jobs of its `after` are done. */
  | { kind: 'release'; job: string }
  /** These instances' tasks have shown that they work, or have gone on working for long enough to end their backoff. */
  | { kind: 'ready' | 'stable'; job: string; indexes: number[] }
  | { kind: 'rolled-out'; job: string }
  | { kind: 'cancel'; job: string; failure?: string; cause?: Cause }
  /** A launch that is about to be sent, or a task that we had no record of. */
  | ({ kind: 'task' } & NewTask)
  | UpdateEntry
  | { kind: 'kill'; ids: string[]; graceMs?: number; cause?: Cause }
  | { kind: 'replace'; id: string; cause: 'lost' | 'moved' }
  | { kind: 'executor'; key: string; info?: string }
  | { kind: 'answer'; preemption: string; answer: 'accepted' | 'declined' }
  /** An event that changes no state. It is stored so that its number is never used again. */
  | { kind: 'note'; event: EventBody };

export interface KeptInstance {
  status: 'queued' | 'active' | 'finished' | 'failed';
  taskId?: string;
  movingId?: string;
  attempts?: number;
  failures: number;
  notBefore?: number;
  failedOn?: string[];
}

export interface KeptJob extends NewJob {
  cancelled: boolean;
  failure?: string;
  instances: KeptInstance[];
  revision?: number;
  earlierSpecs?: [number, JobSpec][];
  rollout?: Rollout;
  awaiting?: boolean;
  restarts?: number;
  lastCrash?: Crash;
  streaks?: [string, Streak][];
}

export interface KeptTask extends NewTask {
  frameworkId: string;
  state: string;
  ended: boolean;
  reason?: string;
  message?: string;
  healthy?: boolean;
  cause?: Cause;
  container?: string;
  createdAt?: number;
  updatedAt?: number;
  /** The time, state, reason and message of each earlier state, in one flat list. */
  earlier?: (number | string | undefined | null)[];
  attempt?: number;
  ready?: boolean;
  heard: boolean;
  launchSeq?: number;
  uuid?: string;
  reportedAt?: number;
  doubtSince?: number;
  kill?: { cause?: Cause; graceMs?: number };
  replaced?: Replacement;
}

/** What compaction writes in place of the changes that led to it. */
export type Kept =
  ({ kind: 'kept-job' } & KeptJob) | ({ kind: 'kept-task' } & KeptTask) | { kind: 'kept-event'; event: EventRow };

export type Entry = (Change | Kept) & { at: number };
