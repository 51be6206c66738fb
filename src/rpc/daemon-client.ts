import { abortable, sleep } from '../util/async.js';
import { MesosError } from '../util/errors.js';
import type { EventRow } from '../views/events.js';
import type { Rows, ViewName } from '../views/index.js';
import { ACTIONS, type ActionInput, type ActionName, type ActionOutput, type Plan, type Progress } from './actions.js';
import { attach } from './attach.js';
import type { EventChoice } from './event-queries.js';
import type { ActParams } from './frames.js';
import { LinkLost, type Link, type RequestOptions } from './link.js';
import type { ListQuery, Page, Queries } from './queries.js';
import type { Target } from './target.js';

/** `lost`: the daemon died, and is being started again. `stopped`: somebody stopped it, so queries wait for its return. */
export type LinkState = 'attached' | 'lost' | 'stopped';

export interface ActOptions<Name extends ActionName> {
  signal?: AbortSignal;
  onProgress?: (progress: Progress) => void;
  /**
   * Called at most once: if the action always asks, or if the target has `ask` and the plan kills. It answers true, or
   * the word typed for `mustType`; false cancels. Without it, an action that only `mayKill` goes ahead.
   */
  confirm?: (plan: Plan<Name>) => Promise<boolean | string>;
}

const POLL_MS = 300;

/** The next daemon has other events of the cluster than this one. Asked for those after 0, it says that some are missing. */
const askedAgain = (choice: EventChoice): EventChoice =>
  choice.everyFramework && choice.since === undefined ? { ...choice, after: choice.after ?? 0 } : choice;

/** A client's hold on its daemon, which outlasts the daemon's restarts. */
export class DaemonClient {
  onLinkState: (state: LinkState) => void = () => {};
  private link!: Link;
  private attaching: Promise<void> | undefined;
  private readonly closing = new AbortController();

  private constructor(
    readonly target: Target,
    link: Link,
  ) {
    this.adopt(link);
  }

  /** Starts the daemon if it is not running. */
  static async open(target: Target, signal?: AbortSignal): Promise<DaemonClient> {
    return new DaemonClient(target, (await attach(target, { start: true, replace: true, signal })) as Link);
  }

  static async openIfRunning(target: Target, signal?: AbortSignal): Promise<DaemonClient | undefined> {
    const link = await attach(target, { start: false, replace: true, signal });
    return link && new DaemonClient(target, link);
  }

  /** Asks again by itself if the daemon goes away. `events` then goes on after the last one that was delivered. */
  async query<Name extends keyof Queries>(
    name: Name,
    input: Queries[Name]['input'],
    options: RequestOptions<Queries[Name]['item']> = {},
  ): Promise<Queries[Name]['output']> {
    let params: unknown = input;
    const onItem = (item: Queries[Name]['item']): unknown => {
      if (name === 'events') params = { ...input, since: undefined, after: (item as EventRow[]).at(-1)?.seq ?? 0 };
      return options.onItem?.(item);
    };
    const send = (link: Link): Promise<Queries[Name]['output']> => {
      const sent = params;
      if (name === 'events') params = askedAgain(params as EventChoice);
      return link.request(name, sent, { ...options, onItem });
    };
    return this.persistently(send, false, options.signal);
  }

  list<Name extends ViewName>(query: ListQuery<Name>, signal?: AbortSignal): Promise<Page<Rows[Name]>> {
    return this.query('list', query, { signal }) as Promise<Page<Rows[Name]>>;
  }

  /** What the action would do. It changes nothing. */
  plan<Name extends ActionName>(name: Name, input: ActionInput<Name>, signal?: AbortSignal): Promise<Plan<Name>> {
    return this.persistently((link) => link.request('plan', { name, input }, { signal }), true, signal);
  }

  async act<Name extends ActionName>(
    name: Name,
    input: ActionInput<Name>,
    options: ActOptions<Name> = {},
  ): Promise<ActionOutput<Name>> {
    const { signal, onProgress, confirm } = options;
    const description = ACTIONS[name];
    const params: ActParams = { name, input };
    const asks = description.asks(input);
    const mayAsk = asks || (this.target.ask === true && description.mayKill(input));
    // A read-only client is not asked a question whose answer cannot matter: the daemon refuses it.
    if (confirm && mayAsk && !this.target.readOnly) {
      const plan = await this.plan(name, input, signal);
      params.input = plan.input;
      if (asks || plan.kills) params.confirmed = await confirm(plan);
      if (params.confirmed === false) throw new MesosError('aborted', 'Nothing was done.');
    }
    const send = (link: Link): Promise<ActionOutput<Name>> =>
      link
        .request<ActionOutput<Name>, Progress>('act', params, {
          signal,
          onItem: onProgress,
        })
        .catch((error: unknown) => {
          if (!(error instanceof LinkLost) || description.repeatable) throw error;
          throw new MesosError(
            'failed',
            "The daemon went away before it answered, so this may or may not have been done. 'mesos-ts events' tells.",
          );
        });
    return this.persistently(send, true, signal);
  }

  /** Resolves when the daemon has closed this connection, as it does last when it stops. */
  get daemonGone(): Promise<void> {
    return this.link.closed;
  }

  close(): void {
    this.closing.abort();
    this.link.close();
  }

  private adopt(link: Link): void {
    this.link = link;
    void link.closed.then(() => {
      if (!this.closing.signal.aborted) this.onLinkState(link.stopped ? 'stopped' : 'lost');
    });
  }

  /** `wakes` lets a new request start a daemon that was stopped. One that was cut off by the stop waits. */
  private async persistently<T>(
    send: (link: Link) => Promise<T>,
    wakes: boolean,
    signal: AbortSignal | undefined,
  ): Promise<T> {
    for (let first = true; ; first = false) {
      while (!this.link.open) {
        await abortable(this.reattach(wakes && first), signal);
        if (!this.link.open) await abortable(sleep(POLL_MS, this.closing.signal), signal);
      }
      try {
        return await send(this.link);
      } catch (error) {
        if (!(error instanceof LinkLost)) throw error;
      }
    }
  }

  private reattach(wake: boolean): Promise<void> {
    const { signal } = this.closing;
    if (signal.aborted) throw new MesosError('aborted', 'Cancelled.');
    if (this.target.ephemeral) throw new MesosError('failed', 'The ephemeral daemon died, and its framework with it.');
    this.attaching ??= (async () => {
      const link = await attach(
        { ...this.target, update: false },
        { start: wake || !this.link.stopped, replace: false, signal },
      );
      if (!link) return;
      if (signal.aborted) return link.close();
      this.adopt(link);
      this.onLinkState('attached');
    })().finally(() => (this.attaching = undefined));
    return this.attaching;
  }
}
