// What `why` answers: a summary, and the reasons behind it.
import type { Cause } from '../mesos/causes.js';

export type ReasonKind =
  // What keeps a task from an agent.
  | 'size'
  | 'constraint'
  | 'ports'
  | 'reserved'
  | 'offered'
  | 'maintenance'
  | 'agent_state'
  | 'avoided'
  // What keeps a job or a framework waiting, whatever the agents have.
  | 'quota'
  | 'suppressed'
  | 'disconnected'
  | 'refused'
  | 'no_offer'
  | 'backoff'
  | 'dependency'
  | 'max_parallel'
  | 'rollout'
  | 'crash_loop'
  // What holds a task up, or ended it.
  | 'staging'
  | 'killing'
  | 'exit'
  | 'launch'
  | Cause
  // What a framework has of the cluster.
  | 'share';

export interface Reason {
  kind: ReasonKind;
  message: string;
  /** How many agents it holds for. */
  agents?: number;
  /** The same as a row of the table of agents: what they are, and what more there is to say. It is not in the JSON. */
  cells?: [claim: string, detail: string];
}

export const SUBJECT_KINDS = ['job', 'task', 'framework', 'agent'] as const;

export type SubjectKind = (typeof SUBJECT_KINDS)[number];

export interface Explanation {
  /** Its name. Null for a task that does not exist yet, and for the cluster as a whole. */
  subject: string | null;
  subject_kind: SubjectKind | 'request' | 'cluster';
  summary: string;
  /** The deciding one comes first. Empty if nothing is wrong. */
  reasons: Reason[];
  /** Where agents were counted: how many, and how many of them have room. */
  agents: { total: number; fitting: number } | null;
  /** The last lines of a task's stderr. */
  stderr: { task: string; lines: string[] } | null;
  /** Commands that would get it going. */
  remedies: string[];
  /** What could not be found out, and why. */
  missing: string[];
}

export const reasonAsJson = ({ cells: _cells, ...reason }: Reason): Reason => reason;
