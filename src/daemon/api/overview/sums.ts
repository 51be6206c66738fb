// Adds agents up into cells and groups, and their tasks into frameworks' shares.
import type { AgentRecord } from '../../../cluster/records.js';
import type { TaskRecord } from '../../../cluster/task-record.js';
import { allocationsOn } from '../../../cluster/unallocated.js';
import type { Framework } from '../../../framework/framework.js';
import type { Resource } from '../../../generated/types.js';
import { AGENT_STATES } from '../../../views/agents.js';
import { isAway, type Gauge, type Share, type Tally } from '../../../views/overview/overview.js';

type Amounts = Map<string, number>;

/** A full disk seldom is what keeps work away, and many tasks ask for none. */
const LOADS = ['cpus', 'mem', 'gpus'];
const FIRST_GAUGES = ['cpus', 'mem', 'gpus', 'disk'];

const rounded = (amount: number): number => Math.round(amount * 1000) / 1000;

function add(amounts: Amounts, name: string, amount: number): void {
  amounts.set(name, (amounts.get(name) ?? 0) + amount);
}

function addScalars(amounts: Amounts, resources: readonly Resource[]): void {
  for (const { name, scalar } of resources) if (scalar) add(amounts, name, scalar.value);
}

export class AgentSum {
  private tasks = 0;
  private readonly states: Amounts = new Map();
  private readonly total: Amounts = new Map();
  private readonly allocated: Amounts = new Map();
  private readonly lost: Amounts = new Map();

  addAgent(agent: AgentRecord, tasks: readonly TaskRecord[]): void {
    add(this.states, agent.state, 1);
    this.tasks += tasks.length;
    if (isAway(agent.state)) return addScalars(this.lost, agent.resources);
    addScalars(this.total, agent.resources);
    // Without the master's list of tasks, ours are all that is known.
    const allocations = tasks === agent.tasks ? allocationsOn(agent) : tasks.map(({ resources }) => resources);
    for (const resources of allocations) addScalars(this.allocated, resources);
  }

  addSum(other: AgentSum): void {
    this.tasks += other.tasks;
    for (const part of ['states', 'total', 'allocated', 'lost'] as const)
      for (const [name, amount] of other[part]) add(this[part], name, amount);
  }

  get tally(): Tally {
    const tally: Tally = { agents: 0, lost: 0, states: {}, tasks: this.tasks, load: null };
    for (const state of AGENT_STATES) {
      const agents = this.states.get(state);
      if (!agents) continue;
      tally.states[state] = agents;
      tally.agents += agents;
      if (isAway(state)) tally.lost += agents;
    }
    const shares = LOADS.map((name) => (this.allocated.get(name) ?? 0) / (this.total.get(name) || Infinity));
    // Any use at all shows.
    if (tally.lost < tally.agents) tally.load = Math.ceil(rounded(Math.max(...shares) * 1000)) / 1000;
    return tally;
  }

  get gauges(): Record<string, Gauge> {
    const names = [...new Set([...FIRST_GAUGES, ...this.total.keys(), ...this.lost.keys()])];
    const gauges = names.map((name): [string, Gauge] => {
      const [total = 0, allocated = 0, lost = 0] = [this.total, this.allocated, this.lost].map((part) =>
        rounded(part.get(name) ?? 0),
      );
      return [name, { total, allocated, lost }];
    });
    return Object.fromEntries(gauges.filter(([, { total, lost }]) => total + lost > 0));
  }
}

export class FrameworkSums {
  private readonly sums = new Map<string, { tasks: number; used: Amounts }>();

  addTasks(tasks: readonly TaskRecord[]): void {
    for (const { frameworkId, resources } of tasks) {
      let sum = this.sums.get(frameworkId);
      if (!sum) this.sums.set(frameworkId, (sum = { tasks: 0, used: new Map() }));
      sum.tasks++;
      addScalars(sum.used, resources);
    }
  }

  shares({ cluster, state, options, subscription }: Framework, gauges: Record<string, Gauge>): Share[] {
    const listed = [...cluster.state.frameworks.values()].flatMap(({ id, removed }) => (removed ? [] : id));
    const shares = [...new Set([...listed, ...this.sums.keys()])].map((id): Share => {
      const known = cluster.state.frameworks.get(id);
      const ours = id === state.frameworkId;
      const sum = this.sums.get(id);
      const used = [...(sum?.used ?? [])].map(([name, amount]) => [name, rounded(amount)] as const);
      const [greatest] = used
        .map(([name, amount]) => ({ name, share: amount / (gauges[name]?.total || Infinity) }))
        .sort((a, b) => b.share - a.share);
      return {
        id,
        name: ours && !known ? options.name : cluster.state.frameworkName(id),
        connected: known?.connected ?? (ours && subscription.phase === 'connected'),
        ours,
        tasks: sum?.tasks ?? 0,
        used: Object.fromEntries(used),
        share: Number((greatest?.share ?? 0).toPrecision(4)),
        dominant: greatest?.name ?? null,
      };
    });
    return shares.sort((a, b) => b.share - a.share || a.name.localeCompare(b.name));
  }
}
