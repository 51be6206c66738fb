// The container, the ports and the command of a Compose service.
import { split } from 'shlex';
import { messageOf } from '../../util/errors.js';
import { printable, quote } from '../../util/text.js';
import { choice, flag, identifier, list, text, word } from '../shape.js';
import type { JobContainer, JobMount, JobPort, JobSpec } from '../spec.js';
import { present, type Field } from '../syntax/field.js';

type Parameter = { key: string; value: string };

/** The keys that are options of `docker run`. */
const DOCKER_OPTIONS: Record<string, string> = {
  cap_add: 'cap-add',
  cap_drop: 'cap-drop',
  devices: 'device',
  dns: 'dns',
  dns_search: 'dns-search',
  extra_hosts: 'add-host',
  group_add: 'group-add',
  hostname: 'hostname',
  init: 'init',
  ipc: 'ipc',
  pid: 'pid',
  platform: 'platform',
  read_only: 'read-only',
  runtime: 'runtime',
  security_opt: 'security-opt',
  shm_size: 'shm-size',
  stop_signal: 'stop-signal',
  sysctls: 'sysctl',
  tmpfs: 'tmpfs',
  ulimits: 'ulimit',
  working_dir: 'workdir',
};

export const CONTAINER_KEYS = [
  ...Object.keys(DOCKER_OPTIONS),
  ...'image container_type pull_policy privileged network_mode volumes ports user entrypoint command arguments shell'.split(
    ' ',
  ),
];

/** The most ports that one range may have. */
const MAX_RANGE = 1000;

function optionValues(field: Field, key: string): string[] {
  if (field.kind === 'list')
    return field
      .items()
      .flatMap((item) => (item.kind === 'single' ? item.read(text) : (item.ignore(' in the long form') ?? [])));
  if (field.kind === 'single') return [field.read(text)];
  return field.names().map((name) => {
    const value = field.need(name);
    const parts = value.kind === 'object' ? [value.need('soft'), value.need('hard')] : [value];
    return `${name}${key === 'add-host' ? ':' : '='}${parts.map((part) => part.read(text)).join(':')}`;
  });
}

function readOptions(service: Field): Parameter[] {
  return Object.entries(DOCKER_OPTIONS).flatMap(([name, key]) => {
    const field = service.get(name);
    return field
      ? optionValues(field, key).flatMap((value) => (value === 'false' ? [] : field.made({ key, value })))
      : [];
  });
}

function volumeParts(field: Field): { source?: string; target?: string; read_only?: boolean; type?: string } {
  if (field.kind === 'object') return field.fields({ type: word, source: word, target: word, read_only: flag });
  const [source, target, modes = ''] = field.read(word).split(':');
  return target === undefined ? { target: source } : { source, target, read_only: modes.split(',').includes('ro') };
}

function readVolume(field: Field): JobMount | Parameter | undefined {
  const { source, target, read_only: readOnly, type } = volumeParts(field);
  if (target === undefined) throw field.error('is missing.', ['target']);
  if (source === undefined) return field.made({ key: type === 'tmpfs' ? 'tmpfs' : 'volume', value: target });
  if (source.startsWith('/'))
    return present({ hostPath: source, containerPath: target, readOnly: readOnly || undefined });
  if (/^[.~]/.test(source) || type === 'bind') {
    return field.warn(`has ${quote(source)}, which is on this machine and not on the agent, so it is not mounted.`);
  }
  field.warn(
    `has ${quote(source)}, which Docker keeps on each agent apart. Hold the service to one with a constraint.`,
  );
  return field.made({ key: 'volume', value: `${source}:${target}${readOnly ? ':ro' : ''}` });
}

function readNetwork(service: Field, isDocker: boolean): JobContainer['network'] {
  const field = service.get('network_mode');
  const mode = field?.read(word).toUpperCase();
  if (mode === 'HOST' || mode === 'BRIDGE' || mode === 'NONE') return mode;
  field?.ignore();
  // Under the Mesos containerizer a bridge must be set up on the agent, so only an image that maps ports asks for one.
  return isDocker || (service.get('image') && service.itemsOf('ports').length > 0) ? 'BRIDGE' : undefined;
}

function readWords(field: Field | undefined): string[] | undefined {
  if (field?.kind !== 'single') return field?.read<string[]>(list(text));
  const line = field.read(text);
  try {
    return split(line);
  } catch (error) {
    throw field.error(`cannot be split into words: ${printable(messageOf(error))}.`);
  }
}

function readCommand(service: Field, { type, image }: JobContainer): Partial<JobSpec> & { entrypoint?: string } {
  const field = service.get('command');
  if (field?.kind === 'single' && service.get('shell')?.read<boolean>(flag)) {
    for (const name of ['arguments', 'entrypoint']) service.get(name)?.ignore(' beside shell');
    return { cmd: field.read(word) };
  }
  const [entrypoint, command = [], rest = []] = [service.get('entrypoint'), field, service.get('arguments')].map(
    readWords,
  );
  const words = [...(entrypoint ?? []), ...command, ...rest];
  if (type === 'DOCKER')
    return entrypoint
      ? { entrypoint: entrypoint[0] ?? '', entrypointArgs: words.slice(entrypoint.length > 0 ? 1 : 0) }
      : { entrypointArgs: words };
  if (image === undefined && words.length === 0)
    throw service.error('is missing. A service needs an image or a command.', ['image']);
  if (entrypoint ?? image === undefined) return { args: words };
  if (command.length === 0 || command[0]?.startsWith('-')) return { entrypointArgs: words };
  field?.warn(
    "replaces the image's entrypoint under the Mesos containerizer. To pass words to the entrypoint, use arguments.",
  );
  return { args: words };
}

function numbersIn(field: Field, range: string): number[] {
  const [, from = NaN, to = from] = (/^(\d+)(?:-(\d+))?$/.exec(range) ?? []).filter(Boolean).map(Number);
  if (!(from <= to && to <= 65_535 && to - from < MAX_RANGE)) {
    throw field.error(`has ${quote(range)}, which is not a port, or a range of up to ${MAX_RANGE} ports.`);
  }
  return Array.from({ length: to - from + 1 }, (_, at) => from + at);
}

function portParts(field: Field): Partial<Record<'host_ip' | 'published' | 'target' | 'protocol' | 'name', string>> {
  if (field.kind === 'object')
    return field.fields({ host_ip: word, published: word, target: word, protocol: word, name: word });
  const [numbers = '', protocol] = field.read(word).split('/');
  const [target, published, ...address] = numbers.split(':').reverse();
  return { host_ip: address.reverse().join(':'), published, target, protocol };
}

function readPort(field: Field): JobPort[] {
  const { host_ip: address, published, target = '', protocol, name } = portParts(field);
  if (address && !['0.0.0.0', '::', '[::]'].includes(address)) {
    throw field.error(
      `is for ${quote(address)} alone, but Mesos would open it on every address. If that is safe, leave the address out.`,
    );
  }
  const [inner, outer] = [numbersIn(field, target), published ? numbersIn(field, published) : []];
  if (outer.length > 0 && outer.length !== inner.length)
    field.warn('has a range to choose from, so any free port is taken.');
  // mesos-compose also takes the protocols that run over TCP.
  const transport = /^(https?|wss|h2c)$/i.test(protocol ?? '') ? 'tcp' : protocol?.toLowerCase();
  return inner.map((containerPort, at) =>
    field.made(
      present({
        name,
        port: (outer.length === inner.length && outer[at]) || undefined,
        containerPort: containerPort || undefined,
        protocol: transport,
      }),
    ),
  );
}

/** Compose lists a port once for each protocol. */
function readPorts(service: Field): JobPort[] {
  const ports = new Map<string, JobPort>();
  for (const port of service.itemsOf('ports').flatMap(readPort)) {
    const key = `${port.port}:${port.containerPort}`;
    const twin = ports.get(key);
    if (!twin) ports.set(key, port);
    else if ((twin.protocol ?? 'tcp') !== (port.protocol ?? 'tcp')) twin.protocol = 'udp,tcp';
  }
  return [...ports.values()];
}

export function readContainerKeys(service: Field): Partial<JobSpec> {
  const image = service.get('image')?.read(identifier);
  if (image === undefined && service.get('build')) {
    throw service.error('is missing, and mesos-ts builds none. Build and push the image, and name it here.', ['image']);
  }
  const given = service.get('container_type')?.read(choice('DOCKER', 'MESOS', 'NONE'));
  if (given === 'NONE' && image !== undefined)
    throw service.error('cannot be none beside an image.', ['container_type']);
  const type = image === undefined || given === 'MESOS' ? 'MESOS' : 'DOCKER';
  const { entrypoint, ...command } = readCommand(service, { type, image });
  const user = service.get('user')?.read(word);
  const volumes = service.itemsOf('volumes').flatMap((field) => readVolume(field) ?? []);
  const options = Object.entries({ entrypoint, user: type === 'DOCKER' ? user : undefined });
  const settings = present({
    image,
    forcePullImage: service.get('pull_policy')?.read(word) === 'always' || undefined,
    network: readNetwork(service, type === 'DOCKER'),
    privileged: service.get('privileged')?.read<boolean>(flag),
    parameters: [
      ...options.flatMap(([key, value]) => (value === undefined ? [] : { key, value })),
      ...readOptions(service),
      ...volumes.filter((volume) => 'key' in volume),
    ],
    mounts: volumes.filter((volume) => 'hostPath' in volume),
  });
  return {
    ...command,
    user: type === 'MESOS' ? user : undefined,
    ports: readPorts(service),
    container: Object.keys(settings).length > 0 ? { type, ...settings } : undefined,
  };
}
