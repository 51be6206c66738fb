import type { Offer, Resource } from '../../generated/types.js';
import { maintenanceStart, roleOf } from '../../mesos/offers.js';
import { addResources } from '../../mesos/resources.js';
import type { AgentFacts } from './constraints.js';

/** What one accept can spend: the offers of one agent to one role. */
export interface Slot extends AgentFacts {
  agentId: string;
  offerIds: string[];
  /** Shrinks as tasks are placed. */
  rest: Resource[];
  executorIds: string[];
  maintenanceAt?: number;
}

/** Agents with no maintenance ahead come first, and of those the ones with no GPUs, which other work would crowd out. */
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
    });
  }
  const latest = Number.MAX_SAFE_INTEGER;
  const gpus = (slot: Slot): number => Number(slot.rest.some(({ name }) => name === 'gpus'));
  return [...slots.values()].sort(
    (a, b) => (b.maintenanceAt ?? latest) - (a.maintenanceAt ?? latest) || gpus(a) - gpus(b),
  );
}
