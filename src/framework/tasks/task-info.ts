// Turns a placed instance into what Mesos launches.
import type { ExecutorInfo, HealthCheck, Offer, TaskInfo } from '../../generated/types.js';
import { encodeJob } from '../../job/encoding.js';
import { killGraceMs, sidecarJob, type JobSpec } from '../../job/spec.js';
import { toNanoseconds } from '../../mesos/durations.js';
import type { NewTask } from '../state/entries.js';
import { commandOf, environmentOf, programOf, type LaunchExtras } from './command-info.js';
import { containerOf } from './container-info.js';
import { executorInfoOf } from './executor-info.js';
import type { InstanceLaunch } from './instance-launch.js';
import { discoveryOf } from './origin.js';

function healthCheckOf({ spec, share }: InstanceLaunch): HealthCheck | undefined {
  const check = spec.healthCheck;
  if (!check) return undefined;
  const timing = {
    delay_seconds: check.delaySeconds ?? 0,
    grace_period_seconds: check.gracePeriodSeconds,
    interval_seconds: check.intervalSeconds,
    timeout_seconds: check.timeoutSeconds,
    // For Marathon 0 means never, but Mesos would kill at the first failure.
    consecutive_failures: check.maxConsecutiveFailures === 0 ? 2 ** 32 - 1 : check.maxConsecutiveFailures,
  };
  if (check.protocol === 'COMMAND') return { ...timing, type: 'COMMAND', command: { value: check.command } };
  const index = check.portIndex ?? 0;
  const inside = spec.container?.network === 'BRIDGE' ? spec.ports?.[index]?.containerPort : undefined;
  const port = check.port ?? (inside || share.ports[index]) ?? 0;
  if (check.protocol === 'TCP') return { ...timing, type: 'TCP', tcp: { port } };
  return { ...timing, type: 'HTTP', http: { port, path: check.path, scheme: check.protocol.toLowerCase() } };
}

const encodedSpecs = new WeakMap<JobSpec, Buffer>();

function dataOf(spec: JobSpec): Buffer {
  let data = encodedSpecs.get(spec);
  if (!data)
    encodedSpecs.set(
      spec,
      (data = spec.executor?.data === undefined ? encodeJob(spec) : Buffer.from(spec.executor.data, 'base64')),
    );
  return data;
}

function baseTask(spec: JobSpec, task: NewTask): TaskInfo {
  return {
    name: task.name,
    task_id: { value: task.id },
    agent_id: { value: task.agentId },
    resources: task.resources,
    kill_policy: { grace_period: toNanoseconds(killGraceMs(spec)) },
    max_completion_time: spec.timeoutSeconds === undefined ? undefined : toNanoseconds(spec.timeoutSeconds * 1000),
    labels: spec.labels && { labels: Object.entries(spec.labels).map(([key, value]) => ({ key, value })) },
  };
}

/** `executor` is undefined for a command task. */
export function taskInfoOf(launch: InstanceLaunch, extras: LaunchExtras, executor: ExecutorInfo | undefined): TaskInfo {
  const { spec, main } = launch;
  const task = baseTask(spec, main);
  task.health_check = healthCheckOf(launch);
  task.discovery = discoveryOf(launch);
  if (executor) return Object.assign(task, { executor, data: dataOf(spec) });
  task.command = commandOf(spec, programOf(launch), environmentOf(launch).add(spec.env), extras.served);
  task.container = spec.terminal ? { type: 'MESOS', ...containerOf(launch), tty_info: {} } : containerOf(launch);
  return task;
}

export function groupOperationOf(launch: InstanceLaunch, extras: LaunchExtras): Offer.Operation {
  const { spec } = launch;
  const sidecars = launch.sidecars.map((task, index): TaskInfo => {
    const sidecar = {
      ...sidecarJob(spec, spec.sidecars?.[index] ?? { name: '' }),
      timeoutSeconds: spec.timeoutSeconds,
    };
    const own = { ...launch, spec: sidecar };
    const env = environmentOf(own, task)
      .set('TERM', spec.terminal ? 'xterm' : undefined)
      .add(sidecar.env);
    const command = commandOf(sidecar, sidecar, env, extras.served);
    return { ...baseTask(sidecar, task), command, container: containerOf(own), health_check: healthCheckOf(own) };
  });
  const tasks = [taskInfoOf(launch, extras, undefined), ...sidecars];
  return { type: 'LAUNCH_GROUP', launch_group: { executor: executorInfoOf(launch, extras), task_group: { tasks } } };
}
