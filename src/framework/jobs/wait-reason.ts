// Why a job's instances have not started, and that in words.
import type { Reason } from '../../views/reasons.js';

export type WaitReason =
  | { kind: 'paused' }
  | { kind: 'refused'; message: string }
  /** What the offers that came were short of. Each message is a clause. */
  | { kind: 'no_fit'; message: string; reasons: Reason[] }
  | { kind: 'held'; reason: Reason }
  | { kind: 'no_offer'; agent: string | undefined };

const from = (agent: string | undefined): string => (agent === undefined ? '' : ` from ${agent}`);

/** A job's `waiting_for`. */
export function describeWait(reason: WaitReason): string {
  switch (reason.kind) {
    case 'paused':
      return "offers are paused; 'mesos-ts revive' resumes them";
    case 'no_offer':
      return `an offer${from(reason.agent)}`;
    case 'held':
      return reason.reason.message;
    default:
      return reason.message;
  }
}

export const waitNotice = (reason: WaitReason): string =>
  `Waiting${reason.kind === 'no_offer' ? ' for' : ':'} ${describeWait(reason)}`;

/** Why a job was given up, with no full stop. */
export const describeGivingUp = (reason: WaitReason): string =>
  reason.kind === 'no_offer' ? `no offer${from(reason.agent)} came` : describeWait(reason).replace(/\.$/, '');

/** As whole sentences. To wait for the next offer is no reason. */
export function reasonsToWait(reason: WaitReason): Reason[] {
  switch (reason.kind) {
    case 'paused':
      return [{ kind: 'suppressed', message: 'An operator has paused the taking of offers.' }];
    case 'held':
      return [reason.reason];
    case 'refused':
      return [{ kind: 'refused', message: reason.message }];
    case 'no_fit':
      return reason.reasons.map((each) => ({ ...each, message: `No offer has fitted so far (${each.message}).` }));
    case 'no_offer':
      return [];
  }
}
