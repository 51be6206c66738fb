// What keeps a job's next instance from one agent, as far as the whole cluster's state shows.
import type { OfferRecord } from '../../cluster/holdings.js';
import type { AgentRecord } from '../../cluster/records.js';
import type { Resource } from '../../generated/types.js';
import type { Quantities } from '../../mesos/quantities.js';
import { isEmptyResource, reservedRole, unusedResources } from '../../mesos/resources.js';
import type { AgentState } from '../../views/agents.js';
import { cutInstance, demandOf, partsOf, type InstanceDemand } from '../placement/demand.js';
import { shortage, type RuleFailure, type Shortage } from '../placement/failures.js';
import { objections, type PlacementRequest } from '../placement/place.js';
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
  | { kind: 'rule'; failure: RuleFailure };

type Cut = Shortage | { charge: Quantities };

/** From the nearest to a fit to the farthest. */
const AMONG_ROLES: Verdict['kind'][] = ['fits', 'offered', 'too_full', 'reserved'];

const distance = (verdict: Verdict): number =>
  AMONG_ROLES.indexOf(verdict.kind) + ('quota' in verdict && verdict.quota ? 1.5 : 0);

export class Examiner {
  readonly demand: InstanceDemand;
  private readonly objectionTo: (slot: Slot) => RuleFailure | undefined;
  private readonly isWanted: (resource: Resource) => boolean;
  /** Agents of one shape share the list of all that they have. */
  private readonly cutsOfWhole = new Map<Resource[], Cut>();

  constructor(
    private readonly capacity: Capacity,
    private readonly request: PlacementRequest,
  ) {
    this.demand = demandOf(request.spec, capacity.roles);
    const { main, sidecars, executor } = this.demand;
    const wanted = [main, ...sidecars, executor].flatMap((part) => part?.resources ?? []);
    const names = new Set(wanted.filter((resource) => !isEmptyResource(resource)).map(({ name }) => name));
    if (main.anyPorts) names.add('ports');
    this.isWanted = ({ name }) => names.has(name);
    this.objectionTo = objections({ ...request, homeRegion: request.homeRegion ?? capacity.homeRegion });
  }

  /** What can never change comes first, so that nobody mends a thing that would not help. */
  verdictOn(agent: AgentRecord): Verdict {
    const failure = this.objectionTo(slotOn(agent, agent.resources));
    if (failure?.kind === 'constraint') return { kind: 'rule', failure };
    const whole = this.cutsOfWhole.get(agent.resources) ?? this.cut(agent.resources);
    this.cutsOfWhole.set(agent.resources, whole);
    // Of an agent that was lost before we looked, nothing is known.
    if ('needs' in whole && agent.resources.length > 0) return { kind: 'too_small', shortage: whole };
    if (agent.state !== 'active') return { kind: 'state', state: agent.state };
    if (failure) return { kind: 'rule', failure };
    const unallocated = this.capacity.unallocatedOn(agent, this.isWanted);
    return this.capacity.roles
      .map((role) => this.roomFor(role, agent, unallocated))
      .reduce((best, next) => (distance(next) < distance(best) ? next : best));
  }

  private roomFor(role: string, agent: AgentRecord, unallocated: Resource[]): Verdict {
    const { capacity } = this;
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

  private cut(resources: Resource[]): Cut {
    const cut = cutInstance(this.request.spec, this.demand, resources, undefined);
    if (typeof cut === 'string') return shortage(cut, partsOf(this.demand, resources, true), resources);
    return { charge: chargedFor(heldBy(cut.share)) };
  }
}
