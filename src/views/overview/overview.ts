// The cluster at a glance. It is also the output of `overview --json`, so a field may be added, but never removed.
import type { AgentState } from '../agents.js';

/** Some agents, summed up. */
export interface Tally {
  agents: number;
  /** How many of them are disconnected, unreachable or gone. */
  lost: number;
  states: Partial<Record<AgentState, number>>;
  tasks: number;
  /** The allocated share of cpus, memory or gpus, whichever is highest. Null if every agent is lost. */
  load: number | null;
}

export interface Cell extends Tally {
  /** A hostname, or the first and the last of several. */
  name: string;
}

export interface Group extends Tally {
  /** The attribute's value. Null for the agents that have none. */
  name: string | null;
  cells: Cell[];
}

/** `total` and `allocated` leave the lost agents out, and `lost` is what those had. */
export interface Gauge {
  total: number;
  allocated: number;
  lost: number;
}

export interface Share {
  id: string;
  name: string;
  connected: boolean;
  ours: boolean;
  tasks: number;
  used: Record<string, number>;
  /** Its share of the resource of which it has the greatest share, from 0 to 1. */
  share: number;
  dominant: string | null;
}

export interface Overview extends Tally {
  resources: Record<string, Gauge>;
  /** The greatest share comes first. */
  frameworks: Share[];
  /** The attribute that the agents are grouped by. */
  by: string | null;
  /** Those that would group them well, the best first. */
  attributes: string[];
  groups: Group[];
  /** What could not be found out, and why. */
  missing: string[];
}

export const isAway = (state: AgentState): boolean =>
  state === 'disconnected' || state === 'unreachable' || state === 'gone';

export const groupLabel = (name: string | null, by: string | null): string => name ?? (by === null ? 'all' : '(none)');
