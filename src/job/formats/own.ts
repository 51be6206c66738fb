// A job in our own words, which are Marathon's wherever it has them.
import { accessSync, constants, readFileSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { RE2JS } from 're2js';
import { fileProblem } from '../../system/user-files.js';
import { messageOf } from '../../util/errors.js';
import { printable, quote } from '../../util/text.js';
import { jobIdOf, parseConstraint } from '../check.js';
import { expectsPort } from '../ports.js';
import { choice, CONSTRAINT, EXECUTOR, FETCH, JOB, OPERATORS, seconds, text, word } from '../shape.js';
import {
  JOB_DEFAULTS,
  MAX_DATA_BYTES,
  type JobConstraint,
  type JobExecutor,
  type JobFetch,
  type JobSpec,
} from '../spec.js';
import { present, type Field } from '../syntax/field.js';
import { readContainer, readHealthCheck, readPorts } from './marathon-forms.js';
import { ONLY_FOR_SERVICES, type Surroundings } from './reader.js';

/** The longest wait that a job can state: over thirty years. */
const NEVER_SECONDS = 1e9;

const READ_APART =
  `$schema constraints container executor fetch healthCheck healthChecks killGraceSeconds networks portDefinitions
  ports replaceAfterSeconds requirePorts taskKillGracePeriodSeconds unreachableStrategy upload uris`.split(/\s+/);

/** What only Marathon acts on, and what its API adds to an app. */
export const MARATHON_SETTINGS =
  `acceptedResourceRoles check dependencies deployments executorResources ipAddress killSelection lastTaskFailure
  readinessCheckResults readinessChecks residency resourceLimits role secrets storeUrls tasks tasksHealthy tasksRunning
  tasksStaged taskStats tasksUnhealthy tty version versionInfo`.split(/\s+/);

function constraintOf(field: Field): JobConstraint {
  if (field.kind === 'object') return field.read<JobConstraint>(CONSTRAINT);
  if (field.kind === 'list') {
    const [name, operator, , extra] = field.items();
    if (!name || !operator || extra) throw field.error('must be [field, operator] or [field, operator, value].');
    return present({
      field: name.read(word),
      operator: operator.read(choice(...OPERATORS)),
      value: field.get(2)?.read(text),
    });
  }
  const written = field.read(word);
  if (!written.includes(':'))
    throw field.error('must be a list such as ["hostname", "UNIQUE"], inside the list of constraints.');
  try {
    return parseConstraint(written);
  } catch (error) {
    throw field.error(`cannot be read. ${messageOf(error)}`);
  }
}

export function readConstraint(field: Field, constraint = constraintOf(field)): JobConstraint {
  const { operator, value = '' } = constraint;
  try {
    if (operator === 'LIKE' || operator === 'UNLIKE') RE2JS.compile(value);
  } catch (error) {
    throw field.error(
      `has the pattern ${quote(value)}, which RE2 cannot read: ${printable(messageOf(error)).slice(0, 200)}.`,
    );
  }
  return field.made(constraint);
}

/** Marathon's API lists each file under both `fetch` and `uris`. */
function readFetches(app: Field): JobFetch[] {
  const read = (field: Field): JobFetch =>
    field.made(field.kind === 'object' ? field.fields<JobFetch>(FETCH.fields) : { uri: field.read(word) });
  const fetches = app.itemsOf('fetch').map(read);
  const known = new Set(fetches.map(({ uri }) => uri));
  return [
    ...fetches,
    ...app
      .itemsOf('uris')
      .map(read)
      .filter(({ uri }) => !known.has(uri)),
  ];
}

function readLocalFile(field: Field, folder: string, maxBytes = Infinity): string {
  const path = resolve(folder, field.read(word));
  try {
    accessSync(path, constants.R_OK);
    const stats = statSync(path);
    if (!stats.isFile()) throw new Error('it is not a regular file. Pack a folder as an archive');
    if (stats.size > maxBytes) throw new Error(`it is larger than the limit of ${maxBytes / 2 ** 20} MiB`);
  } catch (error) {
    throw field.error(`names ${printable(path)}, but ${printable(fileProblem(error))}.`);
  }
  return path;
}

function readExecutor(field: Field | undefined, folder: string): JobExecutor | undefined {
  if (field?.kind !== 'object') {
    const command = field?.read(word);
    // Marathon's name for Mesos's own executor.
    return command === undefined || command === '//cmd' ? undefined : { command };
  }
  const executor = field.fields<JobExecutor>(EXECUTOR.fields, { apart: ['data'] });
  const file = field.get('data');
  if (!file) return executor;
  const path = readLocalFile(file, folder, MAX_DATA_BYTES);
  const data = readFileSync(path, 'base64');
  field.reading.dataFiles.set(data, path);
  return { ...executor, data };
}

export function readReplaceAfter(app: Field): number | undefined {
  const field = app.either('replaceAfterSeconds', 'unreachableStrategy');
  if (!field || app.get('replaceAfterSeconds')) return field?.read<number>(seconds);
  if (field.kind === 'single') return field.read(choice('disabled')) ? NEVER_SECONDS : undefined;
  const strategy = field.fields<{ inactiveAfterSeconds?: number }>(
    { inactiveAfterSeconds: seconds },
    { ignored: ['expungeAfterSeconds'] },
  );
  return strategy.inactiveAfterSeconds;
}

const SERVICE_FIELDS = ['upgradeStrategy', 'backoffSeconds', 'backoffFactor', 'maxLaunchDelaySeconds'] as const;

/** `apart` names further fields that the caller reads. The ports are the caller's too. */
export function readJobFields(app: Field, { group, folder, service }: Surroundings, apart: string[] = []): JobSpec {
  const plain = app.fields<Partial<JobSpec>>(JOB.fields, {
    apart: [...READ_APART, ...apart],
    ignored: MARATHON_SETTINGS,
  });
  if (plain.stdin) throw app.error("is for 'run --stdin', since nobody would write to it here. Use input.", ['stdin']);
  if (plain.id === undefined) throw app.error('is missing. It names the job.', ['id']);
  for (const name of service || plain.restart ? [] : SERVICE_FIELDS)
    plain[name] = app.get(name)?.ignore(ONLY_FOR_SERVICES);
  const { instances, cpus, mem } = JOB_DEFAULTS;
  return {
    instances,
    cpus,
    mem,
    ...plain,
    id: jobIdOf(plain.id.startsWith('/') ? plain.id : `${group}/${plain.id}`),
    after: plain.after?.map(jobIdOf),
    constraints: app.itemsOf('constraints').map((field) => readConstraint(field)),
    fetch: readFetches(app),
    upload: app.itemsOf('upload').map((field) => readLocalFile(field, folder)),
    container: readContainer(app),
    healthCheck: readHealthCheck(app),
    executor: readExecutor(app.get('executor'), folder),
    replaceAfterSeconds: readReplaceAfter(app),
    killGraceSeconds: app.either('killGraceSeconds', 'taskKillGracePeriodSeconds')?.read<number>(seconds),
  };
}

export function readOwnJob(field: Field, around: Surroundings): JobSpec {
  const job = readJobFields(field, around);
  for (const { field: dependency } of around.dependencies) dependency.ignore();
  return { ...job, ports: readPorts(field, false) ?? (expectsPort(job) ? [{}] : undefined) };
}
