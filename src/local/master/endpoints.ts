// The master's older, read-only JSON endpoints, which say "slave" and write resources as plain numbers.
import type { Attribute, ExecutorInfo, Offer, Resource, Task, TimeInfo } from '../../generated/types.js';
import { fromNanoseconds } from '../../mesos/durations.js';
import { hasCapability, rolesOf } from '../../mesos/frameworks.js';
import { addResources, reservedRole, scalarOf } from '../../mesos/resources.js';
import { VERSION_INFO, type About } from '../http/about.js';
import { MESOS_VERSION } from '../messages.js';
import { amountText, inBothForms, sumAllocated } from '../resource-forms.js';
import { AGENT_CAPABILITIES, tasksListing } from './listings.js';
import { offersTo } from './offers.js';
import { rolesJson } from './roles.js';
import type { Agent, Framework, Master } from './state.js';

const TASKS_PER_PAGE = 100;

const seconds = (time: TimeInfo | undefined): number | undefined => time && fromNanoseconds(time) / 1000;

function amounts(resources: readonly Resource[] = []): object {
  const plain = resources.map(({ name, type, scalar, ranges, set, revocable }) => ({
    name: revocable ? `${name}_revocable` : name,
    type,
    scalar,
    ranges,
    set,
  }));
  const entries = addResources(plain).map((sum) => [sum.name, sum.scalar ? scalarOf(sum) : amountText(sum)] as const);
  return { disk: 0, mem: 0, gpus: 0, cpus: 0, ...Object.fromEntries(entries) };
}

const attributes = (list: Attribute[] = []): object =>
  Object.fromEntries(list.map((attribute) => [attribute.name, attribute.text?.value ?? amountText(attribute)]));

const inFull = (resources: Resource[]): Resource[] => sumAllocated(resources).map(inBothForms);

function agentJson(master: Master, agent: Agent): object {
  const reservedFor = (role: string): Resource[] => agent.total.filter((resource) => reservedRole(resource) === role);
  const roles = agent.total.map(reservedRole).filter((role) => role !== '*');
  const byRole = (show: (resources: Resource[]) => object): object =>
    Object.fromEntries(roles.map((role) => [role, show(reservedFor(role))]));
  return {
    id: agent.id,
    hostname: agent.info.hostname,
    port: agent.info.port,
    attributes: attributes(agent.info.attributes),
    domain: agent.info.domain,
    pid: agent.pid,
    registered_time: seconds(agent.registeredAt),
    reregistered_time: seconds(agent.reregisteredAt),
    resources: amounts(agent.total),
    used_resources: amounts(agent.used()),
    offered_resources: amounts(agent.offered()),
    reserved_resources: byRole(amounts),
    unreserved_resources: amounts(reservedFor('*')),
    active: master.isActive(agent),
    deactivated: master.registry.deactivated.has(agent.id),
    version: MESOS_VERSION,
    capabilities: AGENT_CAPABILITIES,
    drain_info: master.registry.draining.get(agent.id),
    estimated_drain_start_time_seconds: seconds(agent.drainStartedAt),
    reserved_resources_full: byRole(inFull),
    unreserved_resources_full: inFull(reservedFor('*')),
    used_resources_full: inFull(agent.used()),
    offered_resources_full: inFull(agent.offered()),
  };
}

const taskJson = (task: Task): object => ({
  id: task.task_id.value,
  name: task.name,
  framework_id: task.framework_id.value,
  executor_id: task.executor_id?.value ?? '',
  slave_id: task.agent_id.value,
  state: task.state,
  resources: amounts(task.resources),
  role: task.resources?.[0]?.allocation_info?.role,
  statuses: (task.statuses ?? []).map(({ state, timestamp, labels, container_status, healthy }) => ({
    state,
    timestamp,
    labels: labels?.labels,
    container_status,
    healthy,
  })),
  user: task.user,
  labels: task.labels?.labels,
  discovery: task.discovery,
  container: task.container,
  health_check: task.health_check,
});

const executorJson = (executor: ExecutorInfo, agent: Agent): object => ({
  executor_id: executor.executor_id.value,
  name: executor.name ?? '',
  framework_id: executor.framework_id?.value,
  command: executor.command,
  resources: amounts(executor.resources),
  slave_id: agent.id,
});

const offerJson = ({ id, framework_id, allocation_info, agent_id, resources }: Offer): object => ({
  id: id.value,
  framework_id: framework_id.value,
  allocation_info,
  slave_id: agent_id.value,
  resources: amounts(resources),
});

function frameworkJson(master: Master, framework: Framework): object {
  const { id, info } = framework;
  const agents = [...master.agents.values()];
  const [used, offered] = [agents.flatMap((agent) => agent.used(id)), agents.flatMap((agent) => agent.offered(id))];
  const connected = framework.subscription !== undefined;
  return {
    id,
    name: info.name,
    used_resources: amounts(used),
    offered_resources: amounts(offered),
    resources: amounts([...used, ...offered]),
    capabilities: (info.capabilities ?? []).map(({ type }) => type),
    hostname: info.hostname ?? '',
    webui_url: info.webui_url ?? '',
    active: connected,
    connected,
    recovered: framework.recovered,
    user: info.user,
    failover_timeout: info.failover_timeout ?? 0,
    checkpoint: info.checkpoint ?? false,
    registered_time: seconds(framework.registeredAt) ?? 0,
    unregistered_time: seconds(framework.removedAt) ?? 0,
    principal: info.principal,
    ...(hasCapability(info, 'MULTI_ROLE') ? { roles: rolesOf(info) } : { role: rolesOf(info)[0] }),
    tasks: [...framework.tasks.values()].map(taskJson),
    unreachable_tasks: [...framework.unreachableTasks.values()].map(taskJson),
    completed_tasks: framework.completedTasks.map(taskJson),
    offers: offersTo(master, framework).map(offerJson),
    executors: agents.flatMap((agent) =>
      [...agent.executors.values()]
        .filter(({ framework_id }) => framework_id?.value === id)
        .map((executor) => executorJson(executor, agent)),
    ),
    labels: info.labels?.labels,
  };
}

const isAsked = (query: URLSearchParams, name: string, id: string | undefined): boolean =>
  (query.get(name) ?? id) === id;

const slaves = (master: Master, query: URLSearchParams): object => ({
  slaves: [...master.agents.values()]
    .filter(({ id }) => isAsked(query, 'slave_id', id))
    .map((agent) => agentJson(master, agent)),
  recovered_slaves: [...master.recoveredAgents.values()]
    .filter(({ id }) => isAsked(query, 'slave_id', id?.value))
    .map((info) => ({
      id: info.id?.value,
      hostname: info.hostname,
      port: info.port,
      attributes: attributes(info.attributes),
    })),
});

function frameworks(master: Master, query: URLSearchParams): object {
  const list = (all: Framework[]): object[] =>
    all.filter(({ id }) => isAsked(query, 'framework_id', id)).map((framework) => frameworkJson(master, framework));
  return {
    frameworks: list([...master.frameworks.values()]),
    completed_frameworks: list(master.completedFrameworks),
    unregistered_frameworks: [],
  };
}

function tasks(master: Master, query: URLSearchParams): object {
  const startOf = (task: Task): number => task.statuses?.[0]?.timestamp ?? 0;
  const direction = query.get('order') === 'asc' ? 1 : -1;
  const offset = Number(query.get('offset')) || 0;
  const page = Object.values(tasksListing(master))
    .flat()
    .filter(
      (task) =>
        isAsked(query, 'framework_id', task.framework_id.value) && isAsked(query, 'task_id', task.task_id.value),
    )
    .toSorted((a, b) => direction * (startOf(a) - startOf(b)))
    .slice(offset, offset + Number(query.get('limit') ?? TASKS_PER_PAGE));
  return { tasks: page.map(taskJson) };
}

function state(master: Master, about: About): object {
  const { id, pid, hostname, capabilities = [] } = master.info;
  const metrics = about.metrics();
  return {
    ...VERSION_INFO,
    start_time: seconds(master.startedAt),
    elected_time: seconds(master.startedAt),
    id,
    pid,
    hostname,
    capabilities: capabilities.map(({ type }) => type),
    activated_slaves: metrics['master/slaves_active'],
    deactivated_slaves: metrics['master/slaves_inactive'],
    unreachable_slaves: metrics['master/slaves_unreachable'],
    cluster: 'local',
    leader: pid,
    leader_info: master.info,
    flags: about.flags(),
    ...slaves(master, new URLSearchParams()),
    ...frameworks(master, new URLSearchParams()),
    orphan_tasks: [],
  };
}

export const ENDPOINTS = new Map<string, (master: Master, query: URLSearchParams, about: About) => object>([
  ['/slaves', slaves],
  ['/frameworks', frameworks],
  ['/tasks', tasks],
  ['/roles', rolesJson],
  ['/state', (master, _query, about) => state(master, about)],
  ['/flags', (_master, _query, about) => ({ flags: about.flags() })],
  ['/metrics/snapshot', (_master, _query, about) => about.metrics()],
]);
