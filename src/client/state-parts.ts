// Cuts the operator stream's first event, which holds a whole cluster, into parts that are quick to decode.
import protobuf from 'protobufjs/minimal.js';
import { master_Event, master_Response_GetState } from '../generated/codecs.js';
import type { master } from '../generated/types.js';
import { MesosError } from '../util/errors.js';

type State = master.Response.GetState;

/** Only 64 acknowledgements leave in each turn of the event loop, so a turn must be short. */
const PART_ITEMS = 100;
const LENGTH_DELIMITED = 2;
const EVENT_SUBSCRIBED = 2;
const SUBSCRIBED_STATE = 1;

/** In the order that they are given: what a task refers to comes before the task. */
const SECTIONS = [
  ['get_agents', 4],
  ['get_frameworks', 3],
  ['get_executors', 2],
  ['get_tasks', 1],
] as const;

export interface FirstEvent {
  /** Without its state. */
  event: master.Event;
  parts: Iterable<State>;
}

const wrap = (field: number, bytes: Uint8Array): Uint8Array =>
  protobuf.Writer.create()
    .uint32((field << 3) | LENGTH_DELIMITED)
    .bytes(bytes)
    .finish();

function malformed<T>(read: () => T): T {
  try {
    return read();
  } catch (cause) {
    throw new MesosError('protocol', "The cluster's state is not valid protobuf.", { cause });
  }
}

/** Each occurrence of one field of a message, and the message without them. */
export function splitField(message: Buffer, field: number): { pieces: Buffer[]; rest: Buffer } {
  const reader = new protobuf.BufferReader(message);
  const pieces: Buffer[] = [];
  const rest: Uint8Array[] = [];
  malformed(() => {
    while (reader.pos < reader.len) {
      const start = reader.pos;
      const tag = reader.uint32();
      if (tag === ((field << 3) | LENGTH_DELIMITED)) pieces.push(reader.bytes() as Buffer);
      else rest.push(message.subarray(start, reader.skipType(tag & 7).pos));
    }
  });
  return { pieces, rest: join(rest) };
}

const join = (pieces: Uint8Array[]): Buffer => (pieces.length === 1 ? (pieces[0] as Buffer) : Buffer.concat(pieces));

/** Finds a section without copying the others, as `splitField` would. */
function* sectionsOf(state: Buffer, field: number): Generator<Uint8Array> {
  for (const reader = new protobuf.BufferReader(state); reader.pos < reader.len;) {
    const tag = reader.uint32();
    if (tag === ((field << 3) | LENGTH_DELIMITED)) yield reader.bytes();
    else reader.skipType(tag & 7);
  }
}

/** A section holds nothing but lists, so any run of its fields is a section too. */
function* encodedParts(state: Buffer): Generator<State> {
  for (const [, field] of SECTIONS) {
    for (const section of malformed(() => [...sectionsOf(state, field)])) {
      for (const reader = new protobuf.BufferReader(section); reader.pos < reader.len;) {
        const start = reader.pos;
        malformed(() => {
          for (let items = 0; items < PART_ITEMS && reader.pos < reader.len; items++) {
            reader.skipType(reader.uint32() & 7);
          }
        });
        yield master_Response_GetState.decodeLean(wrap(field, section.subarray(start, reader.pos)));
      }
    }
  }
}

function* decodedParts(state: State): Generator<State> {
  for (const [section] of SECTIONS) {
    for (const [list, items] of Object.entries(state[section] ?? {}) as [string, unknown[]][]) {
      for (let at = 0; at < items.length; at += PART_ITEMS) {
        yield { [section]: { [list]: items.slice(at, at + PART_ITEMS) } };
      }
    }
  }
}

export function splitEncodedEvent(record: Buffer): FirstEvent {
  // A field that comes twice is merged, which for bytes is joining them.
  const outer = splitField(record, EVENT_SUBSCRIBED);
  const subscribed = splitField(join(outer.pieces), SUBSCRIBED_STATE);
  const event = master_Event.decode(Buffer.concat([outer.rest, wrap(EVENT_SUBSCRIBED, subscribed.rest)]));
  return { event, parts: encodedParts(join(subscribed.pieces)) };
}

export function splitDecodedEvent({
  subscribed: { get_state = {}, ...rest } = {},
  ...event
}: master.Event): FirstEvent {
  return { event: { ...event, subscribed: rest }, parts: decodedParts(get_state) };
}
