// Why Mesos would refuse a task or a task group, in its words.
import { ExecutorInfo as ExecutorInfoCodec } from '../../generated/codecs.js';
import type {
  CheckInfo,
  CommandInfo,
  DurationInfo,
  ExecutorInfo,
  HealthCheck,
  Resource,
  TaskInfo,
} from '../../generated/types.js';
import { addResources } from '../../mesos/resources.js';
import { imageProblem, sameMessage, scopedKey } from '../messages.js';
import { quantityOf, resourcesText } from '../resource-forms.js';
import { firstProblem, firstRepeat, mesosIdProblem, prefixed, type Problem } from './check-framework.js';
import { canTake, mixProblem, resourcesProblem } from './check-resources.js';
import type { Agent, Framework } from './state.js';

/** Where a launch goes, and what is left of its offers. */
export interface Site {
  framework: Framework;
  agent: Agent;
  role: string;
  available: Resource[];
  /** The shared volumes on offer. Tasks may use them again and again, but a group only if they are still available. */
  shared: Resource[];
}

const when = (condition: unknown, problem: string): Problem => (condition ? problem : undefined);

const isNegative = (duration: DurationInfo | undefined): boolean => (duration?.nanoseconds ?? 0n) < 0n;

const commandProblem = (command: CommandInfo | undefined): Problem =>
  firstProblem(command?.environment?.variables, ({ name, type = 'VALUE', value, secret }) => {
    if (type === 'UNKNOWN') return "Environment variable of type 'UNKNOWN' is not allowed";
    const [needed, barred] = type === 'SECRET' ? [secret, value] : [value, secret];
    const subject = `Environment variable '${name}' of type '${type}'`;
    if (needed === undefined) return `${subject} must have a ${type.toLowerCase()} set`;
    return when(barred !== undefined, `${subject} must not have a ${type === 'SECRET' ? 'value' : 'secret'} set`);
  });

function checkProblem(check: HealthCheck | CheckInfo | undefined, what: string): Problem {
  if (!check) return undefined;
  if (!check.type || check.type === 'UNKNOWN') return `A ${what} must specify 'type'`;
  const field = ({ COMMAND: 'command', HTTP: 'http', TCP: 'tcp' } as const)[check.type];
  if (!check[field]) return `Expecting '${field}' to be set for ${check.type} ${what}`;
  const path = check.http?.path;
  if (path !== undefined && !path.startsWith('/')) return `The path '${path}' of HTTP ${what} must start with '/'`;
  const [negative] =
    Object.entries(check).find(([name, value]) => name.endsWith('_seconds') && Number(value) < 0) ?? [];
  return negative && `Expecting '${negative}' to be non-negative`;
}

const limitsProblem = ({ limits = {}, resources = [] }: TaskInfo): Problem =>
  firstProblem(Object.entries(limits), ([name, { value }]) => {
    if (name !== 'cpus' && name !== 'mem') return "Only cpus and mem may be included in a task's resource limits";
    const [what, requested] = [name === 'mem' ? 'memory' : 'cpu', quantityOf(resources, name)];
    if (requested === 0) return `When a ${what} limit is specified, a ${what} request must also be specified`;
    return when(value < requested, `The ${what} limit must be greater than or equal to the ${what} request`);
  });

function commonProblem(task: TaskInfo, { framework, agent }: Site): Problem {
  const { resources = [] } = task;
  const id = task.task_id.value;
  return (
    mesosIdProblem(id) ??
    when(framework.tasks.has(id), `Task has duplicate ID: ${id}`) ??
    when(framework.unreachableTasks.has(id), `Task reuses the ID of an unreachable task: ${id}`) ??
    when(
      task.agent_id.value !== agent.id,
      `Task uses invalid agent ${task.agent_id.value} while agent ${agent.id} is expected`,
    ) ??
    when(isNegative(task.kill_policy?.grace_period), "Task's 'kill_policy.grace_period' must be non-negative") ??
    when(isNegative(task.max_completion_time), "Task's `max_completion_time` must be non-negative") ??
    prefixed('Task uses invalid check: ', checkProblem(task.check, 'check')) ??
    prefixed('Task uses invalid health check: ', checkProblem(task.health_check, 'health check')) ??
    when(resources.length === 0, 'Task uses no resources') ??
    prefixed('Task uses invalid resources: ', resourcesProblem(resources)) ??
    prefixed('Task mixes revocable and non-revocable resources: ', mixProblem(resources)) ??
    prefixed("Task's `CommandInfo` is invalid: ", commandProblem(task.command)) ??
    limitsProblem(task) ??
    imageProblem(task.container)
  );
}

const runningExecutor = ({ executor_id }: ExecutorInfo, { framework, agent }: Site): ExecutorInfo | undefined =>
  agent.executors.get(scopedKey(framework.id, executor_id.value));

/** The order and the splitting of resources make no difference. */
function sameExecutor(a: ExecutorInfo, b: ExecutorInfo): boolean {
  const [ours, theirs] = [a.resources ?? [], b.resources ?? []];
  const sameRest = sameMessage(ExecutorInfoCodec, { ...a, resources: [] }, { ...b, resources: [] });
  return sameRest && canTake(ours, theirs) && canTake(theirs, ours);
}

function executorProblem(executor: ExecutorInfo, site: Site): Problem {
  const running = runningExecutor(executor, site);
  const [named, expected] = [executor.framework_id?.value, site.framework.id];
  return (
    mesosIdProblem(executor.executor_id.value) ??
    when(named === undefined, "'ExecutorInfo.framework_id' must be set") ??
    when(named !== expected, `ExecutorInfo has an invalid FrameworkID (Actual: ${named} vs Expected: ${expected})`) ??
    when(
      executor.type === 'DEFAULT' && executor.command,
      "'ExecutorInfo.command' must not be set for 'DEFAULT' executor",
    ) ??
    when(executor.type === 'CUSTOM' && !executor.command, "'ExecutorInfo.command' must be set for 'CUSTOM' executor") ??
    when(isNegative(executor.shutdown_grace_period), "ExecutorInfo's 'shutdown_grace_period' must be non-negative") ??
    prefixed('Executor uses invalid resources: ', resourcesProblem(executor.resources ?? [])) ??
    prefixed('Executor mixes revocable and non-revocable resources: ', mixProblem(executor.resources ?? [])) ??
    when(
      running && !sameExecutor(running, executor),
      'ExecutorInfo is not compatible with existing ExecutorInfo with same ExecutorID.',
    ) ??
    prefixed("Executor's `CommandInfo` is invalid: ", commandProblem(executor.command)) ??
    imageProblem(executor.container)
  );
}

const heldBy = (holders: (TaskInfo | ExecutorInfo | undefined)[]): Resource[] =>
  holders.flatMap((holder) => holder?.resources ?? []);

/** What a launch takes from its offers. An executor that already runs has its share. */
export function neededBy(tasks: TaskInfo[], executor: ExecutorInfo | undefined, site: Site): Resource[] {
  return heldBy(executor && !runningExecutor(executor, site) ? [...tasks, executor] : tasks);
}

function fitProblem(needed: Resource[], { available, role }: Site, requiredBy: string): Problem {
  if (canTake(available, needed) && needed.every(({ allocation_info }) => allocation_info?.role === role))
    return undefined;
  return `Total resources ${resourcesText(addResources(needed))} required by ${requiredBy} more than available ${resourcesText(available)}`;
}

export function taskProblem(task: TaskInfo, site: Site): Problem {
  const { executor, command } = task;
  return (
    commonProblem(task, site) ??
    when(
      !executor === !command,
      'Task should have at least one (but not both) of CommandInfo or ExecutorInfo present',
    ) ??
    (executor && executorProblem(executor, site)) ??
    when(executor?.type === 'DEFAULT', "'ExecutorInfo.type' must be 'CUSTOM'") ??
    when(executor && !executor.command, "'ExecutorInfo.command' must be set") ??
    when(
      heldBy([executor]).some(({ shared }) => shared),
      `Executor resources ${resourcesText(heldBy([executor]))} should not contain any shared resources`,
    ) ??
    prefixed(
      'Task and its executor mix revocable and non-revocable resources: ',
      mixProblem(heldBy([task, executor])),
    ) ??
    fitProblem(
      neededBy([task], executor, site),
      { ...site, available: addResources(site.available, site.shared) },
      'task and its executor is',
    )
  );
}

export function groupProblem(tasks: TaskInfo[], executor: ExecutorInfo, site: Site): Problem {
  const subject = `Executor '${executor.executor_id.value}'`;
  const has = (name: string): number => quantityOf(executor.resources ?? [], name);
  const memberProblem = (task: TaskInfo): Problem =>
    commonProblem(task, site) ??
    when(
      task.container?.network_infos?.length && ['HTTP', 'TCP'].includes(task.health_check?.type ?? ''),
      "HTTP and TCP health checks are not supported for nested containers not joining parent's network",
    ) ??
    when(
      task.executor && !sameExecutor(task.executor, executor),
      `Its \`ExecutorInfo\` is different from that of the group`,
    );
  return (
    firstProblem(tasks, (task) => prefixed(`Task '${task.task_id.value}' is invalid: `, memberProblem(task))) ??
    prefixed('Task has duplicate ID: ', firstRepeat(tasks.map(({ task_id }) => task_id.value))) ??
    executorProblem(executor, site) ??
    when(!executor.type, "'ExecutorInfo.type' must be set") ??
    when(executor.type === 'UNKNOWN', 'Unknown executor type') ??
    when(has('cpus') < 0.01, `${subject} uses less CPUs (${has('cpus') || 'None'}) than the minimum required (0.01)`) ??
    when(
      has('mem') < 32,
      `${subject} uses less memory (${has('mem') ? `${has('mem')}MB` : 'None'}) than the minimum required (32MB)`,
    ) ??
    when(has('disk') === 0, `${subject} uses no disk`) ??
    prefixed(
      'Task group and executor mix revocable and non-revocable resources: ',
      mixProblem(heldBy([...tasks, executor])),
    ) ??
    fitProblem(neededBy(tasks, executor, site), site, 'task group and its executor are')
  );
}
