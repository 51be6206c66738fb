// Turns a placed instance into what Mesos launches.
import type {
  CommandInfo,
  ContainerInfo,
  ExecutorInfo,
  HealthCheck,
  NetworkInfo,
  Offer,
  TaskInfo,
} from '../../generated/types.js';
import { encodeJob } from '../../job/encoding.js';
import type { JobSpec } from '../../job/spec.js';
import { toNanoseconds } from '../../mesos/durations.js';
import type { InstanceShare } from '../placement/demand.js';
import type { NewTask } from '../state/entries.js';

export const EXECUTOR_FILE = 'mesos-ts-executor.cjs';

/** Mesos's own default. It is stated at launch, because the command executor may ignore the one in a kill. */
const KILL_GRACE_SECONDS = 3;

export const killGraceMs = (spec: JobSpec | undefined): number => (spec?.killGraceSeconds ?? KILL_GRACE_SECONDS) * 1000;

export interface InstanceLaunch {
  spec: JobSpec;
  instances: number;
  share: InstanceShare;
  main: NewTask;
  sidecars: NewTask[];
}

export interface LaunchExtras {
  frameworkId: string;
  /** The built-in executor and the job's uploads. */
  served: CommandInfo.URI[];
}

function environmentOf({ spec, instances, share, main }: InstanceLaunch): Record<string, string> {
  const ports = share.ports.flatMap((port, index): [string, string][] => {
    const name = spec.ports?.[index]?.name?.toUpperCase().replaceAll(/\W/g, '_');
    const names = [`PORT${index}`, ...(index === 0 ? ['PORT'] : []), ...(name ? [`PORT_${name}`] : [])];
    return names.map((variable) => [variable, String(port)]);
  });
  return {
    MESOS_TS_JOB: spec.id,
    MESOS_TS_INDEX: String(main.index),
    MESOS_TS_INSTANCES: String(instances),
    MESOS_TS_TASK_ID: main.id,
    HOST: main.hostname ?? '',
    ...Object.fromEntries(ports),
    ...(ports.length > 0 && { PORTS: share.ports.join(',') }),
  };
}

function commandOf(
  spec: JobSpec,
  run: Pick<JobSpec, 'cmd' | 'args'>,
  env: Record<string, string> | undefined,
  served: CommandInfo.URI[],
): CommandInfo {
  const fetched = (spec.fetch ?? []).map(({ uri, destPath, ...options }) => ({
    value: uri,
    output_file: destPath,
    ...options,
  }));
  // Docker passes `arguments` after `value`; everywhere else they are the whole argv.
  const args = spec.container?.type === 'DOCKER' ? run.args?.slice(1) : run.args;
  return {
    ...(run.cmd === undefined
      ? { shell: false, value: run.args?.[0], arguments: args }
      : { shell: true, value: run.cmd }),
    uris: [...fetched, ...served],
    environment: env && { variables: Object.entries(env).map(([name, value]) => ({ name, value })) },
    user: spec.user,
  };
}

function portMappingsOf({ spec, share }: InstanceLaunch): NetworkInfo.PortMapping[] | undefined {
  if (spec.container?.network !== 'BRIDGE') return undefined;
  return share.ports.flatMap((port, index) => {
    const { containerPort, protocol } = spec.ports?.[index] ?? {};
    // A mapping has one protocol, so `udp,tcp` takes two.
    return (protocol?.split(',') ?? [undefined]).map((protocol) => ({
      host_port: port,
      container_port: containerPort || port,
      protocol,
    }));
  });
}

function networksOf(launch: InstanceLaunch): NetworkInfo[] | undefined {
  const port_mappings = portMappingsOf(launch);
  return port_mappings && [{ name: 'mesos-bridge', port_mappings }];
}

function containerOf(launch: InstanceLaunch): ContainerInfo | undefined {
  const { spec, main } = launch;
  if (!spec.container) return undefined;
  const { type, image, forcePullImage, network, privileged, parameters, mounts } = spec.container;
  const volumes = mounts?.map((m) => ({
    container_path: m.containerPath,
    host_path: m.hostPath,
    mode: m.readOnly ? ('RO' as const) : ('RW' as const),
  }));
  if (type === 'DOCKER') {
    return {
      type,
      volumes,
      docker: {
        image: image ?? '',
        network,
        privileged,
        parameters,
        force_pull_image: forcePullImage,
        port_mappings: portMappingsOf(launch),
      },
    };
  }
  return {
    type,
    volumes,
    mesos:
      image === undefined ? undefined : { image: { type: 'DOCKER', docker: { name: image }, cached: !forcePullImage } },
    network_infos: main.executor === 'group' ? undefined : networksOf(launch),
  };
}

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
    labels: spec.labels && { labels: Object.entries(spec.labels).map(([key, value]) => ({ key, value })) },
  };
}

export function executorInfoOf(launch: InstanceLaunch, { frameworkId, served }: LaunchExtras): ExecutorInfo {
  const { spec, share, main } = launch;
  const common = {
    executor_id: { value: main.executorId ?? main.id },
    framework_id: { value: frameworkId },
    resources: share.executor,
  };
  if (main.executor === 'group') {
    // A group's tasks share their executor's network. With one each, they would all map the same host ports.
    const network_infos = networksOf(launch);
    return { ...common, type: 'DEFAULT', container: network_infos && { type: 'MESOS', network_infos } };
  }
  // Tasks that share an executor must describe it alike, so it gets no variables of any one task.
  const ofTask = spec.executor?.id === undefined ? environmentOf(launch) : {};
  // The built-in executor gives the job's variables to the task alone, since a PATH among them could hide `node`.
  const env = spec.executor ? { ...ofTask, ...spec.env } : ofTask;
  const cmd = spec.executor?.command ?? `cd "$MESOS_SANDBOX" && exec node ${EXECUTOR_FILE}`;
  return {
    ...common,
    type: 'CUSTOM',
    command: commandOf(spec, { cmd }, env, served),
    container: containerOf(launch),
    shutdown_grace_period: spec.executor ? undefined : toNanoseconds(killGraceMs(spec) + 2000),
  };
}

/** `executor` is undefined for a command task. */
export function taskInfoOf(launch: InstanceLaunch, extras: LaunchExtras, executor: ExecutorInfo | undefined): TaskInfo {
  const { spec, main } = launch;
  const task = { ...baseTask(spec, main), health_check: healthCheckOf(launch) };
  if (executor) return { ...task, executor, data: dataOf(spec) };
  return {
    ...task,
    command: commandOf(spec, spec, { ...environmentOf(launch), ...spec.env }, extras.served),
    container: containerOf(launch),
  };
}

export function groupOperationOf(launch: InstanceLaunch, extras: LaunchExtras): Offer.Operation {
  const { spec } = launch;
  const sidecars = launch.sidecars.map((task, index): TaskInfo => {
    const sidecar = spec.sidecars?.[index] ?? { name: '' };
    const command = commandOf(spec, sidecar, { ...environmentOf(launch), ...spec.env, ...sidecar.env }, extras.served);
    return { ...baseTask(spec, task), command, container: containerOf(launch) };
  });
  const tasks = [taskInfoOf(launch, extras, undefined), ...sidecars];
  return { type: 'LAUNCH_GROUP', launch_group: { executor: executorInfoOf(launch, extras), task_group: { tasks } } };
}
