// Decodes a message that grows with the cluster as its bytes arrive. It holds only the item that is arriving.
import { MesosError } from '../util/errors.js';
import { type Field, fieldAt } from './fields.js';
import { MAX_RECORD_BYTES } from './recordio.js';

/** An acknowledgement takes several turns of the event loop, so a turn must be short. */
export const PART_ITEMS = 100;

/** How to read one type of message. */
export interface Layout<Part> {
  /** Its fields that are messages to go into, rather than to wait for whole. */
  inner?: Record<number, Layout<Part>>;
  /** Takes a run of its other fields, which is a message of its type too. */
  take(fields: Buffer): Part | undefined;
}

/** A message that the reader is inside. Its end is counted from the start of the outermost. */
type Level<Part> = Layout<Part> & { end: number };

const malformed = (why: string): MesosError => new MesosError('protocol', `The cluster's state ${why}.`);

export class PartsReader<Part> {
  /** How many bytes have been pushed. */
  received = 0;
  private readonly levels: Level<Part>[];
  /** The start of a field whose end has not come. */
  private pieces: Buffer[] = [];
  /** Where `pieces` start, and how far they must reach to be worth another look. */
  private offset = 0;
  private awaited = 0;

  constructor(layout: Layout<Part>) {
    this.levels = [{ ...layout, end: Infinity }];
  }

  /** The parts that `piece` completes, each decoded when it is asked for. */
  *push(piece: Buffer): Generator<Part, void> {
    this.pieces.push(piece);
    this.received += piece.length;
    if (this.received < this.awaited) return;
    let bytes = Buffer.concat(this.pieces);
    for (let field; (field = this.nextField(bytes, 0));) {
      const level = this.levels.at(-1) as Level<Part>;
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

  /** Call it once all the bytes have been pushed. */
  expectEnd(): void {
    if (this.offset < this.received || this.levels.length > 1) throw malformed('is cut short');
  }

  private nextField(bytes: Buffer, at: number): Field | undefined {
    const room = (this.levels.at(-1) as Level<Part>).end - this.offset;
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
