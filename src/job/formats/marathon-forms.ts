// Marathon's ports, containers and health checks, in the forms of its several versions, and our own flatter ones.
import { choice, CONTAINER, flag, HEALTH_CHECK, PORT, whole, word, type Shape } from '../shape.js';
import type { JobContainer, JobHealthCheck, JobMount, JobPort } from '../spec.js';
import { present, type Field } from '../syntax/field.js';

/** 0 asks for any port. */
export const ANY_PORT = whole(0, 65_535);
const PORT_FIELDS: Record<string, Shape> = { ...PORT.fields, port: ANY_PORT, containerPort: ANY_PORT };
/** Marathon's, which give a slow start more time than Mesos's do. */
export const HEALTH_DEFAULTS = { gracePeriodSeconds: 300, intervalSeconds: 60 };

function readPort(field: Field, isRequired: boolean, isMarathons: boolean): JobPort {
  const { port, containerPort, ...rest } =
    field.kind === 'object'
      ? field.fields<JobPort>(PORT_FIELDS, { ignored: ['labels'] })
      : ({ port: field.read<number>(ANY_PORT) } as JobPort);
  if (port && !isRequired && isMarathons) rest.servicePort = port;
  else if (port && !isRequired) (field.get('port') ?? field).ignore(' without requirePorts');
  return field.made(
    present({ ...rest, port: (isRequired && port) || undefined, containerPort: containerPort || undefined }),
  );
}

function readPortMapping(field: Field): JobPort {
  const { port: _port, servicePort: _servicePort, ...shared } = PORT_FIELDS;
  const { hostPort, containerPort, ...rest } = field.fields<JobPort & { hostPort?: number }>(
    { ...shared, hostPort: ANY_PORT },
    { ignored: ['servicePort', 'labels', 'networkNames'] },
  );
  return field.made(present({ ...rest, port: hostPort || undefined, containerPort: containerPort || undefined }));
}

/** Undefined if the app says nothing of ports. Their numbers are Marathon's service ports, unless `requirePorts` is set. */
export function readPorts(app: Field, isMarathons: boolean): JobPort[] | undefined {
  const container = app.get('container');
  const mappings = [container, container?.get('docker')].flatMap((field) => field?.itemsOf('portMappings') ?? []);
  if (mappings.length > 0) {
    for (const name of ['ports', 'portDefinitions']) app.itemsOf(name)[0]?.ignore(' beside portMappings');
    return mappings.map(readPortMapping);
  }

  const isRequired = app.get('requirePorts')?.read<boolean>(flag) ?? false;
  const [ports, definitions] = ['ports', 'portDefinitions'].map((name) =>
    app
      .get(name)
      ?.items()
      .map((item) => readPort(item, isRequired, isMarathons)),
  );
  if (ports?.length && definitions?.length && ports.length !== definitions.length) {
    throw app.error('and portDefinitions list different numbers of ports. Keep one of them.', ['ports']);
  }
  return definitions?.length ? definitions : (ports ?? definitions);
}

export const VOLUME_NOT_MADE =
  "is left out: each task starts without the volume's data, and the next does not get what it writes there. Make a volume with 'volume create', and name it in the field volumes.";

export const ON_HOST_NETWORK = " (so the task is on the host's network)";

export function readMount(field: Field): JobMount[] {
  const { containerPath, hostPath, mode } = field.fields<Partial<JobMount> & { mode?: string }>(
    { containerPath: word, hostPath: word, mode: choice('RO', 'RW') },
    { apart: ['persistent', 'external'], ignored: ['secret'] },
  );
  for (const name of ['persistent', 'external']) field.get(name)?.warn(VOLUME_NOT_MADE);
  if (['persistent', 'external', 'secret'].some((name) => field.get(name))) return [];
  return [field.made(present({ containerPath, hostPath, readOnly: mode === 'RO' || undefined }) as JobMount)];
}

/** A named virtual network is not acted on. */
function readNetwork(app: Field): JobContainer['network'] {
  const legacy = app.get('container')?.get('docker')?.get('network');
  const name = legacy?.read<JobContainer['network'] | 'USER'>(choice('HOST', 'BRIDGE', 'NONE', 'USER'));
  if (name) {
    app.itemsOf('networks')[0]?.ignore(' beside container.docker.network');
    return name === 'USER' ? legacy?.ignore(ON_HOST_NETWORK) : name;
  }
  return readNetworks(app, app.get('container') !== undefined);
}

/** The list `networks` of an app, a pod or a Metronome job. */
export function readNetworks(app: Field, canBridge = true): 'BRIDGE' | undefined {
  const modes = app
    .itemsOf('networks')
    .map((item) => item.get('mode')?.read(choice('host', 'container', 'container/bridge')));
  if (modes.every((mode) => mode === 'host')) return undefined;
  return modes.length === 1 && modes[0] === 'container/bridge' && canBridge
    ? 'BRIDGE'
    : app.get('networks')?.ignore(ON_HOST_NETWORK);
}

export function readContainer(app: Field): JobContainer | undefined {
  const network = readNetwork(app);
  const field = app.get('container');
  if (!field) return undefined;
  const own = field.fields<Partial<JobContainer>>(CONTAINER.fields, {
    apart: ['docker', 'volumes', 'portMappings'],
    ignored: ['appc', 'linuxInfo'],
  });
  const {
    type: _type,
    mounts: _mounts,
    sharedFolders: _folders,
    ...dockerFields
  }: Record<string, Shape> = CONTAINER.fields;
  const docker = field.get('docker')?.fields<Partial<JobContainer>>(dockerFields, {
    apart: ['network', 'portMappings'],
    ignored: ['credential', 'pullConfig'],
  });
  if (network === 'NONE' && own.network && own.network !== network) {
    throw field.error('contradicts container.docker.network, which is NONE. Keep one.', ['network']);
  }
  for (const name of Object.keys(own)) field.get('docker')?.get(name)?.ignore(` beside container.${name}`);
  if (own.network) app.itemsOf('networks')[0]?.ignore(' beside container.network');
  const mounts = [...(own.mounts ?? []), ...field.itemsOf('volumes').flatMap(readMount)];
  const container = present({ network, ...docker, ...own, mounts });
  if (Object.keys(container).length === 0) return undefined;
  return field.made({ type: docker ? 'DOCKER' : 'MESOS', ...container });
}

function readCheck(field: Field): JobHealthCheck {
  const protocols = choice('COMMAND', 'HTTP', 'HTTPS', 'TCP', 'MESOS_HTTP', 'MESOS_HTTPS', 'MESOS_TCP');
  const { protocol, ...rest } = field.fields<Partial<JobHealthCheck>>(
    { ...HEALTH_CHECK.fields, protocol: protocols },
    { apart: ['command'], ignored: ['ignoreHttp1xx', 'ipProtocol'] },
  );
  const given = field.get('command');
  const command =
    given?.kind === 'object' ? given.fields<{ value?: string }>({ value: word }).value : given?.read(word);
  const plain = protocol?.replace('MESOS_', '') ?? (command === undefined ? 'HTTP' : 'COMMAND');
  const path = rest.path?.replace(/^\/?/, '/');
  return present({ ...rest, protocol: plain as JobHealthCheck['protocol'], command, path });
}

/** Mesos runs one check for a task, so of Marathon's list the first counts. */
export function readHealthCheck(app: Field): JobHealthCheck | undefined {
  app.either('healthCheck', 'healthChecks');
  const own = app.get('healthCheck');
  if (own) return own.made(readCheck(own));
  const [first, second] = app.itemsOf('healthChecks');
  second?.ignore(' after the first');
  return first?.made({ ...HEALTH_DEFAULTS, ...readCheck(first) });
}
