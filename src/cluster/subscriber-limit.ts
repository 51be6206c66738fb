// A master keeps only so many operator subscribers, and drops the oldest for each new one. Whoever subscribes again at
// once drops the next, and so on for ever.
import type { OperatorClient } from '../client/operator-client.js';
import { backoffMs } from '../util/async.js';

const FIRST_WAIT_MS = 60_000;
const MAX_WAIT_MS = 15 * 60_000;
/** A subscription that lasts this long shows that the crowd has gone. */
const CALM_MS = 2 * MAX_WAIT_MS;
const CALL_TIMEOUT_MS = 5000;

export class SubscriberLimit {
  private drops = 0;
  private droppedAt = 0;
  private retryAt = 0;
  private limit: number | undefined;

  constructor(private readonly operator: OperatorClient) {}

  /** Call it when the master has ended a stream in good order, which is all that it says of a drop. */
  async noteEnd(): Promise<void> {
    const again = Date.now() - this.droppedAt < CALM_MS;
    this.droppedAt = Date.now();
    const [subscribers = 0, limit] = await Promise.all([this.readSubscribers(), this.readLimit()]);
    this.limit = limit;
    // Where ACLs hide the limit, it takes a second end to tell a drop from a gateway's restart.
    if (limit === undefined ? !again || subscribers === 0 : subscribers < limit) return;
    this.drops = again ? this.drops + 1 : 1;
    this.retryAt = Date.now() + backoffMs(this.drops - 1, FIRST_WAIT_MS, MAX_WAIT_MS);
  }

  /** The wait ends in any case, because the places may be held by subscribers that have died. */
  async mustWait(): Promise<boolean> {
    if (Date.now() >= this.retryAt) return false;
    const subscribers = await this.readSubscribers();
    if (subscribers !== undefined && subscribers < (this.limit ?? 1)) this.retryAt = 0;
    return this.retryAt > 0;
  }

  private async readSubscribers(): Promise<number | undefined> {
    const metrics = (await this.ask('GET_METRICS'))?.get_metrics?.metrics;
    return metrics?.find(({ name }) => name === 'master/operator_event_stream_subscribers')?.value;
  }

  private async readLimit(): Promise<number | undefined> {
    const flags = (await this.ask('GET_FLAGS'))?.get_flags?.flags;
    return Number(flags?.find(({ name }) => name === 'max_operator_event_stream_subscribers')?.value) || undefined;
  }

  private ask(type: 'GET_METRICS' | 'GET_FLAGS'): ReturnType<OperatorClient['call']> {
    const call = { type, ...(type === 'GET_METRICS' && { get_metrics: {} }) };
    return this.operator.call(call, { signal: AbortSignal.timeout(CALL_TIMEOUT_MS) }).catch(() => undefined);
  }
}
