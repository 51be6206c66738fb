// What lists show. These are also the `--json` output, so a field may be added but never renamed or removed.
import type { Cause } from '../mesos/causes.js';
import type { AttributeSummary, ResourceSummary } from '../mesos/resource-summary.js';

/** ISO 8601. */
export type Time = string;

export interface OfferRow {
  id: string;
  agent_id: string;
  hostname: string;
  role: string;
  resources: ResourceSummary;
  /** The same resources, by the role that they are reserved for. `*` is unreserved. */
  resources_by_role: Record<string, ResourceSummary>;
  attributes: AttributeSummary;
  expires_at: Time;
  /** When the agent's maintenance begins. */
  maintenance_at: Time | null;
}

export interface TaskRow {
  id: string;
  name: string;
  state: string;
  /** Whether it will never run again. An unreachable task has not ended. */
  ended: boolean;
  agent_id: string;
  hostname: string | null;
  resources: ResourceSummary;
  reason: string | null;
  message: string | null;
  exit_code: number | null;
  healthy: boolean | null;
  framework_id: string;
  framework: string;
  executor_id: string;
  job: string | null;
  index: number | null;
  /** A kill is stored, and is repeated until the task ends. */
  kill_pending: boolean;
  /** Whether we can send it messages. */
  hears_messages: boolean;
  created_at: Time | null;
  updated_at: Time | null;
  /** Why it ended. Null while it runs, and if it ended by itself. */
  cause: Cause | null;
  /** Counts the tasks of its instance, from 1. Null for another framework's task. */
  attempt: number | null;
}

export type AgentState = 'active' | 'disconnected' | 'deactivated' | 'draining' | 'drained' | 'unreachable' | 'gone';

export interface AgentRow {
  id: string;
  /** Unknown for an agent that was lost before we looked. */
  hostname: string | null;
  state: AgentState;
  resources: ResourceSummary;
  used: ResourceSummary;
  attributes: AttributeSummary;
  /** How many tasks it has that have not ended. */
  tasks: number;
  lost_at: Time | null;
  maintenance_at: Time | null;
}

export interface FrameworkRow {
  id: string;
  name: string;
  roles: string[];
  connected: boolean;
  user: string;
  tasks: number;
  used: ResourceSummary;
  ours: boolean;
}

export interface ExecutorRow {
  /** Unique only together with the agent and the framework. */
  id: string;
  name: string | null;
  agent_id: string;
  hostname: string | null;
  framework_id: string;
  framework: string;
  tasks: number;
}

export type JobState = 'waiting' | 'running' | 'finished' | 'failed' | 'cancelled';

export interface JobRow {
  name: string;
  state: JobState;
  /** Whether it is over, and so are all of its tasks. */
  ended: boolean;
  instances: number;
  queued: number;
  running: number;
  finished: number;
  failed: number;
  /** Why its queued instances have not started. */
  waiting_for: string | null;
  /** Why the first instance that failed for good did. */
  failure: string | null;
  submitted_at: Time;
  /** Instances whose task the master has lost sight of. They are not among the running. */
  unreachable: number;
}

export interface PreemptionRow {
  id: string;
  /** Strict: the tasks are taken whatever we say. Negotiable: the cluster asks. */
  kind: 'strict' | 'negotiable';
  cause: 'maintenance' | 'drain' | 'machine_down' | 'revoked';
  agent_id: string;
  hostname: string | null;
  task_ids: string[];
  task_names: string[];
  resources: ResourceSummary;
  /** Null where Mesos gave no time. */
  deadline: Time | null;
  answer: 'accepted' | 'declined' | null;
  /** Whether all of its tasks have ended. */
  done: boolean;
}

export interface MessageRow {
  seq: number;
  time: Time;
  direction: 'sent' | 'received';
  task_id: string | null;
  name: string | null;
  agent_id: string;
  executor_id: string;
  /** Its whole size in bytes. `text` or `base64` may hold only its start. */
  size: number;
  /** Null if the bytes are not UTF-8 text; then `base64` has them. */
  text: string | null;
  base64: string | null;
}

/** One agent that was lost, or several that went together. */
export interface LossRow {
  id: string;
  /** Null if it happened before we looked, and no task tells when. */
  lost_at: Time | null;
  /** When the last of them came back. */
  returned_at: Time | null;
  state: 'disconnected' | 'unreachable' | 'gone' | 'back';
  /** How many agents went. `agents` lists those that are known. */
  count: number;
  agents: { id: string; hostname: string | null; back: boolean }[];
  /** An attribute that a group shares, such as `rack:r12`. */
  shared: string | null;
  /** How many tasks they took. `tasks` lists the first hundred. */
  task_count: number;
  tasks: { id: string; name: string; framework: string }[];
  /** What cannot be known about it. */
  note: string | null;
}

export interface MaintenanceRow {
  hostname: string | null;
  ip: string | null;
  agent_id: string | null;
  state: 'scheduled' | 'down';
  starts_at: Time;
  ends_at: Time | null;
}

export interface VolumeRow {
  id: string;
  agent_id: string;
  hostname: string | null;
  role: string;
  /** Megabytes. */
  size: number;
}
