// Finds the fields of a protobuf message without decoding them, so that a long one can be decoded a part at a time.
import { MesosError } from '../util/errors.js';

const VARINT = 0;
const DELIMITED = 2;
const FIXED_BYTES: Record<number, number> = { 1: 8, 5: 4 };
const MAX_VARINT_BYTES = 10;

export interface Field {
  number: number;
  /** Whether it is a message, a string or bytes. */
  delimited: boolean;
  /** Those of its value. */
  start: number;
  end: number;
}

const malformed = (): MesosError => new MesosError('protocol', "The cluster's state is not valid protobuf.");

/** Unlike protobufjs's reader, it takes more than 32 bits, and tells bytes that run out from bytes that are wrong. */
function varintAt(bytes: Buffer, start: number): { value: number; end: number } | undefined {
  for (let at = start, value = 0, weight = 1; at < bytes.length; at++, weight *= 128) {
    if (at - start === MAX_VARINT_BYTES) throw malformed();
    const byte = bytes[at] as number;
    value += (byte & 127) * weight;
    if (byte < 128) return { value, end: at + 1 };
  }
  return undefined;
}

/** Undefined if the bytes run out before they tell where the field ends. That end may lie beyond them. */
export function fieldAt(bytes: Buffer, at: number): Field | undefined {
  const tag = varintAt(bytes, at);
  if (!tag) return undefined;
  const [number, type] = [tag.value >>> 3, tag.value & 7];
  const fixed = FIXED_BYTES[type];
  if (fixed) return { number, delimited: false, start: tag.end, end: tag.end + fixed };
  if (type !== VARINT && type !== DELIMITED) throw malformed();
  const next = varintAt(bytes, tag.end);
  if (!next) return undefined;
  return type === VARINT
    ? { number, delimited: false, start: tag.end, end: next.end }
    : { number, delimited: true, start: next.end, end: next.end + next.value };
}

/** Each occurrence of one field of a message, and the message without them. */
export function splitField(message: Buffer, number: number): { pieces: Buffer[]; rest: Buffer } {
  const pieces: Buffer[] = [];
  const rest: Buffer[] = [];
  for (let at = 0; at < message.length;) {
    const field = fieldAt(message, at);
    if (!field || field.end > message.length) throw malformed();
    if (field.delimited && field.number === number) pieces.push(message.subarray(field.start, field.end));
    else rest.push(message.subarray(at, field.end));
    at = field.end;
  }
  return { pieces, rest: rest.length === 1 ? (rest[0] as Buffer) : Buffer.concat(rest) };
}
