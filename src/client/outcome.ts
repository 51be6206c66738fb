// What became of a call that failed.
import { MesosError } from '../util/errors.js';

/** Whether a master or a gateway answered, rather than the connection failing. */
export const hasStatus = (error: unknown): error is MesosError & { status: number } =>
  error instanceof MesosError && error.status !== undefined;

/**
 * `refused` means that it surely had no effect. A gateway may answer 5xx after it has passed the call on, and the calls
 * on a connection that breaks share one error, whether they had left or not.
 */
export const outcomeOf = (error: unknown): 'refused' | 'unknown' =>
  hasStatus(error) && error.status < 500 ? 'refused' : 'unknown';

export const isTooLarge = (error: unknown): error is MesosError => hasStatus(error) && error.status === 413;

/** Sends a call that names many items, and in halves if it is too large. */
export async function sendInParts<Item>(items: Item[], send: (part: Item[]) => Promise<void>): Promise<void> {
  try {
    await send(items);
  } catch (error) {
    if (!isTooLarge(error) || items.length < 2) throw error;
    const half = Math.ceil(items.length / 2);
    await sendInParts(items.slice(0, half), send);
    await sendInParts(items.slice(half), send);
  }
}
