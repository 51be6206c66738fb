// A Marathon pod. Its first container is the job's main task, and the others are sidecars.
import { posix } from 'node:path';
import { shellQuote } from '../../util/text.js';
import { jobIdOf } from '../check.js';
import { variableName } from '../variable-name.js';
import {
  choice,
  cpus,
  FETCH,
  flag,
  HEALTH_CHECK,
  identifier,
  JOB_FIELDS,
  list,
  megabytes,
  OPERATORS,
  seconds,
  text,
  texts,
  word,
} from '../shape.js';
import type {
  JobConstraint,
  JobFetch,
  JobHealthCheck,
  JobMount,
  JobPort,
  JobSharedFolder,
  JobSidecar,
  JobSpec,
} from '../spec.js';
import { present, type Field } from '../syntax/field.js';
import { ANY_PORT, HEALTH_DEFAULTS, readNetworks, VOLUME_NOT_MADE } from './marathon-forms.js';
import { readDependencies } from './marathon.js';
import { readConstraint, readReplaceAfter } from './own.js';
import { argumentsFor, ONLY_FOR_SERVICES, type Surroundings } from './reader.js';

type Texts = Record<string, string>;

/** What a container takes from its pod. */
interface Pod {
  user?: string;
  environment?: Texts;
  labels?: Texts;
  volumes: Field[];
  /** The endpoints that have a host port. */
  ports: JobPort[];
  /** The others, which only a pod with a network of its own has. */
  inner: JobPort[];
}

const SHARED_FIELDS = { user: word, environment: texts, labels: texts };

function readEndpoint(field: Field): JobPort & { hostPort?: number } {
  field.need('name');
  const { protocol, containerPort, ...rest } = field.fields<Omit<JobPort, 'protocol'> & { protocol?: string[] }>(
    { name: word, hostPort: ANY_PORT, containerPort: ANY_PORT, protocol: list(word) },
    { ignored: ['labels', 'networkNames'] },
  );
  const transports = protocol?.map((name) => {
    if (!/^(tcp|udp)$/i.test(name)) field.get('protocol')?.ignore(' other than tcp and udp');
    return name.toLowerCase() === 'udp' ? 'udp' : 'tcp';
  });
  return {
    ...rest,
    containerPort: containerPort || undefined,
    protocol: [...new Set(transports)].join(',') || undefined,
  };
}

function readCommand(field: Field): { shell?: string; argv?: string[] } {
  return field.need('command').fields({ shell: word, argv: list(text) });
}

function readHealthCheck(field: Field, { ports, inner }: Pod): JobHealthCheck {
  const timing = Object.entries(HEALTH_CHECK.fields).filter(([name]) => /Seconds$|Failures$/.test(name));
  const check = {
    ...HEALTH_DEFAULTS,
    delaySeconds: 15,
    ...field.fields<object>(Object.fromEntries(timing), { apart: ['http', 'tcp', 'exec'] }),
  };
  const how = field.either('http', 'tcp', 'exec');
  if (!how) throw field.error('needs one of http, tcp and exec.');
  if (field.get('exec')) {
    const { shell, argv = [] } = readCommand(how);
    return field.made({ ...check, protocol: 'COMMAND', command: shell ?? argv.map(shellQuote).join(' ') });
  }
  const { endpoint, path, scheme } = how.fields<{ endpoint?: string; path?: string; scheme?: 'HTTP' | 'HTTPS' }>({
    endpoint: word,
    path: word,
    scheme: choice('HTTP', 'HTTPS'),
  });
  const portIndex = ports.findIndex(({ name }) => name === endpoint);
  const port = inner.find(({ name }) => name === endpoint)?.containerPort;
  if (portIndex < 0 && !port) throw how.error('must be the name of an endpoint of the pod.', ['endpoint']);
  const protocol = field.get('tcp') ? 'TCP' : (scheme ?? 'HTTP');
  return field.made(
    present({ ...check, protocol, path: path?.replace(/^\/?/, '/'), ...(port ? { port } : { portIndex }) }),
  );
}

function readFileSystem(field: Field, { volumes }: Pod): NonNullable<JobSidecar['container']> {
  field.get('image')?.need('id');
  const image = field
    .get('image')
    ?.fields<{ id: string; forcePull?: boolean }>({ id: identifier, kind: choice('DOCKER'), forcePull: flag });
  const mounts: JobMount[] = [];
  const sharedFolders: JobSharedFolder[] = [];
  for (const mount of field.itemsOf('volumeMounts')) {
    const { name, readOnly } = mount.fields<{ name?: string; readOnly?: boolean }>({
      name: word,
      mountPath: word,
      readOnly: flag,
    });
    const volume = volumes.find((other) => other.need('name').read(word) === name);
    if (!volume || name === undefined) throw mount.error('must be the name of a volume of the pod.', ['name']);
    const { host } = volume.fields<{ host?: string }>({ name: word, host: word }, { apart: ['persistent'] });
    const place = present({ containerPath: mount.need('mountPath').read(word), readOnly });
    volume.get('persistent')?.warn(VOLUME_NOT_MADE);
    if (host !== undefined) mounts.push({ ...place, hostPath: host });
    else if (!volume.get('secret')) sharedFolders.push(mount.made({ ...place, name }));
  }
  return present({ image: image?.id, forcePullImage: image?.forcePull, mounts, sharedFolders });
}

function readContainer(field: Field, pod: Pod): JobSidecar & Pick<JobSpec, 'cpus' | 'mem' | 'gpus'> {
  const { user, environment, labels, artifacts } = field.fields<Partial<Pod> & { artifacts?: JobFetch[] }>(
    { ...SHARED_FIELDS, artifacts: list(FETCH) },
    { apart: ['name', 'resources', 'exec', 'image', 'endpoints', 'healthCheck', 'volumeMounts', 'lifecycle'] },
  );
  const container = readFileSystem(field, pod);
  const [exec, healthCheck] = [field.get('exec'), field.get('healthCheck')];
  if (!exec && !container.image) throw field.error('is missing. A container needs exec or an image.', ['exec']);
  const overrides = exec?.fields<{ overrideEntrypoint?: boolean }>(
    { overrideEntrypoint: flag },
    { apart: ['command'] },
  );
  const { shell, argv } = exec ? readCommand(exec) : {};
  const innerPorts = pod.inner.flatMap(({ name = '', containerPort }) =>
    ['ENDPOINT', 'EP_CONTAINER'].map((prefix) => [`${prefix}_${variableName(name)}`, String(containerPort)] as const),
  );
  return {
    name: field.need('name').read(word),
    cmd: shell,
    ...argumentsFor(overrides?.overrideEntrypoint ? undefined : container, argv),
    cpus: 1,
    mem: 128,
    ...field.get('resources')?.fields<object>({ cpus, mem: megabytes, disk: megabytes, gpus: JOB_FIELDS.gpus }),
    env: { ...pod.environment, ...environment, ...Object.fromEntries(innerPorts) },
    labels: { ...pod.labels, ...labels },
    user: user ?? pod.user,
    fetch: artifacts,
    container,
    healthCheck: healthCheck && readHealthCheck(healthCheck, pod),
    ...present({
      killGraceSeconds: field
        .get('lifecycle')
        ?.fields<{ killGracePeriodSeconds?: number }>({ killGracePeriodSeconds: seconds }).killGracePeriodSeconds,
    }),
  };
}

function readPodConstraint(field: Field): JobConstraint {
  if (field.kind !== 'object') return readConstraint(field);
  const rest = field.fields<JobConstraint>({ operator: choice(...OPERATORS), value: text }, { apart: ['fieldName'] });
  return readConstraint(field, { ...rest, field: field.need('fieldName').read(word) });
}

function readScheduling(field: Field, service: boolean): Partial<JobSpec> {
  field.fields({}, { apart: ['placement', 'backoff', 'upgrade', 'unreachableStrategy'] });
  const placement = field.get('placement');
  const roles = placement?.fields<{ acceptedResourceRoles?: string[] }>(
    { acceptedResourceRoles: list(word) },
    { apart: ['constraints'] },
  );
  const [backoff, upgrade] = ['backoff', 'upgrade'].map((name) =>
    service ? field.get(name) : field.get(name)?.ignore(ONLY_FOR_SERVICES),
  );
  const delays = backoff?.fields<Record<string, number>>({
    backoff: seconds,
    backoffFactor: JOB_FIELDS.backoffFactor,
    maxLaunchDelay: seconds,
  });
  return {
    constraints: placement?.itemsOf('constraints').map(readPodConstraint),
    resourceRoles: roles?.acceptedResourceRoles,
    replaceAfterSeconds: readReplaceAfter(field),
    upgradeStrategy: upgrade?.read(JOB_FIELDS.upgradeStrategy),
    backoffSeconds: delays?.['backoff'],
    backoffFactor: delays?.['backoffFactor'],
    maxLaunchDelaySeconds: delays?.['maxLaunchDelay'],
  };
}

export function readPod(field: Field, around: Surroundings): JobSpec {
  const apart = ['id', 'containers', 'volumes', 'networks', 'scaling', 'scheduling'];
  const pod: Pod = {
    ...field.fields<object>(SHARED_FIELDS, { apart }),
    volumes: field.itemsOf('volumes'),
    ports: [],
    inner: [],
  };
  const path = posix.resolve('/', around.group, field.need('id').read(identifier));
  const network = readNetworks(field);
  const [first, ...others] = field.need('containers').items();
  if (!first) throw field.error('is empty. A pod needs a container.', ['containers']);
  for (const endpoint of [first, ...others].flatMap((container) => container.itemsOf('endpoints'))) {
    const { hostPort, ...port } = readEndpoint(endpoint);
    if (hostPort === undefined && port.containerPort) pod.inner.push(port);
    else pod.ports.push(endpoint.made(present({ ...port, port: hostPort || undefined })));
  }
  const { name, container, ...main } = readContainer(first, pod);
  const sidecars = others.map((other) => {
    const { gpus, ...sidecar } = readContainer(other, pod);
    if (gpus) other.get('resources')?.get('gpus')?.ignore(' after the first container');
    return other.made(present({ ...sidecar, inherit: false }));
  });
  for (const holder of [field, first, ...others]) {
    holder.get('environment')?.get('HOST')?.warn("is kept. In a pod, Marathon replaces it with the agent's hostname.");
  }
  if (around.service && others.length > 0) {
    first.warn('are led by the first: when it finishes, all start again. Marathon lets the others run on.');
  }
  const scheduling = field.get('scheduling');
  const scaling = field
    .get('scaling')
    ?.fields<{ instances?: number }>({ kind: choice('fixed'), instances: JOB_FIELDS.instances });
  const settings = present({ network, ...container });
  return first.made({
    id: jobIdOf(path),
    instances: scaling?.instances ?? 1,
    ...main,
    ports: pod.ports,
    container: Object.keys(settings).length > 0 ? { type: 'MESOS', ...settings } : undefined,
    sidecars,
    ...(scheduling && readScheduling(scheduling, around.service)),
    after: readDependencies(undefined, path, around),
    origin: { format: 'pod', id: path, container: name },
  });
}
