// A Metronome job. Metronome launches through Marathon's code.
import {
  choice,
  cpus,
  FETCH,
  flag,
  identifier,
  JOB_FIELDS,
  list,
  megabytes,
  seconds,
  text,
  texts,
  word,
} from '../shape.js';
import { JOB_DEFAULTS, type JobConstraint, type JobContainer, type JobFetch, type JobSpec } from '../spec.js';
import { present, type Field } from '../syntax/field.js';
import { readMount, readNetworks } from './marathon-forms.js';
import { readConstraint } from './own.js';
import { argumentsFor, DOCKER_FIELDS, ENDLESS_RETRIES, NO_SCHEDULE } from './reader.js';

const RUN_FIELDS = {
  cmd: word,
  args: list(text),
  cpus,
  mem: megabytes,
  disk: megabytes,
  gpus: JOB_FIELDS.gpus,
  env: texts,
  user: word,
  artifacts: list(FETCH),
  taskKillGracePeriodSeconds: seconds,
};

function readPlacement(field: Field): JobConstraint {
  const { value } = field.fields<{ value?: string }>({ value: text }, { apart: ['attribute', 'operator'] });
  const operator = field.need('operator').read<'EQ' | 'IS' | 'LIKE' | 'UNLIKE'>(choice('EQ', 'IS', 'LIKE', 'UNLIKE'));
  return readConstraint(
    field,
    present({ field: field.need('attribute').read(word), operator: operator === 'EQ' ? 'IS' : operator, value }),
  );
}

function readContainer(run: Field): JobContainer | undefined {
  const around = present({ network: readNetworks(run), mounts: run.itemsOf('volumes').flatMap(readMount) });
  const field = run.either('docker', 'ucr');
  if (!field) return Object.keys(around).length > 0 ? { type: 'MESOS', ...around } : undefined;
  if (run.get('docker')) return field.made({ type: 'DOCKER', ...field.fields<object>(DOCKER_FIELDS), ...around });
  field.fields({}, { apart: ['image'] });
  const image = field.need('image');
  const { forcePull } = image.fields<{ forcePull?: boolean }>(
    { kind: choice('docker'), forcePull: flag },
    { apart: ['id'] },
  );
  return field.made(
    present({ type: 'MESOS', image: image.need('id').read(identifier), forcePullImage: forcePull, ...around }),
  );
}

function readRestart(field: Field | undefined): Pick<JobSpec, 'retries' | 'timeoutSeconds'> {
  const { policy, activeDeadlineSeconds: deadline } =
    field?.fields<{ policy?: string; activeDeadlineSeconds?: number }>({
      policy: choice('NEVER', 'ON_FAILURE'),
      activeDeadlineSeconds: seconds,
    }) ?? {};
  if (policy !== 'ON_FAILURE') return { timeoutSeconds: deadline || undefined };
  if (!deadline) return { retries: ENDLESS_RETRIES };
  // The waits between retries double from one second, so this many fill the time.
  const retries = Math.ceil(Math.log2(deadline + 1));
  field?.warn(
    `limits each attempt and not all together, and there are up to ${retries} retries.`,
    'activeDeadlineSeconds',
  );
  return { retries, timeoutSeconds: deadline };
}

export function readMetronomeJob(field: Field): JobSpec {
  const { labels } = field.fields<Partial<JobSpec>>(
    { labels: texts },
    { apart: ['id', 'description', 'run', 'schedules', 'dependencies'] },
  );
  const id = field.need('id').read(identifier);
  const run = field.need('run');
  const { args, artifacts, taskKillGracePeriodSeconds, ...plain } = run.fields<
    Partial<JobSpec> & { artifacts?: JobFetch[]; taskKillGracePeriodSeconds?: number }
  >(RUN_FIELDS, { apart: ['docker', 'ucr', 'volumes', 'networks', 'placement', 'restart'] });
  field.itemsOf('schedules')[0]?.warn(NO_SCHEDULE);
  run.get('placement')?.fields({}, { apart: ['constraints'] });
  const container = readContainer(run);
  return run.made({
    id,
    instances: 1,
    cpus: JOB_DEFAULTS.cpus,
    mem: JOB_DEFAULTS.mem,
    ...plain,
    ...argumentsFor(plain.cmd === undefined ? container : undefined, args),
    labels,
    constraints: run.get('placement')?.itemsOf('constraints').map(readPlacement),
    fetch: artifacts,
    container,
    killGraceSeconds: taskKillGracePeriodSeconds,
    ...readRestart(run.get('restart')),
    after: field.itemsOf('dependencies').map((other) => other.need('id').read(identifier)),
    origin: { format: 'marathon', id: `/${id.replaceAll('.', '/')}` },
  });
}
