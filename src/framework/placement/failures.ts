// Why a job cannot be placed, in numbers.
import type { Resource } from '../../generated/types.js';
import { diskName, goesWhole, isOnDisk } from '../../mesos/disks.js';
import { countInRanges } from '../../mesos/ranges.js';
import { isOpenTo, type Demand } from '../../mesos/resource-cut.js';
import { formatAmount, summarizeResources } from '../../mesos/resource-summary.js';
import { addScalars, isEmptyResource, rangesOf, reservedRole, scalarOf } from '../../mesos/resources.js';
import { count } from '../../util/text.js';
import type { Reason, ReasonKind } from '../../views/reasons.js';

export type PlacementFailure = Shortage | RuleFailure;

/** What is wrong with an agent other than its room, said of one agent and of several. */
export interface RuleFailure {
  kind: ReasonKind;
  one: string;
  many: string;
}

export interface Shortage {
  needs: string;
  resource: string;
  has: number | undefined;
  /** For a job that takes only some resources, which those are: `reserved for edge`. */
  only?: string;
}

/** Takes the reason for each agent that is passed over. It calls `failure` only if it wants the result. */
export interface FailureSink {
  set(agentId: string, failure: () => PlacementFailure): void;
}

/** Bounds the memory of many waiting jobs on a large cluster. */
const MAX_AGENTS = 2000;

export const NEAR_MAINTENANCE: RuleFailure = {
  kind: 'maintenance',
  one: 'is near maintenance',
  many: 'are near maintenance',
};
export const KEPT_FOR_GPU_WORK: RuleFailure = {
  kind: 'avoided',
  one: 'has GPUs, and is used if no other offers room',
  many: 'have GPUs, and are used if no other offers room',
};
export const OTHER_KIND: RuleFailure = {
  kind: 'constraint',
  one: 'runs the executor on resources that differ from the task in being revocable',
  many: 'run the executor on resources that differ from the task in being revocable',
};

export function inOtherRegion(region: string | undefined): RuleFailure {
  const where = `in another region (the constraint @region:IS:${region} asks for it)`;
  return { kind: 'constraint', one: `is ${where}`, many: `are ${where}` };
}

export const failsConstraint = (text: string): RuleFailure => ({
  kind: 'constraint',
  one: `fails ${text}`,
  many: `fail ${text}`,
});

function lackOf(name: string, parts: Demand[], offered: Resource[]): Shortage {
  const wanted = parts
    .flatMap((part) => part.resources)
    .filter((resource) => resource.name === name && !isEmptyResource(resource));
  const revocable = parts.some((part) => part.revocable);
  const there = offered.filter((resource) => resource.name === name && (revocable || !resource.revocable));

  const volume = wanted.find(
    ({ disk }) => disk?.persistence && !there.some((other) => other.disk?.persistence?.id === disk.persistence?.id),
  );
  if (volume) return { needs: `the volume ${volume.disk?.persistence?.id}`, resource: name, has: undefined };

  const special = wanted.find(({ disk }) => disk?.source);
  if (special) {
    const sizes = there.filter((other) => !other.disk?.persistence && isOnDisk(other, special)).map(scalarOf);
    const has = goesWhole(special) ? Math.max(0, ...sizes) : sizes.reduce(addScalars, 0);
    const needs = `${formatAmount(name, scalarOf(special))} of a ${diskName(special)}`;
    if (has < scalarOf(special)) return { needs, resource: name, has };
  }

  const anyPorts = name === 'ports' ? (parts[0]?.anyPorts ?? 0) : 0;
  if (anyPorts > 0 && wanted.length === 0)
    return { needs: count(anyPorts, 'port'), resource: name, has: countInRanges(there.flatMap(rangesOf)) };

  const role = wanted.map(reservedRole).find((other) => other !== '*');
  const label = role ? `${name}(${role})` : name;
  const amount = summarizeResources(wanted.filter(({ disk }) => !disk))[name] ?? 0;
  if (typeof amount !== 'number')
    return {
      needs: `${label} ${formatAmount(name, amount)}${anyPorts > 0 ? ` and ${anyPorts} more` : ''}`,
      resource: name,
      has: undefined,
    };
  const usable = there.filter(
    (resource) => !resource.disk?.persistence && !resource.disk?.source && (!role || reservedRole(resource) === role),
  );
  const total = (kind: boolean): number =>
    usable
      .filter((resource) => Boolean(resource.revocable) === kind)
      .map(scalarOf)
      .reduce(addScalars, 0);
  const others = parts.slice(1).some((part) => part.resources.some((resource) => resource.name === name));
  return {
    needs: `${formatAmount(name, amount)} ${label}${others ? " (with its executor's share)" : ''}`,
    resource: name,
    // The revocable and the firm part cannot be added up.
    has: Math.max(total(true), total(false)),
  };
}

export function shortage(name: string, parts: Demand[], offered: Resource[]): Shortage {
  const [main] = parts;
  if (!main?.roles) return lackOf(name, parts, offered);
  const lack = lackOf(
    name,
    parts,
    offered.filter((resource) => isOpenTo(main, resource)),
  );
  const only = main.roles.map((role) => (role === '*' ? 'unreserved' : `reserved for ${role}`)).join(' or ');
  return { ...lack, needs: `${lack.needs}, ${only}`, only };
}

export const kindOfShortage = (resource: string): ReasonKind => (resource === 'ports' ? 'ports' : 'size');

export const joinClauses = (reasons: Reason[]): string => reasons.map(({ message }) => message).join('; ');

/** The latest reason for each agent. */
export class PlacementFailures implements FailureSink {
  private readonly byAgent = new Map<string, PlacementFailure>();

  set(agentId: string, failure: () => PlacementFailure): void {
    if (this.byAgent.size < MAX_AGENTS || this.byAgent.has(agentId)) this.byAgent.set(agentId, failure());
  }

  /** `offer` names where the resources were looked for. Each message is a clause. */
  reasons(offer = 'the largest offer'): Reason[] {
    const shortages = new Map<string, Shortage & { agents: number }>();
    const others = new Map<string, { kind: ReasonKind; many: string; agents: number }>();
    for (const failure of this.byAgent.values()) {
      if ('one' in failure) {
        others.set(failure.one, { ...failure, agents: (others.get(failure.one)?.agents ?? 0) + 1 });
        continue;
      }
      const before = shortages.get(failure.needs);
      const closest = before && (before.has ?? 0) > (failure.has ?? 0) ? before : failure;
      shortages.set(failure.needs, { ...closest, agents: (before?.agents ?? 0) + 1 });
    }
    const atLeast = this.byAgent.size >= MAX_AGENTS ? 'at least ' : '';
    return [
      ...[...shortages.values()].map(({ needs, resource, has, agents }) => ({
        kind: kindOfShortage(resource),
        message: `needs ${needs}; ${has === undefined ? 'it is not on offer' : `${offer} has ${formatAmount(resource, has)}`}`,
        agents,
      })),
      ...[...others].map(([one, { kind, many, agents }]) => ({
        kind,
        message: `${atLeast}${count(agents, 'agent')} ${agents === 1 ? one : many}`,
        agents,
      })),
    ];
  }

  describe(offer?: string): string | undefined {
    return joinClauses(this.reasons(offer)) || undefined;
  }
}
