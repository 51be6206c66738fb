// POST /api/v1/executor.
import { executor_Call, executor_Event } from '../../generated/codecs.js';
import type { executor as api, TaskStatus } from '../../generated/types.js';
import { EventStream, partOf, readCall, replyEmpty } from '../http/calls.js';
import { badRequest, Refusal, refuseIf, type Exchange } from '../http/server.js';
import { scopedKey, UUID_BYTES } from '../messages.js';
import type { Agent } from './agent.js';

const part = partOf('Executor');

const HEARTBEAT_MS = 30 * 60_000;
const UUID_VERSIONS = [1, 2, 3, 4, 5];
const NOT_VALID = 'Failed to validate Executor::Call: ';

function statusProblem({ uuid, executor_id, source, state }: TaskStatus, call: api.Call): string | undefined {
  const sender = `executor ${call.executor_id.value} of framework ${call.framework_id.value}`;
  if (!uuid) return "Expecting 'uuid' to be present";
  if (uuid.length !== UUID_BYTES || !UUID_VERSIONS.includes((uuid[6] ?? 0) >> 4)) return 'Not a valid UUID';
  if (executor_id && executor_id.value !== call.executor_id.value) {
    return `ExecutorID in Call: ${call.executor_id.value} does not match ExecutorID in TaskStatus: ${executor_id.value}`;
  }
  if (source !== 'SOURCE_EXECUTOR')
    return `Received Call from ${sender} with invalid source, expecting 'SOURCE_EXECUTOR'`;
  return state === 'TASK_STAGING' ? `Received TASK_STAGING from ${sender} which is not allowed` : undefined;
}

export async function serveExecutor(agent: Agent, exchange: Exchange): Promise<void> {
  const call = await readCall(exchange, executor_Call);
  const [frameworkId, executorId] = [call.framework_id.value, call.executor_id.value];
  if (call.type === 'UPDATE') refuseIf(statusProblem(part(call, 'update').status, call), NOT_VALID);
  const executor = agent.executors.get(scopedKey(frameworkId, executorId));
  if (executor?.kind !== 'custom') {
    throw badRequest(
      `${agent.frameworks.some(({ id }) => id?.value === frameworkId) ? 'Executor' : 'Framework'} cannot be found`,
    );
  }

  if (part(call, 'type') === 'SUBSCRIBE') {
    const wishes = part(call, 'subscribe');
    const stream = new EventStream(exchange, executor_Event);
    stream.repeat({ type: 'HEARTBEAT' }, HEARTBEAT_MS);
    executor.connect(stream, wishes);
    void stream.closed.then(() => executor.channel === stream && executor.disconnect());
    return;
  }
  if (!executor.hasSubscribed) throw new Refusal(403, 'Executor is not subscribed');
  if (call.type === 'UNKNOWN') throw new Refusal(501);
  if (call.type === 'UPDATE') executor.update(part(call, 'update').status);
  if (call.type === 'MESSAGE') {
    const { data } = part(call, 'message');
    agent.link?.send((master) => master.message(frameworkId, executorId, data));
  }
  replyEmpty(exchange, 202);
}
