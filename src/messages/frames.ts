// One framework message of a channel. See proto/mesos_ts/channel.proto.
import { createHash, randomBytes } from 'node:crypto';
import { mesos_ts_Frame } from '../generated/codecs.js';
import type { mesos_ts } from '../generated/types.js';

export const MAX_MESSAGE_BYTES = 256 * 2 ** 20;
/** The most packets that may be on their way at once. */
export const WINDOW_PACKETS = 32;

/** The last byte is the version. */
const MAGIC = Buffer.from('\0MTC\x01');
const CHECKSUM_BYTES = 8;
const HEAD_BYTES = MAGIC.length + CHECKSUM_BYTES;

const checksum = (body: Uint8Array): Buffer => createHash('sha256').update(body).digest().subarray(0, CHECKSUM_BYTES);

export const randomName = (): string => randomBytes(9).toString('base64url');

/** Whether a framework message belongs to a MessageChannel. */
export const isChannelFrame = (data: Uint8Array): boolean => MAGIC.equals(data.subarray(0, MAGIC.length));

export function encodeFrame(frame: mesos_ts.Frame): Buffer {
  const body = mesos_ts_Frame.encode(frame);
  return Buffer.concat([MAGIC, checksum(body), body]);
}

/** A damaged frame counts as a lost one, and is sent again. */
export function decodeFrame(data: Uint8Array): mesos_ts.Frame | undefined {
  const body = data.subarray(HEAD_BYTES);
  if (!isChannelFrame(data) || !checksum(body).equals(data.subarray(MAGIC.length, HEAD_BYTES))) return undefined;
  try {
    return mesos_ts_Frame.decode(body);
  } catch {
    return undefined;
  }
}
