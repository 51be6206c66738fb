// The agent's calls on containers.
import { constants } from 'node:os';
import { join } from 'node:path';
import type { agent as api, ContainerID, Resource, ResourceStatistics } from '../../generated/types.js';
import { messageOf } from '../../util/errors.js';
import { badRequest, Refusal, refuseIf } from '../http/server.js';
import { imageProblem, nowSeconds } from '../messages.js';
import { quantityOf } from '../resource-forms.js';
import type { Agent } from './agent.js';
import type { Container } from './container.js';
import type { Executor } from './executor.js';
import { fetchAll } from './fetcher.js';
import { SIGKILL } from './processes.js';
import { makeSandbox } from './sandbox.js';
import { spawnMain } from './switchboard.js';

/** What Mesos adds to a command task's resources for its executor. */
const COMMAND_EXECUTOR = { cpus: 0.1, mem: 32 };

const fullName = ({ value, parent }: ContainerID): string => (parent ? `${fullName(parent)}.${value}` : value);

function lookUp(agent: Agent, { value, parent }: ContainerID): Container | undefined {
  if (parent) return lookUp(agent, parent)?.nested.get(value);
  return [...agent.runs].find(({ container }) => container.id.value === value)?.container;
}

export function findContainer(agent: Agent, id: ContainerID): Container {
  const container = lookUp(agent, id);
  if (!container) throw new Refusal(404, `Container ${fullName(id)} cannot be found`);
  return container;
}

/** Without a sandbox of its own, it works in its parent's. */
export function nestIn(
  agent: Agent,
  { container_id, container }: api.Call.LaunchNestedContainer,
  ownSandbox = false,
): Container {
  const { value, parent: parentId } = container_id;
  if (!parentId)
    throw badRequest("Expecting 'container_id.parent' to be present: the local cluster has no standalone containers");
  if (!/^[^\x00-\x20\x7f./\\]{1,242}$/.test(value)) throw badRequest(`'ContainerID.value' '${value}' is invalid`);
  refuseIf(imageProblem(container));
  const parent = findContainer(agent, parentId);
  if (parent.signal.aborted) throw badRequest(`Parent container ${fullName(parentId)} is in 'DESTROYING' state`);
  if (parent.nested.has(value)) throw badRequest(`Container ${fullName(container_id)} already exists`);
  return parent.nest(value, ownSandbox ? join(parent.sandbox, 'containers', value) : undefined);
}

export async function launchNested(agent: Agent, call: api.Call.LaunchNestedContainer): Promise<void> {
  const container = nestIn(agent, call, true);
  try {
    await makeSandbox(container.sandbox, container.account);
    await fetchAll(call.command, container);
    container.signal.throwIfAborted();
    container.follow(spawnMain(container, call.command, call.container?.tty_info));
  } catch (error) {
    await container.destroy();
    throw badRequest(messageOf(error));
  }
}

export function killContainer(agent: Agent, { container_id, signal = SIGKILL }: api.Call.KillContainer): void {
  const container = findContainer(agent, container_id);
  if (container.signal.aborted)
    throw new Refusal(404, `Container '${fullName(container_id)}' cannot be found (or is already killed)`);
  const name = Object.entries(constants.signals).find(([, number]) => number === signal)?.[0];
  if (!name) throw badRequest(`There is no signal ${signal}`);
  // Mesos's own executors have no process here to take the signal, and none of them would survive it.
  const isBuiltIn = [...agent.runs].some((executor) => executor.container === container && executor.kind !== 'custom');
  if (isBuiltIn || !container.main) void container.destroy(signal);
  else container.main.child?.kill(name as NodeJS.Signals);
}

export async function removeContainer(agent: Agent, id: ContainerID): Promise<void> {
  const container = lookUp(agent, id);
  if (container && !container.signal.aborted) throw new Refusal(500, 'Nested container has not terminated yet');
  await container?.ended;
  if (id.parent) lookUp(agent, id.parent)?.nested.delete(id.value);
}

async function usageOf(container: Container): Promise<ResourceStatistics> {
  const members = await container.members();
  const sum = (field: 'userSeconds' | 'systemSeconds' | 'residentBytes'): number =>
    members.reduce((total, member) => total + member[field], 0);
  return {
    timestamp: nowSeconds(),
    processes: members.length,
    cpus_user_time_secs: sum('userSeconds'),
    cpus_system_time_secs: sum('systemSeconds'),
    mem_rss_bytes: sum('residentBytes'),
  };
}

function limitsOf({ info, tasks, kind }: Executor): Partial<ResourceStatistics> {
  const holders = [info, ...[...tasks.values()].filter(({ hasEnded }) => !hasEnded).map(({ task }) => task)];
  const resources: Resource[] = holders.flatMap((holder) => holder.resources ?? []);
  const amount = (name: 'cpus' | 'mem'): number =>
    quantityOf(resources, name) + (kind === 'command' ? COMMAND_EXECUTOR[name] : 0);
  const bytes = Math.round(amount('mem') * 2 ** 20);
  return {
    cpus_soft_limit: Math.round(amount('cpus') * 1000) / 1000,
    mem_limit_bytes: bytes,
    mem_soft_limit_bytes: bytes,
  };
}

const withNested = (container: Container): Container[] => [
  container,
  ...[...container.nested.values()].flatMap(withNested),
];

export function listContainers(
  agent: Agent,
  { show_nested = false }: api.Call.GetContainers = {},
): Promise<api.Response.GetContainers.Container[]> {
  const entries = [...agent.runs].flatMap((executor) =>
    (show_nested ? withNested(executor.container) : [executor.container])
      .filter(({ signal }) => !signal.aborted)
      .map(async (container) => ({
        framework_id: executor.framework.id,
        executor_id: executor.info.executor_id,
        executor_name: executor.info.name ?? '',
        container_id: container.id,
        container_status: container.status,
        resource_statistics: { ...(await usageOf(container)), ...(container.id.parent ? {} : limitsOf(executor)) },
      })),
  );
  return Promise.all(entries);
}
