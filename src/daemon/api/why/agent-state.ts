// What is and was wrong with an agent, in words.
import type { AgentRecord } from '../../../cluster/records.js';
import type { Framework } from '../../../framework/framework.js';
import { agentName } from '../../../framework/waits/wording.js';
import { count } from '../../../util/text.js';
import type { AgentState } from '../../../views/agents.js';
import type { Reason } from '../../../views/reasons.js';
import { ago } from './answer.js';

const STATES: Record<Exclude<AgentState, 'active'>, string> = {
  disconnected: 'lost its connection to the master',
  unreachable: 'was given up as unreachable',
  gone: 'left the cluster for good',
  deactivated: 'was deactivated by an operator, so it is offered to nobody',
  draining: 'is being drained, which kills its tasks and lets no new ones start',
  drained: 'was drained, so it is offered to nobody',
};

export function stateReason(agent: AgentRecord): Reason | undefined {
  if (agent.state === 'active') return undefined;
  const words = agent.recovered ? 'has not come back since the master failed over' : STATES[agent.state];
  return { kind: 'agent_state', message: `The agent ${agentName(agent)} ${words}${ago(agent.lostAt)}.` };
}

/** Its losses between two times, and otherwise what is wrong with it now. */
export function agentHistory({ cluster: { state } }: Framework, agentId: string, from: number, to: number): Reason[] {
  const agent = state.agents.byId.get(agentId);
  if (!agent) return [];
  const losses = state.agents.losses.rows(state.frameworkName, 0).filter(({ agents, lost_at, returned_at }) => {
    const [lost, back] = [lost_at ? Date.parse(lost_at) : 0, returned_at ? Date.parse(returned_at) : Infinity];
    return lost <= to && back >= from && agents.some(({ id }) => id === agentId);
  });
  const told = losses.map(({ lost_at, returned_at, count: agents, shared, state: now }): Reason => {
    const company = agents > 1 ? ` with ${count(agents - 1, 'other agent')}${shared ? ` of ${shared}` : ''}` : '';
    const after = returned_at ? `came back${ago(Date.parse(returned_at))}` : `is ${now}`;
    const message = `The agent ${agentName(agent)} was lost${company}${ago(lost_at ? Date.parse(lost_at) : undefined)}, and ${after}.`;
    return { kind: 'agent_state', message };
  });
  const present = stateReason(agent);
  return told.length === 0 && present ? [present] : told;
}
