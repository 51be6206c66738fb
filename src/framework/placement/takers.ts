/** Which instances want a place. */
export interface Waiting {
  /** In the order in which they should get one. */
  indexes(): Iterable<number>;
  /** Whether the instance would rather run on another agent. */
  shuns(index: number, agentId: string): boolean;
}

/** Hands out the waiting instances, reading no further into their queue than it must. */
export class Takers {
  /** Whether an instance's wish to avoid an agent is heeded. */
  picky = true;
  private readonly source: Iterator<number>;
  /** Read from the queue, but not placed yet. */
  private readonly pending = new Set<number>();

  constructor(private readonly waiting: Waiting) {
    this.source = waiting.indexes()[Symbol.iterator]();
  }

  get isEmpty(): boolean {
    return this.pending.size === 0;
  }

  /** The first instance that would run on the agent. */
  firstFor(agentId: string): number | undefined {
    for (const index of this.pending) if (this.accepts(index, agentId)) return index;
    for (let next; !(next = this.source.next()).done;) {
      this.pending.add(next.value);
      if (this.accepts(next.value, agentId)) return next.value;
    }
    return undefined;
  }

  take(index: number): void {
    this.pending.delete(index);
  }

  private accepts(index: number, agentId: string): boolean {
    return !this.picky || !this.waiting.shuns(index, agentId);
  }
}

/** For a job that has no history. */
export const freshInstances = (instances: number): Waiting => ({
  *indexes() {
    for (let index = 0; index < instances; index++) yield index;
  },
  shuns: () => false,
});
