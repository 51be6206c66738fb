// Every action, described once. Keys, subcommands and read-only mode all work from this.
import type { AfterPlaces, JobSpec } from '../job/spec.js';
import type { ResourceSummary } from '../mesos/resource-summary.js';
import type { JobRow } from '../views/jobs.js';
import type { OfferRow } from '../views/offers.js';
import type { PreemptionRow } from '../views/preemptions.js';
import type { Reason } from '../views/reasons.js';
import type { TaskRow } from '../views/tasks.js';
import type { DiskChoice, VolumeChoice } from './disk-choice.js';
import type { FrameworkSettings } from './framework-settings.js';
import type { Delivery, MessageOptions } from './messages.js';
import type { QuotaActions } from './quota-actions.js';

export interface PlannedTask {
  name: string;
  index: number;
  agent_id: string;
  hostname: string;
  resources: ResourceSummary;
  /** If asked for: its TaskInfo in Mesos's JSON or, if it has sidecars, its LaunchGroup. */
  task_info?: unknown;
}

/** The instances of a job that a dry run found no place for. */
export interface Unplaced {
  job: string;
  instances: number;
  waiting_for: string;
  reasons: Reason[];
}

export type TaskAtStake = Pick<TaskRow, 'id' | 'name' | 'framework' | 'hostname'>;

/** Agents by name, or all that pass a filter. */
interface AgentChoice {
  agents?: string[];
  filter?: string;
}

interface Reserver {
  role?: string;
  /** For a client that is let in by a header, from which the daemon may not be able to tell who it is. */
  principal?: string;
}

/** Of long work. `done` and `total` count bytes for a message, and tasks or agents otherwise. */
export interface Progress {
  message: string;
  done?: number;
  total?: number;
  /** It must be seen, even where progress is not shown. */
  warning?: boolean;
}

interface Action<Input, Output = unknown> {
  input: Input;
  /** `message` says in words what happened. */
  output: Output & { message: string };
}

export interface Actions extends QuotaActions {
  /** Subscribes. Settings that conflict with the stored ones are refused, unless `update` is set. */
  start: Action<
    { settings?: Partial<FrameworkSettings>; update?: boolean; frameworkId?: string; force?: boolean },
    { framework_id: string }
  >;
  stop: Action<null, { live_tasks: number; framework_removed: boolean }>;
  teardown: Action<null, { killed: number }>;
  /** The held offers, after reviving and briefly waiting if there are none. */
  offers: Action<{ filter?: string }, { offers: OfferRow[] }>;
  /** Launches one instance, and answers once it has started. If `offer` has gone, `orAgent`'s next one serves. */
  accept: Action<{ offer: string; orAgent?: string; job: JobSpec; executorUri?: string }, { task: TaskRow }>;
  decline: Action<{ offers?: string[]; all?: boolean; refuseMs?: number }, { offer_ids: string[] }>;
  /**
   * Queues one instance and answers once it is launched and has first reported. `token`, made by the client,
   * names the request, so that it can be asked again or cancelled (`cancel` with `job: token`).
   */
  run: Action<
    { token: string; job: JobSpec; host?: string; giveUpMs?: number; executorUri?: string },
    { task: TaskRow }
  >;
  /** Answers once the tasks have ended. An unreachable task fails it, and the kill is kept. */
  kill: Action<
    { tasks?: string[]; all?: boolean; filter?: string; force?: boolean; graceMs?: number },
    { tasks: TaskRow[] }
  >;
  message: Action<MessageOptions & { task?: string; agent?: string; executor?: string }, Delivery>;
  /** A piece of the stdin of a task of `run --stdin`, or with no bytes its end. It answers when there is room for more. */
  stdin: Action<{ task: string; base64: string }, { open: boolean }>;
  /** To every running task of a job, or to the named tasks. Failures are in `deliveries`, not thrown. */
  broadcast: Action<MessageOptions & { job?: string; tasks?: string[] }, { deliveries: Delivery[] }>;
  submit: Action<
    { jobs: JobSpec[]; replace?: boolean; executorUri?: string; afterAt?: AfterPlaces },
    { jobs: JobRow[] }
  >;
  /** What `submit` would kill, and what it would launch on the resources that are then free. It takes no offer. */
  dryRun: Action<
    { jobs: JobSpec[]; replace?: boolean; taskInfo?: boolean; executorUri?: string; afterAt?: AfterPlaces },
    { tasks: PlannedTask[]; unplaced: Unplaced[]; killed: TaskAtStake[] }
  >;
  scale: Action<{ job: string; instances: number }, { job: JobRow }>;
  /** Takes the job out of the queue, and answers once its tasks have ended. */
  cancel: Action<{ job: string }, { job: JobRow }>;
  /** Queues the failed instances again, or those of `indexes`. For a service, it resumes a rollout that has stopped. */
  retry: Action<{ job: string; indexes?: number[] }, { job: JobRow }>;
  /** Begins a rollout of a service, or starts another job over. */
  restart: Action<{ job: string }, { job: JobRow }>;
  reconcile: Action<{ tasks?: string[] }, { tasks: number }>;
  /** Pauses the taking of offers, until `revive`. */
  suppress: Action<null>;
  revive: Action<null>;
  shutdown: Action<{ executor: string; agent?: string }>;
  answerPreemption: Action<{ preemption: string; answer: 'accept' | 'decline' }, { preemption: PreemptionRow }>;
  reserve: Action<AgentChoice & Reserver & DiskChoice & { resources: string }>;
  unreserve: Action<AgentChoice & Reserver & DiskChoice & { resources: string }>;
  /** Reserves the disk too, if it is not yet reserved. */
  createVolume: Action<Reserver & VolumeChoice & { agent: string; id: string; megabytes: number }>;
  destroyVolume: Action<{ id: string; agent?: string }>;
  agent: Action<
    AgentChoice & { operation: 'drain' | 'deactivate' | 'reactivate' | 'gone'; maxGraceMs?: number; wait?: boolean },
    { agent_ids: string[] }
  >;
  maintenance: Action<
    AgentChoice & { operation: 'schedule' | 'cancel' | 'down' | 'up'; inMs?: number; forMs?: number }
  >;
  /** Sets the memory limit of the task's container, and reads it back. `tasks` are all those in the container. */
  resize: Action<
    { task: string; megabytes: number },
    { tasks: TaskAtStake[]; mem_limit_bytes: number; previous_mem_limit_bytes: number }
  >;
  /** Any call, as JSON text. `json` is the response, if it has one. */
  call: Action<{ api: 'scheduler' | 'operator' | 'agent'; json: string; agent?: string }, { json: string | null }>;
}

export type ActionName = keyof Actions;
export type ActionInput<Name extends ActionName> = Actions[Name]['input'];
export type ActionOutput<Name extends ActionName> = Actions[Name]['output'];

/** What an action resolved to. It is shown before asking, and it is what `--dry-run` prints. */
export interface Plan<Name extends ActionName = ActionName> {
  /** Such as `Kill 3 tasks?`. */
  question: string;
  /** Lines that name what is at stake. */
  details: string[];
  /** Those of the details that say why `tasks` may be incomplete. */
  gaps: string[];
  /** The tasks at stake. */
  tasks: TaskAtStake[];
  /** Whether anything would die, other than a single task that the operator named. */
  kills: boolean;
  /** If set, the operator must type this word. `--yes` does not stand for it. */
  mustType: string | null;
  /** The same action with exact names, so that what was confirmed is what is done. */
  input: ActionInput<Name>;
}

interface Description<Input> {
  /** Whether a read-only client is refused. */
  changes: (input: Input) => boolean;
  /** Whether it must be confirmed. */
  asks: (input: Input) => boolean;
  /** Whether a target with `ask` gets its plan first, and must confirm a plan that `kills`. */
  mayKill: (input: Input) => boolean;
  /** Whether it is safe to send again, when the daemon went away before answering. */
  repeatable: boolean;
}

const always = (): boolean => true;
const never = (): boolean => false;

const once = { changes: always, asks: never, mayKill: never, repeatable: false };
const repeatable = { ...once, repeatable: true };
const dangerous = { ...once, asks: always };

/** The type of a call that has not been checked yet. */
export function callTypeOf(json: string): string | undefined {
  try {
    const { type } = JSON.parse(json) as { type?: unknown };
    return typeof type === 'string' ? type : undefined;
  } catch {
    return undefined;
  }
}

/** Only calls that read are let through without a question. */
const callChanges = ({ api, json }: ActionInput<'call'>): boolean =>
  api === 'scheduler' || !/^(GET_[A-Z_]+|LIST_FILES|READ_FILE|READ_LOG)$/.test(callTypeOf(json) ?? '');

export const ACTIONS: { [Name in ActionName]: Description<ActionInput<Name>> } = {
  start: { ...repeatable, asks: ({ frameworkId }) => frameworkId !== undefined },
  stop: once,
  teardown: dangerous,
  offers: repeatable,
  accept: once,
  decline: { ...once, asks: ({ all }) => all === true },
  run: repeatable,
  kill: {
    ...repeatable,
    mayKill: always,
    asks: ({ all, filter, force }) => all === true || filter !== undefined || force === true,
  },
  message: once,
  stdin: once,
  broadcast: once,
  submit: { ...repeatable, mayKill: always },
  dryRun: { ...repeatable, changes: never },
  scale: { ...repeatable, mayKill: always },
  cancel: { ...repeatable, mayKill: always },
  retry: { ...once, mayKill: always },
  restart: { ...once, mayKill: always },
  reconcile: repeatable,
  suppress: repeatable,
  revive: repeatable,
  shutdown: { ...once, mayKill: always },
  answerPreemption: { ...repeatable, mayKill: ({ answer }) => answer === 'accept' },
  reserve: { ...once, asks: ({ filter }) => filter !== undefined },
  unreserve: { ...once, asks: ({ filter }) => filter !== undefined },
  createVolume: once,
  destroyVolume: dangerous,
  agent: dangerous,
  maintenance: dangerous,
  resize: dangerous,
  setQuota: dangerous,
  removeQuota: dangerous,
  call: { ...once, changes: callChanges, asks: callChanges },
};
