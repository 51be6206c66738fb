// The journal's records. They are a stored format: a change needs a new journal version and a migration.
import type { FrameworkInfo, Resource } from '../../generated/types.js';
import type { FrameworkSettings } from '../../rpc/actions.js';
import type { EventBody, EventRow } from '../../rpc/events.js';
import type { ExecutorKind, Instance, JobOrder, OwnTask } from './state.js';
import type { Report } from './task-record.js';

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
  mainId?: string;
  placed?: (string | null)[];
}

export interface UpdateEntry extends Report {
  kind: 'update';
  id: string;
  uuid?: string;
  /** The executor's clock, in seconds. */
  reportedAt?: number;
  /** It could not fetch its files because the daemon that served them had gone. */
  unserved?: boolean;
}

export type Change =
  | { kind: 'settings'; settings: Partial<FrameworkSettings> }
  | { kind: 'framework'; id: string; adopted?: FrameworkInfo }
  | { kind: 'evicted'; evicted: boolean }
  /** The framework is gone, and its tasks with it. One that was only tidied away keeps the record of its jobs. */
  | { kind: 'removed'; keepJobs?: boolean }
  | { kind: 'paused'; paused: boolean }
  | ({ kind: 'submit' } & JobOrder)
  | { kind: 'scale'; job: string; instances: number }
  | { kind: 'cancel'; job: string; failure?: string }
  /** A launch that is about to be sent, or a task that we had no record of. */
  | ({ kind: 'task' } & NewTask)
  | UpdateEntry
  | { kind: 'kill'; ids: string[]; graceMs?: number }
  | { kind: 'replace'; id: string; cause: 'lost' | 'moved' }
  | { kind: 'executor'; key: string; info?: string }
  | { kind: 'answer'; preemption: string; answer: 'accepted' | 'declined' }
  /** An event that changes no state. It is stored so that its number is never used again. */
  | { kind: 'note'; event: EventBody };

/** What compaction writes in place of the changes that led to it. */
export type Kept =
  | ({ kind: 'kept-job'; cancelled: boolean; failure?: string; instances: Instance[] } & JobOrder)
  | ({ kind: 'kept-task'; job?: string } & Omit<OwnTask, 'job'>)
  | { kind: 'kept-event'; event: EventRow };

export type Entry = (Change | Kept) & { at: number };
