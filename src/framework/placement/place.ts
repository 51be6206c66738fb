// Chooses where a job's instances go. It is pure but for shrinking the slots, and linear in instances plus slots.
import type { Resource } from '../../generated/types.js';
import type { JobSpec } from '../../job/spec.js';
import { fieldValue, Rule } from './constraints.js';
import { cutInstance, demandOf, partsOf, type InstanceShare } from './demand.js';
import { failsConstraint, shortage, type PlacementFailure, type PlacementFailures } from './failures.js';
import type { Slot } from './slots.js';

export interface PlacementRequest {
  spec: JobSpec;
  instances: number;
  /** The most that one slot may take. */
  perSlot?: number;
  /** The constraint values of the job's tasks that are out there already. */
  placed?: Iterable<(string | null)[]>;
  /** The hostname or id of the only agent that will do. Its maintenance is then no obstacle. */
  agent?: string;
  /** Agents that are being vacated. */
  avoid?: ReadonlySet<string>;
  /** How many groups a GROUP_BY without a number should wait for. */
  expectedGroups?: (field: string) => number;
  now: number;
}

export interface Assignment {
  slot: Slot;
  share: InstanceShare;
  /** The agent's value for each constraint. */
  values: (string | null)[];
}

const KEPT_CUTS = 5000;
const MAINTENANCE_NEAR_MS = 3_600_000;
const NEAR_MAINTENANCE: PlacementFailure = { one: 'is near maintenance', many: 'are near maintenance' };

type Cut = ReturnType<typeof cutInstance>;

type Candidate = Pick<Assignment, 'slot' | 'values'> & { taken: number };

/** Candidates that are alike to every GROUP_BY. They are filled one after another, which packs each accept. */
interface Group {
  candidates: Candidate[];
  next: number;
}

class Placement {
  private readonly rules: Rule[];
  private readonly demand;
  /** Agents that offer the same share one list of resources, so its cut is worked out once. */
  private readonly cuts = new Map<Resource[], Cut>();

  constructor(
    private readonly request: PlacementRequest,
    private readonly failures: PlacementFailures,
  ) {
    const { spec, placed = [], expectedGroups } = request;
    this.demand = demandOf(spec);
    this.rules = (spec.constraints ?? []).map(
      (c) => new Rule(c, c.operator === 'GROUP_BY' && !c.value ? expectedGroups?.(c.field) : 0),
    );
    if (this.rules.length > 0) for (const values of placed) this.count(values);
  }

  run(slots: Slot[]): Assignment[] {
    const assignments: Assignment[] = [];
    let groups = this.groupCandidates(slots);
    // Each round gives every group one turn, which keeps them level.
    for (let before = -1; assignments.length > before; groups = groups.filter((g) => g.next < g.candidates.length)) {
      before = assignments.length;
      for (const group of groups) {
        if (assignments.length === this.request.instances) return assignments;
        const assignment = this.placeIn(group);
        if (assignment) assignments.push(assignment);
      }
    }
    for (const { slot, values } of groups.flatMap((group) => group.candidates.slice(group.next))) {
      const rule = this.refusing(values, true);
      if (rule) this.failures.set(slot.agentId, () => failsConstraint(rule.text));
    }
    return assignments;
  }

  private count(values: (string | null)[]): void {
    this.rules.forEach((rule, index) => rule.add(values[index] ?? null));
  }

  private refusing(values: (string | null)[], balancing: boolean): Rule | undefined {
    return this.rules.find((rule, index) => {
      const value = values[index] ?? null;
      return (balancing ? rule.balances : !rule.balances || value === null) && !rule.allows(value);
    });
  }

  private groupCandidates(slots: Slot[]): Group[] {
    const { agent, avoid, now } = this.request;
    const groups = new Map<string, Group>();
    for (const slot of slots) {
      if (agent !== undefined && agent !== slot.agentId && agent !== slot.hostname) continue;
      if (
        agent === undefined &&
        (avoid?.has(slot.agentId) || (slot.maintenanceAt ?? Infinity) <= now + MAINTENANCE_NEAR_MS)
      ) {
        this.failures.set(slot.agentId, () => NEAR_MAINTENANCE);
        continue;
      }
      const candidate = { slot, values: this.rules.map((rule) => fieldValue(slot, rule.constraint.field)), taken: 0 };
      const key = candidate.values.filter((_, index) => this.rules[index]?.balances).join('\n');
      const group = groups.get(key);
      if (group) {
        group.candidates.push(candidate);
      } else if (this.fit(candidate)) {
        groups.set(key, { candidates: [candidate], next: 0 });
        this.rules.forEach((rule, index) => rule.balances && rule.offer(candidate.values[index] ?? ''));
      }
    }
    return [...groups.values()];
  }

  /** What fails here fails for good: no later task makes room, or lifts one of these constraints. */
  private fit({ slot, values }: Candidate): Exclude<Cut, string> | undefined {
    const rule = this.refusing(values, false);
    if (rule) {
      this.failures.set(slot.agentId, () => failsConstraint(rule.text));
      return undefined;
    }
    const { spec } = this.request;
    const withExecutor = spec.executor?.id === undefined || !slot.executorIds.includes(spec.executor.id);
    const cut = (withExecutor && this.cuts.get(slot.rest)) || cutInstance(spec, this.demand, slot.rest, withExecutor);
    if (withExecutor && this.cuts.size < KEPT_CUTS) this.cuts.set(slot.rest, cut);
    if (typeof cut !== 'string') return cut;
    this.failures.set(slot.agentId, () => shortage(cut, partsOf(this.demand, withExecutor), slot.rest));
    return undefined;
  }

  private placeIn(group: Group): Assignment | undefined {
    for (let candidate; (candidate = group.candidates[group.next]); group.next++) {
      if (this.refusing(candidate.values, true)) return undefined;
      const cut = candidate.taken < (this.request.perSlot ?? Infinity) && this.fit(candidate);
      if (!cut) continue;
      candidate.taken++;
      const { slot, values } = candidate;
      const sharedExecutor = this.request.spec.executor?.id;
      if (sharedExecutor !== undefined && cut.share.executor) slot.executorIds.push(sharedExecutor);
      slot.rest = cut.rest;
      this.count(values);
      return { slot, values, share: cut.share };
    }
    return undefined;
  }
}

/** Places as many instances as fit, and tells `failures` what stopped the rest. */
export const place = (request: PlacementRequest, slots: Slot[], failures: PlacementFailures): Assignment[] =>
  new Placement(request, failures).run(slots);

/** Throws for what only placement can find wrong with a job: its resources and its patterns. */
export function checkPlaceable(spec: JobSpec): void {
  demandOf(spec);
  for (const constraint of spec.constraints ?? []) new Rule(constraint).allows('');
}
