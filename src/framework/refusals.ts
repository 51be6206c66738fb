// Which calls the master, or a gateway before it, is refusing, and when each may be tried again.
import type { scheduler } from '../generated/types.js';
import { backoffMs } from '../util/async.js';
import type { MesosError } from '../util/errors.js';

export type CallType = scheduler.Call.Type;

const FIRST_RETRY_MS = 1000;
const MAX_RETRY_MS = 30_000;
/** A refusal that is not repeated in this time after its retry was due is about a call that nobody needs any more. */
const FORGOTTEN_MS = 15_000;
/** The same refusal makes one event in this time. */
const QUIET_MS = 60_000;

export interface Refusal {
  error: MesosError;
  /** How many tries in a row were refused. */
  tries: number;
  retryAt: number;
}

/** Calls that were under way together count as one try. */
export function refusedAgain(earlier: Refusal | undefined, error: MesosError, now: number): Refusal {
  if (earlier && now < earlier.retryAt) return { ...earlier, error };
  const tries = earlier?.tries ?? 0;
  return { error, tries: tries + 1, retryAt: now + backoffMs(tries, FIRST_RETRY_MS, MAX_RETRY_MS) };
}

export const isCurrent = ({ retryAt }: Refusal, now: number): boolean => now <= retryAt + FORGOTTEN_MS;

export interface RefusalListener {
  /** For a refusal that is news. */
  announce(error: MesosError): void;
  changed(): void;
}

export class Refusals {
  private readonly byCall = new Map<CallType, Refusal>();
  private readonly announced = new Map<CallType, { status: number | undefined; at: number }>();

  constructor(private readonly listener: RefusalListener) {}

  /** For `status`. */
  get summary(): string | undefined {
    return [...this.byCall.values()].map(({ error }) => error.message).join(' ') || undefined;
  }

  readonly onAnswer = (call: CallType, error?: MesosError, now = Date.now()): void => {
    if (!error) {
      if (this.byCall.size > 0 && this.byCall.delete(call)) this.listener.changed();
      return;
    }
    this.byCall.set(call, refusedAgain(this.byCall.get(call), error, now));
    this.listener.changed();
    const last = this.announced.get(call);
    if (last && last.status === error.status && now < last.at + QUIET_MS) return;
    this.announced.set(call, { status: error.status, at: now });
    this.listener.announce(error);
  };

  /** Of the first of these calls that is being refused. */
  of(...calls: readonly CallType[]): Refusal | undefined {
    return calls.map((call) => this.byCall.get(call)).find((refusal) => refusal);
  }

  /** How long the call must wait. */
  waitMs(call: CallType, now = Date.now()): number {
    return Math.max(0, (this.byCall.get(call)?.retryAt ?? 0) - now);
  }

  /** An operator who asks again may have removed the cause, and should not wait out a long backoff. */
  forget(calls: readonly CallType[]): void {
    for (const call of calls) this.onAnswer(call);
  }

  tick(now: number): void {
    for (const [call, refusal] of this.byCall) if (!isCurrent(refusal, now)) this.onAnswer(call);
  }
}
