// Roles, with their weights and quotas, and what each has.
import type { OperatorClient } from '../client/operator-client.js';
import type { quota, Resource, Value } from '../generated/types.js';
import { isRecord } from '../mesos/json.js';
import { addQuantity, quantitiesOf, type Quantities, type Quota } from '../mesos/quantities.js';
import { reservedRole } from '../mesos/resources.js';
import { lineage } from '../mesos/roles.js';
import { forEachSliced } from '../util/sliced.js';

/** Each amount includes those of the roles within it, though Mesos holds only the role itself to its limits. */
export interface RoleRecord extends Quota {
  name: string;
  weight: number;
  /** What counts against its quota: what is allocated, and what is reserved and not in use. */
  consumed: Quantities;
  /** To tasks and executors. */
  allocated: Quantities;
  offered: Quantities;
  reserved: Quantities;
  /** Those of this very role. */
  frameworkIds: string[];
}

/** Lists of resources, from which the amounts can be worked out if the master does not tell them. */
export type Holders = Record<'allocated' | 'offered' | 'agents', readonly (readonly Resource[])[]>;

const numbersIn = (value: unknown): Quantities =>
  Object.fromEntries(
    Object.entries(isRecord(value) ? value : {}).filter(
      (entry): entry is [string, number] => typeof entry[1] === 'number',
    ),
  );

/** Only `/roles` tells the amounts apart, and counts frameworks that ACLs hide. Undefined before Mesos 1.9. */
export async function readRolesEndpoint(
  operator: OperatorClient,
  signal: AbortSignal,
): Promise<RoleRecord[] | undefined> {
  const reply = await operator.getJson('/roles', { signal });
  const listed = isRecord(reply) && Array.isArray(reply['roles']) ? reply['roles'].filter(isRecord) : undefined;
  if (!listed?.every((role) => 'allocated' in role)) return undefined;
  return listed.map((role) => {
    const quota = isRecord(role['quota']) ? role['quota'] : {};
    return {
      name: String(role['name']),
      weight: Number(role['weight']),
      limits: numbersIn(quota['limit']),
      guarantees: numbersIn(quota['guarantee']),
      consumed: numbersIn(quota['consumed']),
      allocated: numbersIn(role['allocated']),
      offered: numbersIn(role['offered']),
      reserved: numbersIn(role['reserved']),
      frameworkIds: Array.isArray(role['frameworks']) ? role['frameworks'].map(String) : [],
    };
  });
}

const valuesOf = (scalars: Record<string, Value.Scalar> = {}): Quantities =>
  Object.fromEntries(Object.entries(scalars).map(([name, { value }]) => [name, value]));

/** By role. Before Mesos 1.9 there were no configs, and a guarantee was also the limit. */
export function quotasOf({ configs, infos = [] }: quota.QuotaStatus = {}): Map<string, Quota> {
  if (configs)
    return new Map(
      configs.map(({ role, limits, guarantees }) => [
        role,
        { limits: valuesOf(limits), guarantees: valuesOf(guarantees) },
      ]),
    );
  return new Map(
    infos.map(({ role = '', guarantee = [] }) => [
      role,
      { limits: quantitiesOf(guarantee), guarantees: quantitiesOf(guarantee) },
    ]),
  );
}

/** Works the amounts out as the master does for `/roles`. */
export async function readRolesByCalls(
  operator: Pick<OperatorClient, 'call'>,
  holders: Holders,
  signal: AbortSignal,
): Promise<RoleRecord[]> {
  const [listed, status] = await Promise.all([
    operator.call({ type: 'GET_ROLES' }, { signal }),
    operator.call({ type: 'GET_QUOTA' }, { signal }),
  ]);
  const quotas = quotasOf(status?.get_quota?.status);
  const roles = new Map<string, RoleRecord>();
  for (const { name, weight, frameworks = [] } of listed?.get_roles?.roles ?? []) {
    const amounts = { consumed: {}, allocated: {}, offered: {}, reserved: {} };
    const frameworkIds = frameworks.map(({ value }) => value);
    roles.set(name, { name, weight, limits: {}, guarantees: {}, ...quotas.get(name), ...amounts, frameworkIds });
  }
  const add = (
    role: string,
    amount: 'consumed' | 'allocated' | 'offered' | 'reserved',
    what: Resource,
    times = 1,
  ): void => {
    for (const each of lineage(role).flatMap((name) => roles.get(name) ?? [])) addQuantity(each[amount], what, times);
  };
  const holderOf = (resource: Resource): string => resource.allocation_info?.role ?? '*';
  for (const resource of holders.allocated.flat()) {
    add(holderOf(resource), 'allocated', resource);
    add(holderOf(resource), 'consumed', resource);
    // Its reservation is counted below.
    if (reservedRole(resource) !== '*') add(reservedRole(resource), 'consumed', resource, -1);
  }
  for (const resource of holders.offered.flat()) add(holderOf(resource), 'offered', resource);
  await forEachSliced(holders.agents, (resources) => {
    for (const resource of resources.filter((each) => reservedRole(each) !== '*')) {
      add(reservedRole(resource), 'reserved', resource);
      add(reservedRole(resource), 'consumed', resource);
    }
  });
  return [...roles.values()];
}
