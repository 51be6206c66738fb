// The operator's calls on quota. The allocator enforces it.
import type { quota, Value } from '../../generated/types.js';
import { scalarResource } from '../../mesos/resources.js';
import { isWithinRole } from '../../mesos/roles.js';
import { badRequest, Refusal, refuseIf } from '../http/server.js';
import { covers, inOrder, isWithin, less, amountsIn, quantitiesText, sumOf, type Quantities } from '../quantities.js';
import { roleProblem } from './check-framework.js';
import { rescindOffer } from './offers.js';
import { allocatedRole, heldBy, onAllAgents } from './roles.js';
import type { Master, Quota } from './state.js';

const INVALID = 'Invalid QuotaConfig: ';
const USE_FORCE = "(use 'force' flag to bypass this check)";

type Amounts = Record<string, Value.Scalar>;

const entriesOf = (amounts: Amounts = {}): [string, number][] =>
  Object.entries(amounts).map(([name, { value }]) => [name, value]);

const amountsOf = (quantities: Quantities): Amounts =>
  Object.fromEntries([...quantities].map(([name, value]) => [name, { value }]));

function checkAmounts(kind: 'guarantee' | 'limit', amounts: Amounts | undefined): void {
  for (const [name, value] of entriesOf(amounts)) {
    const cited = `{'${name}': ${value}}`;
    const [most, inWords] = name === 'mem' || name === 'disk' ? [2 ** 40, '1 exabyte'] : [1e12, '1 trillion'];
    if (value > most) {
      throw badRequest(
        `${INVALID}Invalid 'QuotaConfig.${kind}s': ${cited} is invalid: values greater than ${inWords} (${most}) are not supported`,
      );
    }
    if (value >= 0) continue;
    const what = Number.isNaN(value) ? 'NaN' : 'Negative values';
    throw badRequest(`${INVALID}Invalid ${kind} configuration ${cited}: ${what} not supported`);
  }
}

function readQuota(config: quota.QuotaConfig): Quota {
  if (config.role.includes('/'))
    throw badRequest(`Updating quota on nested role '${config.role}' is not supported yet`);
  refuseIf(roleProblem(config.role), `${INVALID}Invalid 'QuotaConfig.role': `);
  checkAmounts('guarantee', config.guarantees);
  checkAmounts('limit', config.limits);
  const [guarantees, limits] = [sumOf(entriesOf(config.guarantees)), inOrder(entriesOf(config.limits))];
  if (isWithin(limits, guarantees)) return { guarantees, limits };
  const cite = (amounts: Quantities): string => `{ ${[...amounts].map((entry) => entry.join(': ')).join(', ')} }`;
  throw badRequest(
    `${INVALID}'QuotaConfig.guarantees' ${cite(guarantees)} is not contained within the 'QuotaConfig.limits' ${cite(limits)}`,
  );
}

/** All guarantees count, so one that was forced stands in the way of every later change. */
function overcommitment(master: Master, changes: [string, Quota][]): string | undefined {
  const quotas = [...new Map([...master.registry.quotas, ...changes]).values()];
  const guaranteed = sumOf(...quotas.map(({ guarantees }) => guarantees));
  const capacity = amountsIn(
    onAllAgents(master, ({ total }) => total.filter(({ scalar, revocable }) => scalar && !revocable)),
  );
  if (covers(capacity, guaranteed)) return undefined;
  return `quota guarantees '${quantitiesText(guaranteed)}' exceed cluster capacity '${quantitiesText(capacity)}'`;
}

/** Takes back the role's offers while it is over its limits, and then others' until its guarantees could be met. */
function apply(master: Master, role: string, quota: Quota): void {
  master.registry.quotas.set(role, quota);
  const { consumed, offered } = heldBy(master, role);
  let held = sumOf(consumed, offered);
  for (const offer of master.offers.values()) {
    if (isWithin(quota.limits, held) || !isWithinRole(allocatedRole(offer), role)) continue;
    held = less(held, amountsIn(offer.resources ?? []));
    rescindOffer(master, offer);
  }
  for (const offer of master.offers.values()) {
    if (covers(held, quota.guarantees) || isWithinRole(allocatedRole(offer), role)) continue;
    held = sumOf(held, amountsIn(offer.resources ?? []));
    rescindOffer(master, offer);
  }
  master.allocator.onNextBeat();
}

/** An empty config lifts a quota, but the role stays listed. */
export function updateQuotas(master: Master, configs: quota.QuotaConfig[] = [], force = false): void {
  const changes = configs.map((config): [string, Quota] => [config.role, readQuota(config)]);
  for (const [role, { limits }] of force ? [] : changes) {
    const { consumed } = heldBy(master, role);
    if (isWithin(limits, consumed)) continue;
    throw badRequest(
      `${INVALID}Role '${role}' is already consuming '${quantitiesText(consumed)}'; this is more than the requested limits '${quantitiesText(limits)}' ${USE_FORCE}`,
    );
  }
  const excess = force ? undefined : overcommitment(master, changes);
  if (excess) throw badRequest(`${INVALID}total ${excess} ${USE_FORCE}`);
  for (const change of changes) apply(master, ...change);
}

/** The older call, whose guarantee is also the limit. */
export function setQuota(master: Master, { role = '', guarantee = [], force }: quota.QuotaRequest): void {
  const failed = 'Failed to validate set quota request: ';
  if (master.registry.quotas.has(role))
    throw badRequest(`${failed}Cannot set quota for role '${role}' which already has quota`);
  const amounts = amountsIn(guarantee);
  const [parent = ''] = role.split('/');
  const inherited = master.registry.quotas.get(parent)?.guarantees ?? sumOf();
  if (parent !== role && !covers(inherited, amounts)) {
    throw badRequest(
      `${failed}Invalid quota configuration. Parent role '${parent}' with guarantees (${quantitiesText(inherited)}) does not contain the sum of its children's guarantees (${quantitiesText(amounts)})`,
    );
  }
  const asked = Object.fromEntries(guarantee.map(({ name, scalar = { value: 0 } }) => [name, scalar]));
  const quota = readQuota({ role, guarantees: asked, limits: asked });
  const excess = force ? undefined : overcommitment(master, [[role, quota]]);
  if (excess)
    throw new Refusal(
      409,
      `Quota guarantees overcommit the cluster (use 'force' to bypass this check): Total ${excess}`,
    );
  apply(master, role, quota);
}

/** For a role with no quota, a real master aborts. */
export function removeQuota(master: Master, role: string): void {
  if (!master.registry.quotas.delete(role)) throw badRequest(`Failed to remove quota: Role '${role}' has no quota set`);
  master.allocator.onNextBeat();
}

export function quotaStatus({ registry }: Master): quota.QuotaStatus {
  const quotas = [...registry.quotas];
  return {
    infos: quotas.map(([role, { guarantees }]) => ({
      role,
      guarantee: [...guarantees].map((entry) => scalarResource(...entry)),
    })),
    configs: quotas.map(([role, { guarantees, limits }]) => ({
      role,
      guarantees: amountsOf(guarantees),
      limits: amountsOf(limits),
    })),
  };
}
