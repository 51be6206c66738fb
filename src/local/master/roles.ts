// Roles, with their weights and quotas.
import type { quota, Resource, Role, WeightInfo } from '../../generated/types.js';
import { rolesOf } from '../../mesos/frameworks.js';
import { addResources, reservedRole, scalarOf, scalarResource } from '../../mesos/resources.js';
import { badRequest, refuseIf } from '../http/server.js';
import { quantityOf } from '../resource-forms.js';
import { roleProblem } from './check-framework.js';
import { rescindOffer } from './offers.js';
import { isWithinRole, lineage } from './shares.js';
import type { Master } from './state.js';

const usedBy = ({ agents }: Master, role: string): Resource[] =>
  [...agents.values()]
    .flatMap((agent) => agent.used())
    .filter(({ allocation_info }) => isWithinRole(allocation_info?.role ?? '*', role));

const clusterTotal = ({ agents }: Master): Resource[] => [...agents.values()].flatMap(({ total }) => total);

export function listRoles(master: Master): Role[] {
  const { weights, quotas } = master.registry;
  const frameworks = [...master.frameworks.values()];
  const reserved = clusterTotal(master)
    .filter(({ reservations }) => reservations)
    .map(reservedRole);
  const names = [...frameworks.flatMap(({ info }) => rolesOf(info)), ...reserved, ...weights.keys(), ...quotas.keys()];
  return [...new Set(names.flatMap(lineage))].toSorted().map((name) => ({
    name,
    weight: weights.get(name) ?? 1,
    frameworks: frameworks.filter(({ info }) => rolesOf(info).includes(name)).map(({ id }) => ({ value: id })),
    resources: addResources(usedBy(master, name).map((resource) => scalarResource(resource.name, scalarOf(resource)))),
  }));
}

export function updateWeights(master: Master, weights: WeightInfo[] = []): void {
  for (const { role = '', weight } of weights) {
    refuseIf(roleProblem(role), `Failed to validate update weights request JSON: Invalid role '${role}': `);
    if (!(weight > 0)) throw badRequest(`Invalid weight '${weight}' for role '${role}': Weights must be positive`);
  }
  for (const { role = '', weight } of weights) master.registry.weights.set(role, weight);
  const isInUse = ({ role = '' }: WeightInfo): boolean =>
    [...master.frameworks.values()].some(({ info }) => rolesOf(info).includes(role));
  if (weights.some(isInUse)) for (const offer of master.offers.values()) rescindOffer(master, offer);
}

function checkQuota(master: Master, { role, guarantees = {}, limits = {} }: quota.QuotaConfig, force: boolean): void {
  refuseIf(
    role === '*' ? "setting quota for the default '*' role is not supported" : roleProblem(role),
    "Invalid 'QuotaConfig.role': ",
  );
  for (const [name, { value }] of [...Object.entries(guarantees), ...Object.entries(limits)]) {
    if (!(value >= 0)) throw badRequest(`Invalid QuotaConfig: '${name}' must not be negative`);
  }
  for (const [name, { value }] of Object.entries(guarantees)) {
    if (value > (limits[name]?.value ?? Infinity))
      throw badRequest(`Invalid QuotaConfig: the guarantee of '${name}' is not contained within its limit`);
    if (!force && value > quantityOf(clusterTotal(master), name)) {
      throw badRequest(
        `Invalid QuotaConfig: the guarantee of '${name}' exceeds the cluster's capacity (use 'force' flag to bypass this check)`,
      );
    }
  }
  for (const [name, { value }] of Object.entries(limits)) {
    if (force || quantityOf(usedBy(master, role), name) <= value) continue;
    throw badRequest(
      `Invalid QuotaConfig: Role '${role}' is already consuming more '${name}' than the requested limit (use 'force' flag to bypass this check)`,
    );
  }
}

export function updateQuotas(master: Master, configs: quota.QuotaConfig[] = [], force = false): void {
  for (const config of configs) checkQuota(master, config, force);
  for (const config of configs) {
    const isDefault = Object.keys({ ...config.guarantees, ...config.limits }).length === 0;
    if (isDefault) master.registry.quotas.delete(config.role);
    else master.registry.quotas.set(config.role, config);
    for (const offer of isDefault ? [] : master.offers.values()) {
      if (isWithinRole(offer.allocation_info?.role ?? '*', config.role)) rescindOffer(master, offer);
    }
  }
  master.allocator.onNextBeat();
}

/** The older call, whose guarantee is also the limit. */
export function setQuota(master: Master, { role = '', guarantee = [], force }: quota.QuotaRequest): void {
  if (master.registry.quotas.has(role))
    throw badRequest(
      `Failed to validate set quota request: Cannot set quota for role '${role}' which already has quota`,
    );
  const amounts = Object.fromEntries(guarantee.map((resource) => [resource.name, { value: scalarOf(resource) }]));
  updateQuotas(master, [{ role, guarantees: amounts, limits: amounts }], force);
}

export function removeQuota(master: Master, role: string): void {
  if (!master.registry.quotas.has(role)) throw badRequest(`Failed to remove quota: Role '${role}' has no quota set`);
  updateQuotas(master, [{ role }]);
}

export function quotaStatus({ registry }: Master): quota.QuotaStatus {
  const configs = [...registry.quotas.values()];
  const infos = configs.map(({ role, guarantees = {} }) => ({
    role,
    guarantee: Object.entries(guarantees).map(([name, { value }]) => scalarResource(name, value)),
  }));
  return { infos, configs };
}
