import type { MapPlan, Room } from '../views/overview/map-plan.js';
import type { Overview } from '../views/overview/overview.js';

export interface OverviewQuery {
  /** An attribute, or null for none. Without it, the daemon chooses. */
  by?: string | null;
  /** As for the list of agents. */
  filter?: string;
  /** What the map must fit. Without it, every group is listed. */
  room?: Room;
  /** Does not wait for the cluster, and streams each new picture until it is cancelled. */
  follow?: boolean;
}

export interface Picture {
  overview: Overview;
  /** Null if no room was given. */
  plan: MapPlan | null;
}

/** A place on the map that the rest of the query draws. Without `cell`, the whole group. */
export interface CellQuery extends OverviewQuery {
  group: string | null;
  cell?: number;
}
