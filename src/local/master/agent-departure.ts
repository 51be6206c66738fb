// The ways in which an agent leaves: its process dies, it falls silent, it shuts down, or an operator takes it out.
import type { DrainConfig, Task } from '../../generated/types.js';
import { badRequest, Refusal } from '../http/server.js';
import { isTerminal, nowInfo, orLost } from '../messages.js';
import { rescindAllOn, unavailabilityOf } from './offers.js';
import { abandonOperations } from './operations.js';
import type { Agent, Master } from './state.js';
import {
  changeTask,
  endTask,
  forgetTask,
  masterStatus,
  ownerOf,
  releaseAgent,
  retireTask,
  sendUpdate,
} from './tasks.js';

/** Neither stream says so. Only frameworks that do not checkpoint lose their tasks. */
export function disconnectAgent(master: Master, agentId: string): void {
  const agent = master.agents.get(agentId);
  if (!agent) return;
  master.log.write(`Disconnecting ${agent.title}`);
  agent.link = undefined;
  rescindAllOn(master, agent);
  const why = { message: `Agent ${agent.info.hostname} disconnected`, reason: 'REASON_AGENT_DISCONNECTED' } as const;
  for (const task of agent.tasks) if (!ownerOf(master, task)?.info.checkpoint) endTask(master, task, 'TASK_LOST', why);
  for (const { id, info } of master.frameworks.values()) if (!info.checkpoint) releaseAgent(master, agent, id);
}

function announceRemoval(master: Master, agentId: string): void {
  master.count('master/slave_removals');
  for (const framework of master.frameworks.values())
    framework.send({ type: 'FAILURE', failure: { agent_id: { value: agentId } } });
}

function dropAgent(master: Master, agent: Agent): void {
  master.log.write(`Removed ${agent.title}`);
  rescindAllOn(master, agent);
  master.agents.delete(agent.id);
  master.registry.admitted.delete(agent.id);
  announceRemoval(master, agent.id);
}

export function markUnreachable(master: Master, agentId: string): void {
  if (master.registry.gone.has(agentId)) return;
  const hostname = master.registry.admitted.get(agentId)?.hostname;
  master.log.write(`Marking agent ${agentId} (${hostname}) unreachable: health check timed out`, 'W');
  const unreachable_time = nowInfo();
  master.registry.admitted.delete(agentId);
  master.registry.unreachable.set(agentId, unreachable_time);
  master.count('master/slave_unreachable_completed');
  // The master never knew this agent's tasks, so it sends no updates, and nothing on the operator stream.
  if (master.recoveredAgents.delete(agentId)) {
    master.count('master/recovery_slave_removals');
    return announceRemoval(master, agentId);
  }
  const agent = master.agents.get(agentId);
  if (!agent) return;
  const why = { message: 'health check timed out', reason: 'REASON_AGENT_REMOVED', unreachable_time } as const;
  for (const task of agent.tasks) {
    const owner = ownerOf(master, task);
    if (!owner) continue;
    const hadEnded = isTerminal(task.state);
    const status = masterStatus(task, orLost(owner.info, 'TASK_UNREACHABLE'), why);
    changeTask(master, task, status);
    (hadEnded ? retireTask : forgetTask)(master, task);
    if (!hadEnded) owner.unreachableTasks.set(task.task_id.value, task);
    sendUpdate(owner, status);
  }
  abandonOperations(master, agent.operations.values(), 'OPERATION_UNREACHABLE', 'Agent was marked unreachable');
  dropAgent(master, agent);
}

/** A new master gives the agents of the one before it only so long to register again. */
export function awaitRecoveredAgents(master: Master): void {
  master.recoveryTimer = setTimeout(() => {
    for (const agentId of master.recoveredAgents.keys()) markUnreachable(master, agentId);
  }, master.settings.agentReturnMs).unref();
}

function clearRegistry({ registry }: Master, agentId: string): void {
  for (const table of [registry.admitted, registry.unreachable, registry.draining, registry.deactivated])
    table.delete(agentId);
}

/** An orderly end, which alone the operator stream tells of. */
export function removeAgent(master: Master, agentId: string, cause: string): void {
  const agent = master.agents.get(agentId);
  clearRegistry(master, agentId);
  master.recoveredAgents.delete(agentId);
  master.machines.shutDown(agentId);
  if (!agent) return;
  const why = { message: `Agent ${agent.info.hostname} removed: ${cause}`, reason: 'REASON_AGENT_REMOVED' } as const;
  for (const task of agent.tasks) endTask(master, task, 'TASK_LOST', why);
  dropAgent(master, agent);
  master.publish({ type: 'AGENT_REMOVED', agent_removed: { agent_id: { value: agentId } } });
}

const isKnown = ({ registry }: Master, agentId: string): boolean =>
  registry.admitted.has(agentId) || registry.unreachable.has(agentId);

/** As on Mesos, an agent that is still awaited after a failover stays listed as recovered, and nobody is told. */
export function markGone(master: Master, agentId: string): void {
  if (master.registry.gone.has(agentId)) return;
  if (!isKnown(master, agentId)) throw new Refusal(404, `Agent '${agentId}' not found`);
  master.log.write(`Marking agent ${agentId} as gone`);
  master.registry.gone.add(agentId);
  clearRegistry(master, agentId);
  const message = 'Agent has been marked gone';
  const isThere = (task: Task): boolean => task.agent_id.value === agentId;
  for (const { info, tasks, unreachableTasks } of master.frameworks.values()) {
    const state = orLost(info, 'TASK_GONE_BY_OPERATOR');
    const reason = state === 'TASK_LOST' ? 'REASON_AGENT_REMOVED' : 'REASON_AGENT_REMOVED_BY_OPERATOR';
    for (const task of [...tasks.values(), ...unreachableTasks.values()].filter(isThere))
      endTask(master, task, state, { message, reason });
  }
  const agent = master.agents.get(agentId);
  if (!agent) return;
  master.machines.shutDown(agentId);
  abandonOperations(master, agent.operations.values(), 'OPERATION_GONE_BY_OPERATOR', message);
  dropAgent(master, agent);
}

export function deactivateAgent(master: Master, agentId: string): void {
  if (!isKnown(master, agentId)) throw badRequest('Unknown agent');
  master.registry.deactivated.add(agentId);
  const agent = master.agents.get(agentId);
  if (agent) rescindAllOn(master, agent);
}

export function reactivateAgent(master: Master, agentId: string): void {
  const { registry } = master;
  if (!isKnown(master, agentId)) throw badRequest('Unknown agent');
  if (!registry.deactivated.has(agentId)) throw badRequest('Agent is not deactivated');
  if (registry.draining.get(agentId)?.state === 'DRAINING') throw badRequest('Agent is still in the DRAINING state');
  registry.deactivated.delete(agentId);
  registry.draining.delete(agentId);
  const agent = master.agents.get(agentId);
  if (agent) agent.drainStartedAt = undefined;
  master.allocator.onNextBeat();
}

export function drainAgent(master: Master, agentId: string, config: DrainConfig): void {
  const agent = master.agents.get(agentId);
  if (agent && unavailabilityOf(master, agent.machine)) {
    const { hostname, ip } = agent.machine;
    throw badRequest(`Agent ${agentId} is part of a maintenance schedule under Machine ${hostname} (${ip})`);
  }
  deactivateAgent(master, agentId);
  master.registry.draining.set(agentId, { state: 'DRAINING', config });
  if (!agent) return;
  master.log.write(`Transitioning ${agent.title} to the DRAINING state`);
  agent.drainStartedAt = nowInfo();
  agent.link?.send((port) => port.drain(config));
  finishDraining(master, agent);
}

/** An agent is drained once the ends of all its tasks and operations are acknowledged. */
export function finishDraining(master: Master, agent: Agent | undefined): void {
  const drain = agent && master.registry.draining.get(agent.id);
  if (!agent || drain?.state !== 'DRAINING' || agent.tasks.size + agent.operations.size > 0) return;
  if (drain.config.mark_gone) markGone(master, agent.id);
  else drain.state = 'DRAINED';
}
