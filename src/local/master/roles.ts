// The roles that the master knows, with their weights and what they hold.
import type { Resource, Role, WeightInfo } from '../../generated/types.js';
import { rolesOf } from '../../mesos/frameworks.js';
import { reservedRole, scalarResource } from '../../mesos/resources.js';
import { isWithinRole, lineage } from '../../mesos/roles.js';
import { STANDARD_SCALARS } from '../gauges.js';
import { badRequest, refuseIf } from '../http/server.js';
import { less, amountsIn, sumOf, type Quantities } from '../quantities.js';
import { roleProblem } from './check-framework.js';
import { rescindOffer } from './offers.js';
import type { Agent, Master } from './state.js';

export const onAllAgents = ({ agents }: Master, part: (agent: Agent) => Resource[]): Resource[] =>
  [...agents.values()].flatMap(part);

export const allocatedRole = ({ allocation_info }: Pick<Resource, 'allocation_info'>): string =>
  allocation_info?.role ?? '*';

/** Each includes the role's descendants. Quota counts as consumed what is allocated or reserved. */
export function heldBy(
  master: Master,
  role: string,
): Record<'allocated' | 'offered' | 'reserved' | 'consumed', Quantities> {
  const isAllocated = (resource: Resource): boolean => isWithinRole(allocatedRole(resource), role);
  const isReserved = (resource: Resource): boolean =>
    resource.reservations !== undefined && isWithinRole(reservedRole(resource), role);
  const used = onAllAgents(master, (agent) => agent.used());
  const allocated = amountsIn(used.filter(isAllocated));
  const offered = amountsIn(onAllAgents(master, (agent) => agent.offered().filter(isAllocated)));
  const reserved = amountsIn(onAllAgents(master, ({ total }) => total.filter(isReserved)));
  const consumed = sumOf(allocated, less(reserved, amountsIn(used.filter(isReserved))));
  return { allocated, offered, reserved, consumed };
}

/** A framework stays in a role that it has left, for as long as it uses resources of that role. */
function frameworksByRole(master: Master): Map<string, string[]> {
  const members = new Map<string, string[]>();
  for (const { id, info } of master.frameworks.values()) {
    const inUse = onAllAgents(master, (agent) => agent.used(id)).map(allocatedRole);
    for (const role of new Set([...rolesOf(info), ...inUse])) members.set(role, [...(members.get(role) ?? []), id]);
  }
  return members;
}

export function knownRoles(master: Master): { name: string; weight: number; frameworks: string[] }[] {
  const { weights, quotas } = master.registry;
  const members = frameworksByRole(master);
  const reserved = onAllAgents(master, ({ total }) => total.filter(({ reservations }) => reservations));
  const names = [...members.keys(), ...reserved.map(reservedRole), ...weights.keys(), ...quotas.keys()];
  return [...new Set(names.flatMap(lineage))]
    .toSorted()
    .map((name) => ({ name, weight: weights.get(name) ?? 1, frameworks: members.get(name) ?? [] }));
}

/** GET_ROLES, which adds up what is allocated and what is offered. */
export const listRoles = (master: Master): Role[] =>
  knownRoles(master).map(({ name, weight, frameworks }) => {
    const { allocated, offered } = heldBy(master, name);
    const shown = [...sumOf(allocated, offered)].filter(([resource]) => STANDARD_SCALARS.includes(resource));
    return {
      name,
      weight,
      frameworks: frameworks.map((value) => ({ value })),
      resources: shown.map((entry) => scalarResource(...entry)),
    };
  });

/** GET /roles. */
export const rolesJson = (master: Master): object => ({
  roles: knownRoles(master).map(({ name, weight, frameworks }) => {
    const { allocated, offered, reserved, consumed } = heldBy(master, name);
    const { guarantees = [], limits = [] } = master.registry.quotas.get(name) ?? {};
    const plain = (amounts: Iterable<[string, number]>): object => Object.fromEntries(amounts);
    return {
      name,
      weight,
      quota: { role: name, guarantee: plain(guarantees), limit: plain(limits), consumed: plain(consumed) },
      resources: plain(sumOf(allocated, offered)),
      allocated: plain(allocated),
      offered: plain(offered),
      reserved: plain(reserved),
      frameworks,
    };
  }),
});

export function updateWeights(master: Master, given: WeightInfo[] = []): void {
  const failed = 'Failed to validate update weights request JSON';
  const weights = given.map(({ role = '', weight }) => ({ role: role.trim(), weight }));
  for (const { role, weight } of weights) {
    refuseIf(roleProblem(role), `${failed}: Invalid role '${role}': `);
    if (!(weight > 0))
      throw badRequest(`${failed} for role '${role}': Invalid weight '${weight}': Weights must be positive`);
  }
  for (const { role, weight } of weights) master.registry.weights.set(role, weight);
  const members = frameworksByRole(master);
  if (weights.some(({ role }) => members.has(role)))
    for (const offer of master.offers.values()) rescindOffer(master, offer);
}
