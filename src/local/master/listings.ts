// The master's state as the operator API gives it.
import type { AgentInfo, master as api, Resource, Task } from '../../generated/types.js';
import { MESOS_VERSION } from '../messages.js';
import { inBothForms, sumAllocated } from '../resource-forms.js';
import { offersTo } from './offers.js';
import type { Agent, Framework, Master } from './state.js';

const NEVER = { nanoseconds: 0n };

export const AGENT_CAPABILITIES: AgentInfo.Capability.Type[] = [
  'MULTI_ROLE',
  'HIERARCHICAL_ROLE',
  'RESERVATION_REFINEMENT',
  'RESOURCE_PROVIDER',
  'RESIZE_VOLUME',
  'AGENT_OPERATION_FEEDBACK',
  'AGENT_DRAINING',
  'TASK_RESOURCE_LIMITS',
];

const unlessEmpty = <T>(items: T[]): T[] | undefined => (items.length > 0 ? items : undefined);

const shown = (resources: Resource[]): Resource[] | undefined => unlessEmpty(sumAllocated(resources).map(inBothForms));

export function agentListing(master: Master, agent: Agent): api.Response.GetAgents.Agent {
  return {
    agent_info: agent.info,
    active: master.isActive(agent),
    deactivated: master.registry.deactivated.has(agent.id),
    version: MESOS_VERSION,
    pid: agent.pid,
    registered_time: agent.registeredAt,
    reregistered_time: agent.reregisteredAt,
    total_resources: shown(agent.total),
    allocated_resources: shown(agent.used()),
    offered_resources: shown(agent.offered()),
    capabilities: AGENT_CAPABILITIES.map((type) => ({ type })),
    drain_info: master.registry.draining.get(agent.id),
    estimated_drain_start_time: agent.drainStartedAt,
  };
}

/** As events give it: without what it holds. */
export function frameworkListing(framework: Framework): api.Response.GetFrameworks.Framework {
  const connected = framework.subscription !== undefined;
  return {
    framework_info: framework.info,
    active: connected,
    connected,
    recovered: framework.recovered,
    registered_time: framework.registeredAt ?? NEVER,
    reregistered_time: framework.reregisteredAt ?? NEVER,
    unregistered_time: framework.removedAt ?? NEVER,
  };
}

export function fullFrameworkListing(master: Master, framework: Framework): api.Response.GetFrameworks.Framework {
  const agents = [...master.agents.values()];
  return {
    ...frameworkListing(framework),
    unregistered_time: framework.removedAt,
    offers: unlessEmpty(offersTo(master, framework)),
    inverse_offers: unlessEmpty(agents.flatMap(({ inverseOffers }) => inverseOffers.get(framework.id) ?? [])),
    allocated_resources: unlessEmpty(agents.flatMap((agent) => shown(agent.used(framework.id)) ?? [])),
    offered_resources: unlessEmpty(agents.flatMap((agent) => shown(agent.offered(framework.id)) ?? [])),
    offer_constraints: framework.constraints,
  };
}

export function tasksListing(master: Master): Record<'tasks' | 'unreachable_tasks' | 'completed_tasks', Task[]> {
  const frameworks = [...master.frameworks.values(), ...master.completedFrameworks];
  return {
    tasks: frameworks.flatMap(({ tasks }) => [...tasks.values()]),
    unreachable_tasks: frameworks.flatMap(({ unreachableTasks }) => [...unreachableTasks.values()]),
    completed_tasks: frameworks.flatMap(({ completedTasks }) => completedTasks),
  };
}

export const executorsListing = ({ agents }: Master): api.Response.GetExecutors => ({
  executors: [...agents.values()].flatMap(({ id, executors }) =>
    [...executors.values()].map((executor_info) => ({ executor_info, agent_id: { value: id } })),
  ),
});

export const frameworksListing = (master: Master): api.Response.GetFrameworks => ({
  frameworks: [...master.frameworks.values()].map((framework) => fullFrameworkListing(master, framework)),
  completed_frameworks: master.completedFrameworks.map((framework) => fullFrameworkListing(master, framework)),
});

export const agentsListing = (master: Master): api.Response.GetAgents => ({
  agents: [...master.agents.values()].map((agent) => agentListing(master, agent)),
  recovered_agents: [...master.recoveredAgents.values()],
});

export const stateListing = (master: Master): api.Response.GetState => ({
  get_tasks: tasksListing(master),
  get_executors: executorsListing(master),
  get_frameworks: frameworksListing(master),
  get_agents: agentsListing(master),
});
