// What clients ask about events.
import type { Time } from '../util/time.js';
import type { EventType } from '../views/events.js';

/** With neither `after` nor `since`, every event that is kept. An event that is marked `missed` passes any filter. */
export interface EventChoice {
  /** A `seq`. */
  after?: number;
  /** Milliseconds since the epoch. For every framework, what the daemon did not see is then rebuilt. */
  since?: number;
  types?: EventType[];
  filter?: string;
  follow?: boolean;
  everyFramework?: boolean;
}

/** How far back the events go, and where they end. */
export interface EventSpan {
  /** That of the latest event. */
  seq: number;
  /** From when the daemon has what it saw. Null if our framework has no events yet. */
  seenSince: Time | null;
  /** Whether earlier events were dropped to make room. */
  dropped: boolean;
  /** For a `since` before that, the oldest state of a task that could be rebuilt. */
  rebuiltSince: Time | null;
  /** Why the cluster's events may be incomplete just now. */
  warning: string | null;
}
