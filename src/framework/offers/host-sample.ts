// The few hosts whose offers are asked for when somebody only looks, so that the master need not offer them all.
import type { AgentRecord } from '../../cluster/records.js';

/** The master allocates once a second. */
const PATIENCE_MS = 1500;
const MOST_PATIENCE_MS = 30_000;
const REST_MS_PER_AGENT = 2;
/** The master compares each agent with each of these hosts, in every round. */
const MOST_HOSTS = 128;
const AGENTS_PER_DRAW = 1000;
const NEXT_DRAW_MS = 20;

export class HostSample {
  private hosts: string[] = [];
  /** Those among them that have made no offer yet, by their agent's id. */
  private readonly awaited = new Map<string, string>();
  /** How many samples in a row brought nothing. */
  private misses = 0;
  private answered = false;
  private drawnFor = 0;
  /** Of the agents that the present sample has gone through. */
  private searched = 0;
  private cursor: Iterator<AgentRecord> | undefined;
  private timer: NodeJS.Timeout | undefined;

  /** `onDue` is called when `hostsFor` has a new answer. */
  constructor(
    private readonly agents: ReadonlyMap<string, AgentRecord>,
    private readonly isCandidate: (agent: AgentRecord) => boolean,
    private readonly onDue: () => void,
  ) {}

  /** `room` is how many more offers could be held. It is empty if no host seems to have anything free. */
  hostsFor(room: number): string[] {
    if (room > this.drawnFor) {
      this.drawnFor = room;
      this.searched = 0;
      this.draw();
    }
    return this.hosts;
  }

  heardFrom(agentId: string): void {
    if (!this.awaited.delete(agentId)) return;
    this.answered = true;
    this.drawnFor--;
  }

  /** The next sample starts small again, where this one ended. */
  drop(): void {
    clearTimeout(this.timer);
    this.awaited.clear();
    this.hosts = [];
    this.misses = this.drawnFor = 0;
    this.answered = false;
  }

  private draw(): void {
    const { awaited, agents } = this;
    const size = Math.min(this.drawnFor * 2 ** this.misses, Math.max(this.drawnFor, MOST_HOSTS));
    const end = Math.min(this.searched + AGENTS_PER_DRAW, agents.size);
    for (; awaited.size < size && this.searched < end; this.searched++) {
      const agent = this.nextAgent();
      if (agent?.hostname !== undefined && this.isCandidate(agent)) awaited.set(agent.id, agent.hostname);
    }
    this.hosts = [...awaited.values()];
    if (awaited.size < size && this.searched < agents.size) return this.after(NEXT_DRAW_MS, () => this.draw());
    const canWiden = size < MOST_HOSTS && awaited.size === size;
    // A search of a small cluster costs nothing, so room that comes free there is found at once.
    const longest = Math.min(PATIENCE_MS * 2 ** this.misses, agents.size * REST_MS_PER_AGENT, MOST_PATIENCE_MS);
    this.after(canWiden ? PATIENCE_MS : Math.max(PATIENCE_MS, longest), () => this.replace());
  }

  /** Those that have not answered are taken by others, or have less free than we know. */
  private replace(): void {
    if (!this.answered) this.misses++;
    this.awaited.clear();
    this.drawnFor = 0;
    this.answered = false;
  }

  private nextAgent(): AgentRecord | undefined {
    let next = this.cursor?.next();
    if (next?.done ?? true) next = (this.cursor = this.agents.values()).next();
    return next?.done ? undefined : next?.value;
  }

  private after(ms: number, step: () => void): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => {
      step();
      this.onDue();
    }, ms).unref();
  }
}
