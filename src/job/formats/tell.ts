// Tells a job's format by its fields, and finds the jobs of a document.
import { posix } from 'node:path';
import { identifier, JOB } from '../shape.js';
import type { JobSpec } from '../spec.js';
import type { Field } from '../syntax/field.js';
import { nearMiss } from '../syntax/near-miss.js';
import { FileError } from '../syntax/tree.js';
import { readChronosJob } from './chronos.js';
import { readService, servicesIn } from './compose.js';
import { readApp } from './marathon.js';
import { readMetronomeJob } from './metronome.js';
import type { Format } from './names.js';
import { MARATHON_SETTINGS, readOwnJob } from './own.js';
import { readPod } from './pod.js';
import type { Reader, Surroundings } from './reader.js';

/** For each format, the scheduler that it is written for. */
const READERS: Record<Exclude<Format, 'compose'>, [Reader, string?]> = {
  'mesos-ts': [readOwnJob],
  marathon: [readApp, 'Marathon'],
  pod: [readPod, 'Marathon'],
  metronome: [readMetronomeJob, 'Metronome'],
  chronos: [readChronosJob, 'Chronos'],
};

const ONLY_MARATHON = [
  ...MARATHON_SETTINGS,
  'healthChecks',
  'networks',
  'taskKillGracePeriodSeconds',
  'unreachableStrategy',
  'uris',
];

const CHRONOS_SIGNS = ['command', 'schedule', 'parents', 'epsilon', 'owner'];

const READABLE = "mesos-ts reads its own job files, and Marathon's, Metronome's, Chronos's and Compose's.";

const hasAny = (field: Field | undefined, ...names: string[]): boolean => names.some((name) => field?.get(name));

export const isCompose = (field: Field): boolean =>
  field.get('services')?.kind === 'object' && !hasAny(field, 'id', 'apiVersion');

function refuseOthers(field: Field): void {
  if (field.get('id')) return;
  const refuse = (what: string, name: string): FileError => field.error(`marks this as ${what}. ${READABLE}`, [name]);
  if (field.get('apiVersion') && field.get('kind')) throw refuse('a Kubernetes manifest', 'apiVersion');
  for (const name of ['Job', 'job', 'TaskGroups'])
    if ((field.get(name)?.kind ?? 'single') !== 'single') throw refuse('a Nomad job', name);
  const names = field.kind === 'object' ? field.names() : [];
  const [first] = names;
  if (
    first !== undefined &&
    first !== 'container' &&
    hasAny(field.get(first), 'image', 'build') &&
    !field.get('name')
  ) {
    throw field.error("is a service in Compose's first format. Put the services under 'services:'.", [first]);
  }
  const known = [
    ...Object.keys(JOB.fields),
    ...ONLY_MARATHON,
    ...CHRONOS_SIGNS,
    'name',
    'containers',
    'run',
    'services',
  ];
  if (first !== undefined && !names.some((name) => known.includes(name) || nearMiss(name, known).length > 0))
    throw field.error(`is no field of a job, and nor is any beside it. ${READABLE}`, [first]);
}

/** For a file that could not be read: it may be in a syntax that is neither JSON nor YAML. */
export function otherSyntaxIn(text: string): FileError | undefined {
  const signs = {
    'a Nomad job': /^job\s+"[^"\n]*"\s*\{/m,
    'a template of a Kubernetes manifest': /^apiVersion:.*\n(?=[^]*\{\{)/m,
  };
  for (const [what, sign] of Object.entries(signs)) {
    const at = text.search(sign);
    if (at >= 0) return new FileError(text.slice(0, at).split('\n').length, `This is ${what}. ${READABLE}`);
  }
  return undefined;
}

function formatOf(field: Field, isWrapped: boolean): keyof typeof READERS {
  refuseOthers(field);
  const id = field.get('id');
  if (field.get('origin')?.get('format')) return 'mesos-ts';
  if (field.get('containers')?.kind === 'list') return 'pod';
  if (field.get('run')?.kind === 'object') return 'metronome';
  if (!id && ['name', ...CHRONOS_SIGNS].filter((name) => field.get(name)).length > 1) return 'chronos';
  const isPath = id?.kind === 'single' && id.read(identifier).startsWith('/');
  const hasOwnField =
    hasAny(field, ...ONLY_MARATHON) || hasAny(field.get('container'), 'docker', 'portMappings', 'volumes', 'linuxInfo');
  return isWrapped || isPath || hasOwnField ? 'marathon' : 'mesos-ts';
}

export interface FoundJob {
  job: JobSpec;
  field: Field;
  format: Format;
}

function* jobsInGroup(field: Field, outer: Surroundings, format: Format | undefined): Generator<FoundJob> {
  const { id = '' } = field.fields<{ id?: string }>(
    { id: identifier },
    { apart: ['apps', 'groups', 'pods', 'dependencies'] },
  );
  const group = id.startsWith('/') ? id : `${outer.group}/${id}`;
  const own = field.get('dependencies');
  const dependencies = own ? [...outer.dependencies, { field: own, base: posix.dirname(group) }] : outer.dependencies;
  const [apps, groups, pods] = [field.itemsOf('apps'), field.itemsOf('groups'), field.itemsOf('pods')];
  // Marathon itself takes pods only one by one, and never with a group's apps.
  const takesPods = format === 'pod' || !hasAny(field, 'apps', 'groups');
  (takesPods ? apps : pods)[0]?.ignore(takesPods ? ' with --format pod' : ' without --format pod');
  for (const member of [...(takesPods ? pods : apps), ...groups]) {
    yield* jobsIn(member.asRoot(), { ...outer, group, dependencies }, format, true);
  }
}

/** A document holds one job, a list, a Marathon group, an answer of Marathon's API, or Compose's services. */
export function* jobsIn(field: Field, around: Surroundings, format?: Format, isWrapped = false): Generator<FoundJob> {
  if (format === 'compose') {
    for (const [id, service] of servicesIn(field.asRoot('Compose'))) {
      const job = readService(id, service, around);
      if (job) yield { job, field: service, format };
    }
  } else if (field.kind === 'list') {
    for (const item of field.items()) yield* jobsIn(item.asRoot(), around, format, isWrapped);
  } else if (field.get('app')?.kind === 'object') {
    field.asRoot('Marathon').fields({}, { apart: ['app'] });
    yield* jobsIn(field.need('app').asRoot(), around, format, true);
  } else if (field.get('id') && field.get('spec')?.get('containers')) {
    yield* jobsIn(field.need('spec').asRoot(), around, format, true);
  } else if (hasAny(field, 'apps', 'groups', 'pods')) {
    yield* jobsInGroup(field.asRoot('Marathon'), around, format);
  } else {
    const told = format ?? formatOf(field, isWrapped);
    const [read, scheduler] = READERS[told];
    const root = field.asRoot(scheduler);
    const job = read(root, around);
    if (job) yield { job, field: root, format: told };
  }
}
