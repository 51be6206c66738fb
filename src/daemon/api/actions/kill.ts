// Killing our own tasks through the scheduler, and other frameworks' through their agents.
import type { TaskRecord } from '../../../cluster/task-record.js';
import type { Framework } from '../../../framework/framework.js';
import { isOwn, isService, liveTasks, queuedInstances, type OwnTask } from '../../../framework/state/state.js';
import { EVICTED } from '../../../framework/subscription.js';
import { exactTaskName } from '../../../mesos/ids.js';
import { isDoubtfulState, shortState } from '../../../mesos/task-states.js';
import type { ActionInput } from '../../../rpc/actions.js';
import { invalid, MesosError } from '../../../util/errors.js';
import { count, listSome } from '../../../util/text.js';
import { checkNegations, compileFilter } from '../lists/filter.js';
import { everyTask, taskSource } from '../lists/large-sources.js';
import { callAgent, sandboxOf } from '../queries/sandboxes.js';
import { awaitNames, needCluster, needFrameworkOrCluster, needScheduler, type ApiRequest } from '../request.js';
import { tasksByFramework, type ActionRequest, type Handler, type NeededCalls } from './handler.js';
import { gapsInTaskList } from './task-list.js';

const namesOf = (tasks: readonly TaskRecord[]): string => listSome(tasks.map((task) => task.name));

/** Such a task may never be heard of again, so only the operator can say that it has ended. */
const isForgotten = (task: TaskRecord): boolean => isOwn(task) && task.state === 'TASK_UNKNOWN';

const WRITTEN_OFF = { state: 'TASK_GONE_BY_OPERATOR', message: 'Written off: the master no longer knew it' };

export const NEEDS_KILL: NeededCalls = { calls: ['KILL'], ifRefused: 'The kill is kept, and the daemon keeps trying.' };

/** Waits until the tasks have ended or are out of reach, telling of progress if there are several. */
async function awaitEnds(
  { framework, signal, send }: ActionRequest,
  tasks: readonly TaskRecord[],
  current: (task: TaskRecord) => TaskRecord | undefined,
): Promise<void> {
  let waiting = tasks;
  await framework.changes.until(() => {
    const before = waiting.length;
    waiting = waiting.filter((task) => current(task)?.ended === false && !isDoubtfulState(current(task)?.state ?? ''));
    if (waiting.length > 0 && waiting.length < before)
      void send({ message: 'Killing', done: tasks.length - waiting.length, total: tasks.length });
    if (waiting.some(isOwn) && framework.state.evicted) throw new MesosError('refused', EVICTED);
    return waiting.length === 0;
  }, signal);
}

/** For kills that are stored already. One that cannot be delivered is kept, and is no success. */
export async function awaitKilled(request: ActionRequest, tasks: OwnTask[]): Promise<void> {
  if (tasks.every((task) => task.ended)) return;
  await request.framework.store.stored(request.signal);
  await needScheduler(request).catch((error: unknown) => {
    if (!(error instanceof MesosError) || error.code !== 'unreachable') throw error;
    throw new MesosError('unreachable', `${error.message} The kill is kept, and is sent when the master is back.`);
  });
  await awaitEnds(request, tasks, (task) => task);
  const left = tasks.filter((task) => !task.ended);
  if (left.length === 0) return;
  if (left.every(isForgotten)) {
    throw new MesosError(
      'failed',
      `The master no longer knows ${namesOf(left)}, whose agent may be gone for good. The kill is kept in case the agent returns; 'kill --force' writes it off as ended.`,
    );
  }
  const [is, its] = left.length === 1 ? ['is', 'its agent returns'] : ['are', 'their agents return'];
  throw new MesosError(
    'failed',
    `${namesOf(left)} ${is} unreachable, and may still be running. The kill is kept, and takes effect when ${its}.`,
  );
}

async function resolve(
  request: ApiRequest,
  { tasks: wanted, all, filter, force }: ActionInput<'kill'>,
): Promise<TaskRecord[]> {
  const { framework, names } = request;
  if (wanted) {
    await awaitNames(request, wanted);
    if (force) await framework.cluster.settled(false, request.signal);
    return [
      ...new Set(
        wanted.map((name) => (force ? names.taskPreferringLive(name) : refuseForeign(framework, names.task(name)))),
      ),
    ];
  }
  const matches = compileFilter(filter, taskSource(framework));
  if (!all && !matches) throw invalid('Name the tasks to kill, or give --all or a --filter that is not empty.');
  // `--all` never reaches past our own framework, even with `--force`.
  const everybodys = force === true && matches !== undefined;
  await (everybodys ? needCluster(request) : needFrameworkOrCluster(request));
  const tasks: TaskRecord[] = everybodys
    ? everyTask(framework).filter((task) => !task.ended)
    : liveTasks(framework.state);
  checkNegations(filter, taskSource(framework), tasks);
  return matches ? tasks.filter(matches) : tasks;
}

function refuseForeign(framework: Framework, task: TaskRecord): TaskRecord {
  if (isOwn(task) || task.ended) return task;
  throw new MesosError(
    'refused',
    `${task.name} is a task of ${framework.frameworkNameOf(task)}, not of our framework. --force kills it through its agent.`,
  );
}

/** The container that is killed is the executor's, so the executor's other tasks go with it. */
function withCompanions(framework: Framework, tasks: TaskRecord[]): TaskRecord[] {
  const companions = tasks.flatMap((task): TaskRecord[] => {
    if (isOwn(task))
      return task.executor === 'group'
        ? (framework.state.liveByAgent.get(task.agentId) ?? []).filter((other) => other.executorId === task.executorId)
        : [];
    const neighbours = framework.cluster.state.agents.byId.get(task.agentId)?.tasks ?? [];
    return task.executorId === undefined
      ? []
      : neighbours.filter((other) => other.frameworkId === task.frameworkId && other.executorId === task.executorId);
  });
  return [...new Set([...tasks, ...companions])];
}

function containerToKill(framework: Framework, task: TaskRecord): string {
  const {
    container_ids: [outermost],
    docker,
  } = sandboxOf(framework, task);
  if (docker)
    throw new MesosError(
      'refused',
      `${task.name} runs under the Docker containerizer, which cannot kill a container for an operator. Use 'docker kill' on its agent.`,
    );
  if (outermost === undefined)
    throw new MesosError('refused', `${task.name} has not reported its container yet. Try again once it runs.`);
  return outermost;
}

async function killForeign(request: ActionRequest, tasks: TaskRecord[]): Promise<void> {
  const { framework } = request;
  const containers = new Map(tasks.map((task) => [containerToKill(framework, task), task.agentId]));
  const dying = withCompanions(framework, tasks);
  for (const task of dying) task.kill = { cause: 'killed' };
  const calls = [...containers].map(([value, agentId]) =>
    callAgent(request, agentId, { type: 'KILL_CONTAINER', kill_container: { container_id: { value } } }),
  );
  const failure = (await Promise.allSettled(calls)).find((result) => result.status === 'rejected');
  if (failure) {
    for (const task of dying) task.kill = undefined;
    throw failure.reason;
  }
  await awaitEnds(request, tasks, (task) => framework.cluster.state.task(task.frameworkId, task.id));
}

export const kill: Handler<'kill'> = {
  needs: NEEDS_KILL,
  async plan(request, input) {
    const { framework } = request;
    const chosen = (await resolve(request, input)).filter((task) => !task.ended || input.tasks);
    const live = chosen.filter((task) => !task.ended);
    const foreign = live.filter((task) => !isOwn(task));
    for (const task of foreign) containerToKill(framework, task);
    const reachesOthers = foreign.length > 0 || (input.force === true && input.filter !== undefined);
    const gaps = reachesOthers ? await gapsInTaskList(request) : [];
    const tasks = withCompanions(framework, live);
    const [only] = live;
    return {
      question: `Kill ${only && live.length === 1 ? `${only.name} on ${framework.hostnameOf(only) ?? only.agentId}` : count(live.length, 'task')}?`,
      gaps,
      details: [
        ...gaps,
        ...(tasks.length > 1 || foreign.length > 0 ? tasksByFramework(framework, tasks) : []),
        ...(tasks.length > live.length
          ? [`That includes ${namesOf(tasks.slice(live.length))}, which would die with the same executor.`]
          : []),
        ...(input.force && live.some(isForgotten)
          ? ['A task that the master no longer knows is recorded as ended, and is killed if it turns up again.']
          : []),
        ...(foreign.length > 0
          ? ['Their agents kill them at once. Their frameworks see a failure, and may start them again.']
          : []),
      ],
      tasks,
      kills: tasks.length > 1 || (tasks.length > 0 && chosen.length > 1),
      input: { ...input, tasks: chosen.map((task) => exactTaskName(task.frameworkId, task.id)) },
    };
  },
  async run(request, input) {
    const { framework } = request;
    const tasks = await resolve(request, input);
    const live = tasks.filter((task) => !task.ended);
    const own = live.filter(isOwn);
    if (own.length > 0) {
      if (framework.state.evicted) throw new MesosError('refused', EVICTED);
      framework.store.record({ kind: 'kill', ids: own.map((task) => task.id), graceMs: input.graceMs });
    }
    for (const { id } of input.force ? own.filter(isForgotten) : [])
      framework.store.record({ kind: 'update', id, ...WRITTEN_OFF });
    await killForeign(
      request,
      live.filter((task) => !isOwn(task)),
    );
    await awaitKilled(request, own);

    const [only] = tasks;
    const none =
      only && tasks.length === 1
        ? `${only.name} had already ended (${shortState(only.state)}).`
        : 'No task was running.';
    const done = live.length > 0 ? `Killed ${live.length > 3 ? count(live.length, 'task') : namesOf(live)}.` : none;
    const queued = input.all ? queuedInstances(framework.state) : 0;
    const still =
      queued > 0 ? ` ${count(queued, 'queued instance')} will still start: 'mesos-ts cancel JOB' stops a job.` : '';
    const services = [
      ...new Set(own.flatMap(({ job }) => (job && isService(job) && !job.cancelled ? job.spec.id : []))),
    ];
    const again =
      services.length > 0 ? ` A service's tasks are started again: 'mesos-ts cancel' stops ${listSome(services)}.` : '';
    return { tasks: tasks.map(framework.taskRow), message: done + (again || still) };
  },
};
