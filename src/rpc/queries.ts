// What a client may ask the daemon. No query changes anything, so each can be asked again after a reconnection.
import type { ConnectionOptions } from '../mesos/connection.js';
import type { ResourceSummary } from '../mesos/resource-summary.js';
import type { Time } from '../util/time.js';
import type { AgentRow } from '../views/agents.js';
import type { EventRow } from '../views/events.js';
import type { Rows, ViewName } from '../views/index.js';
import type { InstanceDetail } from '../views/instances.js';
import type { JobRow } from '../views/jobs.js';
import type { PreemptionRow } from '../views/preemptions.js';
import type { Explanation } from '../views/reasons.js';
import type { TaskRow } from '../views/tasks.js';
import type { Kind } from '../views/view.js';
import type { JobGoal, JobOutcome } from './job-requests.js';
import type { EventChoice, EventSpan } from './event-queries.js';
import type { CellQuery, OverviewQuery, Picture } from './overview.js';
import type { AgentAddress, Sandbox, TaskChoice } from './sandbox-queries.js';
import type { WhyQuery } from './why.js';

export interface ListQuery<Name extends ViewName = ViewName> {
  view: Name;
  /**
   * Words that must all hold. A bare word is looked for in names, hostnames, states and ids. `field:value` names
   * a field (`state:failed`, `agent:a1`, `job:web`, `framework:marathon`), a label or an agent's attribute
   * (`rack:r12`), and matches whole values, with `*` for any text and commas between alternatives. `!` negates.
   */
  filter?: string;
  /** A column's key. Without it, tasks, events, messages and losses come newest first. */
  sort?: string;
  descending?: boolean;
  /** Includes tasks that have ended, and preemptions that are done. */
  ended?: boolean;
  /** What the rows are summed by, in a view that has `groupings`. */
  by?: string;
  /** Tasks, executors and events of every framework. */
  everyFramework?: boolean;
  /** Puts the tasks that have not ended before those that have. */
  liveFirst?: boolean;
  /** Folds routine offers among the events. */
  foldOffers?: boolean;
  offset?: number;
  limit?: number;
  /** The key of the selected row. If that row is listed, the page is placed so that it stays at position `anchorAt`. */
  anchor?: string;
  anchorAt?: number;
  /** Answers at once from what is known, rather than waiting for the cluster or for an exact re-sort. */
  quick?: boolean;
}

export interface Page<Row> {
  rows: Row[];
  /** One for each row, unique in the view and stable. */
  keys: string[];
  /** The position of `rows[0]` among all `total` rows. */
  offset: number;
  total: number;
  /** What the list is missing, and why. */
  warning: string | null;
  /** What the list covers, where that is worth saying although nothing is missing. */
  note?: string;
}

export interface Status {
  pid: number;
  /** Whether the framework is subscribed. */
  connected: boolean;
  master: string;
  leader: string | null;
  framework: string;
  framework_id: string | null;
  roles: string[];
  /** `idle`: nothing has needed the scheduler. `evicted`: another scheduler took the framework. */
  subscription: 'idle' | 'connecting' | 'connected' | 'disconnected' | 'evicted';
  /** How current the cluster state is. `limited`: we have no operator subscription, and `warning` says why. */
  cluster: 'loading' | 'live' | 'stale' | 'limited';
  /** Since when what we show may be out of date. */
  stale_since: Time | null;
  /** Why we are not connected. */
  error: string | null;
  warning: string | null;
  seq: number;
  agents: number;
  /** How many agents are disconnected or unreachable. */
  agents_lost: number;
  offers: number;
  /** Whether the operator has paused the taking of offers. */
  paused: boolean;
  available: ResourceSummary;
  /** Counts of our tasks by state. */
  tasks: Record<string, number>;
  /** Instances that wait for an offer. */
  queued: number;
  preemptions: PreemptionRow[];
  failover_timeout_seconds: number;
  launched?: TaskRow[];
  completed?: TaskRow[];
  agents_changed?: AgentRow[];
}

export interface StateChange {
  time: Time;
  state: string;
  reason: string | null;
  message: string | null;
}

export type Detail = {
  [K in Kind]: {
    kind: K;
    row: Rows[`${K}s`];
    /** Mesos's own JSON, as text because its nanoseconds pass 2^53. For a job, its spec. */
    json: string;
    /** A task's states, oldest first. */
    history: StateChange[];
    /** A job's instances, or of a large job those that had most trouble. */
    instances?: InstanceDetail[];
  };
}[Kind];

export interface Usage {
  time: Time;
  /** Cpu seconds since its start. The rate is the difference between two samples. */
  cpu_seconds: number;
  mem_bytes: number;
  cpus_limit: number | null;
  mem_limit_bytes: number | null;
}

interface Query<Input, Output, Item = never> {
  input: Input;
  output: Output;
  /** What it streams before its output. */
  item: Item;
}

export interface Queries {
  status: Query<{ since?: number }, Status>;
  /** Streams the status at once, and again soon after anything changes. `offers` keeps offers coming meanwhile. */
  watch: Query<{ offers: boolean }, never, Status>;
  list: Query<ListQuery, Page<Rows[ViewName]>>;
  inspect: Query<{ name: string; kind?: Kind }, Detail>;
  /** Streams the kept events, oldest first, and with `follow` the later ones too. */
  events: Query<EventChoice, null, EventRow[]>;
  eventSpan: Query<EventChoice, EventSpan>;
  /** Answers when the task has reached `state` or has ended. `reached` tells which. */
  wait: Query<{ task: string; state?: string }, { task: TaskRow; reached: boolean }>;
  /** Streams the job's row as it changes, and answers when the job has reached the goal or cannot. */
  waitForJob: Query<{ job: string; goal: JobGoal }, JobOutcome, JobRow>;
  sandboxes: Query<TaskChoice, Sandbox[]>;
  agentAddress: Query<{ agent: string }, AgentAddress>;
  usage: Query<{ task: string }, Usage>;
  overview: Query<OverviewQuery, Picture, Picture>;
  /** The filter that lists the agents at one place on the overview's map. */
  overviewCell: Query<CellQuery, string>;
  why: Query<WhyQuery, Explanation>;
  /** The stored connection settings, for a client that talks to agents itself. */
  connection: Query<null, ConnectionOptions>;
}
