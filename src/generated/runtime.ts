// What the generated codecs call. 64-bit numbers are converted here and nowhere else.
import protobuf, { type Long, type Writer } from 'protobufjs/minimal.js';
import { MesosError, messageOf } from '../util/errors.js';
import { hashOf, MAX_SHARED_BYTES, SharedValues } from '../util/shared-values.js';

export type { Writer };

export type Reader = protobuf.Reader & { buf: Buffer; lean: boolean; words: DataView | undefined };

type Read<T> = (reader: Reader, end: number) => T;

const { BufferReader } = protobuf;

const MAX_SPARE_BYTES = 2 ** 16;

/** A new writer would grow its buffer step by step for every message. */
let spareWriter: Writer | undefined;

export interface MessageType<T> {
  /** As in proto/, without `mesos.v1.`. */
  readonly name: string;
  encode(message: T): Buffer;
  /** The message's byte fields share memory with `bytes`: copy those that you keep. */
  decode(bytes: Uint8Array): T;
  /** @internal Faster and smaller, as scripts/codegen/lean.ts sets out. Its result must never be changed. */
  decodeLean(bytes: Uint8Array): T;
}

export const asBuffer = (bytes: Uint8Array): Buffer =>
  Buffer.isBuffer(bytes) ? bytes : Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);

export function messageType<T>(
  name: string,
  read: Read<T>,
  write: (message: T, writer: Writer) => void,
): MessageType<T> {
  function decode(bytes: Uint8Array, lean: boolean): T {
    const reader = new BufferReader(asBuffer(bytes)) as Reader;
    reader.lean = lean;
    reader.words = undefined;
    try {
      return read(reader, bytes.length);
    } catch (cause) {
      throw new MesosError('protocol', `Not a valid ${name}: ${messageOf(cause)}`, { cause });
    }
  }
  return {
    name,
    encode(message) {
      const writer = spareWriter ?? protobuf.Writer.create();
      spareWriter = undefined;
      write(message, writer);
      const bytes = asBuffer(writer.finish());
      if (bytes.length <= MAX_SPARE_BYTES) spareWriter = writer.reset();
      return bytes;
    },
    decode: (bytes) => decode(bytes, false),
    decodeLean: (bytes) => decode(bytes, true),
  };
}

/** It makes plain objects, as `{}` does. But V8 fits those of each constructor to the fields that they come to have. */
export function emptyMessage<T>(): new () => Partial<T> {
  function Message(): void {}
  Message.prototype = Object.prototype;
  return Message as unknown as new () => Partial<T>;
}

export const missing = (field: string): Error => new Error(`${field} is missing`);

export const overrun = (): Error => new Error('a field runs past the end of its message');

export function nestedEnd(reader: Reader, outerEnd: number): number {
  const end = reader.uint32() + reader.pos;
  if (end > outerEnd) throw overrun();
  return end;
}

export const readString = (reader: Reader): string => reader.string();

/** Without the product, V8 keeps a small number in place, not as an object of its own. */
const toNumber = ({ low, high }: Long, signed: boolean): number =>
  high === 0 ? low >>> 0 : (signed ? high : high >>> 0) * 2 ** 32 + (low >>> 0);

export const readInt64 = (reader: Reader): number => toNumber(reader.int64(), true);

export const readUint64 = (reader: Reader): number => toNumber(reader.uint64(), false);

export function readBigint(reader: Reader): bigint {
  const { low, high } = reader.int64();
  return (BigInt(high) << 32n) | BigInt(low >>> 0);
}

export const longBits = (value: bigint): Long => ({
  low: Number(BigInt.asIntN(32, value)),
  high: Number(BigInt.asIntN(32, value >> 32n)),
  unsigned: false,
});

/** A value from a newer Mesos reads as `UNKNOWN_17`, and is written back as 17. */
export function readEnum<T extends string>(reader: Reader, names: Record<number, T>): T {
  const number = reader.int32();
  return names[number] ?? (`UNKNOWN_${number}` as T);
}

const enumNumbers = new WeakMap<object, Map<string, number>>();

export function enumNumber(names: Record<number, string>, name: string): number {
  let numbers = enumNumbers.get(names);
  if (!numbers) {
    numbers = new Map(Object.entries(names).map(([number, known]) => [known, Number(number)]));
    enumNumbers.set(names, numbers);
  }
  const number = numbers.get(name) ?? Number(/^UNKNOWN_(-?\d+)$/.exec(name)?.[1]);
  if (Number.isNaN(number))
    throw new MesosError('invalid', `'${name}' is not one of ${Object.values(names).join(', ')}.`);
  return number;
}

export function readEntry<T>(
  reader: Reader,
  outerEnd: number,
  map: Record<string, T>,
  readValue: (end: number) => T,
): void {
  const end = nestedEnd(reader, outerEnd);
  let key = '';
  let value: T | undefined;
  while (reader.pos < end) {
    const tag = reader.uint32();
    if (tag >>> 3 === 1) key = reader.string();
    else if (tag >>> 3 === 2) value = readValue(end);
    else reader.skipType(tag & 7);
  }
  // Assignment would let the key `__proto__` replace the map's prototype.
  if (value !== undefined)
    Object.defineProperty(map, key, { value, enumerable: true, writable: true, configurable: true });
}

let shared: SharedValues | undefined;

/** Reads a nested message. In lean decoding, bytes that keep coming give the same object. */
export function readShared<T>(reader: Reader, outerEnd: number, read: Read<T>): T {
  const end = nestedEnd(reader, outerEnd);
  const { pos: start, buf } = reader;
  if (!reader.lean || end - start > MAX_SHARED_BYTES) return read(reader, end);
  const bytes = (reader.words ??= new DataView(buf.buffer, buf.byteOffset, buf.length));
  const hash = hashOf(bytes, start, end);
  shared ??= new SharedValues();
  let value = shared.find(hash, read, bytes, start, end) as T | undefined;
  if (value === undefined) shared.offer(hash, read, bytes, start, end, (value = read(reader, end)));
  reader.pos = end;
  return value;
}

const readText: Read<string> = (reader, end) => reader.buf.toString('utf8', reader.pos, (reader.pos = end));

export const readSharedString = (reader: Reader, outerEnd: number): string =>
  reader.lean ? readShared(reader, outerEnd, readText) : reader.string();
