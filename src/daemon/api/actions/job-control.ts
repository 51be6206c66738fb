// Changing a job that has been submitted.
import { changesFor, restartOf, scalingOf, tasksEndedBy } from '../../../framework/jobs/submission.js';
import { jobHasEnded, unfinishedOf } from '../../../framework/state/jobs.js';
import { isService, type Job, type OwnTask } from '../../../framework/state/state.js';
import { instanceName } from '../../../framework/tasks/launcher.js';
import { MAX_INSTANCES } from '../../../job/spec.js';
import type { ActionInput } from '../../../rpc/actions.js';
import { invalid, MesosError } from '../../../util/errors.js';
import { count, listSome } from '../../../util/text.js';
import { needFrameworkOrCluster, needScheduler, type ApiRequest } from '../request.js';
import { tasksByFramework, type Handler } from './handler.js';
import { andKill, checkRoom } from './jobs.js';
import { awaitKilled, NEEDS_KILL } from './kill.js';
import { checkSubmittable } from './one-off.js';

/** A plan names a job by its key, which no later job of that name has. `run` cancels by it too. */
async function jobNamed(request: ApiRequest, name: string): Promise<Job> {
  await needFrameworkOrCluster(request);
  return request.framework.state.jobs.get(name) ?? request.names.job(name);
}

async function jobToScale(request: ApiRequest, { job: name, instances }: ActionInput<'scale'>): Promise<Job> {
  if (!Number.isInteger(instances) || instances < 0 || instances > MAX_INSTANCES)
    throw invalid(`A job has from 0 to ${MAX_INSTANCES.toLocaleString('en')} instances.`);
  const job = await jobNamed(request, name);
  if (job.cancelled) throw new MesosError('refused', `${job.spec.id} was cancelled. Submit it again instead.`);
  checkRoom(request.framework, instances - job.instances.length);
  return job;
}

const surplusOf = (job: Job, instances: number): OwnTask[] =>
  [...job.live].filter((task) => (task.index ?? 0) >= instances);

export const scale: Handler<'scale'> = {
  needs: NEEDS_KILL,
  async plan(request, input) {
    const job = await jobToScale(request, input);
    const { state, cluster } = request.framework;
    const { uneven = [] } = scalingOf(job, input.instances, cluster.state.agents.byId);
    const moved = uneven.map((id) => state.tasks.get(id) as OwnTask);
    const tasks = [...surplusOf(job, input.instances), ...moved];
    const moves =
      moved.length > 0 ? [`${listSome(moved.map(({ name }) => name))} would move, to keep GROUP_BY even.`] : [];
    return {
      question: `Scale ${job.spec.id} from ${job.instances.length} to ${count(input.instances, 'instance')}${andKill(tasks)}?`,
      details: [...tasksByFramework(request.framework, tasks), ...moves],
      tasks,
      input: { ...input, job: job.key },
    };
  },
  async run(request, input) {
    const { framework } = request;
    const { instances } = input;
    await jobToScale(request, input);
    await needScheduler(request);
    const job = await jobToScale(request, input);
    const before = job.instances.length;
    const scaling = scalingOf(job, instances, framework.cluster.state.agents.byId);
    framework.store.record(scaling);
    const moves = scaling.uneven ? ` ${count(scaling.uneven.length, 'task')} will move, to keep GROUP_BY even.` : '';
    await awaitKilled(request, surplusOf(job, instances));
    return {
      job: framework.jobRow(job),
      message: `Scaled ${job.spec.id} from ${before} to ${count(instances, 'instance')}.${moves}`,
    };
  },
};

export const cancel: Handler<'cancel'> = {
  needs: NEEDS_KILL,
  async plan(request, input) {
    const job = await jobNamed(request, input.job);
    const tasks = [...job.live];
    return {
      question: `Cancel ${job.spec.id}${tasks.length > 0 ? `, and kill its ${count(tasks.length, 'task')}` : ''}?`,
      details: tasksByFramework(request.framework, tasks),
      tasks,
      input: { job: job.key },
    };
  },
  async run(request, input) {
    const { framework } = request;
    const job = await jobNamed(request, input.job);
    const tasks = [...job.live];
    const wasOver = jobHasEnded(job) && tasks.length === 0;
    framework.store.record({ kind: 'cancel', job: job.key });
    await awaitKilled(request, tasks);
    const message = wasOver
      ? `${job.spec.id} had already ended.`
      : `Cancelled ${job.spec.id}${tasks.length > 0 ? `, and killed ${count(tasks.length, 'task')}` : ''}.`;
    return { job: framework.jobRow(job), message };
  },
};

/** A stopped rollout is all that a service can have to retry. */
async function jobToRetry(request: ApiRequest, { job: name, indexes }: ActionInput<'retry'>): Promise<Job> {
  const job = await jobNamed(request, name);
  const { id } = job.spec;
  if (job.cancelled) throw new MesosError('refused', `${id} was cancelled. 'mesos-ts restart ${id}' starts it over.`);
  if (isService(job) && (indexes || !job.rollout?.stoppedBy))
    throw new MesosError(
      'refused',
      `${id} is a service, whose instances are started again by themselves. 'mesos-ts restart ${id}' replaces its tasks.`,
    );
  for (const index of indexes ?? []) {
    const { status } = job.instances[index] ?? {};
    if (!status)
      throw new MesosError(
        'not_found',
        `${id} has ${count(job.instances.length, 'instance')}, counted from 0, so there is no ${index}.`,
      );
    if (status === 'failed') continue;
    const is = { finished: 'has finished', active: 'is running', queued: 'is queued' }[status];
    throw new MesosError(
      'refused',
      `${instanceName(job, index)} ${is}, and only a failed instance is retried. Nothing was changed.`,
    );
  }
  checkRoom(request.framework, indexes?.length ?? job.counts.failed);
  checkSubmittable(job.spec);
  return job;
}

function failedNames(job: Job, indexes: Iterable<number> = job.instances.keys()): string[] {
  const failed = [...new Set(indexes)].filter((index) => job.instances[index]?.status === 'failed');
  return failed.map((index) => instanceName(job, index));
}

export const retry: Handler<'retry'> = {
  async plan(request, input) {
    const job = await jobToRetry(request, input);
    const names = failedNames(job, input.indexes);
    const tasks = [...job.live].filter(({ revision }) => revision !== job.revision);
    const what = isService(job) ? 'the rollout' : count(names.length, 'failed instance');
    return {
      question: `Retry ${what} of ${job.spec.id}?`,
      details: names.length > 0 ? [listSome(names)] : tasksByFramework(request.framework, tasks),
      tasks,
      input: { ...input, job: job.key },
    };
  },
  async run(request, input) {
    const { store, jobRow } = request.framework;
    const first = await jobToRetry(request, input);
    if (!isService(first) && first.counts.failed === 0)
      return { job: jobRow(first), message: `${first.spec.id} has no failed instance, so nothing was retried.` };
    await needScheduler(request);
    const job = await jobToRetry(request, input);
    const { key, spec, revision, executorUri } = job;
    const what = isService(job) ? `the rollout of ${spec.id}` : listSome(failedNames(job, input.indexes));
    if (isService(job)) store.record({ kind: 'revise', job: key, spec, revision, executorUri });
    else store.record({ kind: 'retry', job: key, indexes: input.indexes });
    return { job: jobRow(job), message: `Retrying ${what}.` };
  },
};

async function jobToRestart(request: ApiRequest, name: string): Promise<Job> {
  const job = await jobNamed(request, name);
  if (request.framework.state.jobsByName.get(job.spec.id) !== job)
    throw new MesosError('refused', `${job.spec.id} has been replaced meanwhile. Nothing was changed.`);
  if (job.instances.length === 0)
    throw new MesosError('refused', `${job.spec.id} has no instances. 'mesos-ts scale' gives it some.`);
  checkRoom(request.framework, job.instances.length - unfinishedOf(job));
  checkSubmittable(job.spec);
  return job;
}

export const restart: Handler<'restart'> = {
  async plan(request, input) {
    const job = await jobToRestart(request, input.job);
    const restarting = restartOf(job);
    const tasks = tasksEndedBy(restarting, job.instances.length);
    const question =
      restarting.step === 'revise'
        ? `Replace the ${count(tasks.length, 'task')} of ${job.spec.id} in a rollout?`
        : `Run all of ${job.spec.id} again${andKill(tasks)}?`;
    return { question, details: tasksByFramework(request.framework, tasks), tasks, input: { job: job.key } };
  },
  async run(request, input) {
    const { state, store, cluster, jobRow } = request.framework;
    await jobToRestart(request, input.job);
    await needScheduler(request);
    const job = await jobToRestart(request, input.job);
    const { spec, executorUri, instances } = job;
    const restarting = restartOf(job);
    const options = { agents: cluster.state.agents.byId, executorUri, instances: instances.length };
    for (const change of changesFor(restarting, options)) store.record(change);
    const size = count(instances.length, 'instance');
    return {
      job: jobRow(state.jobsByName.get(spec.id) as Job),
      message:
        restarting.step === 'revise'
          ? `Rolling out ${spec.id} afresh, with ${size}.`
          : `Started ${spec.id} over, with ${size}.`,
    };
  },
};
