// A survey in words: its reasons, and the commands that would lift them.
import type { AgentRecord } from '../../cluster/records.js';
import { formatDuration } from '../../mesos/durations.js';
import { namesIn, quantityIn, type Quantities } from '../../mesos/quantities.js';
import { formatAmount } from '../../mesos/resource-summary.js';
import { addScalars } from '../../mesos/resources.js';
import { count, listSome, shellQuote } from '../../util/text.js';
import type { Explanation, Reason, ReasonKind } from '../../views/reasons.js';
import type { Capacity } from './capacity.js';
import type { QuotaBlock } from './quota-budget.js';
import type { Survey, Tally } from './survey.js';

/** An offer that we have seen for less than this may have been made a moment ago. */
const NOTEWORTHY_AGE_MS = 5000;

export const agentName = ({ hostname, id }: AgentRecord): string => hostname ?? id;

/** `3 cpus`, `1 cpu`, `2 GB mem`. */
export function amountOf(name: string, amount: number): string {
  const noun = amount === 1 && ['cpus', 'gpus', 'ports'].includes(name) ? name.slice(0, -1) : name;
  return `${formatAmount(name, amount)} ${noun}`;
}

/** `3 cpus, 2 GB mem`. */
export const amountsOf = (amounts: Quantities): string =>
  namesIn(amounts)
    .filter((name) => quantityIn(amounts, name) > 0)
    .map((name) => amountOf(name, quantityIn(amounts, name)))
    .join(', ');

export const countsOf = ({ total, fitting }: Survey): Explanation['agents'] => ({ total, fitting: fitting.length });

export const roomIn = ({ total, fitting }: Survey): string =>
  `${fitting.length} of ${count(total, 'agent')} ${fitting.length === 1 ? 'has' : 'have'} room (${listSome(fitting.map(agentName), 3)})`;

export const heldFor = (since: number, now: number): string =>
  now - since < NOTEWORTHY_AGE_MS ? '' : `, for at least ${formatDuration(now - since)}`;

function closestOf({ closest, agents }: Tally, isFull: boolean, only: string | undefined): string {
  const amounts = [...closest.values()].map(({ shortage: { resource, has = 0 }, agent }) => ({
    amount: `${amountOf(resource, has)}${only ? ` ${only}` : ''}`,
    name: agentName(agent),
  }));
  const [first] = amounts;
  if (first && agents.length === 1) return `${first.name} has ${first.amount}${isFull ? ' free' : ''}`;
  const most = amounts.map(({ amount, name }) => `${amount}, on ${name}`).join(', or ');
  return `the most that ${isFull ? 'is free' : 'one has'} is ${most}`;
}

function cellsOf(tally: Tally, { frameworkName }: Capacity, now: number): [claim: string, detail: string] {
  const { verdict, agents, holders } = tally;
  const be = agents.length === 1 ? 'is' : 'are';
  const names = listSome(agents.map(agentName), 3);
  switch (verdict.kind) {
    case 'rule':
      return [
        agents.length === 1 ? verdict.failure.one : verdict.failure.many,
        tally.kind === 'constraint' ? '' : names,
      ];
    case 'state':
      return [`${be} ${verdict.state}`, names];
    case 'reserved':
      return [`${be} reserved`, `for the role${holders.size === 1 ? '' : 's'} ${listSome([...holders], 3)}`];
    case 'offered':
      return [
        `${be} on offer`,
        `to ${listSome([...holders].map(frameworkName), 3)}${heldFor(tally.offeredSince, now)}`,
      ];
  }
  const { needs, has, only } = verdict.shortage;
  const isFull = verdict.kind === 'too_full';
  const have = agents.length === 1 ? 'has' : 'have';
  if (has === undefined)
    return [isFull ? `${have} ${needs} in use` : `${agents.length === 1 ? 'lacks' : 'lack'} ${needs}`, ''];
  const claim = tally.kind === 'ports' ? `${have} too few ports` : `${be} too ${isFull ? 'full' : 'small'}`;
  return [claim, closestOf(tally, isFull, only)];
}

const joined = (kind: ReasonKind, [claim, detail]: [string, string]): string =>
  detail ? `${claim}${kind === 'reserved' || kind === 'offered' ? '' : ':'} ${detail}` : claim;

function tallyReason(tally: Tally, capacity: Capacity, now: number): Reason {
  const cells = cellsOf(tally, capacity, now);
  const message = `${count(tally.agents.length, 'agent')} ${joined(tally.kind, cells)}.`;
  return { kind: tally.kind, message, agents: tally.agents.length, cells };
}

/** For a survey of a single agent, which the reader has in mind. */
export const ofOneAgent = ({ kind, cells, message }: Reason): string =>
  cells ? `It ${joined(kind, cells)}.` : message;

export function quotaReason(block: QuotaBlock): Reason {
  const { role, resource } = block;
  const amount = (value: number): string => formatAmount(resource, value);
  if (block.kind === 'guarantees') {
    const whose = `${block.owed.length === 1 ? 'guarantee of the role' : 'guarantees of the roles'} ${listSome(block.owed, 3)}`;
    const message = `The master keeps ${amountOf(resource, block.heldBack)} back for the ${whose}, and the cluster has only ${amount(block.free)} free.`;
    return { kind: 'quota', message };
  }
  const offered = block.offered > 0 ? `, and ${amount(block.offered)} more are on offer to its other frameworks` : '';
  const message = `Role ${role} ${block.planned ? 'would have' : 'has'} used ${amount(block.consumed)} of its quota of ${amountOf(resource, block.limit)}${offered}.`;
  return { kind: 'quota', message };
}

/** Empty if there is room that the instance may have. */
export function reasonsOf({ fitting, quota, tallies }: Survey, capacity: Capacity, now = Date.now()): Reason[] {
  if (fitting.length > 0 && !quota) return [];
  const ofAgents = tallies.map((tally) => tallyReason(tally, capacity, now));
  if (!quota && ofAgents.length === 0) return [{ kind: 'agent_state', message: 'The master has no such agent.' }];
  if (!quota) return ofAgents;
  // Where no agent has room, more quota would not help.
  const decides = fitting.length > 0 || tallies.some(({ kind }) => kind === 'offered');
  return decides ? [quotaReason(quota), ...ofAgents] : [...ofAgents, quotaReason(quota)];
}

function quotaRemedy(block: QuotaBlock, instances: number): string[] {
  if (block.kind !== 'limit') return [];
  const limit = addScalars(block.consumed, block.needed * instances);
  if (limit <= block.limit) return [];
  return [`mesos-ts quota set ${shellQuote(block.role)} ${shellQuote(`${block.resource}:${limit}`)}`];
}

/** For the deciding reason alone, and only where one command does it. */
export function remediesOf(
  { fitting, quota, tallies: [nearest] }: Survey,
  instances: number,
  frameworkName: Capacity['frameworkName'],
): string[] {
  if (fitting.length > 0) return quota ? quotaRemedy(quota, instances) : [];
  const [agent] = nearest?.agents ?? [];
  const [holder] = nearest?.holders ?? [];
  if (nearest?.kind === 'offered' && holder !== undefined)
    return quota ? quotaRemedy(quota, instances) : [`mesos-ts why ${shellQuote(frameworkName(holder))}`];
  const isSwitchedOff =
    nearest?.kind === 'agent_state' && (agent?.state === 'drained' || agent?.state === 'deactivated');
  return isSwitchedOff ? [`mesos-ts agent reactivate ${shellQuote(agentName(agent))}`] : [];
}
