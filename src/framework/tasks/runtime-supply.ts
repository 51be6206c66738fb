// Decides which launches of the built-in executor bring a Node.js, and how many agents may fetch it at once.
import type { CommandInfo, TaskStatus } from '../../generated/types.js';
import { usesBuiltInExecutor } from '../../job/spec.js';
import { OWN_NODE_LABEL, RUNTIME_FILE } from '../../messages/executor-start.js';
import { isRuntimeUri, NO_RUNTIME, OWN_RUNTIME, runtimeExtension } from '../../rpc/framework-settings.js';
import type { UpdateEntry } from '../state/entries.js';
import { specAt, type Job, type OwnTask } from '../state/state.js';
import type { Store } from '../store.js';
import { RUNTIME_ADVICE } from './start-script.js';

const [FIRST_WINDOW, MAX_WINDOW] = [4, 32];
/** An executor has a minute to register, fetching included. The window follows how much of that is used. */
const [QUICK_MS, SLOW_MS] = [15_000, 30_000];
/** By then the agent has given up, so one that went silent keeps no place. */
const FORGOTTEN_MS = 90_000;
const MAX_REMEMBERED = 100_000;

export interface RuntimeHost {
  /** Whether this machine's Node.js is of a kind that agents run. */
  readonly hasOwnRuntime: boolean;
  /** How many agents are downloading a Node.js from us. */
  readonly runtimeDownloads: number;
  /** Serves an archive of Node.js, by default of this machine's, at a URL that stays the same for agents to cache. */
  shareRuntime(taskId: string, path: string | undefined): Promise<string>;
}

type Facts = Pick<UpdateEntry, 'message' | 'unserved'>;

type Launched = Pick<Job, 'spec' | 'executorUri'>;

/** In a rollout, that need not be the job's present spec. */
const asLaunched = (job: Job, { revision }: OwnTask): Launched => ({
  spec: specAt(job, revision),
  executorUri: job.executorUri,
});

/** The fetcher has a cache for each user. */
const cacheOf = ({ spec }: Launched, agentId: string): string => `${agentId}\n${spec.user ?? ''}`;

const placeOf = (job: Launched, agentId: string): string =>
  `${cacheOf(job, agentId)}\n${job.spec.container?.image ?? ''}`;

function remember(keys: Set<string>, key: string): void {
  if (keys.size >= MAX_REMEMBERED) keys.clear();
  keys.add(key);
}

export class RuntimeSupply {
  /** Places where an executor found a Node.js of their own. */
  private readonly equipped = new Set<string>();
  private readonly filledCaches = new Set<string>();
  /** When each cache began to be filled. */
  private readonly filling = new Map<string, number>();
  /** The window under which each task was launched, or `trusted` if it counted on its place's own Node.js. */
  private readonly launches = new WeakMap<OwnTask, number | 'trusted'>();
  private window = FIRST_WINDOW;
  private heldBack = false;

  constructor(
    private readonly store: Pick<Store, 'settings'>,
    private readonly files: RuntimeHost,
  ) {}

  /** Whether the job may launch on that agent now. If so, and it must fetch from us, it takes a place in the window. */
  admit(job: Launched, agentId: string, now: number): boolean {
    if (!usesBuiltInExecutor(job.spec) || !this.serves(job) || this.equipped.has(placeOf(job, agentId))) return true;
    const cache = cacheOf(job, agentId);
    // Where the cache is off or too small, every task downloads, which only the server sees.
    const isKnown = this.filledCaches.has(cache) || this.filling.has(cache);
    if (isKnown ? this.files.runtimeDownloads > this.window : !this.hasRoom(now)) {
      this.heldBack = true;
      return false;
    }
    if (!isKnown) this.filling.set(cache, now);
    return true;
  }

  /** True once, when a launch was held back and may now go ahead. */
  takeOpening(now: number): boolean {
    if (!this.heldBack || !this.hasRoom(now)) return false;
    this.heldBack = false;
    return true;
  }

  async uriFor(job: Launched, task: OwnTask): Promise<CommandInfo.URI | undefined> {
    if (this.equipped.has(placeOf(job, task.agentId))) return void this.launches.set(task, 'trusted');
    const { executorRuntime: named = OWN_RUNTIME } = this.store.settings;
    let value = isRuntimeUri(named) ? named : undefined;
    if (this.serves(job)) {
      this.launches.set(task, this.window);
      value = await this.files.shareRuntime(task.id, named === OWN_RUNTIME ? undefined : named);
    }
    if (value === undefined) return undefined;
    return { value, output_file: `${RUNTIME_FILE}${runtimeExtension(value)}`, cache: true, extract: true };
  }

  /** Learns from the first update of a task under the built-in executor, and gives what to add to it. */
  onFirstUpdate(task: OwnTask, { reason, source, labels, message }: TaskStatus, now: number): Facts {
    if (!task.job) return {};
    const [job, agentId] = [asLaunched(task.job, task), task.agentId];
    const launch = this.launches.get(task);
    const since = this.filling.get(cacheOf(job, agentId));
    const crowded = this.filling.size > 1 || this.files.runtimeDownloads > 0 || this.window < Number(launch);
    this.forget(task);
    if (labels?.labels?.some(({ key }) => key === OWN_NODE_LABEL)) remember(this.equipped, placeOf(job, agentId));
    if (source === 'SOURCE_EXECUTOR' && typeof launch === 'number') {
      remember(this.filledCaches, cacheOf(job, agentId));
      if (since !== undefined && now - since < QUICK_MS) this.window = Math.min(MAX_WINDOW, this.window + 1);
      if (since !== undefined && now - since > SLOW_MS) this.narrow(launch);
    }
    if (reason === 'REASON_EXECUTOR_REGISTRATION_TIMEOUT' && typeof launch === 'number') {
      this.narrow(launch);
      // Other downloads may have crowded it out. Otherwise it would only time out again.
      if (launch > 1 && crowded) return { unserved: true };
      const advice = `If Node.js took too long to reach the agent from this machine, serve it from nearer: ${RUNTIME_ADVICE} URL`;
      return { message: `${message}. ${advice}` };
    }
    if (reason !== 'REASON_EXECUTOR_TERMINATED') return {};
    if (launch === 'trusted') {
      this.equipped.delete(placeOf(job, agentId));
      return { unserved: true };
    }
    const advice = `If it found no Node.js, name an archive of one that fits the agent: ${RUNTIME_ADVICE} URL`;
    return { message: `${message} before it started the task, and its stderr says why. ${advice}` };
  }

  forget(task: OwnTask): void {
    const { job, agentId, executor } = task;
    if (job && executor === 'built-in') this.filling.delete(cacheOf(asLaunched(job, task), agentId));
  }

  /** Agents that fetch the executor from elsewhere cannot reach us. */
  private serves(job: Launched): boolean {
    const { executorUri, executorRuntime: named = OWN_RUNTIME } = this.store.settings;
    if ((job.executorUri ?? executorUri) !== undefined) return false;
    return named === OWN_RUNTIME ? this.files.hasOwnRuntime : named !== NO_RUNTIME && !isRuntimeUri(named);
  }

  private hasRoom(now: number): boolean {
    for (const [cache, since] of this.filling) if (now - since > FORGOTTEN_MS) this.filling.delete(cache);
    return Math.max(this.filling.size, this.files.runtimeDownloads) < this.window;
  }

  /** By the window at launch, so that launches that were slow together halve it once. */
  private narrow(atLaunch: number): void {
    this.window = Math.min(this.window, Math.ceil(atLaunch / 2));
  }
}
