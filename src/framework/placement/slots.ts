import type { AgentRecord } from '../../cluster/records.js';
import type { Offer, Resource } from '../../generated/types.js';
import { maintenanceStart, roleOf } from '../../mesos/offers.js';
import { addResources, isEmptyResource } from '../../mesos/resources.js';
import type { AgentFacts } from './constraints.js';
import type { FailureSink } from './failures.js';

/** What one accept can spend: the offers of one agent to one role. */
export interface Slot extends AgentFacts {
  agentId: string;
  offerIds: string[];
  /** Shrinks as tasks are placed. */
  rest: Resource[];
  executorIds: string[];
  /** What each shared executor got that was placed here, and so has yet to start. */
  newExecutors?: Map<string, Resource[]>;
  /** Who was given a shared volume here. */
  sharedBy?: 'tasks' | 'group';
  maintenanceAt?: number;
  hasGpus: boolean;
}

export const hasGpus = (resources: readonly Resource[]): boolean =>
  resources.some((resource) => resource.name === 'gpus' && !isEmptyResource(resource));

/** For asking what an agent could take, with no offer from it. */
export const slotOn = (agent: AgentRecord, rest: Resource[]): Slot => ({
  agentId: agent.id,
  hostname: agent.hostname ?? agent.id,
  attributes: agent.attributes,
  domain: agent.domain,
  maintenanceAt: agent.maintenanceAt,
  offerIds: [],
  executorIds: [],
  hasGpus: hasGpus(agent.resources),
  rest,
});

/** For a placement whose reasons nobody reads. */
export const UNHEARD: FailureSink = { set() {} };

/** Agents with no maintenance ahead come first. */
export function joinOffers(offers: Iterable<Offer>, now: number): Slot[] {
  const slots = new Map<string, Slot>();
  for (const offer of offers) {
    const key = `${offer.agent_id.value} ${roleOf(offer)}`;
    const earlier = slots.get(key);
    const { hostname, attributes, domain, resources = [] } = offer;
    slots.set(key, {
      hostname,
      attributes,
      domain,
      agentId: offer.agent_id.value,
      offerIds: [...(earlier?.offerIds ?? []), offer.id.value],
      rest: earlier ? addResources(earlier.rest, resources) : resources,
      executorIds: offer.executor_ids?.map(({ value }) => value) ?? [],
      maintenanceAt: maintenanceStart(offer, now),
      hasGpus: earlier?.hasGpus === true || hasGpus(resources),
    });
  }
  const latest = Number.MAX_SAFE_INTEGER;
  return [...slots.values()].sort((a, b) => (b.maintenanceAt ?? latest) - (a.maintenanceAt ?? latest));
}
