import type { Quantities, Quota } from '../mesos/quantities.js';

interface QuotaChange {
  role: string;
  /** Goes ahead although the role has more than the limit, or the cluster less than all guarantees. */
  force?: boolean;
  /** The quota that was shown in the question. If the role has another by now, nothing is done. */
  before?: Quota;
}

interface QuotaChanged {
  role: string;
  before: Quota;
  after: Quota;
  message: string;
}

export interface QuotaActions {
  /** Keeps the limits and guarantees that it does not name. */
  setQuota: { input: QuotaChange & { limits?: Quantities; guarantees?: Quantities }; output: QuotaChanged };
  /** The limits and guarantees of these resources, or without `names` of all. */
  removeQuota: { input: QuotaChange & { names?: string[] }; output: QuotaChanged };
}
