// What the load generator says, field for field as a real master says it in test/recordings.
import { randomUUID } from 'node:crypto';

const MASTER = 'ea87539a-21ae-4d7d-bce1-f2dfe3b202cf';
const MOST_RACKS = 100;
const ALLOCATED = { allocation_info: { role: '*' } };
const CAPABILITIES =
  'MULTI_ROLE HIERARCHICAL_ROLE RESERVATION_REFINEMENT RESOURCE_PROVIDER RESIZE_VOLUME AGENT_OPERATION_FEEDBACK AGENT_DRAINING TASK_RESOURCE_LIMITS'
    .split(' ')
    .map((type) => ({ type }));

export const OUR_FRAMEWORK = { value: `${MASTER}-0001` };
export const OTHER_FRAMEWORK = { value: `${MASTER}-0000` };
export const MASTER_INFO = { id: MASTER, ip: 16777343, port: 5050, hostname: '127.0.0.1', version: '1.11.0' };

/** Every uuid ends with this and the update's number, so that an acknowledgement is read without decoding it. */
export const UUID_MARK = 0x5bd1e995;

const scalar = (name, value) => ({ name, type: 'SCALAR', scalar: { value } });
const allocated = (resources) => resources.map((resource) => ({ ...resource, ...ALLOCATED }));

const AGENT_RESOURCES = [
  scalar('cpus', 4),
  scalar('mem', 4096),
  scalar('disk', 10240),
  { name: 'ports', type: 'RANGES', ranges: { range: [{ begin: 31000, end: 32000 }] } },
];
const OFFERED = allocated(AGENT_RESOURCES);
const TASK_RESOURCES = allocated([scalar('cpus', 1.25), scalar('mem', 64)]);

const agentId = (agent) => ({ value: `${MASTER}-S${agent}` });
const hostname = (agent) => `agent-${agent}.example.test`;
/** In 127/8, so that nothing could leave this machine even if it were dialled. */
const ip = (agent) => `127.${1 + (agent >> 16)}.${(agent >> 8) & 255}.${agent & 255}`;

let racks = 1;

/** Into racks of one size, so that a job that is spread evenly can fill them all. */
export function divideAgents(agents) {
  racks = MOST_RACKS;
  while (agents % racks !== 0) racks--;
}

const attributes = (agent) => [{ name: 'rack', type: 'TEXT', text: { value: `r${agent % racks}` } }];

export const agentNumber = ({ value }) => Number(value.slice(MASTER.length + 2));

export const newTask = (id, name, agent, framework) => ({
  id,
  name,
  agent,
  framework,
  container: randomUUID(),
  state: 'TASK_STAGING',
  healthy: undefined,
});

export const offer = (agent, number) => ({
  id: { value: `${MASTER}-O${number}` },
  framework_id: OUR_FRAMEWORK,
  agent_id: agentId(agent),
  hostname: hostname(agent),
  url: { scheme: 'http', address: { hostname: hostname(agent), ip: ip(agent), port: 5051 }, path: '/slave(1)' },
  resources: OFFERED,
  attributes: attributes(agent),
  ...ALLOCATED,
});

export function status(task, state, number) {
  const uuid = Buffer.allocUnsafe(16).fill(task.container);
  uuid.writeUInt32BE(UUID_MARK, 8);
  uuid.writeUInt32BE(number, 12);
  return {
    task_id: { value: task.id },
    state,
    message: state === 'TASK_FINISHED' ? 'Command exited with status 0' : undefined,
    source: 'SOURCE_EXECUTOR',
    agent_id: agentId(task.agent),
    executor_id: { value: task.id },
    timestamp: Date.now() / 1000,
    uuid,
    healthy: task.healthy,
    container_status: {
      container_id: { value: task.container },
      network_infos: [{ ip_addresses: [{ protocol: 'IPv4', ip_address: ip(task.agent) }] }],
      executor_pid: 24029,
    },
  };
}

export const reconciled = (task) => ({
  ...status(task, task.state, 0),
  message: 'Reconciliation: Latest task state',
  source: 'SOURCE_MASTER',
  reason: 'REASON_RECONCILIATION',
  uuid: undefined,
});

/** A master lists one status for each state that a task has been in. `earlier` are those before the present one. */
export function listedTask(task, earlier = []) {
  const listed = {
    name: task.name,
    task_id: { value: task.id },
    framework_id: task.framework,
    agent_id: agentId(task.agent),
    state: task.state,
    resources: TASK_RESOURCES,
  };
  if (task.state === 'TASK_STAGING') return listed;
  const statuses = [...earlier, task.state].map((state) => status(task, state, 0));
  return { ...listed, statuses, status_update_state: task.state, status_update_uuid: statuses.at(-1).uuid };
}

export const listedAgent = (agent) => ({
  agent_info: {
    hostname: hostname(agent),
    port: 5051,
    resources: AGENT_RESOURCES,
    attributes: attributes(agent),
    id: agentId(agent),
  },
  active: true,
  deactivated: false,
  version: MASTER_INFO.version,
  pid: `slave(1)@${ip(agent)}:5051`,
  registered_time: { nanoseconds: 1798202857916873000n },
  total_resources: AGENT_RESOURCES,
  allocated_resources: TASK_RESOURCES,
  capabilities: CAPABILITIES,
});

export const listedFramework = (id, name) => ({
  framework_info: { id, name, user: 'root', roles: ['*'] },
  active: true,
  connected: true,
  recovered: false,
});
