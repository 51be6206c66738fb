// Asks many executors at once, and folds their replies into one value.
import { formatDuration } from '../mesos/durations.js';
import { MAX_TIMER_MS } from '../util/async.js';
import { abortError, invalid, MesosError } from '../util/errors.js';
import type { MessageChannel, MessageSource } from './channel.js';

export interface BroadcastOptions<Result> {
  initial: Result;
  /** Called in the order of the channels, whatever the order of the replies. */
  reduce: (result: Result, reply: Uint8Array, name: string) => Result;
  /** For the whole round: 30 s by default. */
  timeoutMs?: number;
  signal?: AbortSignal;
}

export interface BroadcastResult<Result> {
  /** Of the replies that came. */
  value: Result;
  /** The channels that gave no reply, and why. */
  failures: Map<string, Error>;
}

/** Sends `message` on every channel in parallel. Name the channels as you like, such as by task id. */
export async function broadcast<Result>(
  channels: Iterable<readonly [name: string, channel: MessageChannel]>,
  message: MessageSource,
  { initial, reduce, timeoutMs = 30_000, signal }: BroadcastOptions<Result>,
): Promise<BroadcastResult<Result>> {
  if (signal?.aborted) throw abortError(signal);
  // One signal for each, because a signal with many listeners is slow and makes Node print a warning.
  const requests = [...channels].map(([name, channel]) => {
    const control = new AbortController();
    return {
      name,
      control,
      reply: channel.request(message, { signal: control.signal }).catch((error: Error) => error),
    };
  });
  const stop = (): void => {
    const late = new MesosError('timeout', `No reply came within ${formatDuration(timeoutMs)}.`);
    for (const { control } of requests) control.abort(late);
  };
  const timer = setTimeout(stop, Math.min(timeoutMs, MAX_TIMER_MS));
  signal?.addEventListener('abort', stop);
  try {
    const result: BroadcastResult<Result> = { value: initial, failures: new Map() };
    for (const request of requests) {
      const reply = await request.reply;
      if (signal?.aborted) throw abortError(signal);
      if (reply instanceof Error) result.failures.set(request.name, reply);
      else result.value = reduce(result.value, reply, request.name);
    }
    return result;
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener('abort', stop);
    stop();
  }
}

/** Reads a message as a typed array, in this machine's byte order. It copies, because a message may not be aligned. */
export function toTypedArray<View>(
  type: { new (buffer: ArrayBuffer): View; BYTES_PER_ELEMENT: number },
  data: Uint8Array,
): View {
  if (data.length % type.BYTES_PER_ELEMENT !== 0) {
    throw invalid(`A message of ${data.length} bytes is not an array of ${type.BYTES_PER_ELEMENT}-byte elements.`);
  }
  return new type(new Uint8Array(data).buffer);
}
