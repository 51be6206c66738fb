import type { Offer, Resource } from '../../generated/types.js';
import { fromNanoseconds } from '../../mesos/durations.js';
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

export const roleOf = (offer: Offer): string => offer.allocation_info?.role ?? '*';

/** When the agent's maintenance begins, unless it is over. */
export function maintenanceStart({ unavailability }: Pick<Offer, 'unavailability'>, now: number): number | undefined {
  if (!unavailability) return undefined;
  const start = fromNanoseconds(unavailability.start);
  return unavailability.duration && start + fromNanoseconds(unavailability.duration) < now ? undefined : start;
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
