// The two encodings that every Mesos API speaks.
import { asBuffer, type MessageType } from '../generated/runtime.js';
import { parseJson, stringifyJson } from '../mesos/json.js';
import { fromJson } from '../mesos/schema-check.js';
import { MesosError, messageOf } from '../util/errors.js';

export type ContentType = 'protobuf' | 'json';

export interface Encoding {
  /** Exactly this: Mesos answers 415 to a charset. */
  readonly mediaType: string;
  encode<T>(type: MessageType<T>, message: T): Buffer;
  /** `lean` allows the type's `decodeLean`. */
  decode<T>(type: MessageType<T>, bytes: Uint8Array, lean?: boolean): T;
}

export const ENCODINGS: Record<ContentType, Encoding> = {
  protobuf: {
    mediaType: 'application/x-protobuf',
    encode: (type, message) => type.encode(message),
    decode: (type, bytes, lean) => (lean ? type.decodeLean(bytes) : type.decode(bytes)),
  },
  json: {
    mediaType: 'application/json',
    encode: (_type, message) => Buffer.from(stringifyJson(message)),
    decode(type, bytes) {
      try {
        return fromJson(type.name, parseJson(asBuffer(bytes).toString()));
      } catch (cause) {
        throw new MesosError('protocol', `Not a valid ${type.name}: ${messageOf(cause)}`, { cause });
      }
    },
  },
};
