// The cluster's agents. No one source tells of every loss, so each source reports here, and a loss counts once.
import type { master, Offer } from '../../generated/types.js';
import { summarizeResources } from '../../mesos/resource-summary.js';
import type { AgentState } from '../../rpc/rows.js';
import { maintenanceStart } from '../placement/slots.js';
import { shareResources, type TaskRecord } from '../state/task-record.js';
import { Losses } from './losses.js';
import { agentStateOf, isLost, unknownAgent, type AgentRecord } from './records.js';

const KEPT_LOST_AGENTS = 5000;

export type AgentChange = 'agent_lost' | 'agent_back' | 'agent_changed';

export class Agents {
  readonly byId = new Map<string, AgentRecord>();
  readonly losses = new Losses();
  /** In the order they were lost. */
  readonly lost = new Set<AgentRecord>();
  readonly disconnected = new Set<AgentRecord>();
  readonly draining = new Set<AgentRecord>();
  /** What the first look finds is no news. */
  announcing = false;
  onChange: (change: AgentChange, agent: AgentRecord) => void = () => {};
  /** Our own tasks on an agent, for when the operator API does not list them. */
  ownTasksOn: (agentId: string) => readonly TaskRecord[] = () => [];

  /** Without the lost ones. */
  get count(): number {
    return this.byId.size - this.lost.size;
  }

  ensure(id: string): AgentRecord {
    let agent = this.byId.get(id);
    if (!agent) this.byId.set(id, (agent = unknownAgent(id)));
    return agent;
  }

  put(listed: master.Response.GetAgents.Agent, at: number): AgentRecord {
    const info = listed.agent_info;
    const isNew = !this.byId.has(info.id?.value ?? '');
    const agent = this.ensure(info.id?.value ?? '');
    agent.hostname = info.hostname;
    agent.pid = listed.pid;
    agent.version = listed.version;
    agent.resources = shareResources(listed.total_resources ?? info.resources);
    agent.allocated = listed.allocated_resources && summarizeResources(listed.allocated_resources);
    agent.attributes = info.attributes;
    agent.domain = info.domain;
    const changed = this.setState(agent, agentStateOf(listed), at);
    if (isNew && !changed && this.announcing) this.onChange('agent_changed', agent);
    return agent;
  }

  /** `complete` says that the operator API lists the agents, so that an offer adds only its maintenance. */
  sawOffer(offer: Offer, complete: boolean, at: number): void {
    const agent = this.ensure(offer.agent_id.value);
    agent.maintenanceAt = maintenanceStart(offer, at);
    if (complete && agent.hostname !== undefined) return;
    const address = offer.url?.address;
    agent.hostname = offer.hostname;
    agent.attributes = offer.attributes;
    agent.pid ??= address && `slave(1)@${address.ip ?? address.hostname}:${address.port}`;
    if (agent.resources.length === 0) agent.resources = shareResources(offer.resources);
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

  private setState(agent: AgentRecord, state: AgentState, at: number | undefined): boolean {
    const before = agent.state;
    if (before === state) return false;
    agent.state = state;
    const index = (set: Set<AgentRecord>, member: boolean): unknown => (member ? set.add(agent) : set.delete(agent));
    index(this.lost, isLost(state));
    index(this.disconnected, state === 'disconnected');
    index(this.draining, state === 'draining');

    if (isLost(state) || state === 'disconnected') {
      agent.lostAt ??= at;
      this.losses.add(agent, agent.tasks.length > 0 ? agent.tasks : this.ownTasksOn(agent.id), at, !this.announcing);
    } else {
      agent.lostAt = undefined;
      this.losses.markBack(agent, at ?? Date.now());
    }
    if (this.announcing)
      this.onChange(
        isLost(state) === isLost(before) ? 'agent_changed' : isLost(state) ? 'agent_lost' : 'agent_back',
        agent,
      );

    const [oldest] = this.lost;
    if (oldest && this.lost.size > KEPT_LOST_AGENTS && this.lost.delete(oldest)) this.byId.delete(oldest.id);
    return true;
  }
}
