// What keeps a job's next instance from one agent, as far as the whole cluster's state shows.
import type { OfferRecord } from '../../cluster/holdings.js';
import type { AgentRecord } from '../../cluster/records.js';
import type { Resource } from '../../generated/types.js';
import type { Quantities } from '../../mesos/quantities.js';
import { reservedRole, unusedResources } from '../../mesos/resources.js';
import type { AgentState } from '../../views/agents.js';
import { cutInstance, demandOf, partsOf, type InstanceDemand } from '../placement/demand.js';
import { shortage, type PlacementFailure, type Shortage } from '../placement/failures.js';
import { judge, type PlacementRequest } from '../placement/place.js';
import { slotOn, type Slot } from '../placement/slots.js';
import { usableBy, type Capacity } from './capacity.js';
import { chargedFor, heldBy, type QuotaBlock } from './quota-budget.js';

export type Verdict =
  /** `quota` is set if a quota would keep the room from being offered. */
  | { kind: 'fits'; quota: QuotaBlock | undefined }
  | { kind: 'offered'; quota: QuotaBlock | undefined; offers: readonly OfferRecord[] }
  | { kind: 'reserved'; roles: string[] }
  | { kind: 'state'; state: AgentState }
  | { kind: 'too_full' | 'too_small'; shortage: Shortage }
  | { kind: 'rule'; failure: Exclude<PlacementFailure, Shortage> };

/** From the nearest to a fit to the farthest. */
const AMONG_ROLES: Verdict['kind'][] = ['fits', 'offered', 'too_full', 'reserved'];

const distance = (verdict: Verdict): number =>
  AMONG_ROLES.indexOf(verdict.kind) + ('quota' in verdict && verdict.quota ? 1.5 : 0);

export class Examiner {
  readonly demand: InstanceDemand;
  private readonly admits: (slot: Slot) => boolean;
  private failure: (() => PlacementFailure) | undefined;
  /** Agents that are alike share their lists. */
  private readonly cuts = new WeakMap<Resource[], Shortage | { charge: Quantities }>();

  constructor(
    private readonly capacity: Capacity,
    private readonly request: PlacementRequest,
  ) {
    this.demand = demandOf(request.spec, capacity.roles);
    this.admits = judge(
      { ...request, homeRegion: request.homeRegion ?? capacity.homeRegion },
      { set: (_, failure) => (this.failure = failure) },
    );
  }

  /** What can never change comes first, so that nobody mends a thing that would not help. */
  verdictOn(agent: AgentRecord): Verdict {
    const whole = slotOn(agent, agent.resources);
    const failure = this.refusal({ ...whole, maintenanceAt: undefined });
    if (failure && 'one' in failure && failure.kind === 'constraint') return { kind: 'rule', failure };
    // Of an agent that was lost before we looked, nothing is known.
    if (failure && 'needs' in failure && agent.resources.length > 0) return { kind: 'too_small', shortage: failure };
    if (agent.state !== 'active') return { kind: 'state', state: agent.state };
    const passing = failure ?? (agent.maintenanceAt === undefined ? undefined : this.refusal(whole));
    if (passing && 'one' in passing) return { kind: 'rule', failure: passing };
    return this.capacity.roles
      .map((role) => this.roomFor(role, agent))
      .reduce((best, next) => (distance(next) < distance(best) ? next : best));
  }

  private refusal(slot: Slot): PlacementFailure | undefined {
    this.failure = undefined;
    return this.admits(slot) ? undefined : (this.failure as (() => PlacementFailure) | undefined)?.();
  }

  private roomFor(role: string, agent: AgentRecord): Verdict {
    const { capacity } = this;
    const unallocated = capacity.unallocatedOn(agent);
    const usable = usableBy(role, unallocated);
    const cut = this.cut(usable);
    if ('needs' in cut) {
      const open = usableBy(role, agent.resources);
      const isReserved = open !== agent.resources && ('needs' in this.cut(open) || 'charge' in this.cut(unallocated));
      if (!isReserved) return { kind: 'too_full', shortage: cut };
      const closed = agent.resources.filter((resource) => resource.name === cut.resource && !open.includes(resource));
      return { kind: 'reserved', roles: [...new Set(closed.map(reservedRole))] };
    }
    const quota = capacity.budget.blocking(role, cut.charge);
    const offers = capacity.offersOn(agent);
    const offered = offers.flatMap(({ resources }) => resources);
    const isTaken = offers.length > 0 && 'needs' in this.cut(unusedResources(usable, offered));
    return isTaken ? { kind: 'offered', quota, offers } : { kind: 'fits', quota };
  }

  private cut(resources: Resource[]): Shortage | { charge: Quantities } {
    let known = this.cuts.get(resources);
    if (known) return known;
    const cut = cutInstance(this.request.spec, this.demand, resources, undefined);
    known =
      typeof cut === 'string'
        ? shortage(cut, partsOf(this.demand, resources, true), resources)
        : { charge: chargedFor(heldBy(cut.share)) };
    this.cuts.set(resources, known);
    return known;
  }
}
