// Whether a framework gets offers, what it has of the cluster, and the offers that it sits on.
import type { ClusterWatch } from '../../../cluster/cluster-watch.js';
import { isLost, listedRoles, type FrameworkRecord } from '../../../cluster/records.js';
import type { RoleRecord } from '../../../cluster/roles.js';
import { frameworkRow } from '../../../cluster/rows.js';
import { refreshCapacity } from '../../../framework/waits/capacity.js';
import { amountsOf, heldFor, quotaReason } from '../../../framework/waits/wording.js';
import { formatDuration } from '../../../mesos/durations.js';
import { addQuantity, quantitiesOf, quantityIn, type Quantities } from '../../../mesos/quantities.js';
import { forEachSliced } from '../../../util/sliced.js';
import { count, listSome, shellQuote } from '../../../util/text.js';
import type { Reason } from '../../../views/reasons.js';
import type { Answer, WhyRequest } from './answer.js';

const percent = (share: number): string => (share > 0 && share < 0.005 ? 'under 1%' : `${Math.round(share * 100)}%`);

const scalarsOf = (resources: Parameters<typeof quantitiesOf>[0]): Quantities =>
  quantitiesOf(resources.filter(({ type }) => type === 'SCALAR'));

/** Where the master does not tell which roles are suppressed, a connected framework is taken to ask. */
export function takesOffers({ holdings }: ClusterWatch, { id, info, active, removed }: FrameworkRecord): boolean {
  const suppressed = holdings.suppressedRoles(id) ?? [];
  return active && !removed && listedRoles(info).some((role) => !suppressed.includes(role));
}

async function clusterTotals({ state }: ClusterWatch): Promise<Quantities> {
  const totals: Quantities = {};
  await forEachSliced([...state.agents.byId.values()], (agent) => {
    for (const each of isLost(agent.state) ? [] : agent.resources)
      if (each.type === 'SCALAR') addQuantity(totals, each);
  });
  return totals;
}

/** Mesos ranks by the resource of which one has the largest part. */
function dominantShare(held: Quantities, totals: Quantities): string {
  const shares = Object.entries(totals).map(([name, total]) => ({
    name,
    share: quantityIn(held, name) / (total || Infinity),
  }));
  const [largest] = shares.sort((a, b) => b.share - a.share);
  return largest?.share ? `${percent(largest.share)} of the cluster's ${largest.name}` : 'none of the cluster';
}

function shareReason(role: RoleRecord, roles: RoleRecord[], totals: Quantities): Reason {
  const parentOf = (name: string): string => name.slice(0, Math.max(0, name.lastIndexOf('/')));
  const isBusy = ({ name }: RoleRecord): boolean =>
    roles.some((each) => each.frameworkIds.length > 0 && `${each.name}/`.startsWith(`${name}/`));
  const rivals = roles.filter((each) => parentOf(each.name) === parentOf(role.name) && isBusy(each));
  const due = role.weight / rivals.reduce((sum, { weight }) => sum + weight, 0);
  const whole = parentOf(role.name) ? `what ${parentOf(role.name)} gets` : 'the cluster';
  const weight =
    rivals.length > 1
      ? ` Its weight of ${role.weight} is worth ${percent(due)} of ${whole}, among ${rivals.length} roles.`
      : '';
  const limits =
    Object.keys(role.limits).length > 0 ? ` Its quota limits it to ${amountsOf(role.limits) || 'nothing'}.` : '';
  const guarantees = amountsOf(role.guarantees) && ` It is guaranteed ${amountsOf(role.guarantees)}.`;
  const has = `Role ${role.name} has ${dominantShare(role.allocated, totals)}.`;
  return { kind: 'share', message: `${has}${weight}${limits}${guarantees}` };
}

export const spentQuotas = ({ name: role, limits, consumed }: RoleRecord): Reason[] =>
  Object.entries(limits).flatMap(([resource, limit]) => {
    const used = quantityIn(consumed, resource);
    return used >= limit
      ? quotaReason({ kind: 'limit', role, resource, needed: 0, limit, consumed: used, offered: 0 })
      : [];
  });

export function heldOffers({ holdings }: ClusterWatch, { id }: FrameworkRecord, who: string): Reason[] {
  const offers = holdings.offersOf(id);
  if (offers.length === 0) return [];
  const agents = new Set(offers.map(({ agentId }) => agentId)).size;
  const amounts = amountsOf(scalarsOf(offers.flatMap(({ resources }) => resources)));
  const oldest = offers.reduce((first, { firstSeenAt }) => Math.min(first, firstSeenAt), Infinity);
  const age = heldFor(oldest, Date.now());
  const held = `${who} holds offers of ${count(agents, 'agent')}, with ${amounts || 'only ports'}`;
  return [
    {
      kind: 'offered',
      agents,
      message: `${held}${age && `. One has been out${age.slice(1)}`}. No other framework can have these.`,
    },
  ];
}

export function absence({ info, connected, active }: FrameworkRecord, who: string): Reason[] {
  if (connected) return active ? [] : [{ kind: 'disconnected', message: `${who} is deactivated, and gets no offers.` }];
  const timeout = formatDuration((info.failover_timeout ?? 0) * 1000);
  const message = `${who} is disconnected, and gets no offers. The master kills its tasks once it has been away for ${timeout}.`;
  return [{ kind: 'disconnected', message }];
}

export async function explainFramework({ framework, quick }: WhyRequest, record: FrameworkRecord): Promise<Answer> {
  const { cluster, state } = framework;
  const { holdings } = cluster;
  const name = cluster.state.frameworkName(record.id);
  await refreshCapacity(cluster, quick);
  if (record.removed)
    return {
      summary: `${name} was removed.`,
      reasons: [{ kind: 'disconnected', message: 'The master has removed it, and its tasks.' }],
    };

  const ours = record.id === state.frameworkId;
  const roles = listedRoles(record.info).flatMap((role) => holdings.roles.get(role) ?? []);
  const suppressed = holdings.suppressedRoles(record.id);
  const own = !ours
    ? ''
    : state.paused
      ? ' An operator paused it.'
      : ' It asks for them only while it has use for them.';
  const silent: Reason[] =
    record.active && suppressed?.length
      ? [
          {
            kind: 'suppressed',
            message: `It has told the master to send no offers for ${listSome(suppressed.map((role) => `the role ${role}`))}.${own}`,
          },
        ]
      : [];
  const totals = await clusterTotals(cluster);
  const standing = !record.connected
    ? 'disconnected'
    : takesOffers(cluster, record)
      ? `connected${suppressed ? ' and takes offers' : ''}`
      : 'connected but takes no offers';
  const { tasks } = frameworkRow(record, ours);
  return {
    summary: `${name} is ${standing}. It runs ${count(tasks, 'task')}, with ${dominantShare(scalarsOf(holdings.allocatedTo(record.id)), totals)}.`,
    reasons: [
      ...absence(record, 'It'),
      ...silent,
      ...roles.flatMap(spentQuotas),
      ...heldOffers(cluster, record, 'It'),
      ...roles.map((role) => shareReason(role, [...holdings.roles.values()], totals)),
    ],
    remedies:
      ours && state.paused
        ? ['mesos-ts revive']
        : holdings.offersOf(record.id).length > 0 && !ours
          ? [`mesos-ts offers -A --filter ${shellQuote(`framework:${name}`)}`]
          : [],
    missing: [
      ...holdings.gaps,
      ...(record.active && !suppressed
        ? ["Whether it has suppressed its offers is not known: the master's metrics do not tell."]
        : []),
    ],
  };
}
