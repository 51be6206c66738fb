// ACCEPT: spends offers on launches and on operations, in order.
import type {
  ExecutorInfo,
  HealthCheck,
  Offer,
  Resource,
  scheduler,
  TaskInfo,
  TaskState,
  TaskStatus,
} from '../../generated/types.js';
import { addResources, subtractResources } from '../../mesos/resources.js';
import { orLost, scopedKey, stagingTask, statusText } from '../messages.js';
import { allocateTo, upgradeResource } from '../resource-forms.js';
import { firstProblem, firstRepeat, type Problem } from './check-framework.js';
import { malformedProblem } from './check-resources.js';
import { groupProblem, neededBy, taskProblem, type Site } from './check-task.js';
import { refuse, removeOffer } from './offers.js';
import { dropOperation, operateOnOffer } from './operations.js';
import type { Framework, Master } from './state.js';
import { addTask, countEnd, masterStatus, sendUpdate } from './tasks.js';

const isLaunch = ({ type }: Offer.Operation): boolean => type === 'LAUNCH' || type === 'LAUNCH_GROUP';

const tasksOf = ({ type, launch, launch_group }: Offer.Operation): TaskInfo[] =>
  (type === 'LAUNCH' ? launch?.task_infos : launch_group?.task_group.tasks) ?? [];

function offersProblem(master: Master, framework: Framework, ids: string[]): Problem {
  const repeated = firstRepeat(ids);
  if (ids.length === 0) return 'No offers specified';
  if (repeated !== undefined) return `Duplicate offer ${repeated} in offer list`;
  const first = master.offers.get(ids[0] ?? '');
  return firstProblem(ids, (id) => {
    const offer = master.offers.get(id);
    if (!offer) return `Offer ${id} is no longer valid`;
    const [owner, role, agent] = [offer.framework_id.value, offer.allocation_info?.role, offer.agent_id.value];
    if (owner !== framework.id)
      return `Offer ${id} has invalid framework ${owner} while framework ${framework.id} is expected`;
    if (role !== first?.allocation_info?.role) {
      return `Aggregated offers must be allocated to the same role. Offer ${id} uses role '${role}' but another is using role '${first?.allocation_info?.role}'`;
    }
    if (agent === first?.agent_id.value) return undefined;
    return `Aggregated offers must belong to one single agent. Offer ${id} uses agent ${agent} and agent ${first?.agent_id.value}`;
  });
}

function refuseTasks(
  master: Master,
  framework: Framework,
  tasks: TaskInfo[],
  state: TaskState,
  more: Partial<TaskStatus>,
): void {
  for (const { task_id, agent_id } of tasks) {
    const status = masterStatus({ task_id, agent_id }, state, more);
    countEnd(master, state, status);
    master.log.write(
      `Sending status update ${statusText(status)} for task ${task_id.value} of ${framework.title}`,
      'W',
    );
    sendUpdate(framework, status);
  }
}

function withAllocation<T extends { resources?: Resource[] }>(holder: T, role: string): T {
  const resources = holder.resources?.map((resource) => ({ allocation_info: { role }, ...upgradeResource(resource) }));
  return { ...holder, resources };
}

/** Old schedulers leave the type of a health check out. */
function withType(check: HealthCheck | undefined): HealthCheck | undefined {
  if (!check || check.type || !check.command === !check.http) return check;
  return { ...check, type: check.command ? 'COMMAND' : 'HTTP' };
}

function completeTask(task: TaskInfo, { framework, role }: Site): TaskInfo {
  const executor = task.executor && withAllocation({ framework_id: framework.info.id, ...task.executor }, role);
  return { ...withAllocation(task, role), executor, health_check: withType(task.health_check) };
}

function launch(
  master: Master,
  site: Site,
  tasks: TaskInfo[],
  executor: ExecutorInfo | undefined,
  isGroup: boolean,
): void {
  const { framework, agent } = site;
  site.available = subtractResources(site.available, neededBy(tasks, executor, site));
  if (executor) agent.executors.set(scopedKey(framework.id, executor.executor_id.value), executor);
  for (const task of tasks) addTask(master, agent, stagingTask(task, framework.id));
  agent.link?.send((port) => port.launch({ framework: framework.info, executor, tasks, isGroup }));
}

function launchAll(master: Master, site: Site, operation: Offer.Operation): void {
  const group = operation.type === 'LAUNCH_GROUP' ? operation.launch_group : undefined;
  const fail = (tasks: TaskInfo[], message: string): void => {
    const reason = group ? 'REASON_TASK_GROUP_INVALID' : 'REASON_TASK_INVALID';
    refuseTasks(master, site.framework, tasks, 'TASK_ERROR', { message, reason });
  };
  const given = tasksOf(operation);
  const holders = [...given, ...given.map(({ executor }) => executor), group?.executor];
  const fault = operation.id
    ? `The \`id\` field cannot be set on ${operation.type} operations`
    : malformedProblem(holders.flatMap((holder) => holder?.resources ?? []));
  if (fault) return fail(given, fault);

  const tasks = given.map((task) => completeTask(task, site));
  if (group && tasks.length > 0) {
    const executor = withAllocation(group.executor, site.role);
    const problem = groupProblem(tasks, executor, site);
    if (problem) return fail(tasks, problem);
    return launch(
      master,
      site,
      tasks.map((task) => ({ ...task, executor })),
      executor,
      true,
    );
  }
  for (const task of tasks) {
    const problem = taskProblem(task, site);
    if (problem) fail([task], problem);
    else launch(master, site, [task], task.executor, false);
  }
}

export function accept(master: Master, framework: Framework, call: scheduler.Call.Accept): void {
  const { operations = [], filters } = call;
  const ids = (call.offer_ids ?? []).map(({ value }) => value);
  const problem = offersProblem(master, framework, ids);
  const offers = ids
    .flatMap((id) => master.offers.get(id) ?? [])
    .filter((offer) => offer.framework_id.value === framework.id);
  for (const offer of offers) removeOffer(master, offer);

  const [first] = offers;
  const agent = first && master.agents.get(first.agent_id.value);
  if (problem || !first || !agent) {
    const why = { message: `Task launched with invalid offers: ${problem}`, reason: 'REASON_INVALID_OFFERS' } as const;
    for (const operation of operations) {
      if (isLaunch(operation))
        refuseTasks(master, framework, tasksOf(operation), orLost(framework.info, 'TASK_DROPPED'), why);
      else dropOperation(framework, operation, `Operation attempted with invalid offers: ${problem}`);
    }
    return;
  }

  const role = first.allocation_info?.role ?? '*';
  const offered = addResources(...offers.map(({ resources = [] }) => resources));
  const site: Site = { framework, agent, role, available: offered, shared: offered.filter(({ shared }) => shared) };
  for (const operation of operations) {
    if (isLaunch(operation)) launchAll(master, site, operation);
    else {
      site.available = allocateTo(role, operateOnOffer(master, site, operation));
      site.shared = site.available.filter(({ shared }) => shared);
    }
  }
  // What an operation has just made is not refused, so that it comes back in the next offer.
  const made = subtractResources(site.available, offered);
  refuse(master, first, subtractResources(site.available, made), filters);
}
