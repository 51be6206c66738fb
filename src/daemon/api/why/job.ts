// Why a job of ours waits, does not work yet, or failed.
import type { Framework } from '../../../framework/framework.js';
import { reasonsToWait } from '../../../framework/jobs/wait-reason.js';
import { isService, type Job, type OwnTask } from '../../../framework/state/state.js';
import { EVICTED } from '../../../framework/subscription.js';
import { amountsOf, countsOf, remediesOf, roomIn } from '../../../framework/waits/wording.js';
import { count, listSome, shellQuote } from '../../../util/text.js';
import type { Reason } from '../../../views/reasons.js';
import { stderrOf, withoutStop, type Answer, type WhyRequest } from './answer.js';
import { groupedFailures, hasFailed, isStarting, latestOf } from './endings.js';

/** What keeps every job from offers. */
export function standstill({
  state,
  subscription,
}: Framework): { reason: Reason; remedy: string | undefined } | undefined {
  if (subscription.phase === 'connected') return undefined;
  const isTrying = !state.evicted && subscription.phase !== 'idle';
  const error = subscription.error ? ` ${subscription.error.message}` : '';
  const message = state.evicted ? EVICTED : `The framework is not subscribed, so it gets no offers.${error}`;
  return { reason: { kind: 'disconnected', message }, remedy: isTrying ? 'mesos-ts doctor' : 'mesos-ts start' };
}

function failedTasksOf({ state }: Framework, job: Job): OwnTask[] {
  return [...state.tasks.values()].filter((task) => task.job === job && hasFailed(task));
}

const howManyAreUp = ({ up, instances }: Job): string =>
  `${up} of ${count(instances.length, 'instance')} ${up === 1 || instances.length === 1 ? 'is' : 'are'} up`;

/** For a service of which "waits" would say too little. */
function serviceSummary(job: Job): string | undefined {
  const say = (words: string): string => `${job.spec.id} ${words}: ${howManyAreUp(job)}.`;
  if (job.rollout?.stoppedBy) return say('has a rollout that failed');
  if (job.looping.size > 0) return say('is in a crash loop');
  return job.rollout ? say('is being rolled out') : undefined;
}

async function explainWaiting(request: WhyRequest, job: Job): Promise<Answer> {
  const { framework, quick } = request;
  const { cluster, surveys, state } = framework;
  const name = job.spec.id;
  const found = cluster.loaded ? await surveys.of(job, await surveys.capacity(quick)) : undefined;
  const stopped = standstill(framework);
  const seen = framework.launcher.waitReason(job);
  const told = seen ? reasonsToWait(seen) : [];
  const holds = framework.holdsOf(job);
  const wanted = framework.placementWanted(job)?.instances ?? 0;
  // Offers may show what the cluster's state hides from us.
  const ofRoom = found?.reasons.length ? found.reasons : seen?.kind === 'no_fit' ? told : [];
  const isFirst = ({ kind }: Reason): boolean => kind === 'rollout' || kind === 'crash_loop';
  const reasons = [
    ...(stopped ? [stopped.reason] : []),
    ...(seen?.kind === 'paused' || seen?.kind === 'refused' ? told : []),
    ...holds.filter(isFirst),
    ...ofRoom,
    ...holds.filter((hold) => !isFirst(hold)),
  ];

  const some = (instances: number): string =>
    job.instances.length === 1 ? 'its instance' : `${instances} of ${count(job.instances.length, 'instance')}`;
  const needs =
    found && amountsOf(found.survey.needs)
      ? ` (${job.instances.length === 1 ? 'it' : 'each'} needs ${amountsOf(found.survey.needs)})`
      : '';
  const summary =
    ofRoom.length > 0
      ? `${name} waits: ${some(wanted)} ${wanted === 1 ? 'has' : 'have'} no place${needs}.`
      : reasons.length > 0
        ? `${name} waits: ${job.queue.size > 0 ? `${some(job.queue.size)} cannot start yet` : 'it cannot go on yet'}.`
        : `${name} waits for the master's next offers${found ? `: ${roomIn(found.survey)}` : ''}.`;
  const remedies = [stopped?.remedy, state.paused ? 'mesos-ts revive' : undefined].filter((each) => each !== undefined);
  return {
    summary: serviceSummary(job) ?? summary,
    reasons,
    agents: found?.reasons.length ? countsOf(found.survey) : null,
    remedies: remedies.length > 0 || !found ? remedies : remediesOf(found.survey, wanted, cluster.state.frameworkName),
    missing: found ? cluster.holdings.gaps : [],
  };
}

/** The job's tasks that are launched but do no work, and the command that says more of the first of them. */
function ailments({ live, doubtful }: Job): Required<Pick<Answer, 'reasons' | 'remedies'>> {
  const inSight = [...live].filter((task) => !doubtful.has(task) && !task.kill);
  const groups = [
    { kind: 'agent_lost', tasks: [...doubtful], words: 'The master has lost sight of' },
    {
      kind: 'health_check',
      tasks: inSight.filter(({ healthy }) => healthy === false),
      words: 'The health check fails for',
    },
    { kind: 'staging', tasks: inSight.filter(isStarting), words: 'Launched, but not yet running:' },
  ] as const;
  const found = groups.filter(({ tasks }) => tasks.length > 0);
  const first = found[0]?.tasks[0];
  return {
    reasons: found.map(({ kind, tasks, words }) => ({
      kind,
      message: `${words} ${listSome(tasks.map(({ name }) => name))}.`,
    })),
    remedies: first ? [`mesos-ts why ${shellQuote(first.id)}`] : [],
  };
}

function settledSummary(framework: Framework, job: Job): string {
  const { name, state, running, finished, failed, unreachable, restarts } = framework.jobRow(job);
  const starting = [...job.live].filter(
    (task) => task.mainId === undefined && !task.replaced && isStarting(task),
  ).length;
  const verb = state !== 'running' ? state : starting > 0 && starting >= running ? 'is starting' : 'runs';
  if (isService(job) && state === 'running')
    return `${name} ${verb}: ${howManyAreUp(job)}${restarts > 0 ? `, after ${count(restarts, 'restart')}` : ''}.`;
  const tally = Object.entries({ running: running - starting, starting, unreachable, finished, failed })
    .filter(([, number]) => number > 0)
    .map(([word, number], at) => `${at === 0 ? count(number, 'instance') : number} ${word}`);
  return `${name} ${verb}: ${tally.join(', ') || 'no instance is wanted'}.`;
}

function explainSettled(framework: Framework, job: Job): Answer {
  const name = job.spec.id;
  if (job.cancelled) return { summary: `${name} was cancelled${job.failure ? `: ${withoutStop(job.failure)}` : ''}.` };
  const { reasons, remedies } = ailments(job);
  const retry = job.counts.failed > 0 ? [`mesos-ts retry ${shellQuote(name)}`] : [];
  return { summary: settledSummary(framework, job), reasons, remedies: [...retry, ...remedies] };
}

export async function explainJob(request: WhyRequest, job: Job): Promise<Answer> {
  const { framework } = request;
  const waits = !job.cancelled && (job.queue.size > 0 || framework.holdsOf(job).length > 0);
  const answer = waits ? await explainWaiting(request, job) : explainSettled(framework, job);
  // Failures that a retry has mended are no longer anybody's question.
  const isMended = job.counts.failed === 0 && job.recovering.size === 0 && !answer.reasons?.length;
  const failed = job.cancelled || isMended ? [] : failedTasksOf(framework, job);
  if (failed.length === 0) return answer;
  const output = await stderrOf(request, latestOf(failed));
  return {
    ...answer,
    ...output,
    reasons: [...(answer.reasons ?? []), ...groupedFailures(framework, failed, false)],
    missing: [...(answer.missing ?? []), ...(output.missing ?? [])],
  };
}
