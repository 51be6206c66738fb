// Brings the refusal of a call to the command that waits for its effect.
import { setMaxListeners } from 'node:events';
import type { Refusal } from '../../../framework/refusals.js';
import { MesosError } from '../../../util/errors.js';
import type { ActionRequest, NeededCalls } from './handler.js';

/** About five seconds of backoff, which outlasts a gateway's passing trouble. */
const PATIENCE_TRIES = 4;

export const KEEPS_TRYING = 'The daemon keeps trying.';

/** Gives a check that warns of each new refusal, and returns the error to fail with once it has lasted. */
export function refusalCheck(
  { send }: Pick<ActionRequest, 'send'>,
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
  request: ActionRequest,
  { calls, ifRefused }: NeededCalls,
  run: (request: ActionRequest) => Promise<Output>,
): Promise<Output> {
  const { changes, subscription } = request.framework;
  const refused = new AbortController();
  const check = refusalCheck(request, ifRefused ?? '');
  subscription.refusals.forget(calls);
  const stopListening = changes.listen(() => {
    const failure = check(subscription.refusals.of(...calls));
    if (failure && ifRefused !== undefined) refused.abort(failure);
  });
  const signal = AbortSignal.any([request.signal, refused.signal]);
  setMaxListeners(0, signal);
  return run({ ...request, signal }).finally(stopListening);
}
