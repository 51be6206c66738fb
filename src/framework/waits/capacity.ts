// The cluster as one who asks for room finds it: what each agent has free for its roles, and what quotas allow.
import type { ClusterWatch } from '../../cluster/cluster-watch.js';
import type { OfferRecord } from '../../cluster/holdings.js';
import type { AgentRecord } from '../../cluster/records.js';
import { unallocatedOn } from '../../cluster/unallocated.js';
import type { Resource } from '../../generated/types.js';
import { regionOf } from '../../mesos/domain.js';
import type { Quantities } from '../../mesos/quantities.js';
import { reservedRole } from '../../mesos/resources.js';
import { lineage } from '../../mesos/roles.js';
import { forEachSliced } from '../../util/sliced.js';
import { addCharge, chargedFor, QuotaBudget } from './quota-budget.js';

export interface Capacity {
  /** Without those that are gone for good. */
  agents: AgentRecord[];
  roles: readonly string[];
  homeRegion: string | undefined;
  budget: QuotaBudget;
  unallocatedOn: typeof unallocatedOn;
  /** Those to other frameworks. */
  offersOn(agent: AgentRecord): readonly OfferRecord[];
  frameworkName: (id: string) => string;
}

/** A role may use what is reserved for it, or for a role that it lies within. */
export function usableBy(role: string, resources: Resource[]): Resource[] {
  const mayUse = (each: Resource): boolean => reservedRole(each) === '*' || lineage(role).includes(reservedRole(each));
  return resources.every(mayUse) ? resources : resources.filter(mayUse);
}

/** Asks the master for all that `capacityOf` reads. With `quick` it does not wait for the answers. */
export async function refreshCapacity({ holdings, answers }: ClusterWatch, quick: boolean): Promise<void> {
  await Promise.all([
    holdings.refresh(quick),
    answers.markMaintenance(quick),
    answers.ask('GET_MASTER', quick).catch(() => {}),
  ]);
}

export async function capacityOf(
  cluster: ClusterWatch,
  { roles, frameworkId }: { roles: readonly string[]; frameworkId: string | undefined },
): Promise<Capacity> {
  const { holdings, state } = cluster;
  const agents = [...state.agents.byId.values()].filter((agent) => agent.state !== 'gone');

  // The master counts agents that make no offers too, as long as it has not given them up.
  const unreserved: Quantities = {};
  const guaranteed = new Set([...holdings.roles.values()].flatMap(({ guarantees }) => Object.keys(guarantees)));
  const counted = guaranteed.size > 0 ? agents : [];
  await forEachSliced(
    counted.filter((agent) => agent.state !== 'unreachable' && !agent.recovered),
    (agent) => addCharge(unreserved, chargedFor(unallocatedOn(agent, ({ name }) => guaranteed.has(name)))),
  );

  const ownOffers = new Map<string, Quantities>();
  for (const { role, resources } of holdings.offersOf(frameworkId ?? ''))
    ownOffers.set(role, addCharge(ownOffers.get(role) ?? {}, chargedFor(resources)));
  return {
    agents,
    roles,
    homeRegion: regionOf((await cluster.answers.ask('GET_MASTER', true))?.get_master?.master_info),
    budget: new QuotaBudget(holdings.roles, (role) => ownOffers.get(role) ?? {}, unreserved),
    unallocatedOn,
    offersOn: (agent) => holdings.offersOn(agent.id).filter((offer) => offer.frameworkId !== frameworkId),
    frameworkName: state.frameworkName,
  };
}
