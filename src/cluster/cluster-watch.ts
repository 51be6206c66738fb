// Keeps the cluster state current from one operator subscription. It registers no framework.
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { OperatorClient } from '../client/operator-client.js';
import { SubscriptionEnded } from '../client/subscription.js';
import type { Status } from '../rpc/queries.js';
import { backoffMs, sleep } from '../util/async.js';
import type { Changes } from '../util/changes.js';
import { MesosError, messageOf } from '../util/errors.js';
import { ClusterState } from './cluster-state.js';
import { GaugeWatch, REST_FACTOR } from './gauge-watch.js';
import { Holdings } from './holdings.js';
import { MasterAnswers } from './master-answers.js';
import { readStateEndpoints } from './read-only-endpoints.js';
import type { StateDraft } from './state-draft.js';
import { SubscriberLimit } from './subscriber-limit.js';
import { UsageWatch } from './usage-watch.js';

const MIN_POLL_MS = 5000;
const OVERDUE_CHECK_MS = 1000;
const ELECTION_TIMEOUT_MS = 2000;
/** A 404 or 405 is how a proxy that passes only some paths closes the others. */
const isClosed = ({ code, status }: MesosError): boolean => code === 'unauthorized' || status === 404 || status === 405;

const CROWDED = new MesosError(
  'refused',
  'The master has too many operator subscribers and dropped this one, so the cluster is polled, and its changes show late. Stop daemons that you do not need, or raise its --max_operator_event_stream_subscribers.',
);

const asMesosError = (error: unknown): MesosError =>
  error instanceof MesosError ? error : new MesosError('protocol', messageOf(error));

export class ClusterWatch {
  readonly gauges: GaugeWatch;
  readonly answers: MasterAnswers;
  readonly holdings: Holdings;
  readonly usage: UsageWatch;
  phase: Status['cluster'] = 'loading';
  error: MesosError | undefined;
  staleSince: number | undefined;
  /** Whether a whole state was ever read. Without one, only offers tell of agents. */
  loaded = false;
  /** Counts attempts that have ended in a state or an error. */
  private attempts = 0;
  private resting = new AbortController();
  private readonly stopping = new AbortController();
  /** A live stream tells of each agent's return, so there the clock is enough. A polled state waits for its next look. */
  private readonly overdueCheck = setInterval(() => {
    if (this.phase === 'live' && this.state.agents.reportOverdue(Date.now())) this.changes.notify();
  }, OVERDUE_CHECK_MS).unref();

  /** `wanted` says whether anyone would notice a loss, and so whether polling is worth its cost. */
  constructor(
    readonly operator: OperatorClient,
    readonly state: ClusterState,
    private readonly changes: Changes,
    private readonly wanted: () => boolean,
  ) {
    this.answers = new MasterAnswers(operator, this.state.agents, changes);
    this.gauges = new GaugeWatch(operator, this.state, changes);
    this.holdings = new Holdings(operator, this.state, this.gauges, changes, () => this.phase === 'live');
    this.usage = new UsageWatch(changes);
    void this.run(this.stopping.signal);
    void this.gauges.run(() => this.phase === 'live' && wanted(), this.stopping.signal);
  }

  /** What is missing from the state, and why. */
  get warning(): string | null {
    const why = this.error?.message ?? '';
    if (this.phase === 'stale')
      return `What we know of the cluster is ${this.loaded ? 'out of date' : 'missing'}: ${why}`;
    if (this.phase !== 'limited') return null;
    if (this.error === CROWDED) return why;
    if (this.loaded)
      return `The operator API is closed to you, so changes in the cluster show late, and operator actions fail. ${why}`;
    return `The operator API is closed to you, so only this framework's tasks and the agents that made offers are known. ${why}`;
  }

  /** Waits for the first attempt. With `fresh`, a state that is not live gets one more try. */
  async settled(fresh: boolean, signal?: AbortSignal): Promise<void> {
    const retry = fresh && this.phase !== 'live' && this.phase !== 'loading';
    const needed = retry ? this.attempts + 1 : 1;
    if (retry) this.resting.abort();
    await this.changes.until(() => this.attempts >= needed || this.phase === 'live', signal);
  }

  close(): void {
    clearInterval(this.overdueCheck);
    this.stopping.abort();
    this.resting.abort();
  }

  private enter(phase: Status['cluster'], error?: MesosError): void {
    this.attempts++;
    if (this.phase === 'live' && phase !== 'live') {
      const message = `The master's stream broke off, so states that tasks pass through meanwhile may be missing. ${error?.message ?? ''}`;
      this.state.events.add(Date.now(), { type: 'error', message, missed: true });
    }
    this.staleSince = phase === 'stale' ? (this.staleSince ?? Date.now()) : undefined;
    const same = phase === this.phase && error?.message === this.error?.message;
    this.phase = phase;
    this.error = error;
    if (same && phase === 'stale') this.changes.wake();
    else this.changes.notify();
  }

  private async run(signal: AbortSignal): Promise<void> {
    const limit = new SubscriberLimit(this.operator);
    for (let failures = 0; !signal.aborted; failures++) {
      const started = Date.now();
      const error = await this.follow(signal).then(
        () => new MesosError('unreachable', 'The master closed the stream.'),
        asMesosError,
      );
      if (signal.aborted) return;
      if (this.phase === 'live' && Date.now() - started > MIN_POLL_MS) failures = 0;
      if (error instanceof SubscriptionEnded) {
        this.enter('stale', error);
        await limit.noteEnd();
        while (!signal.aborted && (await limit.mustWait())) await this.pollInCrowd(signal);
        if (signal.aborted) return;
      }
      this.resting = new AbortController();
      let restMs = backoffMs(failures, 200, 5000);
      if (isClosed(error)) {
        await this.poll(error, signal);
        restMs = this.restAfterPoll(started);
      } else if (!(error instanceof SubscriptionEnded)) {
        this.enter('stale', error);
      }
      await sleep(restMs, this.resting.signal).catch(() => {});
    }
  }

  private restAfterPoll(started: number): number {
    return Math.max(MIN_POLL_MS, (Date.now() - started) * REST_FACTOR) * (this.wanted() ? 1 : 12);
  }

  private async pollInCrowd(signal: AbortSignal): Promise<void> {
    const started = Date.now();
    try {
      const answer = await this.operator.call({ type: 'GET_STATE' }, { signal });
      await this.load(this.state.newDraft().add(answer?.get_state ?? {}));
      this.enter('limited', CROWDED);
    } catch (error) {
      this.enter('stale', asMesosError(error));
    }
    this.resting = new AbortController();
    const restMs = this.phase === 'limited' ? this.restAfterPoll(started) : MIN_POLL_MS;
    if (!signal.aborted) await sleep(restMs, this.resting.signal).catch(() => {});
  }

  private async load(draft: StateDraft, electedTime?: number): Promise<void> {
    const electedAt = this.loaded || electedTime === undefined ? undefined : Math.round(electedTime * 1000);
    await this.state.load(draft, Date.now(), electedAt);
    this.loaded = true;
  }

  private async follow(signal: AbortSignal): Promise<void> {
    let draft: StateDraft | undefined;
    for await (const part of this.operator.subscribeInParts({ signal })) {
      if ('events' in part) {
        const now = Date.now();
        const news = part.events.filter((event) => event.type !== 'HEARTBEAT');
        for (const event of news) this.state.apply(event, now);
        if (news.length > 0) this.changes.notify();
        continue;
      }
      (draft ??= this.state.newDraft()).add(part.state);
      if (part.last) {
        await this.load(draft, !this.loaded && draft.recoveredAgents.length > 0 ? await this.electedTime() : undefined);
        draft = undefined;
        this.enter('live');
      }
      // Acknowledgements and clients get their turn between the parts of a large state.
      await nextTurn();
    }
  }

  /** Without an answer, the wait for the agents only starts later. */
  private async electedTime(): Promise<number | undefined> {
    const asking = this.operator.call({ type: 'GET_MASTER' }, { signal: AbortSignal.timeout(ELECTION_TIMEOUT_MS) });
    return (await asking.catch(() => undefined))?.get_master?.elected_time;
  }

  private async poll(refusal: MesosError, signal: AbortSignal): Promise<void> {
    try {
      const state = await readStateEndpoints(this.operator, signal);
      await this.load(this.state.newDraft().add(state), state.electedTime);
    } catch {
      // The refusal says more than the failure of what stood in for it.
      this.state.agents.announcing = true;
    }
    this.enter('limited', refusal);
  }
}
