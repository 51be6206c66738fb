// The master's operator API.
import { master_Call, master_Event, master_Response } from '../generated/codecs.js';
import type { master } from '../generated/types.js';
import type { ConnectionOptions } from '../mesos/connection.js';
import { isRecord } from '../mesos/json.js';
import { debug, outline } from '../util/debug.js';
import { type Answer, borrow, type MasterConnection } from './connection.js';
import { ENCODINGS } from './encodings.js';
import { FirstEventReader, partsOf } from './first-event.js';
import { LONG_ANSWERS, readAgents } from './long-answers.js';
import { MAX_RECORD_BYTES, RecordDecoder } from './recordio.js';
import { notMesos } from './refusals.js';
import { type CallOptions, changesNothing, readJson, readLongReply, readReply } from './replies.js';
import { encoded, expectHeartbeats, openSubscription, type Subscription } from './subscription.js';

const PATH = '/api/v1';

/** @internal */
export type OperatorPart = { state: master.Response.GetState; last: boolean } | { events: master.Event[] };

export class OperatorClient {
  private readonly connection: MasterConnection;
  private readonly release: () => Promise<void>;

  constructor(connection: ConnectionOptions | MasterConnection) {
    [this.connection, this.release] = borrow(connection);
  }

  /** Resolves with nothing for a call that has no answer. A call that changes something is never sent twice. */
  async call(call: master.Call, { signal }: CallOptions = {}): Promise<master.Response | undefined> {
    const decode = (bytes: Buffer): master.Response => this.connection.encoding.decode(master_Response, bytes);
    return readReply(await this.send(call, signal), decode, call);
  }

  /** @internal For an answer that grows with the cluster. It is decoded a slice at a time, and must not be changed. */
  async list(type: 'GET_AGENTS' | keyof typeof LONG_ANSWERS, { signal }: CallOptions = {}): Promise<master.Response> {
    const call = { type };
    if (this.connection.encoding !== ENCODINGS.protobuf) return (await this.call(call, { signal })) ?? {};
    const answer = await this.send(call, signal);
    if (type === 'GET_AGENTS') return readLongReply(answer, readAgents, call);
    return (await readReply<master.Response>(answer, LONG_ANSWERS[type], call)) ?? {};
  }

  /**
   * The cluster's whole state, then each change. It throws when the stream breaks or its heartbeats stop:
   * subscribe again then. Leaving the loop closes the stream.
   */
  async *subscribe({ signal }: CallOptions = {}): AsyncGenerator<master.Event, void> {
    const subscription = await this.open(signal);
    let first = true;
    for await (const records of subscription.records) {
      for (const record of records) {
        const event = this.decode(record);
        if (first) begin(subscription, event);
        first = false;
        yield event;
      }
    }
  }

  /**
   * @internal The first event in parts of at most 100 items, in the master's order; then batches of events.
   * The stream may break before the last part. In protobuf, the parts come as their bytes do, and have no limit.
   */
  async *subscribeInParts({ signal }: CallOptions = {}): AsyncGenerator<OperatorPart, void> {
    const reader = this.connection.encoding === ENCODINGS.protobuf ? new FirstEventReader() : undefined;
    const subscription = await this.open(signal, new RecordDecoder(MAX_RECORD_BYTES, reader !== undefined));
    let loaded = false;
    for await (const records of subscription.records) {
      for (let piece; !loaded && (piece = records.shift());) {
        if (reader && piece.length > 0) {
          for (const state of reader.push(piece)) yield { state, last: false };
          continue;
        }
        const event = reader?.end() ?? this.decode(piece);
        begin(subscription, event);
        for (const state of partsOf(event.subscribed?.get_state ?? {})) yield { state, last: false };
        if (reader) debug?.(`the cluster's state, ${reader.received} bytes: ${outline(event)}`);
        loaded = true;
        yield { state: {}, last: true };
      }
      if (records.length > 0) yield { events: records.map((record) => this.decode(record, true)) };
    }
  }

  /** @internal One of the older endpoints: /metrics/snapshot, /roles, /slaves, /frameworks, /tasks or /state. */
  async getJson(path: string, { signal }: CallOptions = {}): Promise<unknown> {
    const answer = await this.readJson(path, signal);
    if (!isRecord(answer) || answer['master/elected'] !== 0) return answer;
    // A follower gives its own metrics, but it redirects this.
    await this.readJson('/slaves?slave_id=none', signal);
    return this.readJson(path, signal);
  }

  close(): Promise<void> {
    return this.release();
  }

  private send(call: master.Call, signal: AbortSignal | undefined): Promise<Answer> {
    const { connection } = this;
    const repeatable = changesNothing(call);
    return connection.request({ ...encoded(connection, master_Call, call), path: PATH, signal, repeatable });
  }

  private async readJson(path: string, signal: AbortSignal | undefined): Promise<unknown> {
    const headers = { accept: ENCODINGS.json.mediaType };
    return readJson(await this.connection.request({ path, headers, signal, repeatable: true }), path);
  }

  private open(signal: AbortSignal | undefined, decoder?: RecordDecoder): Promise<Subscription> {
    const request = { path: PATH, type: master_Call, call: { type: 'SUBSCRIBE' } as const, signal };
    return openSubscription<master.Call>(this.connection, request, decoder);
  }

  private decode(record: Buffer, lean = false): master.Event {
    const event = this.connection.encoding.decode(master_Event, record, lean);
    debug?.(`operator event, ${record.length} bytes: ${outline(event)}`);
    return event;
  }
}

function begin({ response, peer }: Subscription, event: master.Event): void {
  if (event.type !== 'SUBSCRIBED') throw notMesos(peer, 'its stream does not start with SUBSCRIBED');
  expectHeartbeats(response, event.subscribed?.heartbeat_interval_seconds);
}
