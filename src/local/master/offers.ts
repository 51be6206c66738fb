// The life of offers and inverse offers.
import type {
  Filters,
  InverseOffer,
  MachineID,
  Offer,
  OfferID,
  Resource,
  Unavailability,
} from '../../generated/types.js';
import { hasCapability } from '../../mesos/frameworks.js';
import { nowInfo } from '../messages.js';
import { allocateTo, inOldForm } from '../resource-forms.js';
import type { Agent, Framework, Master } from './state.js';

const DEFAULT_REFUSE_SECONDS = 5;
const MAX_REFUSE_SECONDS = 365 * 86_400;

export const sameMachine = (a: MachineID, b: MachineID): boolean =>
  (a.hostname ?? '').toLowerCase() === (b.hostname ?? '').toLowerCase() && (a.ip ?? '') === (b.ip ?? '');

export const unavailabilityOf = (master: Master, machine: MachineID): Unavailability | undefined =>
  master.registry.windows.find(({ machine_ids }) => machine_ids?.some((id) => sameMachine(id, machine)))
    ?.unavailability;

export function makeOffer(
  master: Master,
  framework: Framework,
  agent: Agent,
  role: string,
  resources: Resource[],
): Offer {
  const executors = [...agent.executors.values()].filter(({ framework_id }) => framework_id?.value === framework.id);
  const offer: Offer = {
    id: master.newId('offer'),
    framework_id: { value: framework.id },
    agent_id: { value: agent.id },
    hostname: agent.info.hostname,
    url: agent.url,
    resources: allocateTo(role, resources),
    attributes: agent.info.attributes,
    domain: agent.info.domain,
    executor_ids: executors.length > 0 ? executors.map(({ executor_id }) => executor_id) : undefined,
    unavailability: unavailabilityOf(master, agent.machine),
    allocation_info: { role },
  };
  master.offers.set(offer.id.value, offer);
  agent.offers.add(offer);
  framework.timesOffered++;
  return offer;
}

export const offerAsSent = ({ info }: Framework, offer: Offer): Offer =>
  hasCapability(info, 'RESERVATION_REFINEMENT') ? offer : { ...offer, resources: offer.resources?.map(inOldForm) };

export const offersTo = (master: Master, framework: Framework): Offer[] =>
  [...master.offers.values()].filter(({ framework_id }) => framework_id.value === framework.id);

export function removeOffer(master: Master, offer: Offer): void {
  master.offers.delete(offer.id.value);
  master.agents.get(offer.agent_id.value)?.offers.delete(offer);
  master.allocator.onNextBeat();
}

export function rescindOffer(master: Master, offer: Offer): void {
  master.frameworks.get(offer.framework_id.value)?.send({ type: 'RESCIND', rescind: { offer_id: offer.id } });
  removeOffer(master, offer);
}

/** Takes back the agent's offers and inverse offers. */
export function rescindAllOn(master: Master, agent: Agent): void {
  for (const offer of agent.offers) rescindOffer(master, offer);
  for (const [frameworkId, { id }] of agent.inverseOffers) {
    const event = { type: 'RESCIND_INVERSE_OFFER', rescind_inverse_offer: { inverse_offer_id: id } } as const;
    master.frameworks.get(frameworkId)?.send(event);
  }
  agent.inverseOffers.clear();
}

function refusalMs(filters: Filters | undefined): number {
  const seconds = filters?.refuse_seconds ?? DEFAULT_REFUSE_SECONDS;
  return 1000 * (seconds >= 0 ? Math.min(seconds, MAX_REFUSE_SECONDS) : DEFAULT_REFUSE_SECONDS);
}

/** Keeps `resources`, or less, from being offered again as `offer` was. */
export function refuse(master: Master, offer: Offer, resources: Resource[], filters: Filters | undefined): void {
  const ms = refusalMs(filters);
  if (ms === 0 || resources.length === 0) return;
  master.frameworks.get(offer.framework_id.value)?.filters.push({
    agentId: offer.agent_id.value,
    role: offer.allocation_info?.role ?? '*',
    resources,
    until: Date.now() + Math.max(ms, master.settings.allocationMs),
  });
}

export function decline(master: Master, framework: Framework, ids: OfferID[], filters: Filters | undefined): void {
  for (const { value } of ids) {
    const offer = master.offers.get(value);
    if (offer?.framework_id.value !== framework.id) continue;
    removeOffer(master, offer);
    refuse(master, offer, offer.resources ?? [], filters);
  }
}

/** Asks each framework that uses, or was offered, part of an agent that is due for maintenance. */
export function makeInverseOffers(master: Master, agent: Agent): InverseOffer[] {
  const unavailability = unavailabilityOf(master, agent.machine);
  if (!unavailability) return [];
  const made: InverseOffer[] = [];
  for (const { id, subscription, inverseFilters } of master.frameworks.values()) {
    if (!subscription || agent.inverseOffers.has(id) || inverseFilters.has(agent.id)) continue;
    if (agent.used(id).length + agent.offered(id).length === 0) continue;
    const framework_id = { value: id };
    const offer = { id: master.newId('offer'), url: agent.url, framework_id, agent_id: agent.info.id, unavailability };
    agent.inverseOffers.set(id, offer);
    made.push(offer);
  }
  return made;
}

export function answerInverseOffers(
  master: Master,
  framework: Framework,
  status: 'ACCEPT' | 'DECLINE',
  { inverse_offer_ids = [], filters }: { inverse_offer_ids?: OfferID[]; filters?: Filters },
): void {
  for (const agent of master.agents.values()) {
    const offer = agent.inverseOffers.get(framework.id);
    if (!offer || !inverse_offer_ids.some(({ value }) => value === offer.id.value)) continue;
    agent.inverseOffers.delete(framework.id);
    agent.inverseAnswers.set(framework.id, { status, framework_id: offer.framework_id, timestamp: nowInfo() });
    framework.inverseFilters.set(agent.id, Date.now() + refusalMs(filters));
  }
  master.allocator.onNextBeat();
}
