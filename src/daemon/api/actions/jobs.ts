// Submitting jobs.
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Framework } from '../../../framework/framework.js';
import { checkDependencies } from '../../../framework/jobs/dependencies.js';
import { changesFor, submissionOf, tasksEndedBy, type Submission } from '../../../framework/jobs/submission.js';
import { jobHasEnded, MAX_UNFINISHED_INSTANCES, unfinishedOf } from '../../../framework/state/jobs.js';
import { isService, type Job, type OwnTask } from '../../../framework/state/state.js';
import { foreignRolesWarning } from '../../../job/resource-roles.js';
import type { JobSpec } from '../../../job/spec.js';
import type { ActionInput } from '../../../rpc/actions.js';
import { invalid } from '../../../util/errors.js';
import { count, listSome } from '../../../util/text.js';
import { needScheduler } from '../request.js';
import { tasksByFramework, type Handler } from './handler.js';
import { checkSubmittable } from './one-off.js';

const JOBS_PER_TURN = 200;
/** Past this many jobs, one sentence counts them. */
const MOST_SENTENCES = 20;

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

const stepsOf = ({ state }: Framework, { jobs, replace = false }: ActionInput<'dryRun'>): Submission[] =>
  jobs.map((spec) => submissionOf(state.jobsByName.get(spec.id), spec, replace));

export function checkRoom({ state }: Framework, added: number): void {
  const total = state.unfinishedInstances + added;
  if (added <= 0 || total <= MAX_UNFINISHED_INSTANCES) return;
  const [would, most] = [total, MAX_UNFINISHED_INSTANCES].map((number) => number.toLocaleString('en'));
  throw invalid(
    `That would make ${would} unfinished instances, and a framework may have ${most}. Nothing was changed. Ask for fewer now, and for the rest once these have finished.`,
  );
}

/** To forget `--service` once must not kill every task of a service. */
function checkStaysService({ spec, existing, step }: Submission): void {
  if (!existing || !isService(existing) || isService({ spec }) || (step !== 'replace' && step !== 'refuse')) return;
  throw invalid(
    `${spec.id} runs as a service, and in this file it is none. Add --service to keep it one. To run it only to its end, cancel it first. Nothing was submitted.`,
  );
}

/** Every job is judged before any is stored, so that a refusal submits nothing. */
export function checkedSteps(framework: Framework, input: ActionInput<'dryRun'>): Submission[] {
  checkDependencies(input.jobs, framework.state.jobsByName, input.afterAt);
  const steps = stepsOf(framework, input);
  steps.forEach(checkStaysService);
  const growth = steps.map(({ spec, existing, step }) =>
    step === 'keep' ? 0 : spec.instances - (existing ? unfinishedOf(existing) : 0),
  );
  checkRoom(
    framework,
    growth.reduce((sum, change) => sum + change, 0),
  );
  return steps;
}

export const differs = (spec: JobSpec): string =>
  `The job ${spec.id} is live, and this file differs from it. Add --replace to ${isService({ spec }) ? 'replace its tasks' : 'kill its tasks and start over'}, or change the id.`;

export function unchanged(job: Job): string {
  const stopped = job.rollout?.stoppedBy ? ', and its rollout has stopped: --replace tries it again' : '';
  return `${job.spec.id} is unchanged${jobHasEnded(job) ? ', and has ended: --replace runs it again' : stopped}.`;
}

export const andKill = (tasks: OwnTask[]): string =>
  tasks.length > 0 ? `, and kill ${count(tasks.length, 'task')}` : '';

/** For before it is carried out. */
function describe({ spec, existing, step, revision }: Submission): string {
  const size = count(spec.instances, 'instance');
  if (!existing || step === 'submit') return `Submitted ${spec.id}, with ${size}.`;
  if (step === 'keep') return unchanged(existing);
  if (step === 'replace') return `Replaced ${spec.id}, with ${size}.`;
  if (revision === existing.rollout?.from) return `Taking ${spec.id} back to its earlier version, with ${size}.`;
  const rolls = revision !== existing.revision || existing.rollout !== undefined;
  return rolls
    ? `Rolling out ${spec.id}, with ${size}.`
    : `Updated ${spec.id}, with ${size}. Its tasks need no replacing.`;
}

export const submit: Handler<'submit'> = {
  async plan({ framework }, input) {
    const replacing = checkedSteps(framework, input).filter(({ step }) => step === 'replace' || step === 'revise');
    await checkAll(input.jobs);
    const tasks = replacing.flatMap((each) => tasksEndedBy(each, each.spec.instances));
    const [verb, specs] =
      replacing.length > 0 ? ['Replace', replacing.map(({ spec }) => spec)] : ['Submit', input.jobs];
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
    for (const spec of specs) {
      const message = foreignRolesWarning(spec, store.settings.roles);
      if (message) await request.send({ message, warning: true });
    }
    const steps = checkedSteps(framework, input);
    const refused = steps.find(({ step }) => step === 'refuse');
    if (refused) throw invalid(differs(refused.spec));
    const agents = framework.cluster.state.agents.byId;
    const done = steps.map((submission) => {
      const line = describe(submission);
      for (const change of changesFor(submission, { agents, executorUri })) store.record(change);
      return { job: state.jobsByName.get(submission.spec.id) ?? (submission.existing as Job), line };
    });
    const kept = steps.filter(({ step }) => step === 'keep').length;
    const message =
      done.length > MOST_SENTENCES
        ? `Submitted ${count(done.length - kept, 'job')}${kept > 0 ? `, and left ${kept} unchanged` : ''}.`
        : done.map(({ line }) => line).join(' ');
    return { jobs: done.map(({ job }) => framework.jobRow(job)), message };
  },
};
