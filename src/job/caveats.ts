// The fields of a valid job that Mesos would not act on as they are written. They are apart from the job's checks,
// which also judge jobs that are already stored or encoded.
import { posix } from 'node:path';
import { parseResources } from '../mesos/resource-text.js';
import { NO_BREAK_SPACE } from '../util/pasted-text.js';
import { printable, quote } from '../util/text.js';
import { formatPath, type FieldPath } from './shape.js';
import { JOB_DEFAULTS, sidecarJob, usesBuiltInExecutor, type JobContainer, type JobSpec } from './spec.js';

export interface Caveat {
  path: FieldPath;
  /** Completes a sentence that starts with the field's name. */
  problem: string;
  /** To run the job anyway would be unsafe or lose data, so it is refused. Any other caveat is a warning. */
  harmful: boolean;
}

type Caveats = Generator<Caveat, void>;

const warning = (path: FieldPath, problem: string): Caveat => ({ path, problem, harmful: false });
const refusal = (path: FieldPath, problem: string): Caveat => ({ path, problem, harmful: true });

/** The options of `docker run` that confine a task, or keep its data. */
const SAFEGUARDS = /^(net(work)?=(?!host$)|(read-only|cap-drop|security-opt|user|volume|volumes-from|mount)=)/;

const USE_DOCKER = 'Set container.type to DOCKER, or leave it out.';

/** Mesos skips a volume whose path has any slash in it, even that of `./db` or `db/`. */
export const volumeFolder = (containerPath: string): string => posix.normalize(containerPath).replace(/\/$/, '');

function unmountable(path: FieldPath, folder: string): Caveat[] {
  if (folder !== '.' && !folder.includes('/')) return [];
  const name = folder.split('/').findLast((step) => step !== '' && step !== '.') ?? 'data';
  const why = 'but Mesos mounts a volume only in a folder at the top of the sandbox, so the data would be lost';
  return [
    refusal(path, `is ${quote(folder)}, ${why}. Use one name, such as ${quote(name)}, and link to it if need be.`),
  ];
}

function* volumeCaveats(job: JobSpec): Caveats {
  const { volumes = [], container, sidecars = [] } = job;
  const folders = volumes.map(({ containerPath }) => volumeFolder(containerPath));
  for (const [index, folder] of folders.entries()) {
    const path = ['volumes', index, 'containerPath'];
    yield* unmountable(path, folder);
    if (folders.indexOf(folder) < index) yield refusal(path, 'is the folder of an earlier volume. Choose another.');
  }
  const inResources = parseResources(job.resources ?? '').flatMap(({ disk }) => disk?.volume ?? []);
  for (const { container_path } of inResources) yield* unmountable(['resources', 'container_path'], container_path);
  if (volumes.length + inResources.length === 0) return;

  const path = [volumes.length > 0 ? 'volumes' : 'resources'];
  if (container?.type === 'DOCKER' && (job.executor || usesBuiltInExecutor(job))) {
    yield refusal(
      path,
      'would not be mounted, and the data would be lost: the Docker containerizer mounts no volume for a job with interactive, input or executor. Leave that out, or set container.type to MESOS.',
    );
  }
  if (sidecars.length > 0) {
    yield warning(
      path,
      'are mounted for the main task and not for its sidecars, and only on agents with the isolator filesystem/linux or volume/sandbox_path.',
    );
  }
}

function* mesosContainerCaveats({ network, privileged, parameters = [], image, mounts }: JobContainer): Caveats {
  if (network === 'NONE') {
    yield refusal(
      ['container', 'network'],
      `is NONE, but the Mesos containerizer would give the task the host's network. ${USE_DOCKER}`,
    );
  }
  const dockerOnly = 'has no effect under the Mesos containerizer';
  if (privileged) yield warning(['container', 'privileged'], `${dockerOnly}. ${USE_DOCKER}`);
  for (const [index, { key, value }] of parameters.entries()) {
    const path = ['container', 'parameters', index];
    yield SAFEGUARDS.test(`${key}=${value}`)
      ? refusal(path, `(${quote(key)}) ${dockerOnly}, and the task is not safe to run without it. ${USE_DOCKER}`)
      : warning(path, `(${quote(key)}) ${dockerOnly}. ${USE_DOCKER}`);
  }
  if (mounts?.length && image === undefined) {
    yield warning(['container', 'mounts'], 'take effect only on agents with the isolator filesystem/linux.');
  }
}

function* containerCaveats(job: JobSpec): Caveats {
  const { container, ports = [] } = job;
  if (container?.type === 'MESOS') yield* mesosContainerCaveats(container);
  if (container?.forcePullImage && container.image === undefined) {
    yield warning(['container', 'forcePullImage'], 'has no effect without an image.');
  }
  const userIsPassedOn =
    job.executor || usesBuiltInExecutor(job) || container?.parameters?.some(({ key }) => key === 'user');
  if (container?.type === 'DOCKER' && job.user !== undefined && !userIsPassedOn) {
    yield warning(
      ['user'],
      "owns the sandbox, but Docker runs the task as the image's user. Add {key: user, value: …} to container.parameters.",
    );
  }
  if (job.terminal && job.cmd === undefined && !job.args?.length && !job.sidecars?.length) {
    yield warning(
      ['terminal'],
      "runs the image's own command beside Mesos's executor, so unless that is a shell, Ctrl-C ends the task. Name the program to avoid that.",
    );
  }
  if (container?.network === 'NONE' && ports.length > 0) {
    yield warning(['ports'], 'are taken on the host, but lead nowhere, because container.network is NONE.');
  }
  for (const [index, { containerPort, port, servicePort }] of ports.entries()) {
    if (servicePort !== undefined && job.origin?.format !== 'marathon') {
      yield warning(['ports', index, 'servicePort'], "has no effect unless the job's origin is Marathon.");
    }
    if (containerPort !== undefined && containerPort !== port && container?.network !== 'BRIDGE') {
      const problem = `has no effect unless container.network is BRIDGE. The task must listen on $PORT${index}.`;
      yield warning(['ports', index, 'containerPort'], problem);
    }
  }
}

function* executorCaveats(job: JobSpec): Caveats {
  const given = (...names: (keyof JobSpec)[]): string[] => names.filter((name) => job[name] !== undefined);
  if (job.executor?.data !== undefined) {
    for (const name of given('cmd', 'args', 'input')) {
      yield warning([name], 'does not reach the executor, which gets executor.data in place of the job.');
    }
  }
  if (job.executor && job.timeoutSeconds !== undefined) {
    yield warning(['timeoutSeconds'], "holds only if the executor acts on the task's max_completion_time.");
  }
  if (job.executor?.id === undefined) return;
  for (const name of given('env', 'user', 'fetch', 'upload', 'container')) {
    yield warning([name], `has no effect on an agent where the executor ${quote(job.executor.id)} already runs.`);
  }
  if (job.origin) yield warning(['origin'], "gives a shared executor none of that scheduler's variables.");
  if (job.ports?.length) {
    yield warning(
      ['ports'],
      "are not in the environment of a shared executor. It finds them in each task's resources.",
    );
  }
}

function* overriddenFields({ healthCheck, fetch = [], resources = '', ...job }: JobSpec): Caveats {
  const unused = { COMMAND: ['path', 'port', 'portIndex'], TCP: ['path'], HTTP: [], HTTPS: [] } as const;
  for (const name of healthCheck ? unused[healthCheck.protocol] : []) {
    if (healthCheck?.[name] !== undefined) {
      yield warning(['healthCheck', name], `has no effect on a ${healthCheck.protocol} check.`);
    }
  }
  for (const [index, { executable, extract }] of fetch.entries()) {
    if (executable && extract) yield warning(['fetch', index, 'extract'], 'has no effect on an executable file.');
  }
  if (job.origin?.container !== undefined && job.origin.format !== 'pod') {
    yield warning(['origin', 'container'], 'has no effect unless the format is pod.');
  }
  const named = new Set(parseResources(resources).map(({ name }) => name));
  const defaults = { ...JOB_DEFAULTS, disk: 0, gpus: 0 };
  for (const name of ['cpus', 'mem', 'disk', 'gpus'] as const) {
    if (named.has(name) && job[name] && job[name] !== defaults[name]) {
      yield warning([name], `has no effect, because resources names ${name} too.`);
    }
  }
}

function* shellCaveats({ cmd, sidecars = [], healthCheck, executor }: JobSpec): Caveats {
  const lines: [FieldPath, string | undefined][] = [
    [['cmd'], cmd],
    [['healthCheck', 'command'], healthCheck?.command],
    [['executor', 'command'], executor?.command],
    ...sidecars.map(({ cmd }, index): [FieldPath, string | undefined] => [['sidecars', index, 'cmd'], cmd]),
  ];
  for (const [path, line] of lines) {
    if (line?.includes(NO_BREAK_SPACE))
      yield warning(path, 'has a no-break space, which a shell does not take for a space.');
  }
}

/** What a sidecar inherits is named once, for the job. */
function* sidecarCaveats(job: JobSpec): Caveats {
  for (const [index, sidecar] of (job.sidecars ?? []).entries()) {
    const whole = { ...sidecarJob(job, sidecar), fetch: sidecar.fetch };
    for (const caveat of [...containerCaveats(whole), ...overriddenFields(whole)]) {
      const [field = '', below = ''] = caveat.path;
      if (field === 'container' ? below in (sidecar.container ?? {}) : field in sidecar) {
        yield { ...caveat, path: ['sidecars', index, ...caveat.path] };
      }
    }
  }
}

/** Every field of a job is acted on, or is named here. The job must have passed `checkJob`. */
export const caveatsOf = (job: JobSpec): Caveat[] =>
  [volumeCaveats, containerCaveats, executorCaveats, overriddenFields, shellCaveats, sidecarCaveats].flatMap((find) => [
    ...find(job),
  ]);

export const describeCaveat = ({ path, problem }: Caveat, owner = ''): string =>
  `${printable(formatPath(path))}${owner && ` of ${quote(owner)}`} ${problem}`;
