// The framework's one subscription: when it starts, who the framework is, and what ends it.
import type { MasterConnection } from '../client/connection.js';
import { SchedulerDriver, type FrameworkUpdate } from '../client/scheduler/driver.js';
import type { FrameworkInfo, MasterInfo } from '../generated/types.js';
import type { Status } from '../rpc/queries.js';
import { sleep } from '../util/async.js';
import type { Changes } from '../util/changes.js';
import { MesosError, messageOf } from '../util/errors.js';
import type { Ownership } from './ownership.js';
import { Refusals } from './refusals.js';
import type { Store } from './store.js';

const CAPABILITIES: FrameworkInfo.Capability.Type[] = [
  'MULTI_ROLE',
  'RESERVATION_REFINEMENT',
  'PARTITION_AWARE',
  'TASK_KILLING_STATE',
  'GPU_RESOURCES',
  'REVOCABLE_RESOURCES',
  'SHARED_RESOURCES',
  'REGION_AWARE',
];

/** How long a command waits for a framework that exists to get its master back. It covers a failover. */
const PATIENCE_MS = 20_000;

const DECLINE_RETRY_MS = 500;

export const EVICTED =
  "Another scheduler took the framework over, so we stopped. 'mesos-ts start --force' takes it back.";

export interface SubscriptionHooks {
  /** Attaches the handlers for offers, updates and the rest to a new driver. */
  wire(driver: SchedulerDriver): void;
  connected(master: MasterInfo | undefined): void;
  disconnected(): void;
}

export class Subscription {
  phase: Status['subscription'];
  error: MesosError | undefined;
  since: number | undefined;
  master: MasterInfo | undefined;
  /** Set when a saved framework turned out to be removed, until a client has been told. */
  notice: string | undefined;
  /** Lets the next subscription throw another scheduler out. */
  mayEvict = false;
  readonly refusals = new Refusals({
    announce: ({ message }) => this.store.note({ type: 'error', message }),
    changed: () => this.changes.notify(),
  });
  private current: SchedulerDriver | undefined;
  private failures = 0;

  constructor(
    private readonly connection: MasterConnection,
    private readonly name: string,
    private readonly ownership: Ownership,
    private readonly store: Store,
    private readonly changes: Changes,
    private readonly hooks: SubscriptionHooks,
  ) {
    this.phase = store.state.evicted ? 'evicted' : 'idle';
  }

  /** Only while subscribed. */
  get driver(): SchedulerDriver | undefined {
    return this.phase === 'connected' ? this.current : undefined;
  }

  /** Subscribed, or trying to be. */
  get active(): boolean {
    return this.current !== undefined;
  }

  get frameworkInfo(): FrameworkInfo {
    const { adopted, frameworkId } = this.store.state;
    const { roles, user, failoverTimeoutMs } = this.store.settings;
    const capabilities = new Set([...(adopted?.capabilities ?? []).flatMap(({ type }) => type ?? []), ...CAPABILITIES]);
    return {
      name: this.name,
      checkpoint: true,
      ...adopted,
      id: frameworkId === undefined ? undefined : { value: frameworkId },
      labels: this.ownership.marked(adopted?.labels),
      role: undefined,
      roles,
      user,
      failover_timeout: failoverTimeoutMs / 1000,
      capabilities: [...capabilities].map((type) => ({ type })),
    };
  }

  /** Subscribes in the background, unless that is under way or another scheduler has the framework. */
  start(): void {
    if (this.current || this.store.state.evicted) return;
    const driver = new SchedulerDriver(this.connection, {
      framework: this.frameworkInfo,
      acknowledge: 'manual',
      reconcile: false,
      suppressed: true,
      lean: true,
      onAnswer: this.refusals.onAnswer,
      beforeSubscribing: () => this.checkUnclaimed(),
    });
    this.current = driver;
    this.enter('connecting');
    const subscribed = (id: string, master?: MasterInfo): void => this.onSubscribed(id, master);
    driver.on('registered', subscribed).on('reregistered', subscribed);
    driver.on('disconnected', (error) => this.current === driver && this.onDisconnected(error));
    this.hooks.wire(driver);
    driver.start().catch(() => {});
    void driver.join().then(({ error }) => this.current === driver && this.onEnded(error));
  }

  /** Subscribes if need be, and waits for that. */
  async ready(signal?: AbortSignal, patienceMs = PATIENCE_MS): Promise<SchedulerDriver> {
    const { state } = this.store;
    const failures = this.failures;
    this.start();
    const driver = await this.changes.within(
      patienceMs,
      () => {
        if (state.evicted) throw new MesosError('refused', EVICTED);
        const hopeless = state.frameworkId === undefined || !this.current || this.error?.code === 'unauthorized';
        if (this.error && this.failures > failures && hopeless) throw this.error;
        return this.driver;
      },
      signal,
    );
    if (driver) return driver;
    throw this.error ?? new MesosError('unreachable', 'The master does not answer the subscription.');
  }

  /** An offer that the master thinks we hold starves others, so this tries until it is taken or the subscription ends. */
  async decline(offerIds: string[], refuseMs: number): Promise<void> {
    for (let driver; (driver = this.driver); await sleep(DECLINE_RETRY_MS)) {
      if (this.refusals.waitMs('DECLINE') > 0) continue;
      try {
        return await driver.decline(offerIds, { refuseMs });
      } catch {
        // Either it is among the refusals, or the subscription is about to end.
      }
    }
  }

  /** The master fills in a missing principal when we subscribe, and then insists on it. */
  async updateFramework(driver: SchedulerDriver, update: FrameworkUpdate): Promise<void> {
    const principal = await this.ownership.principal(this.store.state.frameworkId);
    await driver.updateFramework({ ...update, framework: { ...update.framework, principal } });
  }

  async stop(): Promise<void> {
    const driver = this.current;
    this.current = undefined;
    if (this.phase === 'connected') this.hooks.disconnected();
    this.enter(this.store.state.evicted ? 'evicted' : 'idle');
    await driver?.stop();
  }

  /** Removes the framework from the cluster, and every task with it. */
  async teardown(driver: SchedulerDriver, { keepJobs }: { keepJobs?: boolean } = {}): Promise<void> {
    // The end of the stream that follows is no fault.
    this.current = undefined;
    try {
      await driver.teardown();
      this.store.record({ kind: 'removed', keepJobs });
    } finally {
      await driver.stop();
      await this.stop();
    }
  }

  private async checkUnclaimed(): Promise<void> {
    const { frameworkId } = this.store.state;
    if (frameworkId !== undefined && (await this.ownership.isAnothers(frameworkId)) && !this.mayEvict)
      throw new MesosError('refused', EVICTED);
  }

  private enter(phase: Status['subscription'], error?: MesosError): void {
    if (error) this.failures++;
    this.since = phase === 'disconnected' || phase === 'evicted' ? (this.since ?? Date.now()) : undefined;
    this.phase = phase;
    this.error = error;
    this.changes.notify();
  }

  private onSubscribed(id: string, master: MasterInfo | undefined): void {
    if (this.store.state.frameworkId !== id) this.store.record({ kind: 'framework', id });
    this.master = master;
    this.enter('connected');
    this.store.note({ type: 'connected', framework_id: id, master: this.connection.leader ?? '' });
    this.hooks.connected(master);
  }

  private onDisconnected(error: MesosError): void {
    if (this.phase === 'connected') {
      this.store.note({ type: 'disconnected', message: error.message });
      this.hooks.disconnected();
    }
    this.enter('disconnected', error);
  }

  private onEnded(cause: Error | undefined): void {
    const message = messageOf(cause ?? 'The subscription ended.');
    if (this.phase === 'connected') this.hooks.disconnected();
    this.current = undefined;
    if (message.includes('Framework has been removed')) return this.startAfresh();

    const evicted = message === EVICTED || message.includes('Framework failed over');
    const error = evicted ? new MesosError('refused', EVICTED) : this.explain(cause, message);
    if (evicted) this.store.record({ kind: 'evicted', evicted });
    this.store.note({ type: 'error', message: error.message });
    this.enter(evicted ? 'evicted' : 'idle', error);
  }

  private explain(cause: Error | undefined, message: string): MesosError {
    if (cause instanceof MesosError && cause.code !== 'refused') return cause;
    return new MesosError('refused', `The master refused the framework: ${message}`);
  }

  private startAfresh(): void {
    const { state, journal } = this.store;
    const kept = journal.setAside();
    this.notice = `The cluster has removed framework ${state.frameworkId} and its tasks, so a new one starts. The old state is in ${kept}.`;
    this.store.record({ kind: 'removed' });
    this.store.note({ type: 'error', message: this.notice });
    this.start();
  }
}
