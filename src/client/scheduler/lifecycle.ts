// Keeps a framework subscribed, and turns the master's events into ours.
import { scheduler_Call, scheduler_Event } from '../../generated/codecs.js';
import type { scheduler } from '../../generated/types.js';
import type { ConnectionOptions } from '../../mesos/connection.js';
import { abortable, backoffMs, deferred, sleep } from '../../util/async.js';
import { debug, outline } from '../../util/debug.js';
import { abortError, MesosError } from '../../util/errors.js';
import { printable } from '../../util/text.js';
import { borrow, type MasterConnection } from '../connection.js';
import { type DriverResult, type DriverStatus, Emitter } from '../emitter.js';
import { notMesos } from '../refusals.js';
import { expectHeartbeats, openSubscription, type Subscription } from '../subscription.js';
import * as calls from './calls.js';
import { translate } from './events.js';
import { firstRegistration, type Registration, restated, updated } from './registration.js';
import { SCHEDULER_PATH, Session } from './session.js';
import { TaskTracker } from './task-tracker.js';
import type { SchedulerEvents, SchedulerOptions } from './types.js';

const FIRST_RETRY_MS = 200;
const MAX_RETRY_MS = 5000;
/** A subscription that breaks sooner than this does not reset the backoff. */
const STEADY_MS = 5000;
const FLUSH_MS = 3000;
/** With this many calls unanswered, events wait. */
const MAX_PENDING_CALLS = 8192;

const asError = (thrown: unknown): Error => (thrown instanceof Error ? thrown : new Error(String(thrown)));

export abstract class SchedulerLifecycle extends Emitter<SchedulerEvents> {
  /** @internal */ protected registration: Registration;
  /** @internal */ protected session: Session | undefined;
  /** @internal */ protected readonly tracker: TaskTracker | undefined;
  /** @internal While this is pending, the end of the stream is no reason to subscribe again. */
  protected tearingDown: Promise<unknown> | undefined;
  private state: DriverStatus = 'not_started';
  private everSubscribed = false;
  private readonly connection: MasterConnection;
  private readonly release: () => Promise<void>;
  private readonly closing = new AbortController();
  private readonly subscribed = deferred();
  private readonly ended = deferred<DriverResult>();
  private readonly onSignal = (): void => void this.abort(this.options.signal && abortError(this.options.signal));

  constructor(
    connection: ConnectionOptions | MasterConnection,
    private readonly options: SchedulerOptions,
  ) {
    super();
    [this.connection, this.release] = borrow(connection);
    this.registration = firstRegistration(options);
    if (options.reconcile ?? true) this.tracker = new TaskTracker((tasks) => this.post(calls.reconcile(tasks)));
    // `join` reports the same failure, so a caller need not await both.
    this.subscribed.promise.catch(() => {});
  }

  get status(): DriverStatus {
    return this.state;
  }

  get connected(): boolean {
    return this.state === 'running' && this.session !== undefined;
  }

  get frameworkId(): string | undefined {
    return this.registration.framework.id?.value;
  }

  /** Resolves when first subscribed. It keeps trying while no master answers, and rejects if one refuses. */
  start(): Promise<void> {
    if (this.state === 'not_started') {
      this.state = 'running';
      this.options.signal?.addEventListener('abort', this.onSignal);
      if (this.options.signal?.aborted) this.onSignal();
      this.staySubscribed().catch((error: unknown) => this.abort(asError(error)));
    }
    return this.subscribed.promise;
  }

  /** Lets the calls already made go out, and disconnects. Tasks run on until the failover timeout. */
  stop(): Promise<DriverResult> {
    return this.end({ status: 'stopped' });
  }

  /** Disconnects at once. */
  abort(error?: Error): Promise<DriverResult> {
    return this.end({ status: 'aborted', ...(error && { error }) });
  }

  /** Resolves when the driver has stopped or aborted. It never rejects. */
  join(): Promise<DriverResult> {
    return this.ended.promise;
  }

  private end(result: DriverResult): Promise<DriverResult> {
    if (this.state === 'stopped' || this.state === 'aborted') return this.ended.promise;
    this.state = result.status;
    this.options.signal?.removeEventListener('abort', this.onSignal);
    this.subscribed.reject(result.error ?? new MesosError('aborted', 'The driver ended before it had subscribed.'));
    void this.disconnect(result.status === 'stopped').finally(() => this.ended.resolve(result));
    return this.ended.promise;
  }

  private async disconnect(flush: boolean): Promise<void> {
    if (flush && this.session) {
      // A handler that called `stop` gets to return, and its update to be acknowledged.
      await new Promise(setImmediate);
      await abortable(this.session?.drained() ?? Promise.resolve(), AbortSignal.timeout(FLUSH_MS)).catch(() => {});
    }
    this.closing.abort();
    this.endSession();
    await this.release();
  }

  private endSession(): void {
    this.tracker?.stop();
    this.session?.close();
    this.session = undefined;
  }

  private async staySubscribed(): Promise<void> {
    for (let attempt = 0; this.state === 'running'; attempt++) {
      const began = Date.now();
      const error = await this.subscribeOnce().catch(asError);
      await this.tearingDown;
      if (this.status !== 'running' || !error) return;
      if (this.session && Date.now() - began > STEADY_MS) attempt = 0;
      this.endSession();
      if (!(error instanceof MesosError) || !this.mayPass(error)) throw error;
      await this.emit('disconnected', error);
      await sleep(backoffMs(attempt, FIRST_RETRY_MS, MAX_RETRY_MS), this.closing.signal);
    }
  }

  /** Once the settings have worked, garbage or a refused credential is more likely the cluster's trouble than ours. */
  private mayPass({ code, status = 0 }: MesosError): boolean {
    return code === 'unreachable' || (this.everSubscribed && (code !== 'refused' || status >= 500));
  }

  /** Returns when the driver has ended, and throws when the stream has. */
  private async subscribeOnce(): Promise<void> {
    const { connection } = this;
    await this.options.beforeSubscribing?.();
    const principal = this.options.framework.principal ?? (await connection.principal());
    this.registration = updated(this.registration, { framework: { principal } });
    const subscribe = restated(this.registration);
    const subscription = await openSubscription(connection, {
      path: SCHEDULER_PATH,
      type: scheduler_Call,
      call: { type: 'SUBSCRIBE', framework_id: subscribe.framework_info.id, subscribe },
      signal: this.closing.signal,
    });
    for await (const records of subscription.records) {
      for (const record of records) {
        if (this.state !== 'running') return await this.ended.promise.then(() => {});
        const event = connection.encoding.decode(scheduler_Event, record, this.options.lean);
        debug?.(`scheduler event, ${record.length} bytes: ${outline(event)}`);
        if (!this.session && event.type !== 'ERROR' && !event.subscribed) {
          throw notMesos(subscription.peer, 'its stream does not start with SUBSCRIBED');
        }
        try {
          const handling = this.handle(event, subscription);
          if (handling) await handling;
          this.acknowledgeIfAutomatic(event);
        } catch (error) {
          void this.abort(asError(error));
          return;
        }
      }
      if (this.session && this.session.pending > MAX_PENDING_CALLS) await this.session.drained();
    }
  }

  private handle(event: scheduler.Event, subscription: Subscription): Promise<unknown> | undefined {
    if (event.update) {
      this.tracker?.updated(event.update.status);
      return this.emit('statusUpdate', event.update.status);
    }
    if (event.subscribed) return this.session ? undefined : this.begin(event.subscribed, subscription);
    if (event.type === 'ERROR') return this.refused(event.error?.message ?? 'Refused');
    const translated = translate(event);
    if (!translated) return undefined;
    const [name, ...args] = translated;
    return this.emit(name, ...args);
  }

  private begin(subscribed: scheduler.Event.Subscribed, subscription: Subscription): Promise<unknown> | undefined {
    const { framework_id: id, master_info, heartbeat_interval_seconds } = subscribed;
    expectHeartbeats(subscription.response, heartbeat_interval_seconds);
    const resumed = this.frameworkId !== undefined;
    const name = this.everSubscribed ? 'reregistered' : 'registered';
    this.registration = updated(this.registration, { framework: { id } });
    this.session = new Session(this.connection, subscription, id, this.options.onAnswer);
    this.everSubscribed = true;
    this.subscribed.resolve();
    if (resumed) this.tracker?.start();
    return this.emit(name, id.value, master_info);
  }

  private async refused(words: string): Promise<void> {
    if (this.tearingDown) await this.tearingDown;
    if (this.state !== 'running') return;
    const error = new MesosError('refused', printable(words));
    this.endSession();
    await this.emit('error', error);
    throw error;
  }

  private acknowledgeIfAutomatic({ update, update_operation_status: operation }: scheduler.Event): void {
    if (this.options.acknowledge === 'manual') return;
    if (update) this.post(calls.acknowledge(update.status));
    else if (operation) this.post(calls.acknowledgeOperation(operation.status));
  }

  /** For calls that are repeated anyway if they are lost. */
  private post(call: scheduler.Call | undefined): void {
    if (call) this.session?.send(call);
  }
}
