// A Compose file: its specification, and the keys that mesos-compose adds.
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { RE2JS } from 're2js';
import { messageOf } from '../../util/errors.js';
import { quote, shellQuote } from '../../util/text.js';
import { choice, cpus, flag, JOB_FIELDS, list, megabytes, seconds, text, whole, word } from '../shape.js';
import { JOB_DEFAULTS, type JobConstraint, type JobHealthCheck, type JobSpec } from '../spec.js';
import { present, type Field } from '../syntax/field.js';
import { variableIn } from '../syntax/slips.js';
import { CONTAINER_KEYS, readContainerKeys } from './compose-container.js';
import { readEnvFile } from './compose-variables.js';
import { readConstraint } from './own.js';
import { ENDLESS_RETRIES, readFetch, type Surroundings } from './reader.js';

const SERVICE_KEYS = `cpus depends_on deploy env_file environment healthcheck labels mem_limit mem_reservation mesos
  profiles restart scale stop_grace_period`.split(/\s+/);

/** Keys of the specification that are spelt much like one that is acted on. */
const LOOK_LIKE_SLIPS = ['cpuset', 'gpus', 'pre_start'];

/** Docker takes no limit under 6 MB, so a smaller number is in mesos-compose's megabytes, and not in bytes. */
const SMALLEST_IN_BYTES = 6 * 2 ** 20;

const FLATTEN = "is not followed. Submit what 'docker compose config' prints.";

const extensionsOf = (field: Field): string[] => field.names().filter((name) => name.startsWith('x-'));

/** A map, or a list of `NAME=VALUE`. A name with no value takes that of `outside`. */
function readPairs(field: Field | undefined, outside: (name: string) => string | undefined): [string, string][] {
  if (!field) return [];
  const values = field.kind === 'list' ? undefined : field.read<Record<string, string>>(JOB_FIELDS.env);
  const pairs = values
    ? field.names().map((name) => [name, Object.hasOwn(values, name) ? values[name] : undefined])
    : field.items().map((item) => item.read(word).split(/=(.*)/s));
  return pairs.flatMap(([name = '', value = outside(name)]) => (value === undefined ? [] : [[name, value]]));
}

function readEnvFiles(field: Field | undefined, folder: string): [string, string][] {
  return (field?.kind === 'list' ? field.items() : field ? [field] : []).flatMap((item) => {
    const path = resolve(folder, (item.kind === 'object' ? item.need('path') : item).read(word));
    if (item.get('required')?.read<boolean>(flag) === false && !existsSync(path)) return [];
    try {
      const pairs = readEnvFile(path);
      if (pairs.some(([, value]) => /\$[{A-Za-z_]/.test(value)))
        item.warn('has a value with a $, which stays as it is.');
      return pairs;
    } catch (error) {
      throw item.error(`cannot be used. ${messageOf(error)}`);
    }
  });
}

function readResources(service: Field): Pick<JobSpec, 'cpus' | 'mem'> {
  const resources = service.get('deploy')?.get('resources');
  resources?.fields({}, { apart: ['limits', 'reservations'] });
  const [limits, reservations] = [resources?.get('limits'), resources?.get('reservations')];
  for (const field of [limits, reservations]) field?.fields({}, { apart: ['cpus', 'memory'] });
  const share = limits?.get('cpus') ?? service.get('cpus') ?? reservations?.get('cpus');
  const memory =
    limits?.get('memory') ?? service.get('mem_limit') ?? reservations?.get('memory') ?? service.get('mem_reservation');
  if (!memory)
    service.warn(
      `is missing, so a task is killed if it uses more than ${JOB_DEFAULTS.mem} MB.`,
      'deploy.resources.limits.memory',
    );
  const bare = Number(memory?.read(text));
  return {
    cpus: share?.read<number>(cpus) || JOB_DEFAULTS.cpus,
    mem: bare >= SMALLEST_IN_BYTES ? bare / 2 ** 20 : memory?.read<number>(megabytes) || JOB_DEFAULTS.mem,
  };
}

function readNodeConstraint(field: Field): JobConstraint[] {
  const written = field.read(word).trim();
  if (written.toLowerCase() === 'unique') return [{ field: 'hostname', operator: 'UNIQUE' }];
  const [, name, operator, value = ''] =
    /^(?:node\.(?=hostname)|node\.labels\.|node\.platform\.)([^\s=!]+)\s*([=!]=)\s*(.+)$/.exec(written) ?? [];
  if (name === undefined)
    return (
      field.warn(`has ${quote(written)}, which is not acted on. Use node.hostname or node.labels.ATTRIBUTE.`) ?? []
    );
  const test =
    operator === '=='
      ? ({ operator: 'IS', value } as const)
      : ({ operator: 'UNLIKE', value: RE2JS.quote(value) } as const);
  return [readConstraint(field, { field: name, ...test })];
}

function readPlacement(field: Field | undefined): JobConstraint[] {
  if (!field) return [];
  const most = field.fields<{ max_replicas_per_node?: number }>(
    { max_replicas_per_node: JOB_FIELDS.instances },
    { apart: ['constraints', 'attributes'] },
  ).max_replicas_per_node;
  const attributes = field.itemsOf('attributes').map((item) => {
    const [name = '', value] = item.read(word).split(/\s*:\s*(.*)/s);
    return readConstraint(item, present({ field: name, operator: 'IS', value }));
  });
  const perHost: JobConstraint[] = most ? [{ field: 'hostname', operator: 'MAX_PER', value: String(most) }] : [];
  return [...field.itemsOf('constraints').flatMap(readNodeConstraint), ...attributes, ...perHost];
}

function readRestart(service: Field): Pick<JobSpec, 'restart' | 'retries'> {
  const policy = service
    .get('deploy')
    ?.get('restart_policy')
    ?.fields<{ condition?: string; max_attempts?: number }>({
      condition: choice('none', 'on-failure', 'any'),
      max_attempts: JOB_FIELDS.retries,
    });
  const written = policy?.condition ?? service.get('restart')?.read(word).toLowerCase() ?? 'always';
  const [onFailure, times] = /^on-failure(?::(\d{1,9}))?$/.exec(written) ?? [];
  if (onFailure) return { retries: Number(times ?? policy?.max_attempts ?? ENDLESS_RETRIES) };
  if (['no', 'none', 'false'].includes(written)) return {};
  if (['always', 'unless-stopped', 'any'].includes(written)) return { restart: 'always' };
  throw service.error(`cannot be ${quote(written)}. It takes no, on-failure, always or unless-stopped.`, ['restart']);
}

/** mesos-compose writes a check as Mesos does. */
function readMesosCheck(field: Field, how: Field): JobHealthCheck {
  const names = {
    delaySeconds: 'delay_seconds',
    intervalSeconds: 'interval_seconds',
    timeoutSeconds: 'timeout_seconds',
    gracePeriodSeconds: 'grace_period_seconds',
    maxConsecutiveFailures: 'consecutive_failures',
  };
  const spellings = (name: string): string[] => [name, name.replaceAll('_', '')];
  field.fields({}, { apart: ['command', 'http', 'tcp', ...Object.values(names).flatMap(spellings)] });
  const timing = present(
    Object.fromEntries(
      Object.entries(names).map(([ours, name]) => [ours, field.either(...spellings(name))?.read<number>(seconds)]),
    ),
  );
  if (field.get('command')) return { ...timing, protocol: 'COMMAND', command: how.need('value').read(word) };
  const { scheme = 'HTTP', ...target } = how.fields<{ scheme?: 'HTTP' | 'HTTPS' }>({
    port: whole(1, 65_535),
    path: word,
    scheme: choice('HTTP', 'HTTPS'),
  });
  return { ...timing, ...target, protocol: field.get('http') ? scheme : 'TCP' };
}

function readHealthCheck(field: Field | undefined): JobHealthCheck | undefined {
  if (!field) return undefined;
  const [how, ...others] = ['command', 'http', 'tcp'].flatMap((name) => field.get(name) ?? []);
  for (const other of others) other.ignore(` beside ${how?.name}`);
  if (how) return field.made(readMesosCheck(field, how));
  const {
    disable,
    interval = 30,
    timeout = 30,
    start_period: grace = 0,
    retries = 3,
  } = field.fields<
    { disable?: boolean } & Partial<Record<'interval' | 'timeout' | 'start_period' | 'retries', number>>
  >(
    { disable: flag, interval: seconds, timeout: seconds, start_period: seconds, retries: JOB_FIELDS.retries },
    { apart: ['test'] },
  );
  const test = field.get('test');
  if (disable) return undefined;
  if (!test) return field.ignore(' without test');
  const [form, ...words] = test.kind === 'list' ? test.read<string[]>(list(text)) : ['CMD-SHELL', test.read(word)];
  if (form === 'NONE') return undefined;
  if (form !== 'CMD' && form !== 'CMD-SHELL') throw test.error('must start with CMD, CMD-SHELL or NONE.');
  const command = (form === 'CMD' ? words.map(shellQuote) : words).join(' ');
  return field.made({
    protocol: 'COMMAND',
    command,
    gracePeriodSeconds: grace,
    intervalSeconds: interval,
    timeoutSeconds: timeout,
    maxConsecutiveFailures: retries,
  });
}

/** mesos-compose runs an executor outside any container, with the command as its arguments. */
function readMesosKeys(service: Field): Partial<JobSpec> {
  const field = service.get('mesos');
  field?.fields({}, { apart: ['fetch', 'executor'] });
  const fetch = field?.itemsOf('fetch').map((item) => readFetch(item, 'value'));
  const program = field?.get('executor')?.fields<{ command?: string }>({ command: word }).command;
  if (program === undefined) return { fetch };
  field?.warn("gets the encoded job as its task's data, and runs in no container.", 'executor');
  const command = `exec ${shellQuote(program)} ${service.get('command')?.read(text) ?? ''}`.trim();
  return { fetch, executor: { command }, container: undefined, args: undefined, entrypointArgs: undefined };
}

function isActive(service: Field, { variables }: Surroundings): boolean {
  const profiles = service.get('profiles')?.read<string[]>(list(word)) ?? [];
  const active = variables.get('COMPOSE_PROFILES')?.split(',') ?? [];
  return profiles.length === 0 || active.includes('*') || profiles.some((name) => active.includes(name));
}

export function readService(id: string, service: Field, around: Surroundings): JobSpec | undefined {
  if (!isActive(service, around))
    return service.warn(`leave ${quote(id)} out. Name one of them in COMPOSE_PROFILES to run it.`, 'profiles');
  if (service.get('extends')) throw service.error(FLATTEN, ['extends']);
  service.fields(
    {},
    { apart: [...SERVICE_KEYS, ...CONTAINER_KEYS, ...extensionsOf(service)], ignored: LOOK_LIKE_SLIPS },
  );
  const [deploy, needs] = [service.get('deploy'), service.get('depends_on')];
  deploy?.fields(
    {},
    { apart: ['replicas', 'resources', 'placement', 'restart_policy', 'mode', ...extensionsOf(deploy)] },
  );
  if (deploy?.get('mode') && deploy.need('mode').read(word) !== 'replicated') deploy.get('mode')?.ignore();
  const variables = readPairs(service.get('environment'), (name) => around.variables.get(name));
  return {
    id,
    instances: (deploy?.get('replicas') ?? service.get('scale'))?.read<number>(JOB_FIELDS.instances) ?? 1,
    ...readResources(service),
    ...readContainerKeys(service),
    env: Object.fromEntries([...readEnvFiles(service.get('env_file'), around.folder), ...variables]),
    labels: Object.fromEntries(readPairs(service.get('labels'), () => '')),
    constraints: readPlacement(deploy?.get('placement')),
    healthCheck: readHealthCheck(service.get('healthcheck')),
    killGraceSeconds: service.get('stop_grace_period')?.read<number>(seconds) ?? 10,
    after: needs?.kind === 'object' ? needs.names() : needs?.read<string[]>(list(word)),
    ...readMesosKeys(service),
    ...readRestart(service),
    origin: { format: 'compose', id },
  };
}

/** Each service of the file, with its name. */
export function servicesIn(file: Field): [id: string, service: Field][] {
  if (file.get('include')) throw file.error(FLATTEN, ['include']);
  file.fields({}, { apart: ['version', 'name', 'services', ...extensionsOf(file)] });
  const services = file.need('services');
  const names = services.names();
  if (names.length > 1) services.warn('cannot reach each other by name, as they do under Compose.');
  return names.map((name) => {
    const unfilled = variableIn(name);
    if (unfilled) throw services.error(`has ${unfilled}`, [name]);
    return [name, services.need(name)];
  });
}
