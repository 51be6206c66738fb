// What each field of a job may hold. The checker and the reader of job files both follow it.
import { MAX_INSTANCES, type ConstraintOperator, type JobSidecar, type JobSpec } from './spec.js';

export interface NumberShape {
  kind: 'number';
  min: number;
  max: number;
  whole?: boolean;
  /** A file may give it with a unit. */
  unit?: 'megabytes' | 'seconds';
}

export interface ObjectShape {
  kind: 'object';
  fields: Record<string, Shape>;
  required: readonly string[];
}

export type Shape =
  /** A `word` is not blank; `text` may be; `data` may even hold NUL, which no command line or environment can. */
  | {
      kind: 'word' | 'text' | 'data' | 'flag';
      /** No shell reads it, so `${NAME}` in a file is a slip. */ literal?: boolean;
    }
  | { kind: 'choice'; of: readonly string[] }
  | { kind: 'list'; of: Shape }
  | { kind: 'map'; of: Shape }
  | NumberShape
  | ObjectShape;

/** The way to a field, such as `['ports', 0, 'name']`. */
export type FieldPath = readonly (string | number)[];

export const formatPath = (path: FieldPath): string =>
  path.map((step, at) => (typeof step === 'number' ? `[${step}]` : at > 0 ? `.${step}` : step)).join('');

export const word: Shape = { kind: 'word' };
export const identifier: Shape = { kind: 'word', literal: true };
export const text: Shape = { kind: 'text' };
export const flag: Shape = { kind: 'flag' };
export const seconds: Shape = { kind: 'number', min: 0, max: 1e9, unit: 'seconds' };
export const whole = (min: number, max: number): Shape => ({ kind: 'number', min, max, whole: true });
export const choice = (...of: string[]): Shape => ({ kind: 'choice', of });
export const list = (of: Shape): Shape => ({ kind: 'list', of });
export const object = (fields: Record<string, Shape>, ...required: string[]): ObjectShape => ({
  kind: 'object',
  fields,
  required,
});

export const cpus: Shape = { kind: 'number', min: 0, max: 1e6 };
export const megabytes: Shape = { kind: 'number', min: 0, max: 1e12, unit: 'megabytes' };
export const texts: Shape = { kind: 'map', of: text };
export const share: Shape = { kind: 'number', min: 0, max: 1 };
const port = whole(1, 65_535);

export const OPERATORS: readonly ConstraintOperator[] = [
  'UNIQUE',
  'CLUSTER',
  'GROUP_BY',
  'MAX_PER',
  'LIKE',
  'UNLIKE',
  'IS',
];

export const CONSTRAINT = object({ field: word, operator: choice(...OPERATORS), value: text }, 'field', 'operator');

export const PORT = object({ name: word, port, containerPort: port, protocol: word, servicePort: port });

export const FETCH = object({ uri: word, executable: flag, extract: flag, cache: flag, destPath: word }, 'uri');

const FILE_SYSTEM = {
  image: identifier,
  forcePullImage: flag,
  mounts: list(object({ containerPath: word, hostPath: word, readOnly: flag }, 'containerPath', 'hostPath')),
  sharedFolders: list(object({ name: word, containerPath: word, readOnly: flag }, 'name', 'containerPath')),
};

export const CONTAINER = object(
  {
    type: choice('MESOS', 'DOCKER'),
    ...FILE_SYSTEM,
    network: choice('HOST', 'BRIDGE', 'NONE'),
    privileged: flag,
    parameters: list(object({ key: word, value: text }, 'key', 'value')),
  },
  'type',
);

export const HEALTH_CHECK = object(
  {
    protocol: choice('COMMAND', 'HTTP', 'HTTPS', 'TCP'),
    command: word,
    path: word,
    portIndex: whole(0, 65_535),
    port,
    delaySeconds: seconds,
    gracePeriodSeconds: seconds,
    intervalSeconds: seconds,
    timeoutSeconds: seconds,
    maxConsecutiveFailures: whole(0, 1e9),
  },
  'protocol',
);

export const EXECUTOR = object({ command: word, id: word, data: text }, 'command');

const SIDECAR_FIELDS: Record<keyof JobSidecar, Shape> = {
  name: word,
  cmd: word,
  args: list(text),
  entrypointArgs: list(text),
  cpus,
  mem: megabytes,
  disk: megabytes,
  env: texts,
  labels: texts,
  user: word,
  fetch: list(FETCH),
  container: object(FILE_SYSTEM),
  healthCheck: HEALTH_CHECK,
  killGraceSeconds: seconds,
  inherit: flag,
};

export const JOB_FIELDS: Record<keyof JobSpec, Shape> = {
  id: identifier,
  cmd: word,
  args: list(text),
  entrypointArgs: list(text),
  instances: whole(0, MAX_INSTANCES),
  cpus,
  mem: megabytes,
  disk: megabytes,
  gpus: whole(0, 1e6),
  resources: text,
  revocable: flag,
  ports: list(PORT),
  env: texts,
  labels: texts,
  user: word,
  constraints: list(CONSTRAINT),
  fetch: list(FETCH),
  upload: list(word),
  container: CONTAINER,
  volumes: list(object({ id: word, containerPath: word }, 'id', 'containerPath')),
  healthCheck: HEALTH_CHECK,
  sidecars: list(object(SIDECAR_FIELDS, 'name')),
  interactive: flag,
  input: { kind: 'data' },
  terminal: flag,
  stdin: flag,
  executor: EXECUTOR,
  retries: whole(0, 1e9),
  replaceAfterSeconds: seconds,
  killGraceSeconds: seconds,
  onPreemption: choice('ask', 'move', 'stay'),
  maxParallel: whole(1, MAX_INSTANCES),
  timeoutSeconds: seconds,
  after: list(word),
  restart: choice('always'),
  upgradeStrategy: object({ minimumHealthCapacity: share, maximumOverCapacity: share }),
  backoffSeconds: seconds,
  backoffFactor: { kind: 'number', min: 1, max: 1e6 },
  maxLaunchDelaySeconds: seconds,
  resourceRoles: list(word),
  origin: object(
    { format: choice('marathon', 'pod', 'chronos', 'compose'), id: word, container: word },
    'format',
    'id',
  ),
};

export const JOB = object(JOB_FIELDS, 'id', 'instances', 'cpus', 'mem');
