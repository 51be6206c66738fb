// What a task gets from the scheduler that its job was written for.
import type { DiscoveryInfo } from '../../generated/types.js';
import type { JobOrigin, JobSpec } from '../../job/spec.js';
import { variableName } from '../../job/variable-name.js';
import type { InstanceLaunch } from './instance-launch.js';

type Variables = Record<string, string | undefined>;

/** Marathon leaves out a label whose variable's name or value would be this long. */
const MAX_LABEL_LENGTH = 512;
const LABEL_PREFIX = 'MARATHON_APP_LABEL_';

/** As Java prints a double. */
const decimal = (amount = 0): string => (Number.isInteger(amount) ? amount.toFixed(1) : String(amount));

function marathonVariables({ spec, job }: InstanceLaunch, id: string, owner: 'APP' | 'CONTAINER'): Variables {
  const labels = Object.entries(spec.labels ?? {})
    .filter(([key, value]) => Math.max(LABEL_PREFIX.length + key.length, value.length) < MAX_LABEL_LENGTH)
    .map(([key, value]) => [variableName(key), value] as const);
  return {
    MARATHON_APP_ID: id,
    MARATHON_APP_VERSION: job && new Date(job.submittedAt).toISOString(),
    MARATHON_APP_ENFORCE_GROUP_ROLE: 'FALSE',
    [`MARATHON_${owner}_RESOURCE_CPUS`]: decimal(spec.cpus),
    [`MARATHON_${owner}_RESOURCE_MEM`]: decimal(spec.mem),
    [`MARATHON_${owner}_RESOURCE_DISK`]: decimal(spec.disk),
    [`MARATHON_${owner}_RESOURCE_GPUS`]: String(spec.gpus ?? 0),
    MARATHON_APP_LABELS: labels.map(([name]) => name).join(' '),
    ...Object.fromEntries(labels.map(([name, value]) => [LABEL_PREFIX + name, value])),
  };
}

function appVariables(launch: InstanceLaunch, { id }: JobOrigin): Variables {
  const { container, ports = [] } = launch.spec;
  const variables = marathonVariables(launch, id, 'APP');
  if (container?.type === 'DOCKER') variables['MARATHON_APP_DOCKER_IMAGE'] = container.image;
  for (const [index, port] of launch.share.ports.entries()) {
    const { name, containerPort, servicePort } = ports[index] ?? {};
    for (const alias of [containerPort ?? servicePort ?? port, name?.toUpperCase()]) {
      if (alias !== undefined) variables[`PORT_${alias}`] = String(port);
    }
  }
  return variables;
}

function podVariables(launch: InstanceLaunch, { id, container }: JobOrigin): Variables {
  const { spec, share, main } = launch;
  const variables: Variables = {
    ...marathonVariables(launch, id, 'CONTAINER'),
    MARATHON_CONTAINER_ID: container,
    MESOS_EXECUTOR_ID: main.executorId ?? main.id,
  };
  for (const [index, port] of share.ports.entries()) {
    const { name = String(index), containerPort } = spec.ports?.[index] ?? {};
    const inside = spec.container?.network === 'BRIDGE' ? containerPort : undefined;
    variables[`ENDPOINT_${variableName(name)}`] = String(inside ?? port);
    variables[`EP_HOST_${variableName(name)}`] = String(port);
    variables[`EP_CONTAINER_${variableName(name)}`] = containerPort?.toString();
  }
  return variables;
}

function chronosVariables({ spec, main, job, tasks }: InstanceLaunch, { id }: JobOrigin): Variables {
  return {
    mesos_task_id: main.id,
    CHRONOS_JOB_NAME: id,
    CHRONOS_JOB_OWNER: '',
    CHRONOS_RESOURCE_CPU: decimal(spec.cpus),
    CHRONOS_RESOURCE_MEM: decimal(spec.mem),
    CHRONOS_RESOURCE_DISK: decimal(spec.disk),
    CHRONOS_JOB_RUN_TIME: job?.submittedAt.toString(),
    CHRONOS_JOB_RUN_ATTEMPT: String((tasks?.[0]?.attempt ?? 1) - 1),
  };
}

const VARIABLES: Record<JobOrigin['format'], (launch: InstanceLaunch, origin: JobOrigin) => Variables> = {
  marathon: appVariables,
  pod: podVariables,
  chronos: chronosVariables,
  compose: () => ({}),
};

export function originVariables(launch: InstanceLaunch, taskId: string): Record<string, string> {
  const { origin } = launch.spec;
  if (!origin) return {};
  const variables: Variables = { MESOS_TASK_ID: taskId, ...VARIABLES[origin.format](launch, origin) };
  return Object.fromEntries(
    Object.entries(variables).filter((entry): entry is [string, string] => entry[1] !== undefined),
  );
}

export const isMarathons = ({ origin }: JobSpec): boolean => origin?.format === 'marathon' || origin?.format === 'pod';

/** Mesos-DNS and load balancers find a task by it. `/shop/web` is named `web.shop`. */
export function discoveryOf({ spec, share }: InstanceLaunch): DiscoveryInfo | undefined {
  if (!spec.origin || !isMarathons(spec)) return undefined;
  const labels =
    spec.container?.network === 'BRIDGE' ? { labels: [{ key: 'network-scope', value: 'host' }] } : undefined;
  const ports = share.ports.flatMap((number, index) => {
    const { name, protocol = 'tcp' } = spec.ports?.[index] ?? {};
    return protocol.split(',').map((protocol) => ({ number, name, protocol, labels }));
  });
  const name = spec.origin.id.split('/').filter(Boolean).reverse().join('.');
  return { visibility: 'FRAMEWORK', name, ports: { ports } };
}
