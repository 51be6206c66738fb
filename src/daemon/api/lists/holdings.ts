// The rows that say who has what: of roles, reservations, every framework's offers, and what agents have left.
import type { OfferRecord } from '../../../cluster/holdings.js';
import { isLost, type AgentRecord } from '../../../cluster/records.js';
import { summaryOf } from '../../../cluster/task-record.js';
import { allocationsOn, unallocatedOn } from '../../../cluster/unallocated.js';
import type { Framework } from '../../../framework/framework.js';
import type { Resource } from '../../../generated/types.js';
import {
  summarizeAttributes,
  summarizeByRole,
  summarizeResources,
  type ResourceSummary,
} from '../../../mesos/resource-summary.js';
import { addResources, reservedRole, unusedResources } from '../../../mesos/resources.js';
import type { ListQuery } from '../../../rpc/queries.js';
import { mapSliced } from '../../../util/sliced.js';
import { isoTime, timeOrNull } from '../../../util/time.js';
import type { AgentRow } from '../../../views/agents.js';
import type { OfferRow } from '../../../views/offers.js';
import type { ReservationRow } from '../../../views/reservations.js';
import type { RoleRow } from '../../../views/roles.js';
import type { Remarks } from './row-source.js';

const isReserved = (resource: Resource): boolean => reservedRole(resource) !== '*';

/** The older endpoints do not say which part of an offer is reserved, so only amounts can be compared. */
const amountsOf = (resources: readonly Resource[]): Resource[] =>
  resources.map(({ name, type, scalar, ranges, set }) => ({ name, type, scalar, ranges, set }));

export const offeredOn = ({ cluster }: Framework, agent: AgentRecord): Resource[] =>
  cluster.holdings.offersOn(agent.id).flatMap((offer) => offer.resources);

export const reservedOn = (agent: AgentRecord): Resource[] =>
  isLost(agent.state) ? [] : agent.resources.filter(isReserved);

/** What is neither used nor on offer. A scalar that is all taken is 0. */
export function freeOn(framework: Framework, agent: AgentRecord): ResourceSummary {
  if (isLost(agent.state) || agent.recovered) return {};
  const [unallocated, offered] = [unallocatedOn(agent), offeredOn(framework, agent)];
  const none = agent.resources.flatMap(({ name, scalar }) => (scalar ? [[name, 0] as const] : []));
  const free = offered.length === 0 ? unallocated : unusedResources(amountsOf(unallocated), amountsOf(offered));
  return { ...Object.fromEntries(none), ...summaryOf(free) };
}

export function listedAgentRow(framework: Framework, agent: AgentRecord): AgentRow {
  const reserved = reservedOn(agent);
  const known = framework.cluster.holdings.knowsOffers;
  return {
    ...framework.agentRow(agent),
    offered: known ? summarizeResources(offeredOn(framework, agent)) : null,
    reserved: summarizeResources(reserved),
    reserved_by_role: summarizeByRole(reserved),
    free: known ? freeOn(framework, agent) : null,
  };
}

export function anyOfferRow({ cluster, offers }: Framework, offer: OfferRecord): OfferRow {
  const agent = cluster.state.agents.byId.get(offer.agentId);
  return {
    id: offer.id,
    agent_id: offer.agentId,
    hostname: agent?.hostname ?? offer.agentId,
    role: offer.role,
    resources: summaryOf(offer.resources),
    resources_by_role: summarizeByRole(offer.resources),
    attributes: summarizeAttributes(agent?.attributes),
    expires_at: timeOrNull(offers.pool.held.get(offer.id)?.expiresAt),
    maintenance_at: timeOrNull(agent?.maintenanceAt),
    framework_id: offer.frameworkId,
    framework: cluster.state.frameworkName(offer.frameworkId),
    first_seen_at: isoTime(offer.firstSeenAt),
  };
}

export async function offerRows(framework: Framework, query: ListQuery, remarks: Remarks): Promise<OfferRow[]> {
  const { holdings, answers } = framework.cluster;
  if (!query.everyFramework) return framework.offers.pool.rows;
  const quick = query.quick === true;
  await Promise.all([holdings.refreshOffers(quick), answers.markMaintenance(quick)]);
  if (holdings.failures.offers) throw holdings.failures.offers;
  remarks.warnings.push(...holdings.gapsInOffers);
  return mapSliced(holdings.offers, (offer) => anyOfferRow(framework, offer));
}

export async function roleRows({ cluster }: Framework, query: ListQuery, remarks: Remarks): Promise<RoleRow[]> {
  const { holdings, state } = cluster;
  await holdings.refresh(query.quick === true);
  if (holdings.failures.roles) throw holdings.failures.roles;
  remarks.warnings.push(...holdings.gapsInRoles);
  return [...holdings.roles.values()].map(({ frameworkIds, ...role }) => ({
    ...role,
    framework_ids: frameworkIds,
    frameworks: frameworkIds.map(state.frameworkName),
  }));
}

function reservationsOn(agent: AgentRecord): ReservationRow[] {
  const reserved = reservedOn(agent);
  if (reserved.length === 0) return [];
  const used = summarizeByRole(addResources(...allocationsOn(agent)));
  return Object.entries(summarizeByRole(reserved)).map(([role, resources]) => {
    const ofRole = reserved.filter((resource) => reservedRole(resource) === role);
    const dynamic = ofRole.flatMap(({ reservations, reservation }) => {
      const last = reservations?.at(-1);
      return last?.type === 'STATIC' ? [] : (last ?? reservation ?? []);
    });
    return {
      agent_id: agent.id,
      hostname: agent.hostname ?? null,
      role,
      type: dynamic.length === 0 ? 'static' : dynamic.length === ofRole.length ? 'dynamic' : 'mixed',
      principals: [...new Set(dynamic.flatMap(({ principal }) => principal || []))],
      resources,
      used: (Object.hasOwn(used, role) && used[role]) || {},
    };
  });
}

export async function reservationRows(
  { cluster }: Framework,
  query: ListQuery,
  remarks: Remarks,
): Promise<ReservationRow[]> {
  await cluster.holdings.refresh(query.quick === true);
  if (cluster.holdings.failures.reservations) throw cluster.holdings.failures.reservations;
  remarks.warnings.push(...cluster.holdings.gapsInReservations);
  return (await mapSliced([...cluster.state.agents.byId.values()], reservationsOn)).flat();
}
