// Stopping and removing the framework.
import type { Framework } from '../../../framework/framework.js';
import { hasLiveWork, liveTasks, queuedInstances } from '../../../framework/state/state.js';
import { formatDuration } from '../../../mesos/durations.js';
import { MesosError } from '../../../util/errors.js';
import { count } from '../../../util/text.js';
import { needFrameworkOrCluster, needScheduler } from '../request.js';
import { tasksByFramework, type Handler } from './handler.js';

const TEARDOWN_PATIENCE_MS = 3000;

/** Removes a framework that we created and that has nothing live or queued. Returns whether it did. */
export async function removeIfEmpty(framework: Framework): Promise<boolean> {
  const { state, subscription, cluster } = framework;
  const isEmpty = (): boolean => {
    // The master may know of tasks that reconciliation has not brought yet.
    const known = cluster.state.frameworks.get(state.frameworkId ?? '')?.tasks.values() ?? [];
    return !hasLiveWork(state) && [...known].every((task) => task.ended || state.tasks.has(task.id));
  };
  if (state.frameworkId === undefined || state.adopted || state.evicted || !isEmpty()) return false;
  try {
    const driver = await subscription.ready(undefined, TEARDOWN_PATIENCE_MS);
    if (!isEmpty()) return false;
    await subscription.teardown(driver, { keepJobs: true });
    return true;
  } catch {
    // The id is kept, so the next daemon can remove it.
    return false;
  }
}

export const stop: Handler<'stop'> = {
  async run({ framework, stopDaemon }) {
    const { state, store } = framework;
    const removed = await removeIfEmpty(framework);
    stopDaemon();
    const queued = queuedInstances(state);
    const { failoverTimeoutMs } = store.settings;
    const deadline = new Date(Date.now() + failoverTimeoutMs).toISOString().replace(/\.\d+/, '');
    const fate = state.evicted
      ? 'under the scheduler that took over'
      : `for ${formatDuration(failoverTimeoutMs)}: Mesos kills them at ${deadline} unless 'mesos-ts start' runs before`;
    const parts = [
      removed ? 'Stopped, and removed the empty framework.' : 'Stopped.',
      ...(state.liveCount > 0 ? [`${count(state.liveCount, 'task')} will keep running ${fate}.`] : []),
      ...(queued > 0 ? [`${count(queued, 'queued instance')} will wait for the next start.`] : []),
    ];
    return { live_tasks: state.liveCount, framework_removed: removed, message: parts.join(' ') };
  },
};

export const teardown: Handler<'teardown'> = {
  async plan(request, input) {
    const { framework } = request;
    const { state, options } = framework;
    await needFrameworkOrCluster(request);
    if (state.frameworkId === undefined)
      throw new MesosError('not_found', `There is no framework ${options.name} on ${options.label} to tear down.`);
    const name = state.adopted?.name ?? options.name;
    const tasks = liveTasks(state);
    return {
      question: `Remove the framework ${name} for good${tasks.length > 0 ? `, and kill its ${count(tasks.length, 'task')}` : ''}?`,
      details: [
        ...(state.adopted ? ['It was taken over from another scheduler, which can never come back to it.'] : []),
        ...tasksByFramework(framework, tasks),
      ],
      tasks,
      mustType: state.adopted && name,
      input,
    };
  },
  async run(request) {
    const { framework, stopDaemon } = request;
    const killed = framework.state.liveCount;
    await framework.subscription.teardown(await needScheduler(request));
    stopDaemon();
    return { killed, message: `Removed the framework${killed > 0 ? `, and with it ${count(killed, 'task')}` : ''}.` };
  },
};
