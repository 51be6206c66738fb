import { MesosError } from '../../util/errors.js';

const TIMEOUT_MS = 8000;

/** Gives up on a server that is silent. `who` starts the sentence that says so. */
export async function patiently<T>(
  who: string,
  signal: AbortSignal,
  asking: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  // Not AbortSignal.any, which on Node 20 keeps a little of each signal for as long as the longest-lived one.
  const limit = new AbortController();
  const cancel = (): void => limit.abort(signal.reason);
  const timer = setTimeout(() => limit.abort(new MesosError('unreachable', `${who} does not answer.`)), TIMEOUT_MS);
  signal.addEventListener('abort', cancel);
  if (signal.aborted) cancel();
  try {
    return await asking(limit.signal);
  } finally {
    clearTimeout(timer);
    signal.removeEventListener('abort', cancel);
  }
}
