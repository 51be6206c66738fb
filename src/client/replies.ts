// What operator calls to a master and to an agent have in common.
import { debug } from '../util/debug.js';
import { codeOf, MesosError } from '../util/errors.js';
import type { Answer } from './connection.js';
import { notMesos } from './refusals.js';

const REPLY_SILENCE_MS = 60_000;

export interface CallOptions {
  signal?: AbortSignal;
}

export const changesNothing = (call: { type?: string }): boolean => /^(GET|LIST|READ)_/.test(call.type ?? '');

/** @internal */
export async function readJson({ response, peer }: Answer, path: string): Promise<unknown> {
  response.silenceLimitMs = REPLY_SILENCE_MS;
  const bytes = await response.bytes();
  try {
    return JSON.parse(bytes.toString());
  } catch {
    throw notMesos(peer, `its ${path} is not JSON`);
  }
}

/** @internal */
export async function readReply<T>(
  { response, peer }: Answer,
  decode: (bytes: Buffer) => T | Promise<T>,
  call: { type?: string },
): Promise<T | undefined> {
  response.silenceLimitMs = REPLY_SILENCE_MS;
  const bytes = await response.bytes();
  debug?.(`read the answer to ${call.type} from ${peer.url}, ${bytes.length} bytes`);
  if (bytes.length === 0) {
    if (changesNothing(call)) throw notMesos(peer, `its answer to ${call.type} is empty`);
    return undefined;
  }
  try {
    return await decode(bytes);
  } catch (error) {
    throw error instanceof MesosError ? notMesos(peer, `its answer to ${call.type} cannot be decoded`) : error;
  }
}

/** @internal For a long answer, which `read` takes as it arrives. */
export async function readLongReply<T>(
  { response, peer }: Answer,
  read: (body: AsyncIterable<Buffer[]>) => Promise<T>,
  call: { type?: string },
): Promise<T> {
  response.silenceLimitMs = REPLY_SILENCE_MS;
  let length = 0;
  async function* body(): AsyncGenerator<Buffer[], void> {
    for await (const pieces of response.batches()) {
      for (const piece of pieces) length += piece.length;
      yield pieces;
    }
  }
  const answer = await read(body()).catch((error: unknown) => {
    throw codeOf(error) === 'protocol' ? notMesos(peer, `its answer to ${call.type} cannot be decoded`) : error;
  });
  debug?.(`read the answer to ${call.type} from ${peer.url}, ${length} bytes`);
  if (length === 0) throw notMesos(peer, `its answer to ${call.type} is empty`);
  return answer;
}
