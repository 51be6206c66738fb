// Where the operator API is closed to us, the master's older JSON endpoints may be open. This reads them as a state.
import type { OperatorClient } from '../client/operator-client.js';
import type { AgentInfo, Attribute, master, Offer, Resource, Task, TaskState } from '../generated/types.js';
import { isRecord } from '../mesos/json.js';
import { parseResources } from '../mesos/resource-text.js';
import { fromJson } from '../mesos/schema-check.js';
import { codeOf, MesosError } from '../util/errors.js';

type Json = Record<string, unknown>;

interface PolledState extends master.Response.GetState {
  /** In seconds. Only `/state` has it. */
  electedTime: number | undefined;
}

const text = (value: unknown): string => (typeof value === 'string' ? value : '');
const objects = (value: unknown): Json[] => (Array.isArray(value) ? value.filter(isRecord) : []);

/** `{ cpus: 4, ports: "[31000-32000]" }`. */
function resourcesOf(amounts: unknown): Resource[] {
  return Object.entries(isRecord(amounts) ? amounts : {}).flatMap(([name, amount]) => {
    try {
      return parseResources(`${name}:${String(amount)}`);
    } catch {
      return [];
    }
  });
}

const attributesOf = (values: unknown): Attribute[] =>
  Object.entries(isRecord(values) ? values : {}).map(([name, value]) => ({
    name,
    type: 'TEXT',
    text: { value: String(value) },
  }));

const agentInfoOf = (agent: Json): AgentInfo => ({
  id: { value: text(agent['id']) },
  hostname: text(agent['hostname']),
  attributes: attributesOf(agent['attributes']),
});

const fullResources = (list: unknown): Resource[] => objects(list).map((each) => fromJson('Resource', each));

/** Only `/slaves` gives resources in full, with their reservations. */
function totalOf(agent: Json): Resource[] {
  const { unreserved_resources_full: unreserved, reserved_resources_full: reserved } = agent;
  if (!Array.isArray(unreserved)) return resourcesOf(agent['resources']);
  return [unreserved, ...Object.values(isRecord(reserved) ? reserved : {})].flatMap(fullResources);
}

const hasReservations = ({ reserved_resources: reserved }: Json): boolean =>
  isRecord(reserved) && Object.keys(reserved).length > 0;

const agentOf = (agent: Json): master.Response.GetAgents.Agent => ({
  agent_info: agentInfoOf(agent),
  pid: text(agent['pid']),
  version: text(agent['version']),
  active: agent['active'] === true,
  deactivated: agent['deactivated'] === true,
  drain_info: isRecord(agent['drain_info'])
    ? { state: agent['drain_info']['state'] === 'DRAINED' ? 'DRAINED' : 'DRAINING', config: {} }
    : undefined,
  total_resources: totalOf(agent),
  allocated_resources: Array.isArray(agent['used_resources_full'])
    ? fullResources(agent['used_resources_full'])
    : resourcesOf(agent['used_resources']),
});

function taskOf(task: Json): Task {
  const id = { value: text(task['id']) };
  const statuses = objects(task['statuses']).map((status) => ({ ...status, task_id: id, labels: undefined }));
  return {
    name: text(task['name']),
    task_id: id,
    framework_id: { value: text(task['framework_id']) },
    agent_id: { value: text(task['slave_id']) },
    executor_id: task['executor_id'] ? { value: text(task['executor_id']) } : undefined,
    state: text(task['state']) as TaskState,
    resources: resourcesOf(task['resources']),
    statuses: statuses.length > 0 ? statuses.map((status) => fromJson('TaskStatus', status)) : undefined,
  };
}

function offerOf(offer: Json): Offer {
  const role = isRecord(offer['allocation_info']) ? text(offer['allocation_info']['role']) : '*';
  return {
    id: { value: text(offer['id']) },
    framework_id: { value: text(offer['framework_id']) },
    agent_id: { value: text(offer['slave_id']) },
    hostname: '',
    allocation_info: { role },
    resources: resourcesOf(offer['resources']),
  };
}

const frameworkOf = (framework: Json): master.Response.GetFrameworks.Framework => ({
  framework_info: {
    id: { value: text(framework['id']) },
    name: text(framework['name']),
    user: text(framework['user']),
    roles: Array.isArray(framework['roles']) ? framework['roles'].map(text) : [text(framework['role'])],
  },
  active: framework['active'] === true,
  connected: framework['connected'] === true,
  recovered: framework['recovered'] === true,
  offers: objects(framework['offers']).map(offerOf),
  allocated_resources: resourcesOf(framework['used_resources']),
});

/** `reply` is that of `/state` or `/slaves`. */
function stateOf(reply: Json, frameworks: Json[], tasks: Task[]): PolledState {
  return {
    electedTime: typeof reply['elected_time'] === 'number' ? reply['elected_time'] : undefined,
    get_agents: {
      agents: objects(reply['slaves']).map(agentOf),
      recovered_agents: objects(reply['recovered_slaves']).map(agentInfoOf),
    },
    get_frameworks: { frameworks: frameworks.map(frameworkOf) },
    get_tasks: {
      tasks: tasks.filter((task) => task.state !== 'TASK_UNREACHABLE'),
      unreachable_tasks: tasks.filter((task) => task.state === 'TASK_UNREACHABLE'),
    },
  };
}

async function getObject(operator: OperatorClient, path: string, signal: AbortSignal): Promise<Json> {
  const reply = await operator.getJson(path, { signal });
  if (!isRecord(reply)) throw new MesosError('protocol', `The master's ${path} is not a JSON object.`);
  return reply;
}

/** With their offers, of which the endpoints give the amounts but not the reservations. */
export async function readFrameworksEndpoint(
  operator: OperatorClient,
  signal: AbortSignal,
): Promise<master.Response.GetFrameworks.Framework[]> {
  const reply = await getObject(operator, '/frameworks', signal).catch(() => getObject(operator, '/state', signal));
  return objects(reply['frameworks']).map(frameworkOf);
}

/** Tries `/state`, then `/slaves` with `/tasks`. Throws if those are closed too. */
export async function readStateEndpoints(operator: OperatorClient, signal: AbortSignal): Promise<PolledState> {
  const get = (path: string): Promise<Json> => getObject(operator, path, signal);
  try {
    const state = await get('/state');
    const frameworks = objects(state['frameworks']);
    const tasks = frameworks.flatMap((framework) =>
      ['tasks', 'unreachable_tasks', 'completed_tasks'].flatMap((list) => objects(framework[list])),
    );
    const inFull = objects(state['slaves']).some(hasReservations) ? await get('/slaves').catch((): Json => ({})) : {};
    return stateOf({ ...state, ...inFull }, frameworks, tasks.map(taskOf));
  } catch (error) {
    if (codeOf(error) === 'unreachable') throw error;
  }
  const agents = await get('/slaves');
  const tasks = objects((await get('/tasks?limit=1000000').catch((): Json => ({})))['tasks']).map(taskOf);
  const frameworks = [...new Set(tasks.map((task) => task.framework_id.value))].map((id) => ({ id }));
  return stateOf(agents, frameworks, tasks);
}
