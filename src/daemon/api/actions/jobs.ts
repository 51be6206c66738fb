import { randomUUID } from 'node:crypto';
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Framework } from '../../../framework/framework.js';
import { jobHasEnded, MAX_UNFINISHED_INSTANCES, unfinishedOf } from '../../../framework/state/jobs.js';
import type { Job, OwnTask } from '../../../framework/state/state.js';
import { encodeJob } from '../../../job/encoding.js';
import { MAX_INSTANCES, type JobSpec } from '../../../job/spec.js';
import type { ActionInput } from '../../../rpc/actions.js';
import { invalid, MesosError } from '../../../util/errors.js';
import { count, listSome } from '../../../util/text.js';
import { needFrameworkOrCluster, needScheduler, type ApiRequest } from '../request.js';
import { tasksByFramework, type Handler } from './handler.js';
import { awaitKilled, NEEDS_KILL } from './kill.js';
import { checkSubmittable } from './one-off.js';

const JOBS_PER_TURN = 200;
/** Past this many jobs, one sentence counts them. */
const MOST_SENTENCES = 20;

const sameSpec = (a: JobSpec, b: JobSpec): boolean => encodeJob(a).equals(encodeJob(b));

/** A file may hold thousands of jobs, so other clients get turns. */
export async function checkAll(specs: JobSpec[]): Promise<void> {
  const ids = new Set<string>();
  for (const spec of specs) {
    if (ids.size % JOBS_PER_TURN === JOBS_PER_TURN - 1) await nextTurn();
    checkSubmittable(spec);
    if (ids.has(spec.id)) throw invalid(`Two jobs have the id ${spec.id}. Nothing was submitted.`);
    ids.add(spec.id);
  }
}

/** `refuse`: the job is live and differs, and `replace` was not given. */
type Step = 'submit' | 'replace' | 'keep' | 'refuse';

function whatToDo(existing: Job | undefined, spec: JobSpec, replace: boolean): Step {
  if (!existing || existing.cancelled) return 'submit';
  const ended = jobHasEnded(existing);
  if (sameSpec(existing.spec, spec)) return ended && replace ? 'submit' : 'keep';
  if (ended) return 'submit';
  return replace ? 'replace' : 'refuse';
}

export function stepsOf(
  { state }: Framework,
  { jobs, replace = false }: ActionInput<'dryRun'>,
): { spec: JobSpec; existing: Job | undefined; step: Step }[] {
  return jobs.map((spec) => {
    const existing = state.jobsByName.get(spec.id);
    return { spec, existing, step: whatToDo(existing, spec, replace) };
  });
}

function checkRoom({ state }: Framework, added: number): void {
  const total = state.unfinishedInstances + added;
  if (added <= 0 || total <= MAX_UNFINISHED_INSTANCES) return;
  const [would, most] = [total, MAX_UNFINISHED_INSTANCES].map((number) => number.toLocaleString('en'));
  throw invalid(
    `That would make ${would} unfinished instances, and a framework may have ${most}. Nothing was changed. Ask for fewer now, and for the rest once these have finished.`,
  );
}

/** Every job is judged before any is stored, so that a refusal submits nothing. */
export function checkedSteps(framework: Framework, input: ActionInput<'dryRun'>): ReturnType<typeof stepsOf> {
  const steps = stepsOf(framework, input);
  const growth = steps.map(({ spec, existing, step }) =>
    step === 'keep' ? 0 : spec.instances - (existing ? unfinishedOf(existing) : 0),
  );
  checkRoom(
    framework,
    growth.reduce((sum, change) => sum + change, 0),
  );
  return steps;
}

export const replacedJobs = (framework: Framework, input: ActionInput<'dryRun'>): Job[] =>
  checkedSteps(framework, input).flatMap(({ existing, step }) => (existing && step === 'replace' ? existing : []));

export const liveTasksOf = (jobs: Job[]): OwnTask[] => jobs.flatMap((job) => [...job.live]);

export const differs = ({ id }: JobSpec): string =>
  `The job ${id} is live, and this file differs from it. Add --replace to kill its tasks and start over, or change the id.`;

export const unchanged = (job: Job): string =>
  `${job.spec.id} is unchanged${jobHasEnded(job) ? ', and has ended: --replace runs it again' : ''}.`;

const andKill = (tasks: OwnTask[]): string => (tasks.length > 0 ? `, and kill ${count(tasks.length, 'task')}` : '');

export const submit: Handler<'submit'> = {
  async plan({ framework }, input) {
    const jobs = replacedJobs(framework, input);
    await checkAll(input.jobs);
    const tasks = liveTasksOf(jobs);
    const [verb, specs] = jobs.length > 0 ? ['Replace', jobs.map((job) => job.spec)] : ['Submit', input.jobs];
    return {
      question: `${verb} ${listSome(specs.map(({ id }) => id))}${andKill(tasks)}?`,
      details: tasksByFramework(framework, tasks),
      tasks,
      input,
    };
  },
  async run(request, input) {
    const { jobs: specs, executorUri } = input;
    const { framework } = request;
    const { state, store } = framework;
    // First, because it is quick, and again last, because the state may have changed meanwhile.
    checkedSteps(framework, input);
    await checkAll(specs);
    await needScheduler(request);
    const steps = checkedSteps(framework, input);
    const refused = steps.find(({ step }) => step === 'refuse');
    if (refused) throw invalid(differs(refused.spec));
    const done = steps.map(({ spec, existing, step }) => {
      if (existing && step === 'keep') return { job: existing, line: unchanged(existing) };
      if (existing && step === 'replace') store.record({ kind: 'cancel', job: existing.key, cause: 'replaced' });
      const key = randomUUID();
      store.record({ kind: 'submit', key, spec, executorUri });
      const line = `${step === 'replace' ? 'Replaced' : 'Submitted'} ${spec.id}, with ${count(spec.instances, 'instance')}.`;
      return { job: state.jobs.get(key) as Job, line };
    });
    const kept = steps.filter(({ step }) => step === 'keep').length;
    const message =
      done.length > MOST_SENTENCES
        ? `Submitted ${count(done.length - kept, 'job')}${kept > 0 ? `, and left ${kept} unchanged` : ''}.`
        : done.map(({ line }) => line).join(' ');
    return { jobs: done.map(({ job }) => framework.jobRow(job)), message };
  },
};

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
    const tasks = surplusOf(job, input.instances);
    return {
      question: `Scale ${job.spec.id} from ${job.instances.length} to ${count(input.instances, 'instance')}${andKill(tasks)}?`,
      details: tasksByFramework(request.framework, tasks),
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
    framework.store.record({ kind: 'scale', job: job.key, instances });
    await awaitKilled(request, surplusOf(job, instances));
    return {
      job: framework.jobRow(job),
      message: `Scaled ${job.spec.id} from ${before} to ${count(instances, 'instance')}.`,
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
