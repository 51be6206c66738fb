// What an executor is launched with.
import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import type { AgentInfo, ExecutorInfo, FrameworkInfo, TaskInfo } from '../../generated/types.js';
import { fromNanoseconds, toNanoseconds } from '../../mesos/durations.js';
import { frameworkIdOf, LOOPBACK } from '../messages.js';
import { Container } from './container.js';
import { Processes, variablesOf } from './processes.js';

const SHUTDOWN_GRACE_MS = 5000;
/** What the command executor needs beyond its task's grace period. */
const REPORTING_MS = 1100;

/** Who an agent is, and where its executors run. */
export interface AgentSite {
  id: string;
  info: AgentInfo;
  folder: string;
  sandboxes: string;
  processes: Processes;
  taskPath: string;
}

export const shutdownGraceOf = ({ shutdown_grace_period: grace }: ExecutorInfo): number =>
  grace ? fromNanoseconds(grace) : SHUTDOWN_GRACE_MS;

export function commandExecutorInfo(
  { task_id, command, kill_policy }: TaskInfo,
  framework: FrameworkInfo,
): ExecutorInfo {
  const { shell = true, value = '', arguments: args = [] } = command ?? {};
  const shorten = (text: string): string => (text.length > 15 ? `${text.slice(0, 12)}...` : text);
  const shown = shell ? `sh -c '${shorten(value)}'` : `[${shorten([value, ...args].join(', '))}]`;
  const grace = kill_policy?.grace_period;
  return {
    executor_id: task_id,
    framework_id: framework.id,
    name: `Command Executor (Task: ${task_id.value}) (Command: ${shown})`,
    source: task_id.value,
    command,
    shutdown_grace_period: grace && toNanoseconds(fromNanoseconds(grace) + REPORTING_MS),
  };
}

export function containerFor(agent: AgentSite, framework: FrameworkInfo, info: ExecutorInfo): Container {
  const [frameworkId, executorId, value] = [frameworkIdOf(framework), info.executor_id.value, randomUUID()];
  const sandbox = join(agent.sandboxes, 'frameworks', frameworkId, 'executors', executorId, 'runs', value);
  const endpoint = `${LOOPBACK}:${agent.info.port}`;
  return new Container(agent.processes, { value }, sandbox, {
    PATH: agent.taskPath,
    LIBPROCESS_IP: LOOPBACK,
    LIBPROCESS_PORT: '0',
    MESOS_FRAMEWORK_ID: frameworkId,
    MESOS_EXECUTOR_ID: executorId,
    MESOS_DIRECTORY: sandbox,
    MESOS_SANDBOX: sandbox,
    MESOS_SLAVE_ID: agent.id,
    MESOS_SLAVE_PID: `slave(1)@${endpoint}`,
    MESOS_AGENT_ENDPOINT: endpoint,
    MESOS_CHECKPOINT: framework.checkpoint ? '1' : '0',
    MESOS_HTTP_COMMAND_EXECUTOR: '0',
    MESOS_EXECUTOR_SHUTDOWN_GRACE_PERIOD: `${shutdownGraceOf(info) / 1000}secs`,
    ...(framework.checkpoint && { MESOS_RECOVERY_TIMEOUT: '15mins', MESOS_SUBSCRIPTION_BACKOFF_MAX: '2secs' }),
    ...variablesOf(info.command),
  });
}
