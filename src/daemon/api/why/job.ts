// Why a job of ours waits or failed, and whether a task that does not exist yet could start.
import type { Framework } from '../../../framework/framework.js';
import { reasonsToWait } from '../../../framework/jobs/wait-reason.js';
import { checkPlaceable } from '../../../framework/placement/place.js';
import type { Job, OwnTask } from '../../../framework/state/state.js';
import { EVICTED } from '../../../framework/subscription.js';
import { survey, type Survey } from '../../../framework/waits/survey.js';
import { agentName, amountsOf, reasonsOf, remediesOf } from '../../../framework/waits/wording.js';
import { checkJob } from '../../../job/check.js';
import type { JobSpec } from '../../../job/spec.js';
import { count, listSome, shellQuote } from '../../../util/text.js';
import type { Reason } from '../../../views/reasons.js';
import { needCluster } from '../request.js';
import { stderrOf, withoutStop, type Answer, type WhyRequest } from './answer.js';
import { groupedFailures, hasFailed, latestOf } from './endings.js';

const countsOf = ({ total, fitting }: Survey): Answer['agents'] => ({ total, fitting: fitting.length });

const roomIn = ({ total, fitting }: Survey): string =>
  `${fitting.length} of ${count(total, 'agent')} ${fitting.length === 1 ? 'has' : 'have'} room (${listSome(fitting.map(agentName), 3)})`;

export async function explainRequest(request: WhyRequest, spec: JobSpec, role: string | undefined): Promise<Answer> {
  const { framework, quick } = request;
  checkJob(spec);
  checkPlaceable(spec);
  await needCluster(request);
  // A few offers say nothing of the rest of the cluster.
  if (!framework.cluster.loaded && framework.cluster.error) throw framework.cluster.error;
  const capacity = await framework.surveys.capacity(quick, role);
  const found = await survey(capacity, { spec, instances: 1, now: Date.now() });
  const reasons = reasonsOf(found, capacity);
  const task = `A task of ${amountsOf(found.needs) || 'that kind'} in the role ${capacity.roles.join(' or ')}`;
  return {
    summary: reasons.length > 0 ? `${task} would wait.` : `${task} could start: ${roomIn(found)}.`,
    reasons,
    agents: countsOf(found),
    remedies: remediesOf(found, 1),
    missing: framework.cluster.holdings.gaps,
  };
}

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
    summary,
    reasons,
    agents: found?.reasons.length ? countsOf(found.survey) : null,
    remedies: remedies.length > 0 || !found ? remedies : remediesOf(found.survey, wanted),
    missing: found ? cluster.holdings.gaps : [],
  };
}

function explainSettled(framework: Framework, job: Job): Answer {
  const { name, state, instances, running, finished, failed, unreachable, failure } = framework.jobRow(job);
  if (state === 'cancelled') return { summary: `${name} was cancelled${failure ? `: ${withoutStop(failure)}` : ''}.` };
  const counts = Object.entries({ running, unreachable, finished, failed }).filter(([, number]) => number > 0);
  const tally = counts.map(([word, number]) => `${number} ${word}`).join(', ') || 'none is wanted';
  const lost: Reason = {
    kind: 'agent_lost',
    message: `The master has lost sight of ${listSome([...job.doubtful].map((task) => task.name))}.`,
  };
  return {
    summary: `${name} ${state === 'running' ? 'runs' : state}: of ${count(instances, 'instance')}, ${tally}.`,
    reasons: unreachable > 0 ? [lost] : [],
    remedies: failed > 0 ? [`mesos-ts retry ${shellQuote(name)}`] : [],
  };
}

export async function explainJob(request: WhyRequest, job: Job): Promise<Answer> {
  const { framework } = request;
  const waits = !job.cancelled && (job.queue.size > 0 || framework.holdsOf(job).length > 0);
  const answer = waits ? await explainWaiting(request, job) : explainSettled(framework, job);
  // Failures that a retry has mended are no longer anybody's question.
  const isMended = job.counts.failed === 0 && !answer.reasons?.length;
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
