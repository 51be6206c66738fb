// Decides who is offered what: dominant resource fairness, first between roles and then between frameworks.
import type { InverseOffer, Offer, OfferFilters, Resource } from '../../generated/types.js';
import { regionOf } from '../../mesos/domain.js';
import { hasCapability, rolesOf } from '../../mesos/frameworks.js';
import { containsResources, reservedRole, subtractResources, unusedResources } from '../../mesos/resources.js';
import { isWithinRole } from '../../mesos/roles.js';
import { quantityOf } from '../resource-forms.js';
import { makeInverseOffers, makeOffer, offerAsSent } from './offers.js';
import { QuotaRoom } from './quota-room.js';
import { Shares } from './shares.js';
import type { Agent, Framework, Master } from './state.js';

const MIN_ALLOCATABLE: OfferFilters.ResourceQuantities[] = [
  { quantities: { cpus: { value: 0.01 } } },
  { quantities: { mem: { value: 32 } } },
];

function mayUse({ info }: Framework, role: string, resource: Resource): boolean {
  const reservedFor = reservedRole(resource);
  if (reservedFor !== '*' && !isWithinRole(role, reservedFor)) return false;
  if (resource.revocable && !hasCapability(info, 'REVOCABLE_RESOURCES')) return false;
  if (resource.shared && !hasCapability(info, 'SHARED_RESOURCES')) return false;
  return (resource.reservations?.length ?? 0) < 2 || hasCapability(info, 'RESERVATION_REFINEMENT');
}

function isWorthOffering({ info }: Framework, role: string, resources: Resource[]): boolean {
  const least = info.offer_filters?.[role]?.min_allocatable_resources;
  const choices = least ? (least.quantities ?? []) : MIN_ALLOCATABLE;
  const isMet = ({ quantities = {} }: OfferFilters.ResourceQuantities): boolean =>
    Object.entries(quantities).every(([name, { value }]) => quantityOf(resources, name) >= value);
  return resources.length > 0 && (choices.length === 0 || choices.some(isMet));
}

function wantsAgent(master: Master, framework: Framework, role: string, agent: Agent): boolean {
  // Machines with GPUs are kept for the frameworks that can use them.
  if (quantityOf(agent.total, 'gpus') > 0 && !hasCapability(framework.info, 'GPU_RESOURCES')) return false;
  const [region, home] = [agent.info, master.info].map(regionOf);
  if (region !== undefined && region !== home && !hasCapability(framework.info, 'REGION_AWARE')) return false;
  return framework.agentTests.get(role)?.(agent.info) ?? true;
}

/** What one round of offers works with. */
interface Round {
  master: Master;
  frameworks: Framework[];
  shares: Shares;
  quota: QuotaRoom;
}

export function allocate(master: Master): void {
  const frameworks = [...master.frameworks.values()].filter(({ subscription }) => subscription);
  const agents = [...master.agents.values()].filter((agent) => master.isActive(agent));
  for (const framework of frameworks) expireFilters(master, framework);

  const round = { master, frameworks, shares: new Shares(master), quota: new QuotaRoom(master) };
  const hasGuarantees = [...master.registry.quotas.values()].some(({ guarantees }) => guarantees.size > 0);
  const offers = [
    ...(hasGuarantees ? agents.flatMap((agent) => offerAgent(round, agent, 'guarantees')) : []),
    ...agents.flatMap((agent) => offerAgent(round, agent, 'anyone')),
  ];
  const inverseOffers = agents.flatMap((agent) => makeInverseOffers(master, agent));
  for (const framework of frameworks) {
    const isTheirs = ({ framework_id }: Offer | InverseOffer): boolean => framework_id.value === framework.id;
    const theirs = offers.filter(isTheirs).map((offer) => offerAsSent(framework, offer));
    if (theirs.length > 0) framework.send({ type: 'OFFERS', offers: { offers: theirs } });
    const inverse_offers = inverseOffers.filter(isTheirs);
    if (inverse_offers.length > 0) framework.send({ type: 'INVERSE_OFFERS', inverse_offers: { inverse_offers } });
  }
}

function expireFilters(master: Master, framework: Framework): void {
  const now = Date.now();
  framework.filters = framework.filters.filter(({ until }) => until > now);
  for (const { until } of framework.filters) master.allocator.onNextBeat(until);
  for (const [agentId, until] of framework.inverseFilters) {
    if (until > now) master.allocator.onNextBeat(until);
    else framework.inverseFilters.delete(agentId);
  }
}

function offerAgent(
  { master, frameworks, shares, quota }: Round,
  agent: Agent,
  stage: 'guarantees' | 'anyone',
): Offer[] {
  const candidates = frameworks.flatMap((framework) =>
    rolesOf(framework.info)
      .filter((role) => !framework.suppressed.has(role) && wantsAgent(master, framework, role, agent))
      .map((role) => ({ framework, role })),
  );
  if (candidates.length === 0) return [];

  const offers: Offer[] = [];
  let free = unusedResources(agent.total, [...agent.used(), ...agent.offered()]);
  for (const { framework, role } of shares.neediestFirst(candidates)) {
    const usable = free.filter((resource) => mayUse(framework, role, resource));
    if (stage === 'guarantees' && !quota.isOwed(role, usable)) continue;
    const resources = quota.trim(role, usable);
    const refused = framework.filters.some(
      (filter) => filter.agentId === agent.id && filter.role === role && containsResources(filter.resources, resources),
    );
    if (refused || !isWorthOffering(framework, role, resources)) continue;
    const offer = makeOffer(master, framework, agent, role, resources);
    offers.push(offer);
    shares.add(framework.id, offer.resources ?? []);
    quota.charge(role, resources);
    free = subtractResources(free, resources);
  }
  return offers;
}
