// Chooses where a job's instances go. It is pure but for shrinking the slots, and linear in instances plus slots.
import { shareResources } from '../../cluster/sharing.js';
import type { Resource } from '../../generated/types.js';
import type { JobSpec } from '../../job/spec.js';
import { regionOf } from '../../mesos/domain.js';
import { addResources } from '../../mesos/resources.js';
import { fieldValue, Rule } from './constraints.js';
import { cutInstance, demandOf, partsOf, type InstanceShare } from './demand.js';
import {
  failsConstraint,
  inOtherRegion,
  KEPT_FOR_GPU_WORK,
  NEAR_MAINTENANCE,
  OTHER_KIND,
  shortage,
  type FailureSink,
  type RuleFailure,
} from './failures.js';
import { asksForRegion, isRemote } from './regions.js';
import { mustReuse, setRestingAside, wantsRested } from './resting.js';
import { hasGpus, UNHEARD, type Slot } from './slots.js';
import { freshInstances, Takers, type Waiting } from './takers.js';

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
  /** Agents that have failed many of the job's tasks in a row. */
  failing?: ReadonlySet<string>;
  /** By default, the first `instances` indexes, which shun no agent. */
  waiting?: Waiting;
  /** It is asked when only these agents have room, which the instances shun; by default they are then used. */
  mayUseShunned?: (agentIds: ReadonlySet<string>) => boolean;
  /** What tasks have just given back, by agent id. */
  resting?: () => ReadonlyMap<string, Resource[]>;
  /** How many groups a GROUP_BY without a number should wait for. */
  expectedGroups?: (field: string) => number;
  /** The master's. Agents elsewhere are used only if the job asks for their region. */
  homeRegion?: string;
  /** The framework's, which decide what the job's `resourceRoles` come to. */
  roles?: readonly string[];
  /** For a job that needs no GPU. It is asked when only agents with GPUs have room; by default they are then used. */
  mayUseGpuAgents?: () => boolean;
  /** What the job's shared executor holds on an agent where it runs. */
  executorOn?: (agentId: string) => Resource[] | undefined;
  now: number;
}

export interface Assignment {
  index: number;
  slot: Slot;
  share: InstanceShare;
  /** The agent's value for each constraint. */
  values: (string | null)[];
}

const MAINTENANCE_NEAR_MS = 3_600_000;

const FAILING: RuleFailure = {
  kind: 'avoided',
  one: 'is avoided for a while, as it failed many tasks of the job in a row',
  many: 'are avoided for a while, as they failed many tasks of the job in a row',
};
const SHUNNED: RuleFailure = {
  kind: 'avoided',
  one: 'has failed it before, and is used if no other offers room',
  many: 'have failed it before, and are used if no other offers room',
};

const usesShared = ({ main }: InstanceShare): boolean => main.some(({ shared }) => shared);

const differInKind = (ours: Resource[], theirs: Resource[]): boolean =>
  ours.some((a) => theirs.some((b) => a.name === b.name && !a.revocable !== !b.revocable));

type Cut = ReturnType<typeof cutInstance>;

type Candidate = Pick<Assignment, 'slot' | 'values'>;

/** Candidates that are alike to every GROUP_BY. They are filled one after another, which packs each accept. */
interface Group {
  candidates: Candidate[];
  next: number;
}

class Placement {
  private readonly rules: Rule[];
  private readonly demand;
  /** Undefined if any region will do. */
  private readonly homeRegion: string | undefined;
  /** Kept only where a slot may take a limited number. */
  private readonly taken = new Map<Slot, number>();
  private readonly assignments: Assignment[] = [];
  private readonly takers: Takers;
  /** The agents that had room, but that every waiting instance shuns. */
  private readonly shunned = new Set<string>();
  private resting: ReadonlyMap<string, Resource[]> | undefined;

  constructor(
    private readonly request: PlacementRequest,
    private readonly failures: FailureSink,
  ) {
    const { spec, placed = [], expectedGroups } = request;
    this.demand = demandOf(spec, request.roles);
    this.homeRegion = asksForRegion(spec) ? undefined : request.homeRegion;
    this.takers = new Takers(request.waiting ?? freshInstances(request.instances));
    this.rules = (spec.constraints ?? []).map(
      (c) => new Rule(c, c.operator === 'GROUP_BY' && !c.value ? expectedGroups?.(c.field) : 0),
    );
    if (this.rules.length > 0) for (const values of placed) this.count(values);
  }

  run(offered: Slot[]): Assignment[] {
    const { instances, mayUseShunned } = this.request;
    const slots = this.restedFirst(offered);
    const usable = this.fillSparingGpus(slots);
    if (this.assignments.length < instances && this.shunned.size > 0 && (mayUseShunned?.(this.shunned) ?? true)) {
      this.takers.picky = false;
      this.fill(usable);
    }
    return this.assignments;
  }

  admits(slot: Slot): boolean {
    const candidate = this.groupCandidates([slot])[0]?.candidates[0];
    return candidate !== undefined && !this.refusing(candidate.values, true);
  }

  private restedFirst(slots: Slot[]): Slot[] {
    const { main } = this.demand;
    this.resting = wantsRested(main) ? this.request.resting?.() : undefined;
    if (!this.resting?.size) return slots;
    const isLast = ({ agentId, rest }: Slot): boolean => {
      const resting = this.resting?.get(agentId);
      return resting !== undefined && mustReuse(main, rest, resting);
    };
    const last = new Set(slots.filter(isLast));
    return [...slots.filter((slot) => !last.has(slot)), ...last];
  }

  /** Gives the slots that the job may use for now. */
  private fillSparingGpus(slots: Slot[]): Slot[] {
    const { agent, instances, mayUseGpuAgents } = this.request;
    const spares = agent === undefined && !hasGpus(this.demand.main.resources);
    const scarce = spares ? slots.filter((slot) => slot.hasGpus) : [];
    const others = scarce.length > 0 ? slots.filter((slot) => !slot.hasGpus) : slots;
    this.fill(others);
    const fitting = this.assignments.length < instances ? this.groupCandidates(scarce) : [];
    if (fitting.length === 0) return others;
    if (mayUseGpuAgents?.() ?? true) {
      // The others come again, because a GROUP_BY may let them grow once these have caught up.
      const all = [...others, ...scarce];
      this.fill(all);
      return all;
    }
    for (const { slot } of fitting.flatMap(({ candidates }) => candidates))
      this.failures.set(slot.agentId, () => KEPT_FOR_GPU_WORK);
    // An agent with GPUs that has not failed the instance is worth the short wait.
    return [];
  }

  private fill(slots: Slot[]): void {
    const { assignments } = this;
    let groups = this.groupCandidates(slots);
    // Each round gives every group one turn, which keeps them level.
    for (let before = -1; assignments.length > before; groups = groups.filter((g) => g.next < g.candidates.length)) {
      before = assignments.length;
      for (const group of groups) {
        if (assignments.length === this.request.instances) return;
        const assignment = this.placeIn(group);
        if (assignment) assignments.push(assignment);
      }
    }
    for (const { slot, values } of groups.flatMap((group) => group.candidates.slice(group.next))) {
      const rule = this.refusing(values, true);
      if (rule) this.failures.set(slot.agentId, () => failsConstraint(rule.text));
    }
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

  /** What keeps the next instance from an agent whatever room it has. It depends on no agent that was asked before. */
  objectionTo(slot: Slot): RuleFailure | undefined {
    const values = this.valuesOn(slot);
    const rule = this.refusing(values, false) ?? this.refusing(values, true);
    return rule && !isRemote(slot, this.homeRegion) ? failsConstraint(rule.text) : this.barring(slot);
  }

  private barring(slot: Slot): RuleFailure | undefined {
    const { agent, avoid, failing, now } = this.request;
    if (isRemote(slot, this.homeRegion)) return inOtherRegion(regionOf(slot));
    const isLeaving = avoid?.has(slot.agentId) || (slot.maintenanceAt ?? Infinity) <= now + MAINTENANCE_NEAR_MS;
    if (isLeaving && agent === undefined) return NEAR_MAINTENANCE;
    return failing?.has(slot.agentId) ? FAILING : undefined;
  }

  private valuesOn(slot: Slot): (string | null)[] {
    return this.rules.map((rule) => fieldValue(slot, rule.constraint.field));
  }

  private groupCandidates(slots: Slot[]): Group[] {
    const { agent } = this.request;
    const groups = new Map<string, Group>();
    for (const slot of slots) {
      if (agent !== undefined && agent !== slot.agentId && agent !== slot.hostname) continue;
      const bar = this.barring(slot);
      if (bar) {
        this.failures.set(slot.agentId, () => bar);
        continue;
      }
      const candidate = { slot, values: this.valuesOn(slot) };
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
    const running = this.runningExecutor(slot);
    const cut = cutInstance(spec, this.demand, slot.rest, running);
    if (typeof cut === 'string') {
      this.failures.set(slot.agentId, () => shortage(cut, partsOf(this.demand, slot.rest, !running), slot.rest));
      return undefined;
    }
    if (running && differInKind(cut.share.main, running)) {
      this.failures.set(slot.agentId, () => OTHER_KIND);
      return undefined;
    }
    // Mesos lets any number of tasks in one accept use a shared volume, but a group must have it alone. It comes again.
    const clashes = slot.sharedBy === 'group' || (slot.sharedBy === 'tasks' && this.demand.sidecars.length > 0);
    return clashes && usesShared(cut.share) ? undefined : cut;
  }

  /** What the job's shared executor holds, if the agent has it already. */
  private runningExecutor({ agentId, executorIds, newExecutors }: Slot): Resource[] | undefined {
    const id = this.request.spec.executor?.id;
    if (id === undefined) return undefined;
    return newExecutors?.get(id) ?? (executorIds.includes(id) ? (this.request.executorOn?.(agentId) ?? []) : undefined);
  }

  /** A cut that leaves alone the ports which tasks have just given back, as far as there are others. */
  private cutRested(slot: Slot): Exclude<Cut, string> | undefined {
    const resting = this.resting?.get(slot.agentId);
    if (!resting || !this.demand.main.anyPorts) return undefined;
    const { rest, aside } = setRestingAside(this.demand.main, slot.rest, resting);
    const cut = cutInstance(this.request.spec, this.demand, rest, this.runningExecutor(slot));
    return typeof cut === 'string' ? undefined : { share: cut.share, rest: addResources(cut.rest, aside) };
  }

  private passOver({ agentId }: Slot): void {
    this.shunned.add(agentId);
    this.failures.set(agentId, () => SHUNNED);
  }

  private placeIn(group: Group): Assignment | undefined {
    for (let candidate; (candidate = group.candidates[group.next]); group.next++) {
      if (this.refusing(candidate.values, true)) return undefined;
      const { slot, values } = candidate;
      const { spec, perSlot = Infinity } = this.request;
      const taken = this.taken.get(slot) ?? 0;
      const fitting = taken < perSlot && this.fit(candidate);
      if (!fitting) continue;
      const index = this.takers.firstFor(slot.agentId);
      if (index === undefined) {
        if (!this.takers.isEmpty) this.passOver(slot);
        continue;
      }
      this.takers.take(index);
      const cut = this.cutRested(slot) ?? fitting;
      if (perSlot < Infinity) this.taken.set(slot, taken + 1);
      if (spec.executor?.id !== undefined && cut.share.executor)
        (slot.newExecutors ??= new Map()).set(spec.executor.id, cut.share.executor);
      if (usesShared(cut.share)) slot.sharedBy = cut.share.sidecars.length > 0 ? 'group' : 'tasks';
      slot.rest = cut.rest;
      this.count(values);
      // There may be 100,000 of these at once.
      cut.share.main = shareResources(cut.share.main);
      return { index, slot, values, share: cut.share };
    }
    return undefined;
  }
}

/** Places as many instances as fit, and tells `failures` what stopped the rest. */
export const place = (request: PlacementRequest, slots: Slot[], failures: FailureSink): Assignment[] =>
  new Placement(request, failures).run(slots);

/** Asks of one slot after another whether it could take the next instance. Nothing is placed. */
export function judge(request: PlacementRequest): (slot: Slot) => boolean {
  const placement = new Placement(request, UNHEARD);
  return (slot) => placement.admits(slot);
}

/** Asks of one slot after another what speaks against it, other than its room. */
export function objections(request: PlacementRequest): (slot: Slot) => RuleFailure | undefined {
  const placement = new Placement(request, UNHEARD);
  return (slot) => placement.objectionTo(slot);
}

/** Throws for what only placement can find wrong with a job: its resources and its patterns. */
export function checkPlaceable(spec: JobSpec): void {
  demandOf(spec);
  for (const constraint of spec.constraints ?? []) new Rule(constraint).allows('');
}
