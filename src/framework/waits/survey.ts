// Counts what keeps a job's next instance from each agent of the cluster.
import type { AgentRecord } from '../../cluster/records.js';
import type { Quantities } from '../../mesos/quantities.js';
import { forEachSliced } from '../../util/sliced.js';
import type { ReasonKind } from '../../views/reasons.js';
import { partsOf } from '../placement/demand.js';
import { kindOfShortage, type Shortage } from '../placement/failures.js';
import type { PlacementRequest } from '../placement/place.js';
import type { Capacity } from './capacity.js';
import { chargedFor, type QuotaBlock } from './quota-budget.js';
import { Examiner, type Verdict } from './verdict.js';

/** The agents that one obstacle holds for. */
export interface Tally {
  kind: ReasonKind;
  /** That of the first of them. */
  verdict: Exclude<Verdict, { kind: 'fits' }>;
  agents: AgentRecord[];
  /** For each resource that falls short, the agent that comes closest. */
  closest: Map<string, { shortage: Shortage; agent: AgentRecord }>;
  /** The roles that they are reserved for, or the frameworks that they are on offer to. */
  holders: Set<string>;
  /** When we first saw the oldest of those offers. */
  offeredSince: number;
}

export interface Survey {
  total: number;
  /** Those with room, whatever the quota. */
  fitting: AgentRecord[];
  /** Set if it keeps the instance from all the room that there is. */
  quota: QuotaBlock | undefined;
  /** The one that is nearest to a fit comes first, and then the largest. */
  tallies: Tally[];
  /** What one instance takes. */
  needs: Quantities;
}

/** An obstacle decides if no agent has one before it: whoever removes it has a place. */
const NEAREST_FIRST = ['offered', 'avoided', 'reserved', 'maintenance', 'too_full', 'agent_state', 'too_small'];

function kindOf(verdict: Tally['verdict']): ReasonKind {
  if (verdict.kind === 'rule') return verdict.failure.kind;
  if (verdict.kind === 'state') return 'agent_state';
  if (!('shortage' in verdict)) return verdict.kind;
  return kindOfShortage(verdict.shortage.resource);
}

function keyOf(verdict: Tally['verdict']): string {
  if (verdict.kind === 'rule') return verdict.failure.one;
  if (verdict.kind === 'state') return verdict.state;
  if (!('shortage' in verdict)) return verdict.kind;
  const { needs, has } = verdict.shortage;
  return `${verdict.kind} ${has === undefined ? needs : kindOf(verdict)}`;
}

function distanceOf({ kind, verdict }: Tally): number {
  const at = NEAREST_FIRST.indexOf('shortage' in verdict ? verdict.kind : kind);
  return at < 0 ? NEAREST_FIRST.length : at;
}

function add(tally: Tally, verdict: Tally['verdict'], agent: AgentRecord): void {
  tally.agents.push(agent);
  if (verdict.kind === 'reserved') for (const role of verdict.roles) tally.holders.add(role);
  if (verdict.kind === 'offered')
    for (const { frameworkId, firstSeenAt } of verdict.offers) {
      tally.holders.add(frameworkId);
      tally.offeredSince = Math.min(tally.offeredSince, firstSeenAt);
    }
  if ('shortage' in verdict) {
    const { shortage } = verdict;
    if ((shortage.has ?? 0) > (tally.closest.get(shortage.resource)?.shortage.has ?? -1))
      tally.closest.set(shortage.resource, { shortage, agent });
  }
}

export async function survey(capacity: Capacity, request: PlacementRequest): Promise<Survey> {
  const { agent: only } = request;
  const agents = capacity.agents.filter(({ id, hostname }) => only === undefined || only === id || only === hostname);
  const examiner = new Examiner(capacity, request);
  const fitting: AgentRecord[] = [];
  const tallies = new Map<string, Tally>();
  const quotas = { blocking: undefined as QuotaBlock | undefined, someRoomIsOpen: false };
  const visit = (agent: AgentRecord): void => {
    const verdict = examiner.verdictOn(agent);
    if ('quota' in verdict && verdict.quota) quotas.blocking ??= verdict.quota;
    else if ('quota' in verdict) quotas.someRoomIsOpen = true;
    if (verdict.kind === 'fits') return void fitting.push(agent);
    const key = keyOf(verdict);
    const tally = tallies.get(key) ?? {
      kind: kindOf(verdict),
      verdict,
      agents: [],
      closest: new Map(),
      holders: new Set(),
      offeredSince: Infinity,
    };
    add(tally, verdict, agent);
    tallies.set(key, tally);
  };
  await forEachSliced(agents, visit);

  const needs = chargedFor(partsOf(examiner.demand, [], true).flatMap(({ resources }) => resources));
  const blocks = capacity.roles.map((role) => capacity.budget.blocking(role, needs));
  const quota = quotas.blocking ?? (blocks.every(Boolean) ? blocks[0] : undefined);
  const bySize = [...tallies.values()].sort((a, b) => b.agents.length - a.agents.length);
  const [nearest] = bySize.toSorted((a, b) => distanceOf(a) - distanceOf(b));
  const ordered = nearest && fitting.length === 0 ? [nearest, ...bySize.filter((each) => each !== nearest)] : bySize;
  return { total: agents.length, fitting, quota: quotas.someRoomIsOpen ? undefined : quota, tallies: ordered, needs };
}
