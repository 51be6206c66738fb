// The tasks that mesos-execute's flags describe.
import type { CapabilityInfo, ContainerInfo, Image, RLimitInfo, TaskInfo, Volume } from '../../generated/types.js';
import { idProblem } from '../../mesos/ids.js';
import { isRecord, parseJson } from '../../mesos/json.js';
import { parseResources } from '../../mesos/resource-text.js';
import { fromJson } from '../../mesos/schema-check.js';
import { readUserText } from '../../system/user-files.js';
import { invalid, messageOf } from '../../util/errors.js';
import { quote } from '../../util/text.js';
import type { Flags } from './flags.js';

export interface Workload {
  tasks: TaskInfo[];
  /** Present for a task group, with its executor's container if it has one. */
  group?: { container: ContainerInfo | undefined };
}

const ONLY_WITHOUT_JSON = [
  'name',
  'command',
  'env',
  'resources',
  'docker_image',
  'appc_image',
  'volumes',
  'effective_capabilities',
  'bounding_capabilities',
  'rlimits',
  'tty',
] as const;

const fileText = (value: string, flag: string): string =>
  readUserText(value.replace(/^file:\/\//, ''), `--${flag} file`);

/** A flag's JSON, given inline, as a path or as `file://path`. */
function jsonFlag<T>(flags: Flags, flag: keyof Flags, read: (value: unknown) => T): T | undefined {
  const value = flags[flag];
  if (typeof value !== 'string') return undefined;
  const text = /^\s*[[{]/.test(value) ? value : fileText(value, flag);
  try {
    return read(parseJson(text));
  } catch (error) {
    // The parser's message quotes the text, and variables are often secrets.
    const position = /position (\d+)/.exec(messageOf(error))?.[1];
    const where = position ? ` at line ${text.slice(0, Number(position)).split('\n').length}` : '';
    throw invalid(
      error instanceof SyntaxError ? `--${flag} is not valid JSON${where}.` : `--${flag}: ${messageOf(error)}`,
    );
  }
}

const strictly =
  <T>(type: string) =>
  (value: unknown): T =>
    fromJson<T>(type, value, { strict: true });

function listOf<T>(value: unknown, read: (item: unknown) => T): T[] {
  if (!Array.isArray(value) || value.length === 0) throw invalid('a list with at least one entry is needed.');
  return value.map((item) => read(item));
}

/** The agent is known only at launch, so whatever the file says of it is dropped. */
const readTask = (value: unknown): TaskInfo =>
  strictly<TaskInfo>('TaskInfo')(isRecord(value) ? { ...value, agent_id: { value: '' } } : value);

function readVariables(value: unknown): { name: string; value: string }[] {
  if (!isRecord(value)) throw invalid('it must be an object, such as {"NAME": "value"}.');
  return Object.entries(value).map(([name, text]) => {
    if (typeof text === 'object') throw invalid(`the value of ${quote(name)} must be text.`);
    return { name, value: `${text as string}` };
  });
}

const networksOf = ({ networks = '' }: Flags): ContainerInfo['network_infos'] =>
  networks === ''
    ? undefined
    : networks
        .split(',')
        .filter(Boolean)
        .map((name) => ({ name }));

function imageOf({ docker_image, appc_image }: Flags): Image | undefined {
  if (docker_image && appc_image) throw invalid('Give --docker_image or --appc_image, not both.');
  if (docker_image) return { type: 'DOCKER', docker: { name: docker_image } };
  const labels = [
    { key: 'os', value: 'linux' },
    { key: 'arch', value: 'amd64' },
  ];
  return appc_image ? { type: 'APPC', appc: { name: appc_image, labels: { labels } } } : undefined;
}

function dockerContainer(flags: Flags, common: Partial<ContainerInfo>): ContainerInfo {
  const unsupported = (['tty', 'effective_capabilities', 'bounding_capabilities', 'rlimits'] as const).find(
    (flag) => flags[flag],
  );
  if (unsupported) throw invalid(`--${unsupported} needs --containerizer=mesos.`);
  if (!flags.docker_image) throw invalid('--containerizer=docker needs --docker_image.');
  const networks = common.network_infos?.length ?? 0;
  if (networks > 1) throw invalid('--containerizer=docker takes only one of --networks.');
  return {
    ...common,
    type: 'DOCKER',
    docker: { image: flags.docker_image, network: networks > 0 ? 'USER' : undefined },
  };
}

function containerOf(flags: Flags): ContainerInfo | undefined {
  const { containerizer = 'mesos' } = flags;
  const image = imageOf(flags);
  const volumes = jsonFlag(flags, 'volumes', (value) => listOf(value, strictly<Volume>('Volume')));
  const common = { volumes, network_infos: networksOf(flags) };
  if (containerizer === 'docker') return dockerContainer(flags, common);
  if (containerizer !== 'mesos') throw invalid(`--containerizer is mesos or docker, not ${quote(containerizer)}.`);

  const effective_capabilities = jsonFlag(flags, 'effective_capabilities', strictly<CapabilityInfo>('CapabilityInfo'));
  const bounding_capabilities = jsonFlag(flags, 'bounding_capabilities', strictly<CapabilityInfo>('CapabilityInfo'));
  const parts = {
    ...common,
    mesos: image && { image },
    linux_info: (effective_capabilities ?? bounding_capabilities) && { effective_capabilities, bounding_capabilities },
    rlimit_info: jsonFlag(flags, 'rlimits', strictly<RLimitInfo>('RLimitInfo')),
    tty_info: flags.tty ? {} : undefined,
  };
  return Object.values(parts).some(Boolean) ? { type: 'MESOS', ...parts } : undefined;
}

function commandTask(flags: Flags): TaskInfo {
  const { name, command, shell = true, resources = 'cpus:1;mem:128' } = flags;
  if (name === undefined) throw invalid('execute needs --name and --command, or --task, or --task_group.');
  if (command === undefined && shell) throw invalid('execute needs --command.');
  const variables = jsonFlag(flags, 'env', readVariables);
  return {
    name,
    task_id: { value: name },
    agent_id: { value: '' },
    resources: parseResources(resources.startsWith('file://') ? fileText(resources, 'resources') : resources),
    command: {
      shell,
      value: command,
      arguments: shell || command === undefined ? undefined : [command],
      environment: variables && { variables },
    },
    container: containerOf(flags),
  };
}

function describedWorkload(flags: Flags): Workload {
  if (flags.task === undefined && flags.task_group === undefined) return { tasks: [commandTask(flags)] };
  if (flags.task !== undefined && flags.task_group !== undefined)
    throw invalid('Give --task or --task_group, not both.');
  const extra = ONLY_WITHOUT_JSON.find((flag) => flags[flag]) ?? (flags.task && flags.networks && 'networks');
  if (extra) throw invalid(`--${extra} cannot go with --${flags.task ? 'task' : 'task_group'}. Put it in the JSON.`);
  const task = jsonFlag(flags, 'task', readTask);
  if (task) return { tasks: [task] };
  const tasks = jsonFlag(flags, 'task_group', (value) =>
    listOf(isRecord(value) ? value['tasks'] : undefined, readTask),
  );
  const network_infos = networksOf(flags);
  return { tasks: tasks ?? [], group: { container: network_infos && { type: 'MESOS', network_infos } } };
}

export function workloadOf(flags: Flags): Workload {
  const workload = describedWorkload(flags);
  const seen = new Set<string>();
  for (const {
    task_id: { value },
  } of workload.tasks) {
    const problem = seen.has(value) ? 'is used twice' : idProblem(value);
    if (problem) throw invalid(`The task id ${quote(value)} ${problem}. Choose another.`);
    seen.add(value);
  }
  return workload;
}
