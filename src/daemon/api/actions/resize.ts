// Changes the memory limit of a running container, which only Clusterd can do.
import { summaryOf, type TaskRecord } from '../../../cluster/task-record.js';
import type { agent } from '../../../generated/types.js';
import { exactTaskName } from '../../../mesos/ids.js';
import { scalarIn } from '../../../mesos/resource-summary.js';
import { formatBytes, formatMegabytes } from '../../../mesos/sizes.js';
import { knowsResize } from '../../../mesos/versions.js';
import type { ActionInput } from '../../../rpc/actions.js';
import { invalid, MesosError } from '../../../util/errors.js';
import { listSome } from '../../../util/text.js';
import { callAgent } from '../queries/sandboxes.js';
import { needCluster, type ApiRequest } from '../request.js';
import { atStake, tasksByFramework, type Handler } from './handler.js';
import { gapsInTaskList, tasksAtStake } from './task-list.js';

type Container = agent.Response.GetContainers.Container;

interface Resizing {
  task: TaskRecord;
  /** All that share its container. */
  tasks: TaskRecord[];
  container: Container;
  /** The limits before and after, in bytes. */
  from: number;
  to: number;
}

const MEGABYTE = 2 ** 20;
/** An agent raises any lower limit to this, and still reports the lower one. */
const MIN_MEGABYTES = 32;
/** Far more than any machine has, and far less than overflows an agent's arithmetic. */
const MAX_MEGABYTES = 2 ** 30;

const refused = (message: string): MesosError => new MesosError('refused', message);

async function containerOf(request: ApiRequest, task: TaskRecord): Promise<Container> {
  const reply = await callAgent(request, task.agentId, { type: 'GET_CONTAINERS' });
  const found = reply?.get_containers?.containers?.find((each) => each.container_id.value === task.container);
  if (found) return found;
  throw new MesosError('not_found', `The agent lists no container for ${task.name}. It has ended, or ACLs hide it.`);
}

/** An agent reports the limit that it was last given, so reading it back would not show these two failures. */
function checkEnforced({ container, from, to }: Resizing, host: string): void {
  const { container_status: status, resource_statistics: usage } = container;
  // Only the Mesos containerizer names the executor's process, and only a memory cgroup gives it a total.
  if (status?.executor_pid !== undefined && usage?.mem_total_bytes === undefined)
    throw refused(
      `The agent ${host} enforces no memory limit, so there is none to change. It needs cgroups/mem in its --isolation.`,
    );
  // Only cgroups v1 has counters of memory pressure.
  if (to < from && usage?.mem_low_pressure_counter !== undefined)
    throw refused(
      `The agent ${host} uses cgroups v1, where it can raise a limit but not lower it. The limit stays at ${formatBytes(from)}.`,
    );
}

async function resolve(request: ApiRequest, input: ActionInput<'resize'>): Promise<Resizing> {
  const { framework, names } = request;
  if (!(input.megabytes >= MIN_MEGABYTES && input.megabytes <= MAX_MEGABYTES))
    throw invalid(`--mem must be from ${formatMegabytes(MIN_MEGABYTES)} to ${formatMegabytes(MAX_MEGABYTES)}.`);
  await needCluster(request);
  const task = names.taskPreferringLive(input.task);
  if (task.ended || task.container === undefined)
    throw refused(`${task.name} is ${task.state}, and has no running container to resize.`);
  if (task.container.includes('/'))
    throw refused(
      `The cluster cannot resize ${task.name}, because it is a task of a group. Launch the group again with more memory.`,
    );

  const host = framework.hostnameOf(task) ?? task.agentId;
  if (!(await knowsResize((call) => callAgent(request, task.agentId, call))))
    throw refused(
      `The cluster cannot resize a task: that needs Clusterd, and the agent ${host} does not know the call. Launch the task again with the memory that it needs.`,
    );
  const container = await containerOf(request, task);
  const from = container.resource_statistics?.mem_limit_bytes;
  if (from === undefined)
    throw refused(`The agent ${host} reports no memory limit for ${task.name}, so a change could not be checked.`);

  const sharesExecutor = (other: TaskRecord): boolean =>
    other.id !== task.id &&
    !other.ended &&
    other.frameworkId === task.frameworkId &&
    other.executorId !== undefined &&
    other.executorId === task.executorId;
  const others = tasksAtStake(framework, [names.agent(task.agentId)]).filter(sharesExecutor);
  const resizing = { task, tasks: [task, ...others], container, from, to: Math.ceil(input.megabytes) * MEGABYTE };
  checkEnforced(resizing, host);
  return resizing;
}

function consequences({ names }: ApiRequest, { task, container, from, to }: Resizing): string[] {
  const usage = container.resource_statistics;
  const used = usage?.mem_rss_bytes ?? 0;
  const agentMegabytes = scalarIn(summaryOf(names.agent(task.agentId).resources), 'mem');
  const hasCpuLimit = usage?.cpus_limit !== undefined && usage.cpus_limit !== usage.cpus_soft_limit;
  return [
    'The limit is for the whole container, which holds the executor and the tasks below.',
    to < from && `The container uses ${formatBytes(used)}. If it needs more than the new limit, it is killed.`,
    to > agentMegabytes * MEGABYTE &&
      `That is more than the ${formatMegabytes(agentMegabytes)} that the whole agent offers.`,
    'The master is not told. It allocates as before, so a higher limit can overcommit the agent.',
    hasCpuLimit
      ? `The agent forgets the container's limit of ${usage.cpus_limit} cpus.`
      : 'The agent forgets any cpu limit that was set apart from the cpus requested.',
    'It does not last: the agent sets the limit anew when a task starts or ends in the container, and a relaunched task has its old size.',
  ].filter((line) => line !== false);
}

const namesOf = (tasks: TaskRecord[]): string => listSome(tasks.map(({ name }) => name));

export const resize: Handler<'resize'> = {
  async plan(request, input) {
    const resizing = await resolve(request, input);
    const { task, tasks, from, to } = resizing;
    // A command task has its container to itself.
    const gaps = task.executorId === undefined ? [] : await gapsInTaskList(request);
    return {
      question: `Change the memory limit of ${namesOf(tasks)} from ${formatBytes(from)} to ${formatBytes(to)}?`,
      details: [...consequences(request, resizing), ...gaps, ...tasksByFramework(request.framework, tasks, Infinity)],
      gaps,
      tasks,
      kills: false,
      input: { ...input, task: exactTaskName(task.frameworkId, task.id) },
    };
  },
  async run(request, input) {
    const { task, tasks, container, from, to } = await resolve(request, input);
    await callAgent(request, task.agentId, {
      type: 'UPDATE_CONTAINER_MEMORY_LIMIT',
      update_container_memory_limit: { container_id: container.container_id, memory_limit: { value: to / MEGABYTE } },
    });
    const now = (await containerOf(request, task)).resource_statistics?.mem_limit_bytes;
    if (now !== to) {
      const found = now === undefined ? 'no limit' : `a limit of ${formatBytes(now)}`;
      throw new MesosError(
        'failed',
        `The agent took the call, but reports ${found} for ${task.name}, not ${formatBytes(to)}. Its log may say why.`,
      );
    }
    return {
      tasks: tasks.map((each) => atStake(request.framework, each)),
      mem_limit_bytes: now,
      previous_mem_limit_bytes: from,
      message: `The memory limit of ${namesOf(tasks)} is now ${formatBytes(now)}. It was ${formatBytes(from)}.`,
    };
  },
};
