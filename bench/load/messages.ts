// What the load generator says, field for field as a real master says it in test/recordings.
import type * as mesos from '../../src/generated/types.js';
import { cycle, hash, MASTER_ID, OUR_FRAMEWORK_ID, uuid } from './cluster.js';
import type { Agent, Framework, OtherTask, Use } from './cluster.js';
import { declaredOn, resourcesOf, Tally, totalOn } from './resources.js';

export const VERSION = '1.11.0';
export const MASTER_INFO = { id: MASTER_ID, ip: 16777343, port: 5050, hostname: '127.0.0.1', version: VERSION };
export const STARTED_AT = Date.now() / 1000 - 30 * 86_400;

/** Every uuid ends with this and the update's number, so that an acknowledgement is read without decoding it. */
export const UUID_MARK = 0x5bd1e995;

const REGISTERED = { nanoseconds: BigInt(Math.round(STARTED_AT)) * 10n ** 9n };
const EARLIER_STATES = ['TASK_STAGING', 'TASK_STARTING'] as const;
const CAPABILITIES = (
  [
    'MULTI_ROLE',
    'HIERARCHICAL_ROLE',
    'RESERVATION_REFINEMENT',
    'RESOURCE_PROVIDER',
    'RESIZE_VOLUME',
    'AGENT_OPERATION_FEEDBACK',
    'AGENT_DRAINING',
    'TASK_RESOURCE_LIMITS',
  ] as const
).map((type) => ({ type }));

const ENDS: Pick<Task, 'state' | 'end'>[] = [
  { state: 'TASK_FINISHED' },
  { state: 'TASK_KILLED', end: { message: 'Command terminated with signal Terminated' } },
  { state: 'TASK_FAILED', end: { message: 'Command exited with status 1' } },
  { state: 'TASK_FAILED', end: { message: 'Memory limit exceeded', reason: 'REASON_CONTAINER_LIMITATION_MEMORY' } },
];

export interface Task {
  id: string;
  name: string;
  agent: Agent;
  frameworkId: string;
  containerId: string;
  use: Use;
  state: mesos.TaskState;
  /** When it came to that state, in seconds. Without this, it was just now. */
  since?: number;
  healthy?: boolean;
  end?: Pick<mesos.TaskStatus, 'message' | 'reason'>;
  executorId?: string;
  labels?: mesos.Labels;
  container?: mesos.ContainerInfo;
}

const labelsOf = (labels: Record<string, string>): mesos.Labels => ({
  labels: Object.entries(labels).map(([key, value]) => ({ key, value })),
});

export function runningTask({ number, app, agent, framework, use, executor }: OtherTask): Task {
  const name = `${cycle(['api', 'cache', 'etl', 'feed', 'index', 'mail', 'queue'], app)}-${app}`;
  const id = `${name}.${uuid(number, 0)}`;
  const version = `1.${hash(app, 15) % 40}.${hash(app, 16) % 10}`;
  return {
    id,
    name,
    agent,
    frameworkId: framework.id,
    containerId: uuid(number, 1),
    use,
    state: 'TASK_RUNNING',
    since: STARTED_AT + 3600 + (hash(number, 17) % (29 * 86_400)),
    executorId: executor && `executor-${number}`,
    labels: labelsOf({ app: name, team: framework.role, version, tier: cycle(['prod', 'staging'], hash(app, 18)) }),
    container: {
      type: 'MESOS',
      mesos: { image: { type: 'DOCKER', docker: { name: `registry.example.test/${name}:${version}` } } },
    },
  };
}

/** It ended within the last hour. */
export const endedTask = (task: OtherTask): Task => ({
  ...runningTask(task),
  ...cycle(ENDS, task.number),
  since: Date.now() / 1000 - (hash(task.number, 19) % 3600),
});

export const ourTask = (number: number, task: Pick<Task, 'id' | 'name' | 'agent' | 'use'> & Partial<Task>): Task => ({
  frameworkId: OUR_FRAMEWORK_ID,
  containerId: uuid(number, 2),
  state: 'TASK_STAGING',
  healthy: undefined,
  ...task,
});

export function status(task: Task, state: mesos.TaskState, number: number): mesos.TaskStatus {
  const updateId = Buffer.allocUnsafe(16).fill(task.containerId);
  updateId.writeUInt32BE(UUID_MARK, 8);
  updateId.writeUInt32BE(number, 12);
  return {
    task_id: { value: task.id },
    state,
    message: state === 'TASK_FINISHED' ? 'Command exited with status 0' : undefined,
    source: 'SOURCE_EXECUTOR',
    agent_id: { value: task.agent.id },
    executor_id: { value: task.executorId ?? task.id },
    timestamp: task.since ?? Date.now() / 1000,
    uuid: updateId,
    healthy: task.healthy,
    container_status: {
      container_id: { value: task.containerId },
      network_infos: [{ ip_addresses: [{ protocol: 'IPv4', ip_address: task.agent.ip }] }],
      executor_pid: 24029,
    },
  };
}

export const reconciled = (task: Task): mesos.TaskStatus => ({
  ...status(task, task.state, 0),
  message: 'Reconciliation: Latest task state',
  source: 'SOURCE_MASTER',
  reason: 'REASON_RECONCILIATION',
  uuid: undefined,
});

/** A master lists one status for each state that a task has been in. */
export function listedTask(task: Task): mesos.Task {
  const listed: mesos.Task = {
    name: task.name,
    task_id: { value: task.id },
    framework_id: { value: task.frameworkId },
    executor_id: task.executorId === undefined ? undefined : { value: task.executorId },
    agent_id: { value: task.agent.id },
    state: task.state,
    resources: resourcesOf(task.use),
    labels: task.labels,
    container: task.container,
  };
  if (task.state === 'TASK_STAGING') return listed;
  const last = Object.assign(status(task, task.state, 0), task.end);
  const earlier = EARLIER_STATES.map((state, step) =>
    Object.assign(status(task, state, 0), { timestamp: (last.timestamp ?? 0) - EARLIER_STATES.length + step }),
  );
  return Object.assign(listed, {
    statuses: [...earlier, last],
    status_update_state: task.state,
    status_update_uuid: last.uuid,
  });
}

export const listedExecutor = (task: OtherTask, use: Use): mesos.master.Response.GetExecutors.Executor => ({
  agent_id: { value: task.agent.id },
  executor_info: {
    type: 'CUSTOM',
    executor_id: { value: `executor-${task.number}` },
    framework_id: { value: task.framework.id },
    command: { value: './bin/executor' },
    resources: resourcesOf(use),
  },
});

export const offer = (
  id: string,
  frameworkId: string,
  { id: agentId, hostname, ip, attributes }: Agent,
  port: number,
  resources: mesos.Resource[],
): mesos.Offer => ({
  id: { value: id },
  framework_id: { value: frameworkId },
  agent_id: { value: agentId },
  hostname,
  url: { scheme: 'http', address: { hostname, ip, port }, path: '/slave(1)' },
  resources,
  attributes,
  allocation_info: resources[0]?.allocation_info,
});

export const listedAgent = (
  agent: Agent,
  port: number,
  uses: Use[],
  offered: mesos.Resource[] | undefined,
): mesos.master.Response.GetAgents.Agent => ({
  agent_info: {
    hostname: agent.hostname,
    port,
    resources: declaredOn(agent),
    attributes: agent.attributes,
    id: { value: agent.id },
  },
  active: true,
  deactivated: false,
  version: VERSION,
  pid: `slave(1)@${agent.ip}:${port}`,
  registered_time: REGISTERED,
  total_resources: totalOn(agent),
  allocated_resources: new Tally().add(uses).resources,
  offered_resources: offered,
  capabilities: CAPABILITIES,
});

export const frameworkInfo = ({ id, name, role }: Framework): mesos.FrameworkInfo => ({
  id: { value: id },
  name,
  user: 'root',
  roles: [role],
  checkpoint: true,
  failover_timeout: 604_800,
  capabilities: [{ type: 'MULTI_ROLE' }, { type: 'RESERVATION_REFINEMENT' }],
});

export const listedFramework = (
  info: mesos.FrameworkInfo,
  allocated: mesos.Resource[],
  offers: mesos.Offer[],
): mesos.master.Response.GetFrameworks.Framework => ({
  framework_info: info,
  active: true,
  connected: true,
  recovered: false,
  registered_time: REGISTERED,
  allocated_resources: allocated,
  offers,
});
