// What makes a job of the right shape still unfit to run.
import { idProblem } from '../mesos/ids.js';
import { parseResources } from '../mesos/resource-text.js';
import { messageOf } from '../util/errors.js';
import { quote } from '../util/text.js';
import type { FieldPath } from './shape.js';
import { sidecarJob, usesBuiltInExecutor, type JobConstraint, type JobSidecar, type JobSpec } from './spec.js';

/** `problem` completes a sentence that starts with the field's name. */
export type Problem = [path: FieldPath, problem: string];
export type Problems = Generator<Problem, void>;

/** A task's id holds the job's id, a sidecar's name and a suffix, in Mesos's 255 bytes. */
const MAX_ID_BYTES = 128;
const MAX_SIDECAR_NAME_BYTES = 63;

function* nameProblems(path: FieldPath, name: string, maxBytes: number): Problems {
  const problem = Buffer.byteLength(name) > maxBytes ? `is longer than ${maxBytes} bytes` : idProblem(name);
  if (problem) yield [path, `${quote(name)} ${problem}, so Mesos would refuse it. Choose another.`];
}

function* repeats(path: FieldPath, values: unknown[], what: string, advice = ''): Problems {
  const seen = new Set<unknown>();
  for (const [index, value] of values.entries()) {
    if (value !== undefined && seen.has(value))
      yield [[...path, index], `has the same ${what} as an earlier one.${advice}`];
    seen.add(value);
  }
}

function* commandProblems(path: FieldPath, { cmd, args, env }: JobSpec | JobSidecar, optional: boolean): Problems {
  if (cmd !== undefined && args?.length) {
    yield [[...path, 'args'], 'cannot go with cmd. Give a shell line or a program with its arguments, not both.'];
  }
  if (cmd === undefined && !args?.length && !optional) {
    yield [[...path, 'cmd'], 'is missing. Give a shell line as cmd, or a program with its arguments as args.'];
  }
  if (args?.[0] === '') yield [[...path, 'args', 0], 'is empty. It names the program to run.'];
  for (const name of Object.keys(env ?? {})) {
    if (name.includes('=')) yield [[...path, 'env', name], "has '=' in its name, which no variable can."];
  }
}

function* resourceProblems(job: JobSpec): Problems {
  let more = 0;
  try {
    more = parseResources(job.resources ?? '').length;
  } catch (error) {
    yield [['resources'], `cannot be read. ${messageOf(error)}`];
  }
  if (job.cpus > 0 && job.cpus < 0.001) yield [['cpus'], 'is less than 0.001, the smallest amount that Mesos counts.'];
  if (!(job.cpus || job.mem || job.disk || job.gpus || job.ports?.length || more)) {
    yield [['cpus'], 'and mem are both 0, and Mesos refuses a task that uses nothing. Raise one of them.'];
  }
  const ports = job.ports ?? [];
  yield* repeats(
    ['ports'],
    ports.map(({ name }) => name?.toUpperCase()),
    'name',
  );
  yield* repeats(
    ['ports'],
    ports.map(({ port }) => port),
    'port',
    ' For both TCP and UDP, keep one and give it "protocol": "udp,tcp".',
  );
  for (const [index, { name = '', protocol }] of ports.entries()) {
    if (/[^\w.-]/.test(name))
      yield [
        ['ports', index, 'name'],
        `${quote(name)} goes into a variable's name, so use only letters, digits, '-', '_' and '.'.`,
      ];
    if (protocol !== undefined && !/^(tcp|udp|tcp,udp|udp,tcp)$/i.test(protocol)) {
      yield [['ports', index, 'protocol'], `cannot be ${quote(protocol)}. It takes tcp, udp or udp,tcp.`];
    }
  }
}

export function constraintProblem({ operator, value = '' }: JobConstraint): string | undefined {
  const isCount = /^[1-9]\d{0,8}$/.test(value);
  if (operator === 'UNIQUE' && value !== '') return 'gives UNIQUE a value, and it takes none. MAX_PER takes a number.';
  if (operator === 'MAX_PER' && !isCount) return 'needs a whole number above 0 after MAX_PER.';
  if (operator === 'GROUP_BY' && value !== '' && !isCount)
    return 'needs a whole number above 0 after GROUP_BY, or nothing.';
  if (['LIKE', 'UNLIKE', 'IS'].includes(operator) && value === '') return `needs a value after ${operator}.`;
  return undefined;
}

const leavesSandbox = (path: string): boolean => path.startsWith('/') || path.split('/').includes('..');

function* fileProblems({ fetch = [], upload = [], volumes = [] }: JobSpec): Problems {
  const outside = "must be a path inside the sandbox, with no leading '/' and no '..'.";
  for (const [index, { destPath }] of fetch.entries()) {
    if (destPath !== undefined && leavesSandbox(destPath)) yield [['fetch', index, 'destPath'], outside];
  }
  for (const [index, path] of upload.entries()) {
    if (!path.startsWith('/')) yield [['upload', index], 'must be an absolute path.'];
  }
  yield* repeats(
    ['upload'],
    upload.map((path) => path.split('/').at(-1)),
    'file name',
  );
  for (const [index, { containerPath }] of volumes.entries()) {
    if (leavesSandbox(containerPath)) {
      yield [
        ['volumes', index, 'containerPath'],
        "must be the name of a folder in the sandbox, such as 'data'. Mesos mounts a volume nowhere else.",
      ];
    }
  }
  yield* repeats(
    ['volumes'],
    volumes.map(({ id }) => id),
    'id',
  );
  yield* repeats(
    ['volumes'],
    volumes.map(({ containerPath }) => containerPath),
    'containerPath',
  );
}

function* healthCheckProblems({ healthCheck, ports = [] }: JobSpec): Problems {
  if (!healthCheck) return;
  const { protocol, command, path, port, portIndex, intervalSeconds } = healthCheck;
  const at = (field: string): FieldPath => ['healthCheck', field];
  if (intervalSeconds === 0) yield [at('intervalSeconds'), 'must be more than 0.'];
  if (protocol === 'COMMAND') {
    if (command === undefined) yield [at('command'), 'is missing. A COMMAND check runs it in a shell.'];
    return;
  }
  if (command !== undefined) yield [at('command'), `cannot go with the protocol ${protocol}. Set that to COMMAND.`];
  if (path !== undefined && !/^\/[!-~]*$/.test(path)) yield [at('path'), "must start with '/' and be URL-encoded."];
  if (port !== undefined && portIndex !== undefined) yield [at('port'), 'cannot go with portIndex. Give one of them.'];
  if (port === undefined && (portIndex ?? 0) >= ports.length) {
    yield [at('portIndex'), `is ${portIndex ?? 0}, and the job has no such port. Add one, or give the check a port.`];
  }
}

function* sidecarProblems(job: JobSpec, sidecar: JobSidecar, at: FieldPath): Problems {
  const whole = sidecarJob(job, sidecar);
  const hasImage = sidecar.container?.image !== undefined || Boolean(sidecar.entrypointArgs?.length);
  yield* commandProblems(at, sidecar, hasImage);
  const own = [
    ...imageCommandProblems(whole),
    ...healthCheckProblems(whole),
    ...fileProblems({ ...whole, fetch: sidecar.fetch }),
    ...folderProblems(whole),
  ];
  for (const [path, problem] of own) yield [[...at, ...path], problem];
}

function* folderProblems({ container }: JobSpec): Problems {
  for (const [index, { name }] of (container?.sharedFolders ?? []).entries()) {
    const path = ['container', 'sharedFolders', index];
    if (container?.type === 'DOCKER') yield [path, 'needs the Mesos containerizer. Set container.type to MESOS.'];
    yield* nameProblems([...path, 'name'], name, 255);
  }
}

function* executorProblems(job: JobSpec): Problems {
  const { executor, container, sidecars = [] } = job;
  if (container?.type === 'DOCKER' && container.image === undefined) {
    yield [['container', 'image'], 'is missing. A DOCKER container needs one.'];
  }
  if (job.stdin && (executor || job.interactive || job.input !== undefined)) {
    yield [['stdin'], '(--stdin) cannot go with interactive (-i), input or an executor of your own.'];
  }
  if (executor) {
    if (job.interactive)
      yield [['interactive'], '(-i) needs the built-in executor, so it cannot go with an executor of your own.'];
    if (executor.id !== undefined) yield* nameProblems(['executor', 'id'], executor.id, 255);
    if (/[^\w+/=-]/.test(executor.data ?? '')) yield [['executor', 'data'], 'must be base64.'];
  }
  if (sidecars.length > 0) {
    const others = {
      'an executor of your own': executor,
      'interactive (-i) or input': usesBuiltInExecutor(job),
      'a DOCKER container': container?.type === 'DOCKER',
    };
    for (const [other, given] of Object.entries(others)) {
      if (given) yield [['sidecars'], `run under Mesos's default executor, so they cannot go with ${other}.`];
    }
  }
  for (const [index, sidecar] of sidecars.entries()) {
    yield* nameProblems(['sidecars', index, 'name'], sidecar.name, MAX_SIDECAR_NAME_BYTES);
    yield* sidecarProblems(job, sidecar, ['sidecars', index]);
  }
  yield* repeats(
    ['sidecars'],
    sidecars.map(({ name }) => name),
    'name',
  );
}

function* imageCommandProblems(job: JobSpec): Problems {
  const { cmd, args, entrypointArgs, container, executor } = job;
  const hasCommand = cmd !== undefined || Boolean(args?.length);
  if (entrypointArgs?.length) {
    if (container?.image === undefined) yield [['entrypointArgs'], "are for an image's entrypoint. Name an image."];
    if (hasCommand || executor) {
      yield [['entrypointArgs'], "cannot go with cmd, args or executor, which replace the image's entrypoint."];
    }
  }
  if (container?.image !== undefined && !hasCommand && usesBuiltInExecutor(job)) {
    yield [
      ['cmd'],
      "is missing. A job with interactive or input needs a command, because the built-in executor cannot run the image's own.",
    ];
  }
}

function* terminalProblems(job: JobSpec): Problems {
  if (!job.terminal) return;
  if (job.container?.type === 'DOCKER') {
    yield [['terminal'], '(-t) needs the Mesos containerizer: the Docker containerizer lets nobody attach to a task.'];
  }
  if (job.executor || usesBuiltInExecutor(job)) {
    yield [
      ['terminal'],
      "(-t) is the task's input, so it cannot go with interactive, input, --stdin or an executor of your own.",
    ];
  }
}

function* lifeProblems({ id, timeoutSeconds, after = [], restart, maxParallel }: JobSpec): Problems {
  if (restart && maxParallel !== undefined) {
    yield [
      ['maxParallel'],
      'cannot hold for a service, whose instances all run at once. To pace its rollouts, use upgradeStrategy.',
    ];
  }
  if (timeoutSeconds === 0) yield [['timeoutSeconds'], 'must be more than 0. For no limit, leave it out.'];
  if (after.includes(id)) yield [['after', after.indexOf(id)], 'names the job itself, so it would never start.'];
}

export function* ruleProblems(job: JobSpec): Problems {
  yield* nameProblems(['id'], job.id, MAX_ID_BYTES);
  yield* imageCommandProblems(job);
  yield* commandProblems([], job, job.executor !== undefined || job.container?.image !== undefined);
  yield* terminalProblems(job);
  yield* resourceProblems(job);
  for (const [index, constraint] of (job.constraints ?? []).entries()) {
    const problem = constraintProblem(constraint);
    if (problem) yield [['constraints', index], problem];
  }
  yield* fileProblems(job);
  yield* folderProblems(job);
  yield* healthCheckProblems(job);
  yield* executorProblems(job);
  yield* lifeProblems(job);
}
