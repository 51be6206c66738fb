// What an agent's port answers.
import { agent_Call, agent_Response } from '../../generated/codecs.js';
import type { agent as api } from '../../generated/types.js';
import { answerAbout, serveOpenPath } from '../http/about.js';
import { acceptedEncoding, partOf, readCall, replyEmpty, replyJson, replyMessage } from '../http/calls.js';
import { FILE_ENDPOINTS, listFiles, readFile } from '../http/files.js';
import { authenticate, Refusal, type Exchange, type Handler } from '../http/server.js';
import type { Credential } from '../settings.js';
import type { Agent } from './agent.js';
import { readLog, updateMemoryLimit } from './clusterd-calls.js';
import { findContainer, killContainer, launchNested, removeContainer } from './containers-api.js';
import { serveExecutor } from './executor-api.js';
import { filesOf } from './files.js';
import { aboutAgent } from './metrics.js';
import { attachInput, attachOutput, launchSession, RECORDIO } from './sessions.js';
import { containersJson, listContainers } from './usage.js';

const part = partOf('agent');

function stateOf(agent: Agent): api.Response.GetState {
  const records = [...agent.tasks.values()];
  const tasksIn = (stage: 'pending' | 'queued' | 'launched' | 'terminated'): api.Response.GetTasks['launched_tasks'] =>
    records
      .filter(
        ({ hasEnded, executor, task }) => stage === (hasEnded ? 'terminated' : executor.stageOf(task.task_id.value)),
      )
      .map(({ task }) => task);
  return {
    get_tasks: {
      pending_tasks: tasksIn('pending'),
      queued_tasks: tasksIn('queued'),
      launched_tasks: tasksIn('launched'),
      terminated_tasks: tasksIn('terminated'),
      completed_tasks: agent.completedTasks,
    },
    get_executors: { executors: [...agent.executors.values()].map(({ info }) => ({ executor_info: info })) },
    get_frameworks: { frameworks: agent.frameworks.map((framework_info) => ({ framework_info })) },
  };
}

async function answer(agent: Agent, call: api.Call): Promise<api.Response | undefined> {
  const waitFor = async ({ container_id }: api.Call.WaitContainer): Promise<api.Response.WaitContainer> => ({
    exit_status: await findContainer(agent, container_id).ended,
  });
  switch (part(call, 'type')) {
    case 'GET_STATE':
      return { get_state: stateOf(agent) };
    case 'GET_TASKS':
      return { get_tasks: stateOf(agent).get_tasks };
    case 'GET_EXECUTORS':
      return { get_executors: stateOf(agent).get_executors };
    case 'GET_FRAMEWORKS':
      return { get_frameworks: stateOf(agent).get_frameworks };
    case 'GET_AGENT':
      return { get_agent: { agent_info: agent.info, drain_config: agent.drainConfig } };
    case 'GET_OPERATIONS':
      return { get_operations: { operations: [...agent.operations.values()].map(({ operation }) => operation) } };
    case 'GET_RESOURCE_PROVIDERS':
      return { get_resource_providers: {} };
    case 'GET_CONTAINERS':
      return {
        get_containers: { containers: await listContainers(agent, call.get_containers) },
      };
    case 'LIST_FILES':
      return { list_files: { file_infos: await listFiles(filesOf(agent), part(call, 'list_files').path) } };
    case 'READ_FILE':
      return { read_file: await readFile(filesOf(agent), part(call, 'read_file')) };
    case 'READ_LOG':
      return { read_log: await readLog(agent, part(call, 'read_log')) };
    case 'WAIT_CONTAINER':
      return { wait_container: await waitFor(part(call, 'wait_container')) };
    case 'WAIT_NESTED_CONTAINER':
      return { wait_nested_container: await waitFor(part(call, 'wait_nested_container')) };
    default:
      return undefined;
  }
}

/** The calls whose answer is only a status. */
async function perform(agent: Agent, call: api.Call): Promise<void> {
  switch (call.type) {
    case 'LAUNCH_CONTAINER':
      return launchNested(agent, part(call, 'launch_container'));
    case 'LAUNCH_NESTED_CONTAINER':
      return launchNested(agent, part(call, 'launch_nested_container'));
    case 'KILL_CONTAINER':
      return killContainer(agent, part(call, 'kill_container'));
    case 'KILL_NESTED_CONTAINER':
      return killContainer(agent, part(call, 'kill_nested_container'));
    case 'REMOVE_CONTAINER':
      return removeContainer(agent, part(call, 'remove_container').container_id);
    case 'REMOVE_NESTED_CONTAINER':
      return removeContainer(agent, part(call, 'remove_nested_container').container_id);
    case 'UPDATE_CONTAINER_MEMORY_LIMIT':
      return updateMemoryLimit(agent, part(call, 'update_container_memory_limit'));
    case 'ATTACH_CONTAINER_INPUT':
      throw new Refusal(415, `Expecting 'Content-Type' to be ${RECORDIO} for ${call.type} call`);
    default:
      throw new Refusal(501, `The local cluster does not support ${call.type}`);
  }
}

async function serveApi(agent: Agent, exchange: Exchange): Promise<void> {
  if (exchange.request.headers['content-type'] === RECORDIO) return attachInput(agent, exchange);
  const call = await readCall(exchange, agent_Call);
  if (call.type === 'LAUNCH_NESTED_CONTAINER_SESSION')
    return launchSession(agent, exchange, part(call, 'launch_nested_container_session'));
  if (call.type === 'ATTACH_CONTAINER_OUTPUT')
    return attachOutput(agent, exchange, part(call, 'attach_container_output'));
  acceptedEncoding(exchange);
  if (call.type === 'GET_METRICS') part(call, 'get_metrics');
  const response = answerAbout(call.type, aboutAgent(agent)) ?? (await answer(agent, call));
  if (response) return replyMessage(exchange, agent_Response, { type: call.type as api.Response.Type, ...response });
  await perform(agent, call);
  replyEmpty(exchange, 200);
}

/** `reachable` holds callers from outside while the agent is cut off. Its own executors still get through. */
export function agentRoutes(
  agent: Agent,
  credential: Credential | undefined,
  reachable: () => Promise<void> | undefined,
): Handler {
  return async (exchange) => {
    const path = exchange.url.pathname.replace(/^\/slave\(1\)(?=\/)/, '');
    if (path === '/api/v1/executor') return serveExecutor(agent, exchange);
    await reachable();
    if (serveOpenPath(exchange, path)) return;
    authenticate(exchange, credential, path === '/api/v1' ? 'mesos-agent-readwrite' : 'mesos-agent-readonly');
    if (path === '/api/v1') return serveApi(agent, exchange);
    const serveFile = FILE_ENDPOINTS.get(path);
    if (serveFile) return serveFile(filesOf(agent), exchange);
    if (path === '/monitor/statistics' || path === '/containers')
      return replyJson(exchange, await containersJson(agent, path === '/containers'));
    if (path === '/metrics/snapshot') return replyJson(exchange, aboutAgent(agent).metrics());
    throw new Refusal(404, '404 Not Found.');
  };
}
