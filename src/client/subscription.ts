// What the scheduler's and the operator's event streams have in common.
import type { MessageType } from '../generated/runtime.js';
import { codeOf, MesosError, messageOf } from '../util/errors.js';
import type { Answer, MasterConnection } from './connection.js';
import type { HttpResponse } from './http/response.js';
import type { RecordDecoder } from './recordio.js';
import { notMesos } from './refusals.js';

const FIRST_EVENT_MS = 20_000;
const MISSED_HEARTBEATS = 3;
const DEFAULT_HEARTBEAT_SECONDS = 15;
/** Below this, a busy machine is taken for a dead master. */
const MIN_SILENCE_MS = 1000;

/** The master ended a stream in good order, so it was still running. */
export class SubscriptionEnded extends MesosError {}

export interface Subscription extends Answer {
  /** Batches of records. It never ends but by throwing. */
  records: AsyncGenerator<Buffer[], never>;
}

/** The parts of a request that carry one message and ask for its reply in the same encoding. */
export function encoded<T>(
  { encoding }: MasterConnection,
  type: MessageType<T>,
  message: T,
): { headers: { 'content-type': string; accept: string }; body: Buffer; message: T } {
  const { mediaType } = encoding;
  return { headers: { 'content-type': mediaType, accept: mediaType }, body: encoding.encode(type, message), message };
}

export function expectHeartbeats(response: HttpResponse, intervalSeconds: number | undefined): void {
  const seconds = intervalSeconds || DEFAULT_HEARTBEAT_SECONDS;
  response.silenceLimitMs = Math.max(MIN_SILENCE_MS, MISSED_HEARTBEATS * seconds * 1000);
}

export async function openSubscription<Call>(
  connection: MasterConnection,
  request: { path: string; type: MessageType<Call>; call: Call; signal: AbortSignal | undefined },
  decoder?: RecordDecoder,
): Promise<Subscription> {
  const { response, peer } = await connection.request({
    ...encoded(connection, request.type, request.call),
    path: request.path,
    signal: request.signal,
    repeatable: true,
    replyTimeoutMs: FIRST_EVENT_MS,
  });
  if (response.status !== 200 || !response.headers['content-type']) {
    response.close();
    throw notMesos(peer, 'it does not answer with a stream of events');
  }
  response.silenceLimitMs = FIRST_EVENT_MS;
  async function* records(): AsyncGenerator<Buffer[], never> {
    const stopListening = connection.onLeaderChange(peer.url, (error) => response.close(error));
    try {
      yield* response.records(decoder);
    } catch (error) {
      throw codeOf(error) === 'protocol'
        ? new MesosError('protocol', `${peer.url} sent what no Mesos master sends. ${messageOf(error)}`, {
            cause: error,
          })
        : error;
    } finally {
      stopListening();
    }
    throw new SubscriptionEnded('unreachable', `${peer.url} ended the subscription.`);
  }
  return { response, peer, records: records() };
}
