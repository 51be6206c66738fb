// UPDATE_QUOTA replaces all of a role's limits and guarantees, so a change reads them, changes some, and writes all.
// A removal is such an update too, because REMOVE_QUOTA crashes the master if the role has no quota.
import { isDeepStrictEqual } from 'node:util';
import { readMetrics, rolesWithQuota } from '../../../cluster/metrics.js';
import { quotasOf, readRolesEndpoint } from '../../../cluster/roles.js';
import { summaryOf } from '../../../cluster/task-record.js';
import type { Value } from '../../../generated/types.js';
import {
  formatQuantities,
  formatQuantity,
  namesIn,
  quantityIn,
  type Quantities,
  type Quota,
} from '../../../mesos/quantities.js';
import { isWithinRole } from '../../../mesos/roles.js';
import type { ActionInput, ActionOutput } from '../../../rpc/actions.js';
import { invalid, MesosError } from '../../../util/errors.js';
import { didYouMean } from '../../../util/suggest.js';
import { listSome, quote } from '../../../util/text.js';
import { needCluster, type ApiRequest } from '../request.js';
import type { ActionRequest, Handler } from './handler.js';

type Name = 'setQuota' | 'removeQuota';

const NO_QUOTA: Quota = { limits: {}, guarantees: {} };

const refused = (message: string): MesosError => new MesosError('refused', message);

function describe({ limits, guarantees }: Quota): string {
  const parts = [
    formatQuantities(limits) && `a limit of ${formatQuantities(limits)}`,
    formatQuantities(guarantees) && `a guarantee of ${formatQuantities(guarantees)}`,
  ];
  return parts.filter(Boolean).join(' and ') || 'no quota';
}

/** Undefined if the role has a quota that ACLs hide. One ACL governs `GET_QUOTA`, another `/roles`, and none the metrics. */
async function readQuota({ framework, signal }: ApiRequest, role: string): Promise<Quota | undefined> {
  const { operator } = framework.cluster;
  const listed = quotasOf((await operator.call({ type: 'GET_QUOTA' }, { signal }))?.get_quota?.status).get(role);
  if (listed) return listed;
  const metrics = await readMetrics(operator, signal);
  if (metrics && !rolesWithQuota(metrics).includes(role)) return NO_QUOTA;
  const shown = (await readRolesEndpoint(operator, signal).catch(() => undefined))?.find(({ name }) => name === role);
  if (shown) return { limits: shown.limits, guarantees: shown.guarantees };
  return metrics ? undefined : NO_QUOTA;
}

async function quotaNow(request: ApiRequest, { role, before }: ActionInput<Name>): Promise<Quota> {
  if (role.includes('/'))
    throw refused(`Mesos keeps a quota only for a role at the top, and ${quote(role)} is within another.`);
  await needCluster(request);
  const quota = await readQuota(request, role);
  if (!quota)
    throw new MesosError(
      'unauthorized',
      `Nothing was done: ${quote(role)} has a quota that the master's ACLs hide from you, and a change would replace all of it.`,
    );
  if (before && !isDeepStrictEqual(before, quota))
    throw refused(
      `Nothing was done: somebody has changed the quota meanwhile. ${quote(role)} now has ${describe(quota)}.`,
    );
  return quota;
}

function afterSetting(before: Quota, input: ActionInput<'setQuota'>): Quota {
  const limits = { ...before.limits, ...input.limits };
  // Mesos does not keep a guarantee of 0.
  const guarantees = Object.entries({ ...before.guarantees, ...input.guarantees }).filter(([, amount]) => amount > 0);
  for (const [name, amount] of guarantees) {
    if (Object.hasOwn(limits, name) && amount > quantityIn(limits, name))
      throw invalid(
        `A guarantee of ${formatQuantity(name, amount)} cannot go with a limit of ${formatQuantities(limits, [name])}. Raise the limit, or lower the guarantee.`,
      );
  }
  return { limits, guarantees: Object.fromEntries(guarantees) };
}

function afterRemoving(before: Quota, { role, names = [] }: ActionInput<'removeQuota'>): Quota {
  const present = namesIn({ ...before.limits, ...before.guarantees });
  if (present.length === 0)
    throw new MesosError('not_found', `The role ${quote(role)} has no quota. 'mesos-ts roles' lists those that have.`);
  const absent = names.find((name) => !present.includes(name));
  if (absent !== undefined)
    throw new MesosError(
      'not_found',
      `The quota of ${quote(role)} does not name ${quote(absent)}, only ${present.join(', ')}.`,
    );
  const rest = (quantities: Quantities): Quantities =>
    Object.fromEntries(Object.entries(quantities).filter(([name]) => names.length > 0 && !names.includes(name)));
  return { limits: rest(before.limits), guarantees: rest(before.guarantees) };
}

/** The master takes any name, so a slip would pass for a limit. */
function doubtsAboutNames({ framework: { cluster } }: ApiRequest, names: string[]): string[] {
  const scalars = new Set<string>();
  for (const resources of new Set([...cluster.state.agents.byId.values()].map((agent) => agent.resources)))
    for (const [name, amount] of Object.entries(summaryOf(resources)))
      if (typeof amount === 'number') scalars.add(name);
  return names.flatMap((name) =>
    scalars.has(name)
      ? []
      : `No agent has an amount of ${quote(name)}, so that part has no effect now.${didYouMean(name, [...scalars])}`,
  );
}

/** The quota before and after, and what else to know before saying yes. */
async function detailsOf(
  request: ApiRequest,
  { role, force }: ActionInput<Name>,
  before: Quota,
  after: Quota,
): Promise<string[]> {
  const { holdings } = request.framework.cluster;
  await holdings.refresh(false);
  const details = [`Before: ${describe(before)}`, `After:  ${describe(after)}`];
  const consumed = holdings.roles.get(role)?.consumed ?? {};
  const exceeded = namesIn(after.limits).filter((name) => quantityIn(consumed, name) > quantityIn(after.limits, name));
  if (exceeded.length > 0) {
    const excess = `The role ${quote(role)} already has ${formatQuantities(consumed, exceeded)}, which is more than the limit`;
    if (!force)
      throw refused(`${excess}. Add --force to go ahead: no task is killed, but the role is offered no more.`);
    details.push(`${excess}. No task is killed, but it is offered no more.`);
  }
  if (!holdings.failures.roles && !holdings.roles.has(role))
    details.push(
      `No framework or reservation has the role ${quote(role)} now.${didYouMean(role, [...holdings.roles.keys()])}`,
    );
  const within = [...holdings.roles.keys()].filter((name) => name !== role && isWithinRole(name, role));
  if (within.length > 0 && namesIn(after.limits).length > 0)
    details.push(
      `Mesos counts the roles within it (${listSome(within)}) against the limit, but does not hold them to it.`,
    );
  return details;
}

const scalarsOf = (quantities: Quantities): Record<string, Value.Scalar> =>
  Object.fromEntries(Object.entries(quantities).map(([name, value]) => [name, { value }]));

/** Mesos names a field of its call, which is our flag. */
function explainForce(error: unknown): never {
  if (!(error instanceof MesosError) || error.status !== 400) throw error;
  throw new MesosError(
    error.code,
    error.message.replace(/ \(use 'force' flag to bypass this check\)\.?/, '. Add --force to go ahead.'),
    { status: 400 },
  );
}

async function write(
  request: ActionRequest,
  { role, force }: ActionInput<Name>,
  before: Quota,
  after: Quota,
): Promise<ActionOutput<Name>> {
  const { operator, holdings } = request.framework.cluster;
  const config = { role, limits: scalarsOf(after.limits), guarantees: scalarsOf(after.guarantees) };
  await operator
    .call({ type: 'UPDATE_QUOTA', update_quota: { force, quota_configs: [config] } }, { signal: request.signal })
    .catch(explainForce);
  const [stored] = await Promise.all([readQuota(request, role), holdings.rereadRoles()]);
  if (!stored)
    await request.send({
      message: 'The master took the quota, but its ACLs do not let you read it back.',
      warning: true,
    });
  else if (!isDeepStrictEqual(stored, after))
    throw new MesosError(
      'failed',
      `The master took the quota, but ${quote(role)} now has ${describe(stored)}. Somebody else may have changed it.`,
    );
  return { role, before, after, message: `The role ${role} now has ${describe(after)}.` };
}

export const setQuota: Handler<'setQuota'> = {
  async plan(request, input) {
    const before = await quotaNow(request, input);
    const details = await detailsOf(request, input, before, afterSetting(before, input));
    return {
      question: `Set the quota of ${input.role}?`,
      details: [...details, ...doubtsAboutNames(request, namesIn({ ...input.limits, ...input.guarantees }))],
      input: { ...input, before },
    };
  },
  async run(request, input) {
    const before = await quotaNow(request, input);
    return write(request, input, before, afterSetting(before, input));
  },
};

export const removeQuota: Handler<'removeQuota'> = {
  async plan(request, input) {
    const before = await quotaNow(request, input);
    return {
      question: `Remove ${input.names?.length ? `${input.names.join(', ')} from ` : ''}the quota of ${input.role}?`,
      details: await detailsOf(request, input, before, afterRemoving(before, input)),
      input: { ...input, before },
    };
  },
  async run(request, input) {
    const before = await quotaNow(request, input);
    return write(request, input, before, afterRemoving(before, input));
  },
};
