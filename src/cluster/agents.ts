// The cluster's agents. No one source tells of every loss, so each source reports here, and a loss counts once.
import type { AgentInfo, master, Offer } from '../generated/types.js';
import { maintenanceStart } from '../mesos/offers.js';
import { sortSliced } from '../util/sliced.js';
import type { AgentState } from '../views/agents.js';
import { Losses } from './losses.js';
import { agentStateOf, forgetAllocated, isLost, unknownAgent, type AgentRecord } from './records.js';
import { shareResources } from './sharing.js';
import type { TaskRecord } from './task-record.js';

const KEPT_LOST_AGENTS = 5000;
/** After a failover, the agents that are still away count as a loss once none has come back for this long. */
const RETURN_PATIENCE_MS = 10_000;

export type AgentChange = 'agent_lost' | 'agent_back' | 'agent_changed';

export interface AgentObserver {
  onAgentChanged(change: AgentChange, agent: AgentRecord): void;
  /** Our own tasks on an agent, for when the operator API does not list them. */
  tasksOn(agentId: string): readonly TaskRecord[];
}

const sortByHostname = ({ byId }: Agents): Promise<readonly AgentRecord[]> =>
  sortSliced([...byId.values()], ({ hostname }) => hostname, false);

export class Agents {
  readonly byId = new Map<string, AgentRecord>();
  readonly losses = new Losses();
  /** In the order they were lost. */
  readonly lost = new Set<AgentRecord>();
  /** Those that count as a loss. */
  readonly disconnected = new Set<AgentRecord>();
  /** Disconnected by a failover. Every agent is for a few seconds, so that is no news yet. */
  readonly awaited = new Set<AgentRecord>();
  readonly draining = new Set<AgentRecord>();
  /** What the first look finds is no news. */
  announcing = false;
  private awaitedUntil = 0;
  private readonly derived = new Map<unknown, unknown>();

  /** `reviewTasks` is called when what we know of an agent changes what is true of its tasks. */
  constructor(
    private readonly observer: AgentObserver,
    private readonly reviewTasks: (agent: AgentRecord, at: number) => void,
  ) {}

  /** Without the lost ones. */
  get count(): number {
    return this.byId.size - this.lost.size;
  }

  /** What `work` makes of all the agents, kept until one comes, goes, is described anew or changes its state. */
  derive<Result>(work: (agents: Agents) => Result): Result {
    if (!this.derived.has(work)) this.derived.set(work, work(this));
    return this.derived.get(work) as Result;
  }

  byHostname(): Promise<readonly AgentRecord[]> {
    return this.derive(sortByHostname);
  }

  ensure(id: string): AgentRecord {
    return this.byId.get(id) ?? this.toChange(id);
  }

  put(listed: master.Response.GetAgents.Agent, at: number): AgentRecord {
    const info = listed.agent_info;
    const isNew = !this.byId.has(info.id?.value ?? '');
    const agent = this.toChange(info.id?.value ?? '');
    agent.hostname = info.hostname;
    agent.pid = listed.pid;
    agent.version = listed.version;
    agent.resources = shareResources(listed.total_resources ?? info.resources);
    agent.allocated = listed.allocated_resources && shareResources(listed.allocated_resources);
    agent.unallocated = undefined;
    // A copy has no spare room.
    agent.attributes = info.attributes?.slice();
    agent.domain = info.domain;
    if (agent.recovered) {
      agent.recovered = false;
      this.reviewTasks(agent, at);
    }
    const changed = this.setState(agent, agentStateOf(listed), at);
    if (isNew && !changed && this.announcing) this.observer.onAgentChanged('agent_changed', agent);
    return agent;
  }

  /** For an agent that a new master knows only from its registry. */
  putRecovered(info: AgentInfo, at: number): AgentRecord {
    const agent = this.toChange(info.id?.value ?? '');
    agent.hostname = info.hostname;
    agent.attributes = info.attributes?.slice();
    agent.domain = info.domain;
    if (agent.resources.length === 0) agent.resources = shareResources(info.resources);
    // The master goes on listing one that an operator has marked gone.
    if (agent.recovered || agent.state === 'gone') return agent;
    agent.recovered = true;
    forgetAllocated(agent);
    // One that was away before the failover stays in its notice.
    if (agent.state === 'unreachable') this.setState(agent, 'disconnected', at);
    else {
      this.draining.delete(agent);
      this.awaited.add(agent);
      this.awaitedUntil = at + RETURN_PATIENCE_MS;
      agent.state = 'disconnected';
      agent.lostAt ??= at;
    }
    return agent;
  }

  /** For a first look, which may come long after the failover. */
  dateFailover(electedAt: number): void {
    this.awaitedUntil = Math.min(this.awaitedUntil, electedAt + RETURN_PATIENCE_MS);
    for (const agent of this.awaited) agent.lostAt = Math.min(agent.lostAt ?? electedAt, electedAt);
  }

  /** Counts the awaited agents as a loss, if their time is up. Says whether it did. */
  reportOverdue(now: number): boolean {
    if (this.awaited.size === 0 || now < this.awaitedUntil) return false;
    for (const agent of this.awaited) {
      this.awaited.delete(agent);
      this.disconnected.add(agent);
      this.noteLoss(agent, agent.lostAt);
      // Even a first look tells of it, because our own tasks there would otherwise pass for running.
      this.observer.onAgentChanged('agent_changed', agent);
      this.reviewTasks(agent, now);
    }
    return true;
  }

  /** `complete` says that the operator API lists the agents, so that an offer adds only its maintenance. */
  sawOffer(offer: Offer, complete: boolean, at: number): void {
    const agent = this.ensure(offer.agent_id.value);
    agent.maintenanceAt = maintenanceStart(offer, at);
    if (complete && agent.hostname !== undefined) return;
    this.derived.clear();
    const address = offer.url?.address;
    agent.hostname = offer.hostname;
    agent.attributes = offer.attributes?.slice();
    agent.pid ??= address && `slave(1)@${address.ip ?? address.hostname}:${address.port}`;
    if (agent.resources.length === 0) agent.resources = shareResources(offer.resources);
    agent.unallocated = undefined;
    this.setState(agent, 'active', at);
  }

  markLost(id: string, state: 'unreachable' | 'gone', at: number | undefined): void {
    const agent = this.ensure(id);
    if (agent.state !== 'gone') this.setState(agent, state, at);
  }

  /** For a sign of life from an agent, such as a task of its that runs again. */
  markBack(id: string, at: number): void {
    const agent = this.byId.get(id);
    if (agent?.state === 'unreachable') this.setState(agent, 'active', at);
  }

  /** For a drain that the master has just taken, in case the next look at the agents fails. */
  markDraining(agent: AgentRecord, at: number): void {
    if (agent.state === 'active' || agent.state === 'deactivated') this.setState(agent, 'draining', at);
  }

  private toChange(id: string): AgentRecord {
    this.derived.clear();
    let agent = this.byId.get(id);
    if (!agent) this.byId.set(id, (agent = unknownAgent(id)));
    return agent;
  }

  private noteLoss(agent: AgentRecord, at: number | undefined): void {
    this.losses.add(
      agent,
      agent.tasks.length > 0 ? agent.tasks : this.observer.tasksOn(agent.id),
      at,
      !this.announcing,
    );
  }

  private setState(agent: AgentRecord, state: AgentState, at: number | undefined): boolean {
    const before = agent.state;
    const wasAwaited = this.awaited.delete(agent);
    if (before === state && !wasAwaited) return false;
    this.derived.clear();
    const isAway = isLost(state) || state === 'disconnected';
    const isRoutineReturn = wasAwaited && !isAway && !this.disconnected.has(agent);
    // The agents of a large cluster take their turns for much longer than any one of them needs.
    if (isRoutineReturn) this.awaitedUntil = (at ?? Date.now()) + RETURN_PATIENCE_MS;
    agent.state = state;
    const index = (set: Set<AgentRecord>, member: boolean): unknown => (member ? set.add(agent) : set.delete(agent));
    index(this.lost, isLost(state));
    index(this.disconnected, state === 'disconnected');
    index(this.draining, state === 'draining');

    if (isAway) {
      agent.lostAt ??= at;
      this.noteLoss(agent, at);
    } else {
      agent.lostAt = undefined;
      this.losses.markBack(agent, at ?? Date.now());
    }
    if (this.announcing && !isRoutineReturn)
      this.observer.onAgentChanged(
        isLost(state) === isLost(before) ? 'agent_changed' : isLost(state) ? 'agent_lost' : 'agent_back',
        agent,
      );
    if (agent.recovered) {
      agent.recovered = isAway;
      this.reviewTasks(agent, at ?? Date.now());
    }

    const [oldest] = this.lost;
    if (oldest && this.lost.size > KEPT_LOST_AGENTS && this.lost.delete(oldest)) this.byId.delete(oldest.id);
    return true;
  }
}
