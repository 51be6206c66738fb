// The agent's calls on containers.
import { constants } from 'node:os';
import { join } from 'node:path';
import type { agent as api, ContainerID } from '../../generated/types.js';
import { messageOf } from '../../util/errors.js';
import { badRequest, Refusal, refuseIf } from '../http/server.js';
import { imageProblem } from '../messages.js';
import type { Agent } from './agent.js';
import type { Container } from './container.js';
import { fetchAll } from './fetcher.js';
import { SIGKILL } from './processes.js';
import { makeSandbox } from './sandbox.js';
import { spawnMain } from './switchboard.js';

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
