// A Chronos job.
import { posix } from 'node:path';
import { quote, shellQuote } from '../../util/text.js';
import { choice, cpus, flag, identifier, JOB_FIELDS, list, megabytes, seconds, text, word } from '../shape.js';
import type { JobConstraint, JobContainer, JobFetch, JobSpec } from '../spec.js';
import { present, type Field } from '../syntax/field.js';
import { ON_HOST_NETWORK, readMount } from './marathon-forms.js';
import { readConstraint } from './own.js';
import { argumentsFor, DOCKER_FIELDS, NO_SCHEDULE, readFetch } from './reader.js';

interface ChronosJob {
  command?: string;
  shell?: boolean;
  arguments?: string[];
  executor?: string;
  cpus?: number;
  mem?: number;
  disk?: number;
  retries?: number;
  maxCompletionTime?: number;
  runAsUser?: string;
  owner?: string;
  parents?: string[];
  disabled?: boolean;
}

const FIELDS = {
  command: word,
  shell: flag,
  arguments: list(text),
  executor: word,
  cpus,
  mem: megabytes,
  disk: megabytes,
  retries: JOB_FIELDS.retries,
  maxCompletionTime: seconds,
  runAsUser: word,
  owner: text,
  parents: list(identifier),
  disabled: flag,
};

/** One warning covers all that is about the schedule. */
const READ_APART = `name description environmentVariables fetch uris container constraints
  schedule scheduleTimeZone epsilon`.split(/\s+/);

function readChronosConstraint(field: Field): JobConstraint {
  field.items();
  const operator = field.need(1).read<'EQUALS' | 'LIKE' | 'UNLIKE'>(choice('EQUALS', 'LIKE', 'UNLIKE'));
  const [name, value] = [field.need(0).read(word), field.need(2).read(text)];
  return readConstraint(field, { field: name, operator: operator === 'EQUALS' ? 'IS' : operator, value });
}

function readContainer(field: Field): JobContainer {
  const { network, ...rest } = field.fields<
    Omit<Partial<JobContainer>, 'network'> & { network?: 'HOST' | 'BRIDGE' | 'USER' }
  >(
    { ...DOCKER_FIELDS, type: choice('DOCKER', 'MESOS'), network: choice('HOST', 'BRIDGE', 'USER') },
    { apart: ['volumes'] },
  );
  // A volume with no host path is one that Docker makes for the container alone.
  const volumes = field
    .itemsOf('volumes')
    .filter((volume) => volume.get('hostPath') ?? volume.get('external') ?? volume.ignore(' without hostPath'));
  const isActedOn = network !== 'USER' && (rest.type !== 'MESOS' || network !== 'BRIDGE');
  return field.made(
    present({
      type: 'DOCKER',
      ...rest,
      network: isActedOn ? network : field.get('network')?.ignore(ON_HOST_NETWORK),
      mounts: volumes.flatMap(readMount),
    }),
  );
}

function commandOf(field: Field, job: ChronosJob, container: JobContainer | undefined): Partial<JobSpec> {
  const { command, shell = true, arguments: words = [], executor } = job;
  if (executor !== undefined) {
    field.get('executor')?.warn("gets the encoded job as its task's data. Chronos sends its flags and the command.");
    return { cmd: command, executor: { command: executor } };
  }
  if (command === undefined) {
    if (container?.image === undefined) throw field.error('is missing.', ['command']);
    return argumentsFor(container, words);
  }
  if (/^(https?|ftps?):\/\//.test(command)) {
    return { cmd: shellQuote(`./${posix.basename(command)}`), fetch: [{ uri: command, executable: true }] };
  }
  if (shell && words.length > 0) field.get('arguments')?.ignore(' without "shell": false');
  if (shell) return { cmd: command };
  // Except under Docker, Chronos's arguments start with the program's own name.
  return { args: [command, ...words.slice(container?.type === 'DOCKER' ? 0 : 1)] };
}

export function readChronosJob(field: Field): JobSpec | undefined {
  const job = field.fields<ChronosJob>(FIELDS, { apart: READ_APART });
  const id = field.need('name').read(identifier);
  if (job.disabled) return field.get('disabled')?.warn(`is set, so ${quote(id)} is left out.`);
  field.get('schedule')?.warn(NO_SCHEDULE);
  const given = field.get('container');
  const container = given?.get('image') ? readContainer(given) : given?.ignore(' without image');
  const variables = field
    .itemsOf('environmentVariables')
    .map((item) => [item.need('name').read(word), item.get('value')?.read(text) ?? ''] as const);
  const fetch: JobFetch[] = [
    ...field.itemsOf('fetch').map((item) => readFetch(item, 'uri')),
    ...field.itemsOf('uris').map((item) => ({ uri: item.read(word) })),
  ];
  return {
    id,
    instances: 1,
    // Chronos's defaults, which it also gives for 0.
    cpus: job.cpus || 0.1,
    mem: job.mem || 128,
    disk: job.disk || 256,
    retries: job.retries ?? 2,
    timeoutSeconds: job.maxCompletionTime || undefined,
    env: { ...Object.fromEntries(variables), ...(job.owner && { CHRONOS_JOB_OWNER: job.owner }) },
    user: job.runAsUser,
    constraints: field.itemsOf('constraints').map(readChronosConstraint),
    fetch,
    container,
    ...commandOf(field, job, container),
    after: job.parents,
    origin: { format: 'chronos', id },
  };
}
