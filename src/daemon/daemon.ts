// The daemon: who may talk to it, where each request goes, and when it ends.
import { renameSync, rmSync } from 'node:fs';
import type { Socket } from 'node:net';
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Framework } from '../framework/framework.js';
import { hasLiveWork } from '../framework/state/state.js';
import { Store } from '../framework/store.js';
import { parseDuration } from '../mesos/durations.js';
import { readStoredTarget } from '../rpc/daemons.js';
import { notReplaceable } from '../rpc/foreground.js';
import type { ActParams, Hello, Welcome } from '../rpc/frames.js';
import { writeAlias, type Target } from '../rpc/target.js';
import { BUILD, VERSION } from '../system/build.js';
import { sleep } from '../util/async.js';
import { Changes } from '../util/changes.js';
import { invalid } from '../util/errors.js';
import { quote } from '../util/text.js';
import { act, plan } from './api/actions/index.js';
import { removeIfEmpty } from './api/actions/lifecycle.js';
import { QUERIES } from './api/queries/index.js';
import type { ApiRequest } from './api/request.js';
import { Attachment } from './attachment.js';
import { ClientSession, type RawRequest } from './client-session.js';
import { FileJournal } from './journal.js';
import { logFault, logPath, startTrace } from './log.js';
import { settleTarget } from './stored-target.js';

const IDLE_MS = parseDuration(process.env['MESOS_TS_IDLE_TIMEOUT'] ?? '10m');
/** For a daemon that has nothing to show for itself, such as one for a mistyped address. */
const UNUSED_IDLE_MS = 1000;
const UNGREETED_MS = 30_000;
const LEAVING_PATIENCE_MS = 5000;
/** If an ephemeral daemon is killed, this is how long its task outlives it. */
const EPHEMERAL_FAILOVER_MS = 30_000;

/** `stopped` makes attached clients wait. After `restart` they start the next daemon. */
export type Ending = 'stopped' | 'restart' | 'discard';

export interface DaemonOptions {
  /** Its work is done, and its process may end. */
  onLeft(ending: Ending): void;
  /** Given for a daemon in the foreground, which is never idle and is not replaced. */
  supervision?: {
    /** Each cluster connection in turn. Returns what to call when that one is given up. */
    watch(framework: Framework): () => void;
    onFault(text: string): void;
  };
}

export class Daemon {
  private readonly changes = new Changes();
  private readonly journal: FileJournal;
  private readonly store: Store;
  private readonly sessions = new Set<ClientSession>();
  private attachment: Attachment | undefined;
  private ephemeral = false;
  private hadWriter = false;
  /** Only a daemon that was started on demand ends by itself. */
  private startedByName = false;
  private leaving = false;
  private greeting: Promise<unknown> = Promise.resolve();
  private unwatch: (() => void) | undefined;
  private idleTimer: NodeJS.Timeout | undefined;

  constructor(
    private readonly folder: string,
    private readonly options: DaemonOptions,
  ) {
    this.journal = new FileJournal(folder, () => this.changes.notify());
    this.store = new Store(this.journal.state, this.journal, this.changes);
    this.changes.listen(() => this.watchIdleness());
    this.watchIdleness();
  }

  accept(socket: Socket): void {
    if (this.leaving) return void socket.destroy();
    const session = new ClientSession(socket, (from, raw) => this.handle(from, raw), this.log);
    this.sessions.add(session);
    socket.once('close', () => {
      this.sessions.delete(session);
      this.watchIdleness();
    });
    this.watchIdleness();
  }

  /** Leaves the framework and its tasks as they are. */
  async leave(ending: Ending): Promise<void> {
    if (this.leaving) return;
    this.leaving = true;
    this.unwatch?.();
    const orderly = async (): Promise<void> => {
      await this.store.stored().catch(() => {});
      // The request that asked for this gets its answer first.
      await nextTurn();
      const subscription = this.attachment?.framework.subscription;
      if (this.ephemeral && subscription?.driver) await subscription.teardown(subscription.driver);
      await this.attachment?.close();
      await this.store.stored();
    };
    await Promise.race([orderly().catch(this.log), sleep(LEAVING_PATIENCE_MS)]);
    if (ending !== 'restart')
      await Promise.race([
        Promise.all([...this.sessions].map((session) => session.write({ stopped: true }))),
        sleep(200),
      ]);
    if (ending === 'discard' || this.ephemeral || (this.options.supervision && this.hasNothingStored))
      this.discardFolder();
    for (const { socket } of this.options.supervision ? this.sessions : []) socket.end();
    this.options.onLeft(ending);
  }

  private readonly log = (error: unknown): void => {
    const text = logFault(this.folder, error);
    this.options.supervision?.onFault(text);
  };

  private async handle(session: ClientSession, raw: RawRequest): Promise<unknown> {
    const { method, params } = raw;
    // The clients of the first release ask this without looking at the welcome.
    if (method === 'handOver' && this.options.supervision)
      throw invalid(notReplaceable({ pid: process.pid, version: VERSION }));
    if (method === 'handOver' || method === 'halt') return void this.leave(method === 'halt' ? 'stopped' : 'restart');
    // It is asked again of the next daemon, once this one has gone.
    if (this.leaving) return new Promise(() => {});
    if (method === 'hello') return this.greetInTurn(session, params as Hello);
    if (!session.greeted || !this.attachment) throw invalid('A client must say hello first.');

    const { framework, names, lists } = this.attachment;
    let stops = false;
    const request: ApiRequest<unknown> = {
      ...raw,
      framework,
      names,
      lists,
      ...session.greeted,
      stopDaemon: () => (stops = true),
    };
    try {
      const output = await this.route(request, method, params);
      this.startedByName ||= method === 'act' && (params as ActParams).name === 'start';
      return output;
    } catch (error) {
      // What fails only because we are leaving is not the answer.
      return this.leaving ? new Promise(() => {}) : Promise.reject(error);
    } finally {
      if (stops) void this.leave('stopped');
    }
  }

  private route(request: ApiRequest<unknown>, method: string, params: unknown): Promise<unknown> {
    if (method === 'act' || method === 'plan') {
      const { name, input, confirmed } = params as ActParams & { input: never };
      return method === 'act' ? act(request, name, input, confirmed) : plan(request, name, input);
    }
    if (!Object.hasOwn(QUERIES, method)) throw invalid(`There is no request ${quote(method)}.`);
    return QUERIES[method as keyof typeof QUERIES](request, params as never);
  }

  private greetInTurn(session: ClientSession, hello: Hello): Promise<Welcome> {
    const welcome = this.greeting.then(() => this.greet(session, hello));
    this.greeting = welcome.catch(() => {});
    return welcome;
  }

  private async greet(session: ClientSession, { target, build, debug }: Hello): Promise<Welcome> {
    const foreground = this.options.supervision !== undefined;
    const welcome = { pid: process.pid, build: BUILD, version: VERSION, log: logPath(this.folder), foreground };
    if (build !== BUILD) return { ...welcome, subscribed: this.attachment?.framework.subscription.active };
    if (this.leaving) return { ...welcome, moved: true };
    if (debug && !session.socket.destroyed) session.socket.once('close', startTrace(this.folder));
    const isFirst = !this.attachment;
    const attachment = await this.attach(target);
    const { state } = this.store;

    const other =
      isFirst && !this.ephemeral && state.frameworkId === undefined ? await attachment.findOtherSpelling() : undefined;
    if (other) {
      writeAlias(this.folder, other);
      void this.leave('discard');
      return { ...welcome, moved: true };
    }
    session.greeted = { readOnly: target.readOnly };
    this.hadWriter ||= !target.readOnly;
    if (!target.readOnly && hasLiveWork(state)) attachment.framework.subscription.start();
    return welcome;
  }

  private async attach(target: Target): Promise<Attachment> {
    const kept = this.attachment?.target ?? readStoredTarget(this.folder);
    const wanted = settleTarget(kept, target, {
      hasFramework: this.store.state.frameworkId !== undefined,
      hasClients: [...this.sessions].some((session) => session.greeted),
      hasWorked: this.attachment?.framework.cluster.loaded === true,
    });
    if (this.attachment && wanted === kept) return this.attachment;

    if (target.ephemeral) {
      this.ephemeral = true;
      this.store.record({ kind: 'settings', settings: { failoverTimeoutMs: EPHEMERAL_FAILOVER_MS } });
    }
    const wasSubscribed = this.attachment?.framework.subscription.phase === 'connected';
    const hasClients = (): boolean => this.sessions.size > 0;
    const next = new Attachment({
      folder: this.folder,
      target: wanted,
      store: this.store,
      changes: this.changes,
      hasClients,
      log: this.log,
    });
    // Their requests belong to the old settings. They attach again by themselves.
    for (const session of this.sessions) if (session.greeted) session.socket.destroy();
    this.unwatch?.();
    await this.attachment?.close();
    this.unwatch = this.options.supervision?.watch(next.framework);
    if (wasSubscribed) next.framework.subscription.start();
    return (this.attachment = next);
  }

  private watchIdleness(): void {
    if (this.options.supervision) return;
    const working =
      (this.startedByName || hasLiveWork(this.store.state)) &&
      this.attachment?.framework.subscription.phase !== 'idle' &&
      !this.store.state.evicted;
    if (this.sessions.size > 0 || (working && this.attachment && !this.ephemeral)) {
      clearTimeout(this.idleTimer);
      this.idleTimer = undefined;
      return;
    }
    const unused = this.journal.isEmpty && !this.attachment?.framework.cluster.loaded;
    const ms = !this.attachment ? UNGREETED_MS : this.ephemeral ? 0 : unused ? UNUSED_IDLE_MS : IDLE_MS;
    this.idleTimer ??= setTimeout(() => void this.leaveIdle(), ms);
  }

  private async leaveIdle(): Promise<void> {
    const framework = this.attachment?.framework;
    // A client that comes meanwhile is greeted afterwards, so that it never uses a framework that is being removed.
    if (framework && this.hadWriter) await (this.greeting = this.greeting.then(() => removeIfEmpty(framework)));
    if (this.sessions.size > 0) return;
    await this.leave(this.hasNothingStored ? 'discard' : 'restart');
  }

  private get hasNothingStored(): boolean {
    return this.journal.isEmpty && !readStoredTarget(this.folder);
  }

  /** Renamed first, so that a daemon that starts meanwhile never sees half of it. */
  private discardFolder(): void {
    const discarded = `${this.folder}.${process.pid}.discarded`;
    try {
      renameSync(this.folder, discarded);
      rmSync(discarded, { recursive: true, force: true });
    } catch {
      // Somebody has removed it already.
    }
  }
}
