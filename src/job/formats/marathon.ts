// A Marathon app: our own fields, and what Marathon does beyond them.
import { posix } from 'node:path';
import { jobIdOf } from '../check.js';
import { DEFAULT_PORT } from '../ports.js';
import { identifier, list, word } from '../shape.js';
import { JOB_DEFAULTS, usesBuiltInExecutor, type JobPort, type JobSpec } from '../spec.js';
import type { Field } from '../syntax/field.js';
import { readPorts } from './marathon-forms.js';
import { readJobFields } from './own.js';
import { argumentsFor, ONLY_FOR_SERVICES, type Surroundings } from './reader.js';

const MARATHON_DEFAULTS = { cpus: 1, mem: 128 };
const FIRST_CHECK_SECONDS = 15;

function defaultPorts(app: Field, { container, executor }: JobSpec): JobPort[] | undefined {
  const holders = [app.get('container'), app.get('container')?.get('docker')];
  const mapsNone = container?.network === 'BRIDGE' && holders.some((field) => field?.get('portMappings'));
  return mapsNone || container?.network === 'NONE' || executor?.id !== undefined ? undefined : [{ ...DEFAULT_PORT }];
}

function warnOfHealthCheck(check: Field, { healthCheck }: JobSpec): void {
  const { protocol, delaySeconds, gracePeriodSeconds = Infinity } = healthCheck ?? {};
  if (protocol !== 'COMMAND' && !check.get('protocol')?.read(word).toUpperCase().startsWith('MESOS_')) {
    check.warn(
      'are run on the agent against 127.0.0.1, as with MESOS_HTTP and MESOS_TCP. Marathon ran them from outside.',
    );
  } else if (delaySeconds === undefined && gracePeriodSeconds < FIRST_CHECK_SECONDS) {
    check.warn(`is missing, so the first check is at once. Marathon waits ${FIRST_CHECK_SECONDS} s.`, 'delaySeconds');
  }
}

/** Where a file of this kind already had a meaning here, it keeps it. */
function warnOfDifferences(app: Field, job: JobSpec): void {
  const [container, check] = [app.get('container'), app.itemsOf('healthChecks')[0]];
  for (const name of ['cpus', 'mem'] as const) {
    if (app.get(name) || job.resources?.includes(name)) continue;
    app.warn(`is missing, so it is ${JOB_DEFAULTS[name]}. Marathon gives ${MARATHON_DEFAULTS[name]}.`, name);
  }
  if (job.executor && app.get('executor')?.kind === 'single') {
    app.get('executor')?.warn('is run as a shell line. Marathon makes it executable, and adds cmd or args to it.');
  }
  if (check) warnOfHealthCheck(check, job);
  for (const uri of app.get('fetch') ? [] : app.itemsOf('uris')) {
    if (uri.kind === 'single' && /(\.tar|(?<!\.tar)\.gz)$/.test(uri.read(word))) {
      uri.warn(
        'has a .tar or .gz file, which is unpacked. Marathon leaves it packed, as fetch does with extract: false.',
      );
    }
  }
  const docker = container?.get('docker');
  if (job.container?.network !== 'BRIDGE') {
    for (const holder of [container, docker]) {
      holder
        ?.itemsOf('portMappings')[0]
        ?.warn('each take a port of the host. Marathon does that only on a bridge network.');
    }
  }
  for (const name of docker ? ['forcePullImage', 'network', 'parameters', 'privileged'] : []) {
    const field = container?.get(name);
    if (field) app.reading.misplaced.add(field.name);
  }
}

/** The paths that a service depends on. `withGroupsExpanded` makes ids of them. */
export function readDependencies(own: Field | undefined, path: string, around: Surroundings): string[] {
  const lists = [...around.dependencies, ...(own ? [{ field: own, base: posix.dirname(path) }] : [])];
  return lists.flatMap(({ field, base }) => {
    const paths = field.read<string[]>(list(word));
    if (around.service) return paths.map((other) => posix.resolve('/', base, other));
    if (paths.length > 0) field.ignore(ONLY_FOR_SERVICES);
    return [];
  });
}

/** A dependency on a group is one on each of its apps. */
export function withGroupsExpanded(job: JobSpec, all: readonly JobSpec[]): string[] | undefined {
  const ids = job.after?.flatMap((path) => {
    if (!path.startsWith('/')) return path;
    const members = all.filter(({ origin }) => origin?.id.startsWith(`${path}/`));
    return members.length > 0 ? members.filter((other) => other !== job).map(({ id }) => id) : jobIdOf(path);
  });
  return ids && [...new Set(ids)];
}

export function readApp(app: Field, around: Surroundings): JobSpec {
  const job = readJobFields(app, around, ['acceptedResourceRoles', 'dependencies']);
  const path = posix.resolve('/', around.group, app.need('id').read(identifier));
  const service = around.service || job.restart !== undefined;
  // Our own `container.image`, and whatever needs the program's name, take `args` for a program.
  const namesProgram = job.cmd ?? job.executor ?? (job.terminal || usesBuiltInExecutor(job) || job.entrypointArgs);
  const toEntrypoint = !namesProgram && app.get('container')?.get('docker') && !app.get('container')?.get('image');
  warnOfDifferences(app, job);
  return {
    ...job,
    ...(toEntrypoint && { args: undefined, ...argumentsFor(job.container, job.args) }),
    ports: readPorts(app, true) ?? defaultPorts(app, job),
    after: [...(job.after ?? []), ...readDependencies(app.get('dependencies'), path, { ...around, service })],
    resourceRoles: app.either('resourceRoles', 'acceptedResourceRoles')?.read<string[]>(list(word)),
    origin: job.origin ?? { format: 'marathon', id: path },
  };
}
