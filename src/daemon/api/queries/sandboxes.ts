// Where a task's files and container are, and what the container uses.
import { AgentClient, agentUrl } from '../../../client/agent-client.js';
import { isLost, openExtras } from '../../../cluster/records.js';
import type { TaskRecord } from '../../../cluster/task-record.js';
import type { Framework } from '../../../framework/framework.js';
import { isOwn } from '../../../framework/state/state.js';
import type { agent } from '../../../generated/types.js';
import { sandboxPath } from '../../../mesos/ids.js';
import type { Queries, Usage } from '../../../rpc/queries.js';
import type { AgentAddress, Sandbox, TaskChoice } from '../../../rpc/sandbox-queries.js';
import { MesosError } from '../../../util/errors.js';
import { isoTime } from '../../../util/time.js';
import { awaitNames, needCluster, type ApiRequest } from '../request.js';
import { chooseTasks, jobNamed } from './task-choice.js';

const AGENT_PATIENCE_MS = 10_000;

export function sandboxOf(framework: Framework, task: TaskRecord): Sandbox {
  const { agents } = framework.cluster.state;
  const agent = agents.byId.get(task.agentId);
  const containers = task.container?.split('/') ?? [];
  const type =
    isOwn(task) && task.job
      ? task.job.spec.container?.type
      : openExtras(framework.cluster.state.task(task.frameworkId, task.id))?.container?.type;
  // The default executor gives each task of a group a container and a folder inside its own.
  // It links that folder as `tasks/ID` only once the whole group has launched.
  const nested = containers
    .slice(1)
    .map((id) => `/containers/${id}`)
    .join('');
  return {
    task: framework.taskRow(task),
    agent_url: agent?.pid ? agentUrl(framework.connection, agent.pid, agent.hostname, agent.id) : null,
    agent_state: agent?.state ?? null,
    latest_run: sandboxPath(task.frameworkId, task.executorId ?? task.id),
    subfolder: nested || (isOwn(task) && task.executor === 'group' ? `/tasks/${task.id}` : ''),
    container_ids: containers,
    docker: type === 'DOCKER',
    sidecar: isOwn(task) && task.mainId !== undefined,
  };
}

export async function callAgent(
  { framework, signal }: ApiRequest,
  agentId: string,
  call: agent.Call,
): Promise<agent.Response | undefined> {
  const agent = framework.cluster.state.agents.byId.get(agentId);
  const name = agent?.hostname ?? agentId;
  if (!agent?.pid) throw new MesosError('unreachable', `The address of the agent ${name} is not known.`);
  if (isLost(agent.state)) throw new MesosError('unreachable', `The agent ${name} is ${agent.state}.`);
  const client = new AgentClient(
    framework.connection,
    agentUrl(framework.connection, agent.pid, agent.hostname, agent.id),
  );
  const patience = AbortSignal.timeout(AGENT_PATIENCE_MS);
  try {
    return await client.call(call, { signal: call.type?.startsWith('WAIT_') ? signal : patience });
  } catch (error) {
    throw patience.aborted
      ? new MesosError('unreachable', `The agent ${name} did not answer within ${AGENT_PATIENCE_MS / 1000} s.`)
      : error;
  }
}

export async function sandboxes(given: ApiRequest, choice: TaskChoice): Promise<Sandbox[]> {
  const request = choice.changing ? { ...given, names: given.names.forChanges } : given;
  const { framework, signal } = request;
  const tasks = await chooseTasks(request, choice);
  if (tasks.some((task) => !framework.cluster.state.agents.byId.has(task.agentId)))
    await framework.cluster.settled(false, signal);
  const job = choice.names.length === 1 ? jobNamed(request, choice.names[0] as string) : undefined;
  return tasks.map((task) => ({ ...sandboxOf(framework, task), job_instances: job?.instances.length }));
}

/** Also of an agent that the master has lost, whose log may say why. */
export async function agentAddress(request: ApiRequest, input: { agent: string }): Promise<AgentAddress> {
  await needCluster(request);
  const { id, pid, hostname, state } = request.names.agent(input.agent);
  const name = hostname ?? id;
  if (!pid) throw new MesosError('unreachable', `The agent ${name} is ${state}, and its address is not known.`);
  return { id, name, url: agentUrl(request.framework.connection, pid, hostname, id) };
}

export async function usage(request: ApiRequest, input: Queries['usage']['input']): Promise<Usage> {
  await awaitNames(request, [input.task]);
  const task = request.names.task(input.task);
  const reply = await callAgent(request, task.agentId, {
    type: 'GET_CONTAINERS',
    get_containers: { show_nested: true },
  });
  const withUsage = (id: string) =>
    reply?.get_containers?.containers?.find((each) => each.container_id.value === id)?.resource_statistics;
  const statistics = task.container?.split('/').map(withUsage).findLast(Boolean);
  if (!statistics) throw new MesosError('not_found', `The agent reports no usage for ${task.name}.`);
  return {
    time: isoTime(Math.round(statistics.timestamp * 1000)),
    cpu_seconds: (statistics.cpus_user_time_secs ?? 0) + (statistics.cpus_system_time_secs ?? 0),
    mem_bytes: statistics.mem_rss_bytes ?? statistics.mem_total_bytes ?? 0,
    cpus_limit: statistics.cpus_limit ?? statistics.cpus_soft_limit ?? null,
    mem_limit_bytes: statistics.mem_limit_bytes ?? null,
  };
}
