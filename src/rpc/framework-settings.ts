// What `start` sets, and the journal keeps.
export interface FrameworkSettings {
  roles: string[];
  user: string;
  failoverTimeoutMs: number;
  holdMs: number;
  maxOffers: number;
  /** Where agents fetch the built-in executor, if they cannot reach the daemon. */
  executorUri?: string;
}
