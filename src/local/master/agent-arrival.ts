// An agent joins the master: for the first time, after its own restart, after a partition or after a failover.
import type { Task } from '../../generated/types.js';
import { Link, type AgentPort, type MasterPort, type Registration } from '../link.js';
import { frameworkIdOf, nowInfo, orLost, scopedKey, taskKey, uuidText } from '../messages.js';
import { resourcesText } from '../resource-forms.js';
import { finishDraining } from './agent-departure.js';
import { agentListing, frameworkListing } from './listings.js';
import { sameMachine } from './offers.js';
import { abandonOperations, receiveOperationUpdate } from './operations.js';
import { Agent, Framework, type Master } from './state.js';
import { addTask, endTask, forgetTask, ownerOf, receiveUpdate, restatedStatus, sendUpdate } from './tasks.js';

function portFor(master: Master, agent: Agent): MasterPort {
  const agent_id = { value: agent.id };
  return {
    update: (frameworkId, status, latest) => receiveUpdate(master, agent, frameworkId, status, latest),
    operationUpdate: (operation) => receiveOperationUpdate(master, agent, operation),
    message(frameworkId, value, data) {
      master.frameworks
        .get(frameworkId)
        ?.send({ type: 'MESSAGE', message: { agent_id, executor_id: { value }, data } });
    },
    executorExited(frameworkId, value, status) {
      if (!agent.executors.delete(scopedKey(frameworkId, value))) return;
      master.allocator.onNextBeat();
      master.frameworks
        .get(frameworkId)
        ?.send({ type: 'FAILURE', failure: { agent_id, executor_id: { value }, status } });
    },
  };
}

function learnFrameworks(master: Master, agent: Agent, { frameworks }: Registration): void {
  for (const info of frameworks) {
    const id = frameworkIdOf(info);
    if (master.removedFrameworkIds.has(id)) {
      agent.link?.send((port) => port.removeFramework(id));
    } else if (!master.frameworks.has(id)) {
      const framework = new Framework(info);
      master.frameworks.set(id, framework);
      master.publish({ type: 'FRAMEWORK_ADDED', framework_added: { framework: frameworkListing(framework) } });
    }
  }
}

/** Makes up for the launches, kills and operations that the agent missed while it was down. */
function settleDifferences(master: Master, agent: Agent, { tasks, operations }: Registration): void {
  const reported = new Set(tasks.map(taskKey));
  for (const task of agent.tasks) {
    const owner = ownerOf(master, task);
    if (owner && !reported.has(taskKey(task))) {
      const why = { message: 'Reconciliation: task unknown to the agent', reason: 'REASON_RECONCILIATION' } as const;
      endTask(master, task, orLost(owner.info, 'TASK_DROPPED'), why);
    } else if (agent.killed.has(task)) {
      agent.link?.send((port) => port.kill(task.framework_id.value, task.task_id.value));
    }
  }
  for (const { uuid } of operations) agent.operations.delete(uuidText(uuid.value));
  abandonOperations(master, agent.operations.values(), 'OPERATION_DROPPED', 'The agent did not get the operation');
}

function adoptTasks(master: Master, agent: Agent, tasks: Task[], wasUnreachable: boolean): void {
  for (const framework of master.frameworks.values()) {
    for (const task of framework.unreachableTasks.values())
      if (task.agent_id.value === agent.id) forgetTask(master, task);
  }
  const known = new Set([...agent.tasks].map(taskKey));
  for (const task of tasks) {
    const owner = ownerOf(master, task);
    if (!owner || known.has(taskKey(task))) continue;
    addTask(master, agent, task);
    const why = { message: 'Unreachable agent re-reregistered', reason: 'REASON_AGENT_REREGISTERED' } as const;
    if (wasUnreachable) sendUpdate(owner, restatedStatus(task, why));
  }
}

/** Returns the way to the master, or undefined for an agent that must shut down. */
export function admitAgent(
  master: Master,
  registration: Registration,
  port: AgentPort,
  cut: AbortSignal,
): Link<MasterPort> | undefined {
  const { registry } = master;
  const id = registration.info.id?.value ?? '';
  const known = master.agents.get(id);
  const agent = known ?? new Agent(registration.info);
  if (registry.gone.has(id) || registry.down.some((machine) => sameMachine(machine, agent.machine))) return undefined;

  const wasUnreachable = registry.unreachable.delete(id);
  if (wasUnreachable || registry.admitted.has(id)) agent.reregisteredAt = nowInfo();
  registry.admitted.set(id, agent.info);
  master.recoveredAgents.delete(id);
  master.agents.set(id, agent);
  agent.link = new Link(port, cut);
  agent.total = registration.total;
  master.count(agent.reregisteredAt ? 'master/slave_reregistrations' : 'master/slave_registrations');
  master.log.write(
    `${agent.reregisteredAt ? 'Re-registered' : 'Registered'} ${agent.title} with ${resourcesText(agent.total)}`,
  );

  learnFrameworks(master, agent, registration);
  settleDifferences(master, agent, registration);
  adoptTasks(master, agent, registration.tasks, wasUnreachable);
  agent.executors.clear();
  agent.operations.clear();
  for (const executor of registration.executors) {
    const frameworkId = executor.framework_id?.value ?? '';
    if (master.frameworks.has(frameworkId))
      agent.executors.set(scopedKey(frameworkId, executor.executor_id.value), executor);
  }
  for (const operation of registration.operations) agent.operations.set(uuidText(operation.uuid.value), operation);

  const drain = registry.draining.get(id);
  if (drain) agent.link.send((to) => to.drain(drain.config));
  if (!known) master.publish({ type: 'AGENT_ADDED', agent_added: { agent: agentListing(master, agent) } });
  finishDraining(master, agent);
  master.allocator.now();
  return new Link(portFor(master, agent), cut);
}
