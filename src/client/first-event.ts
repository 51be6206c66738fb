// Decodes the operator stream's first event, which holds a whole cluster, as its bytes arrive.
import * as codecs from '../generated/codecs.js';
import type { master } from '../generated/types.js';
import { MesosError } from '../util/errors.js';
import { type Field, fieldAt, splitField } from './fields.js';
import { MAX_RECORD_BYTES } from './recordio.js';

type State = master.Response.GetState;

/** Only 64 acknowledgements leave in each turn of the event loop, so a turn must be short. */
const PART_ITEMS = 100;
const SUBSCRIBED = 2;
const GET_STATE = 1;
const FRAMEWORK_OFFERS = 7;

/** A message that the reader is inside. */
interface Level {
  /** Counted from the start of the event. */
  end: number;
  /** Its fields that are messages to go into, rather than to wait for whole. */
  inner?: Record<number, Omit<Level, 'end'>>;
  /** Takes a run of its other fields, which is a message of its type too. */
  take(fields: Buffer): State | undefined;
}

const malformed = (why: string): MesosError => new MesosError('protocol', `The cluster's state ${why}.`);

/** A framework may hold an offer of every agent, which would take long to decode and is out of date at once. */
function decodeFrameworks(fields: Buffer): master.Response.GetFrameworks {
  const listed = (list: number): master.Response.GetFrameworks.Framework[] =>
    splitField(fields, list).pieces.map((framework) =>
      codecs.master_Response_GetFrameworks_Framework.decodeLean(splitField(framework, FRAMEWORK_OFFERS).rest),
    );
  return { frameworks: listed(1), completed_frameworks: listed(2) };
}

const SECTIONS: Level['inner'] = {
  1: { take: (fields) => ({ get_tasks: codecs.master_Response_GetTasks.decodeLean(fields) }) },
  2: { take: (fields) => ({ get_executors: codecs.master_Response_GetExecutors.decodeLean(fields) }) },
  3: { take: (fields) => ({ get_frameworks: decodeFrameworks(fields) }) },
  4: { take: (fields) => ({ get_agents: codecs.master_Response_GetAgents.decodeLean(fields) }) },
};

/** It holds only the task, agent or framework that is arriving. A master sends tasks first, and agents last. */
export class FirstEventReader {
  /** How many bytes have been pushed. */
  received = 0;
  private readonly event: master.Event = {};
  private readonly subscribed: master.Event.Subscribed = {};
  private readonly levels: Level[];
  /** The start of a field whose end has not come. */
  private pieces: Buffer[] = [];
  /** Where `pieces` start, and how far they must reach to be worth another look. */
  private offset = 0;
  private awaited = 0;

  constructor() {
    const subscribed = {
      inner: { [GET_STATE]: { inner: SECTIONS, take: () => undefined } },
      take: (fields: Buffer) => void Object.assign(this.subscribed, codecs.master_Event_Subscribed.decode(fields)),
    };
    const take = (fields: Buffer): undefined => void Object.assign(this.event, codecs.master_Event.decode(fields));
    this.levels = [{ end: Infinity, inner: { [SUBSCRIBED]: subscribed }, take }];
  }

  /** The parts of the state that `piece` completes, each decoded when it is asked for. */
  *push(piece: Buffer): Generator<State, void> {
    this.pieces.push(piece);
    this.received += piece.length;
    if (this.received < this.awaited) return;
    let bytes = Buffer.concat(this.pieces);
    for (let field; (field = this.nextField(bytes, 0));) {
      const level = this.levels.at(-1) as Level;
      const inner = field.delimited ? level.inner?.[field.number] : undefined;
      if (!inner && field.end > bytes.length) {
        if (field.end > MAX_RECORD_BYTES) throw malformed('has one item of more than 512 MiB');
        this.awaited = this.offset + field.end;
        break;
      }
      const length = inner ? field.start : level.inner ? field.end : this.endOfRun(bytes, field);
      const part = inner ? undefined : level.take(bytes.subarray(0, length));
      if (inner) this.levels.push({ ...inner, end: this.offset + field.end });
      bytes = bytes.subarray(length);
      this.offset += length;
      while (this.levels.at(-1)?.end === this.offset) this.levels.pop();
      if (part) yield part;
    }
    this.pieces = [bytes];
  }

  /** The event without its state. Call it once all its bytes have been pushed. */
  end(): master.Event {
    if (this.offset < this.received || this.levels.length > 1) throw malformed('is cut short');
    return { ...this.event, subscribed: this.subscribed };
  }

  private nextField(bytes: Buffer, at: number): Field | undefined {
    const room = (this.levels.at(-1) as Level).end - this.offset;
    const field = at < room ? fieldAt(bytes, at) : undefined;
    if (field && field.end > room) throw malformed('is not valid protobuf');
    return field;
  }

  private endOfRun(bytes: Buffer, first: Field): number {
    let { end } = first;
    for (let items = 1; items < PART_ITEMS; items++) {
      const next = this.nextField(bytes, end);
      if (!next || next.end > bytes.length) break;
      ({ end } = next);
    }
    return end;
  }
}

/** The same parts, of a state that has been decoded whole. */
export function* partsOf(state: State): Generator<State, void> {
  for (const [section, lists] of Object.entries(state) as [string, Record<string, unknown[]>][]) {
    for (const [list, items] of Object.entries(lists)) {
      for (let at = 0; at < items.length; at += PART_ITEMS) {
        yield { [section]: { [list]: items.slice(at, at + PART_ITEMS) } };
      }
    }
  }
}
