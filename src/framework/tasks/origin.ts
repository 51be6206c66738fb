// What a task gets from the scheduler that its job was written for.
import type { DiscoveryInfo } from '../../generated/types.js';
import type { JobOrigin, JobSpec } from '../../job/spec.js';
import { variableName } from '../../job/variable-name.js';
import { isoTime } from '../../util/time.js';
import type { Environment, Variables } from './environment.js';
import type { InstanceLaunch } from './instance-launch.js';

/** Marathon leaves out a label whose variable's name or value would be this long. */
const MAX_LABEL_LENGTH = 512;
const LABEL_PREFIX = 'MARATHON_APP_LABEL_';

/** As Java prints a double. */
const decimal = (amount = 0): string => (Number.isInteger(amount) ? amount.toFixed(1) : String(amount));

function variablesOfSpec(spec: JobSpec, owner: 'APP' | 'CONTAINER'): Variables {
  const labels = Object.entries(spec.labels ?? {})
    .filter(([key, value]) => Math.max(LABEL_PREFIX.length + key.length, value.length) < MAX_LABEL_LENGTH)
    .map(([key, value]) => [variableName(key), value] as const);
  return {
    MARATHON_APP_ENFORCE_GROUP_ROLE: 'FALSE',
    [`MARATHON_${owner}_RESOURCE_CPUS`]: decimal(spec.cpus),
    [`MARATHON_${owner}_RESOURCE_MEM`]: decimal(spec.mem),
    [`MARATHON_${owner}_RESOURCE_DISK`]: decimal(spec.disk),
    [`MARATHON_${owner}_RESOURCE_GPUS`]: String(spec.gpus ?? 0),
    MARATHON_APP_LABELS: labels.map(([name]) => name).join(' '),
    ...Object.fromEntries(labels.map(([name, value]) => [LABEL_PREFIX + name, value])),
  };
}

const bySpec = new WeakMap<JobSpec, Variables>();

function addMarathonVariables(env: Environment, { spec, job }: InstanceLaunch, { id, format }: JobOrigin): void {
  if (!bySpec.has(spec)) bySpec.set(spec, variablesOfSpec(spec, format === 'pod' ? 'CONTAINER' : 'APP'));
  env.add({ MARATHON_APP_ID: id, MARATHON_APP_VERSION: job && isoTime(job.submittedAt) }).add(bySpec.get(spec));
}

function addAppVariables(env: Environment, launch: InstanceLaunch, origin: JobOrigin): void {
  const { container, ports = [] } = launch.spec;
  addMarathonVariables(env, launch, origin);
  if (container?.type === 'DOCKER') env.set('MARATHON_APP_DOCKER_IMAGE', container.image);
  for (const [index, port] of launch.share.ports.entries()) {
    const { name, containerPort, servicePort } = ports[index] ?? {};
    for (const alias of [containerPort ?? servicePort ?? port, name?.toUpperCase()]) {
      if (alias !== undefined) env.set(`PORT_${alias}`, String(port));
    }
  }
}

function addPodVariables(env: Environment, launch: InstanceLaunch, origin: JobOrigin): void {
  const { spec, share, main } = launch;
  addMarathonVariables(env, launch, origin);
  env.add({ MARATHON_CONTAINER_ID: origin.container, MESOS_EXECUTOR_ID: main.executorId ?? main.id });
  for (const [index, port] of share.ports.entries()) {
    const { name = String(index), containerPort } = spec.ports?.[index] ?? {};
    const inside = spec.container?.network === 'BRIDGE' ? containerPort : undefined;
    env.set(`ENDPOINT_${variableName(name)}`, String(inside ?? port));
    env.set(`EP_HOST_${variableName(name)}`, String(port));
    env.set(`EP_CONTAINER_${variableName(name)}`, containerPort?.toString());
  }
}

function addChronosVariables(env: Environment, { spec, main, job, tasks }: InstanceLaunch, { id }: JobOrigin): void {
  env.add({
    mesos_task_id: main.id,
    CHRONOS_JOB_NAME: id,
    CHRONOS_JOB_OWNER: '',
    CHRONOS_RESOURCE_CPU: decimal(spec.cpus),
    CHRONOS_RESOURCE_MEM: decimal(spec.mem),
    CHRONOS_RESOURCE_DISK: decimal(spec.disk),
    CHRONOS_JOB_RUN_TIME: job?.submittedAt.toString(),
    CHRONOS_JOB_RUN_ATTEMPT: String((tasks?.[0]?.attempt ?? 1) - 1),
  });
}

const ADDERS: Record<JobOrigin['format'], typeof addAppVariables | undefined> = {
  marathon: addAppVariables,
  pod: addPodVariables,
  chronos: addChronosVariables,
  compose: undefined,
};

export function addOriginVariables(env: Environment, launch: InstanceLaunch, taskId: string): void {
  const { origin } = launch.spec;
  if (!origin) return;
  env.set('MESOS_TASK_ID', taskId);
  ADDERS[origin.format]?.(env, launch, origin);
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
