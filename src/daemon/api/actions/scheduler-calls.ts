// The smaller scheduler actions.
import { liveTasks, type OwnTask } from '../../../framework/state/state.js';
import { formatSummary } from '../../../mesos/resource-summary.js';
import { MesosError } from '../../../util/errors.js';
import { count, listSome } from '../../../util/text.js';
import { exactExecutorName, type ExecutorRow } from '../../../views/executors.js';
import type { PreemptionRow } from '../../../views/preemptions.js';
import { notFound } from '../naming.js';
import { awaitNames, needScheduler, type ApiRequest } from '../request.js';
import { ownExecutor } from './executor-choice.js';
import { tasksByFramework, type Handler } from './handler.js';
import { KEEPS_TRYING } from './refused-calls.js';

const ANSWER_PATIENCE_MS = 30_000;

export const reconcile: Handler<'reconcile'> = {
  needs: { calls: ['RECONCILE'], ifRefused: KEEPS_TRYING },
  async run(request, input) {
    const { framework, names, signal } = request;
    const { reconciler } = framework;
    await awaitNames(request, input.tasks ?? []);
    const named = input.tasks?.length ? input.tasks.map((name) => names.ownTask(name, 'reconcile it')) : undefined;
    await needScheduler(request);
    const tasks = named ?? liveTasks(framework.state);
    if (named) reconciler.ask(named);
    else reconciler.askAboutAll();
    const silent = () => tasks.filter((task) => !task.ended && reconciler.unanswered.has(task));
    await framework.changes.within(
      ANSWER_PATIENCE_MS,
      () => reconciler.unanswered.size === 0 || (named && silent().length === 0),
      signal,
    );
    if (silent().length > 0)
      throw new MesosError(
        'failed',
        `The master has not answered for ${listSome(silent().map((task) => task.name))} yet. The daemon keeps asking.`,
      );
    return { tasks: tasks.length, message: `Reconciled ${count(tasks.length, 'task')} with the master.` };
  },
};

const tasksOf = ({ framework }: ApiRequest, { id, agent_id: agentId }: ExecutorRow): OwnTask[] =>
  (framework.state.liveByAgent.get(agentId) ?? []).filter((task) => (task.executorId ?? task.id) === id);

export const shutdown: Handler<'shutdown'> = {
  async plan(request, input) {
    const executor = await ownExecutor(request, input, 'shut it down');
    const tasks = tasksOf(request, executor);
    const andTasks = tasks.length > 0 ? `, and kill its ${count(tasks.length, 'task')}` : '';
    return {
      question: `Shut down the executor ${executor.id} on ${executor.hostname ?? executor.agent_id}${andTasks}?`,
      details: tasksByFramework(request.framework, tasks),
      tasks,
      kills: true,
      input: { executor: exactExecutorName(executor) },
    };
  },
  async run(request, input) {
    const { framework, signal } = request;
    const executor = await ownExecutor(request, input, 'shut it down');
    const { id, agent_id: agentId, hostname } = executor;
    const driver = await needScheduler(request);
    const tasks = tasksOf(request, executor);
    await driver.shutdown({ agentId, executorId: id });
    const ended = await framework.changes.within(ANSWER_PATIENCE_MS, () => tasks.every((task) => task.ended), signal);
    if (!ended)
      throw new MesosError('failed', `The executor ${id} was told to shut down, but its tasks have not ended.`);
    return {
      message: `Shut down the executor ${id} on ${hostname ?? agentId}${tasks.length > 0 ? `, with ${count(tasks.length, 'task')}` : ''}.`,
    };
  },
};

function negotiable({ names }: ApiRequest, name: string): PreemptionRow {
  const row = names.matchPreemption(name)?.get();
  if (!row) throw notFound('preemption', name, 'preemptions');
  if (row.kind === 'strict')
    throw new MesosError('refused', `${row.id} is strict: the cluster takes these tasks whatever we say.`);
  return row;
}

export const answerPreemption: Handler<'answerPreemption'> = {
  needs: { calls: ['ACCEPT_INVERSE_OFFERS', 'DECLINE_INVERSE_OFFERS'], ifRefused: `The answer holds. ${KEEPS_TRYING}` },
  async plan(request, input) {
    const row = negotiable(request, input.preemption);
    const accepting = input.answer === 'accept';
    const tasks = row.task_ids
      .flatMap((id) => request.framework.state.tasks.get(id) ?? [])
      .filter((task) => !task.ended);
    return {
      question: accepting
        ? `Leave ${row.hostname}, freeing ${formatSummary(row.resources)}?`
        : `Stay on ${row.hostname}?`,
      details: [
        accepting
          ? "A job's tasks are replaced elsewhere first. Other tasks are killed."
          : 'The operator may take the machine down all the same.',
        ...tasksByFramework(request.framework, tasks),
      ],
      tasks,
      kills: accepting && tasks.length > 0,
      input: { ...input, preemption: row.id },
    };
  },
  async run(request, input) {
    await needScheduler(request);
    const { id, hostname, task_ids: tasks, answer } = negotiable(request, input.preemption);
    const accepting = input.answer === 'accept';
    if (!accepting && answer === 'accepted')
      throw new MesosError('refused', `${id} was accepted, and its tasks are already leaving.`);
    const { preemptions, changes } = request.framework;
    preemptions.answer(id, accepting ? 'accepted' : 'declined');
    await changes.until(() => !preemptions.owesAnswer(id), request.signal);
    const message = accepting
      ? `Accepted: ${count(tasks.length, 'task')} will leave ${hostname}.`
      : `Declined: ${count(tasks.length, 'task')} will stay on ${hostname}.`;
    return { preemption: negotiable(request, id), message };
  },
};
