// Who has what on the generated cluster: the other frameworks' tasks and offers, which never change, and our tasks.
import type { Offer } from '../../src/generated/types.js';
import { cycle, FRAMEWORKS, MASTER_ID, type Agent, type Cluster, type Use } from './cluster.js';
import { offer, type Task } from './messages.js';
import { freeOn, Tally, usesOf } from './resources.js';

/** One agent in this many is on offer to another framework. It is prime, so that they are not all in one rack. */
const ON_OFFER = 101;

/** The generator offers only what is not reserved, and to this role alone. */
export const OUR_ROLE = '*';

export class Ledger {
  /** Our live tasks, oldest first. */
  readonly ours = new Map<string, Task>();
  readonly ourTally = new Tally();
  readonly othersOffers = new Map<Agent, Offer>();
  /** Each is told of an agent on which one of our tasks has started or ended. */
  readonly watchers: ((agent: Agent) => void)[] = [];
  private readonly oursByAgent = new Map<Agent, Set<Task>>();

  /** Every agent has the generator's own `port`. */
  constructor(
    readonly cluster: Cluster,
    readonly port: number,
  ) {
    for (const agent of cluster.agents.filter(({ number }) => number % ON_OFFER === 17)) {
      const { id, role } = cycle(FRAMEWORKS, this.othersOffers.size % 7);
      const free = freeOn(agent, this.usesOn(agent), role);
      this.othersOffers.set(agent, offer(`${MASTER_ID}-O${agent.number}`, id, agent, port, free));
    }
  }

  usesOn(agent: Agent): Use[] {
    return [...this.cluster.tasksOn(agent).flatMap(usesOf), ...this.oursOn(agent).map(({ use }) => use)];
  }

  oursOn(agent: Agent): Task[] {
    return [...(this.oursByAgent.get(agent) ?? [])];
  }

  start(task: Task): void {
    this.ours.set(task.id, task);
    this.oursByAgent.set(task.agent, (this.oursByAgent.get(task.agent) ?? new Set<Task>()).add(task));
    this.count(task, 1);
  }

  end(task: Task): void {
    this.ours.delete(task.id);
    this.oursByAgent.get(task.agent)?.delete(task);
    this.count(task, -1);
  }

  private count({ agent, use }: Task, sign: number): void {
    this.ourTally.add([use], sign);
    for (const watcher of this.watchers) watcher(agent);
  }
}

/** Something made for each agent, and kept until our tasks there change. */
export function keptByAgent<T>(ledger: Ledger, make: (agent: Agent) => T): (agent: Agent) => T {
  const kept = new Map<Agent, T>();
  ledger.watchers.push((agent) => kept.delete(agent));
  return (agent) => {
    const made = kept.get(agent) ?? make(agent);
    kept.set(agent, made);
    return made;
  };
}
