// The agent's calls that Clusterd has added to Mesos.
import { join } from 'node:path';
import type { agent as api, ContainerID } from '../../generated/types.js';
import { readFile } from '../http/files.js';
import { badRequest, Refusal } from '../http/server.js';
import type { Agent } from './agent.js';
import type { Executor } from './executor.js';
import { AGENT_LOG, filesOf } from './files.js';

/** A limit is reported, not enforced. It holds while the same tasks are in the container, as on a real agent. */
const limits = new WeakMap<Executor, { bytes: number; tasks: string }>();

const tasksIn = (executor: Executor): string =>
  JSON.stringify([...executor.tasks].flatMap(([id, { hasEnded }]) => (hasEnded ? [] : [id])));

function executorOf(agent: Agent, { value, parent }: ContainerID): Executor | undefined {
  if (parent) return executorOf(agent, parent);
  return [...agent.runs].find(({ container }) => container.id.value === value && !container.signal.aborted);
}

const invalidCall = (problem: string): Refusal => badRequest(`Failed to validate agent::Call: ${problem}`);

export function updateMemoryLimit(
  agent: Agent,
  { container_id, memory_limit }: api.Call.UpdateContainerMemoryLimit,
): void {
  if (container_id.parent)
    throw invalidCall("'update_container_memory_limit.container_id' must identify a top-level task container");
  if (!(Number.isFinite(memory_limit.value) && memory_limit.value > 0))
    throw invalidCall("'update_container_memory_limit.memory_limit.value' must be positive and finite");
  const executor = executorOf(agent, container_id);
  if (!executor) throw new Refusal(404, `Running container '${container_id.value}' cannot be found`);
  limits.set(executor, { bytes: Math.floor(memory_limit.value) * 2 ** 20, tasks: tasksIn(executor) });
}

/** The bytes that the call above last set, if that still holds. */
export function resizedLimit(executor: Executor): number | undefined {
  if (limits.get(executor)?.tasks !== tasksIn(executor)) limits.delete(executor);
  return limits.get(executor)?.bytes;
}

/** For a nested container, Clusterd gives its executor's output. */
export async function readLog(agent: Agent, call: api.Call.ReadLog): Promise<api.Response.ReadLog> {
  const { source, container_id, length } = call;
  const read = (path: string, offset = 0): Promise<api.Response.ReadFile> =>
    readFile(filesOf(agent), { path, offset, length });
  if (source === 'AGENT') {
    if (container_id) throw invalidCall("'read_log.container_id' is only valid for CONTAINER source");
    return { stdout: await read(AGENT_LOG, call.stdout_offset) };
  }
  if (source !== 'CONTAINER') throw invalidCall("'read_log.source' must be CONTAINER or AGENT");
  if (!container_id) throw invalidCall("Expecting 'read_log.container_id' for CONTAINER source");
  const executor = executorOf(agent, container_id);
  if (!executor) throw new Refusal(404, `Container '${container_id.value}' cannot be found`);
  const { sandbox } = executor.container;
  return {
    stdout: await read(join(sandbox, 'stdout'), call.stdout_offset),
    stderr: await read(join(sandbox, 'stderr'), call.stderr_offset),
  };
}
