// Brings the refusal of a call to the command that waits for its effect.
import { MesosError } from '../../mesos/errors.js';
import type { CallType, Refusal } from '../refusals.js';
import type { ActionContext } from './handler.js';

/** About five seconds of backoff, which outlasts a gateway's passing trouble. */
const PATIENCE_TRIES = 4;

export interface NeededCalls {
  /** The calls, sent in the background, whose effect the action waits for. */
  calls: readonly CallType[];
  /** What goes on after the action has given up. Without it, the action only warns, and has a deadline of its own. */
  ifRefused?: string;
}

/** Gives a check that warns of each new refusal, and returns the error to fail with once it has lasted. */
export function refusalCheck(
  { send }: Pick<ActionContext, 'send'>,
  afterwards: string,
): (refusal: Refusal | undefined) => MesosError | undefined {
  let told: string | undefined;
  return (refusal) => {
    if (!refusal) return undefined;
    const { message } = refusal.error;
    if (message !== told) void send({ message: `${(told = message)} Trying again…`, warning: true });
    return refusal.tries < PATIENCE_TRIES ? undefined : new MesosError('refused', `${message} ${afterwards}`.trim());
  };
}

export async function runUnlessRefused<Output>(
  context: ActionContext,
  { calls, ifRefused }: NeededCalls,
  run: (context: ActionContext) => Promise<Output>,
): Promise<Output> {
  const { changes, subscription } = context.framework;
  const refused = new AbortController();
  const check = refusalCheck(context, ifRefused ?? '');
  subscription.refusals.forget(calls);
  const stopListening = changes.listen(() => {
    const failure = check(subscription.refusals.of(...calls));
    if (failure && ifRefused !== undefined) refused.abort(failure);
  });
  return run({ ...context, signal: AbortSignal.any([context.signal, refused.signal]) }).finally(stopListening);
}
