// The options by which `accept` and `run` describe a task, and the job of one instance that they stand for.
import { readFileSync, statSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { Option, type Command } from 'commander';
import { caveatsOf, type Caveat } from '../../job/caveats.js';
import { checkJob, parseConstraint } from '../../job/check.js';
import {
  JOB_DEFAULTS,
  MAX_DATA_BYTES,
  usesBuiltInExecutor,
  type JobConstraint,
  type JobContainer,
  type JobExecutor,
  type JobSpec,
  type JobVolume,
} from '../../job/spec.js';
import { parseResources } from '../../mesos/resource-text.js';
import { parseMegabytes } from '../../mesos/sizes.js';
import { fileProblem } from '../../system/user-files.js';
import { invalid } from '../../util/errors.js';
import { quote } from '../../util/text.js';
import { collect, collectWith, duration, parseWholeNumber, reader } from './options.js';

const MAX_PORTS = 65_535;

type Pair = [key: string, value: string];

export interface TaskOptions {
  command?: string;
  name?: string;
  cpus: number;
  mem: number;
  disk?: number;
  gpus?: number;
  ports?: number;
  resources?: string;
  revocable?: boolean;
  env?: Pair[];
  label?: Pair[];
  user?: string;
  image?: string;
  entrypointArgs?: boolean;
  containerizer?: 'mesos' | 'docker';
  tty?: boolean;
  fetch?: string[];
  upload?: string[];
  volume?: JobVolume[];
  constraint?: JobConstraint[];
  healthCheck?: string;
  grace?: number;
  interactive?: boolean;
  /** Only `run` has it. */
  stdin?: boolean;
  executorUri?: string;
  executorCommand?: string;
  executorId?: string;
  data?: string;
}

function parseAmount(text: string): number {
  if (!/^(\d{1,12}(\.\d*)?|\.\d+)$/.test(text)) throw invalid(`${quote(text)} is not an amount such as 2 or 0.5.`);
  return Number(text);
}

function parsePortCount(text: string): number {
  const ports = parseWholeNumber(text);
  if (ports > MAX_PORTS) throw invalid(`This is the number of ports to take, and no host has ${ports} of them.`);
  return ports;
}

export function parsePair(text: string): Pair {
  const at = text.indexOf('=');
  if (at < 1) throw invalid(`${quote(text)} is not KEY=VALUE.`);
  return [text.slice(0, at), text.slice(at + 1)];
}

function parseVolume(text: string): JobVolume {
  const [, id, containerPath] = /^([^:]+):(.+)$/.exec(text) ?? [];
  if (!id || !containerPath) throw invalid(`${quote(text)} is not ID:PATH, such as data:db.`);
  return { id, containerPath };
}

function checkResources(text: string): string {
  parseResources(text);
  return text;
}

/** The daemon has another working folder, so it is given whole paths. */
function existingFile(path: string): string {
  let isFile: boolean;
  try {
    isFile = statSync(path).isFile();
  } catch (error) {
    throw invalid(`Cannot read ${path}: ${fileProblem(error)}.`);
  }
  if (!isFile) throw invalid(`${path} is not a plain file.`);
  return resolve(path);
}

function readData(path: string): string {
  if (statSync(existingFile(path)).size > MAX_DATA_BYTES) {
    throw invalid(`${path} is larger than the limit of 4 MiB. --upload takes larger files.`);
  }
  return readFileSync(path).toString('base64');
}

export const EXECUTOR_URI = [
  '--executor-uri <uri>',
  'where agents fetch the built-in executor, if they cannot reach this machine',
] as const;

export function addNeedOptions(command: Command): Command {
  return command
    .optionsGroup('What it needs:')
    .option('--cpus <n>', 'cpus', reader(parseAmount), JOB_DEFAULTS.cpus)
    .option('--mem <size>', 'memory: megabytes, or 512M, 2GB, 2Gi', reader(parseMegabytes), JOB_DEFAULTS.mem)
    .option('--disk <size>', 'disk', reader(parseMegabytes))
    .option('--gpus <n>', 'gpus', reader(parseAmount))
    .option('--ports <n>', 'this many host ports, given to it as $PORT0, $PORT1…', reader(parsePortCount))
    .option('--resources <text>', "as Mesos writes them: 'cpus:1;mem:128'", reader(checkResources))
    .option('--revocable', 'let it use revocable resources')
    .option(
      '--volume <ID:PATH>',
      'a persistent volume, and the name of its folder in the sandbox',
      collectWith(parseVolume),
    )
    .option('--constraint <rule>', "such as 'rack:LIKE:r1.*' (repeatable)", collectWith(parseConstraint));
}

export function addTaskOptions(command: Command): Command {
  command
    .argument('[program...]', 'after --, a program and its arguments, run with no shell')
    .optionsGroup('The task:')
    .option('-c, --command <line>', 'a shell line, in place of a program')
    .option('--name <name>', "the task's name (default: the program's)")
    .option('-i, --interactive', 'pass messages to its stdin, and send back the lines of its stdout')
    .option('-t, --tty', "give it a terminal, which 'attach' joins (-it is the same)")
    .option('-e, --env <KEY=VALUE>', 'an environment variable (repeatable)', collectWith(parsePair))
    .option('--label <KEY=VALUE>', 'a label (repeatable)', collectWith(parsePair))
    .option('--user <user>', 'the user to run as')
    .option('--image <image>', 'a container image; with no program, its own command runs')
    .option('--entrypoint-args', "pass the words after -- to the image's entrypoint")
    .addOption(
      new Option('--containerizer <name>', 'what runs the image (default: mesos)').choices(['mesos', 'docker']),
    )
    .option('--fetch <uri>', 'a file for the agent to fetch into the sandbox (repeatable)', collect)
    .option('--upload <file>', 'a file of yours for the sandbox (repeatable)', collectWith(existingFile))
    .option('--health-check <line>', 'a shell line that exits 0 while the task is healthy')
    .option('--grace <duration>', 'the time between SIGTERM and SIGKILL when it is killed', duration);
  return addNeedOptions(command)
    .optionsGroup('Its executor:')
    .option(...EXECUTOR_URI)
    .option('--executor-command <line>', 'launch an executor of your own')
    .option('--executor-id <id>', 'its id; tasks on one agent with the same id share it')
    .option('--data <file>', "the task's data, for that executor", reader(readData));
}

/** `sleep` for `/bin/sleep 5`, and for `FOO=1 sleep 5; date`. */
function nameOfProgram(words: readonly string[]): string {
  const program = words.find((word) => word !== '' && word !== 'exec' && !/^\w+=/.test(word)) ?? '';
  return /[a-z\d][\w.-]{0,40}/i.exec(basename(program))?.[0] ?? 'task';
}

function executorOf({ executorCommand, executorId, data }: TaskOptions): JobExecutor | undefined {
  if (executorCommand !== undefined) return { command: executorCommand, id: executorId, data };
  if (executorId === undefined && data === undefined) return undefined;
  throw invalid('--executor-id and --data are for an executor of your own. Add --executor-command.');
}

function containerOf({ image, containerizer }: TaskOptions): JobContainer | undefined {
  if (image !== undefined) return { type: containerizer === 'docker' ? 'DOCKER' : 'MESOS', image };
  if (containerizer === 'docker') throw invalid('--containerizer docker runs only images. Add --image.');
  return undefined;
}

function checkProgram(words: string[], options: TaskOptions, usesBuiltIn: boolean): void {
  const { command, image, entrypointArgs, executorCommand } = options;
  if (entrypointArgs && (image === undefined || command !== undefined || words.length === 0)) {
    throw invalid('--entrypoint-args is used as in: --image IMAGE --entrypoint-args -- ARG…');
  }
  if (command !== undefined && words.length > 0) {
    throw invalid(
      `Give a shell line with -c or a program after --, not both. If it is all one shell line, put it in quotes.`,
    );
  }
  if (command !== undefined || executorCommand !== undefined || (words.length > 0 && !entrypointArgs)) return;
  const forms = "-- PROGRAM ARG…, or -c 'SHELL LINE'";
  if (image === undefined) throw invalid(`Say what to run: ${forms}.`);
  const flag = options.stdin ? '--stdin' : '-i';
  if (usesBuiltIn) throw invalid(`${flag} needs a command, because its executor cannot run the image's own: ${forms}.`);
}

/** The options that stand for a job's fields, where the names differ. */
const OPTION_NAMES: Record<string, string> = {
  args: 'The program',
  cmd: '-c',
  container: '--image',
  executor: '--executor-command',
  healthCheck: '--health-check',
  ports: 'The ports',
  terminal: '-t',
  volumes: 'The path of --volume',
};

const describeAsOption = ({ path: [field = ''], problem }: Caveat): string =>
  `${OPTION_NAMES[field] ?? `--${field}`} ${problem}`;

export function jobOf(words: string[], options: TaskOptions, warn: (line: string) => void): JobSpec {
  const { command, ports, image, healthCheck, grace, entrypointArgs, tty } = options;
  const executor = executorOf(options);
  // A terminal takes the keys anyway, and `-it` is what people type.
  const interactive = tty ? undefined : options.interactive;
  checkProgram(words, options, interactive === true || options.stdin === true);
  const program = entrypointArgs ? [] : words;
  const line = command ?? executor?.command ?? image ?? '';
  const term = tty && process.env['TERM'];
  const env: Pair[] | undefined = term ? [['TERM', term], ...(options.env ?? [])] : options.env;
  const fields: JobSpec = {
    id: options.name ?? nameOfProgram(program.length > 0 ? program : line.split(/\s/)),
    cmd: command,
    args: program.length > 0 ? program : undefined,
    entrypointArgs: entrypointArgs ? words : undefined,
    instances: 1,
    cpus: options.cpus,
    mem: options.mem,
    disk: options.disk,
    gpus: options.gpus,
    resources: options.resources,
    revocable: options.revocable,
    ports: ports ? Array.from({ length: ports }, () => ({})) : undefined,
    env: env && Object.fromEntries(env),
    labels: options.label && Object.fromEntries(options.label),
    user: options.user,
    constraints: options.constraint,
    fetch: options.fetch?.map((uri) => ({ uri })),
    upload: options.upload,
    container: containerOf(options),
    volumes: options.volume,
    healthCheck: healthCheck === undefined ? undefined : { protocol: 'COMMAND', command: healthCheck },
    killGraceSeconds: grace === undefined ? undefined : grace / 1000,
    interactive,
    terminal: tty,
    stdin: options.stdin,
    executor,
  };
  // As the daemon will see it: without the absent fields.
  const job = JSON.parse(JSON.stringify(fields)) as JobSpec;
  checkJob(job);
  const caveats = caveatsOf(job);
  const harmful = caveats.find(({ harmful }) => harmful);
  if (harmful) throw invalid(describeAsOption(harmful));
  for (const caveat of caveats) warn(describeAsOption(caveat));
  if (options.executorUri !== undefined && !usesBuiltInExecutor(job)) {
    warn('--executor-uri has no effect without -i, because the task does not use the built-in executor.');
  }
  return job;
}
