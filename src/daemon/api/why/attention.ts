// What needs attention in the whole cluster: agents that are lost, tasks that failed lately, and what still waits.
import type { TaskRecord } from '../../../cluster/task-record.js';
import type { Framework } from '../../../framework/framework.js';
import { reasonsToWait } from '../../../framework/jobs/wait-reason.js';
import type { Job } from '../../../framework/state/state.js';
import { agentName } from '../../../framework/waits/wording.js';
import { filterSliced } from '../../../util/sliced.js';
import { count, listSome } from '../../../util/text.js';
import { lossSubject } from '../../../views/losses.js';
import type { Reason } from '../../../views/reasons.js';
import { lossRows } from '../lists/sources.js';
import { needFrameworkOrCluster } from '../request.js';
import { ago, type Answer, type WhyRequest } from './answer.js';
import { groupedFailures, hasFailed, isStarting } from './endings.js';
import { absence, heldOffers } from './framework.js';
import { standstill } from './job.js';

const RECENT_MS = 3_600_000;
/** A start or an offer that takes less than this is nobody's concern. */
const OVERLONG_MS = 60_000;
const FIRST_OFFERS_MS = 5000;
const MOST_OF_A_KIND = 5;

interface Concern {
  /** For the summary. */
  headline: string;
  reasons: Reason[];
  /** The command that lists them all. */
  list: string;
}

function lostAgents(framework: Framework): Concern {
  const isRecent = (time: string | null): boolean => time !== null && Date.now() - Date.parse(time) < RECENT_MS;
  const losses = lossRows(framework).filter(({ state, lost_at }) =>
    state === 'gone' ? isRecent(lost_at) : state !== 'back',
  );
  const reasons = losses.map((loss): Reason => {
    const agents = loss.count - loss.agents.filter(({ back }) => back).length;
    const tasks = loss.task_count > 0 ? `, with ${count(loss.task_count, 'task')}` : '';
    const lost = `${lossSubject(loss)} ${loss.count === 1 ? 'was' : 'were'} lost${ago(loss.lost_at ? Date.parse(loss.lost_at) : undefined)}${tasks}`;
    const still =
      agents < loss.count ? `${agents} of them ${agents === 1 ? 'is' : 'are'} still` : agents === 1 ? 'is' : 'are';
    return { kind: 'agent_state', agents, message: `${lost}, and ${still} ${loss.state}.` };
  });
  const total = reasons.reduce((sum, { agents = 0 }) => sum + agents, 0);
  return { headline: `${count(total, 'agent')} lost`, reasons, list: 'losses' };
}

function failures(framework: Framework, tasks: TaskRecord[]): Concern {
  const failed = tasks.filter(({ ended }) => ended);
  return {
    headline: `${count(failed.length, 'task')} failed in the last hour`,
    reasons: groupedFailures(framework, failed, true),
    list: 'tasks -A --all',
  };
}

function slowStarts(framework: Framework, tasks: TaskRecord[]): Concern {
  const slow = tasks.filter(({ ended }) => !ended);
  const names = slow.slice(0, 3).map((task) => `${task.name} of ${framework.frameworkNameOf(task)}`);
  const more = slow.length > names.length ? ` and ${slow.length - names.length} more` : '';
  return {
    headline: `${count(slow.length, 'task')} slow to start`,
    reasons:
      slow.length > 0 ? [{ kind: 'staging', message: `Not started after a minute: ${names.join(', ')}${more}.` }] : [],
    list: 'tasks -A --filter state:staging,starting',
  };
}

const isTroubled = (job: Job): boolean =>
  !job.cancelled && (job.looping.size > 0 || job.rollout?.stoppedBy !== undefined);

function troubledServices(framework: Framework): Concern {
  const reasons = [...framework.state.jobs.values()].filter(isTroubled).flatMap((job): Reason[] => {
    const reason = framework.holdsOf(job).find(({ kind }) => kind === 'crash_loop' || kind === 'rollout');
    return reason ? [{ kind: reason.kind, message: `${job.spec.id}: ${reason.message}` }] : [];
  });
  return { headline: `${count(reasons.length, 'service')} in trouble`, reasons, list: 'jobs' };
}

/** What is left when no cause shows, as where ACLs hide who has the offers. */
const unanswered = ({ submittedAt }: Job): Reason | undefined =>
  Date.now() - submittedAt > FIRST_OFFERS_MS ? { kind: 'no_offer', message: 'No offer has come for it.' } : undefined;

function waitingJobs(framework: Framework): Concern {
  const stopped = standstill(framework)?.reason;
  const reasons = [...framework.state.jobs.values()].flatMap((job): Reason[] => {
    if (job.cancelled || isTroubled(job)) return [];
    const waiting = framework.waitReason(job);
    const surveyed = waiting?.kind === 'no_fit' ? framework.surveys.decidingReason(job) : undefined;
    const reason = waiting && (stopped ?? surveyed ?? reasonsToWait(waiting)[0] ?? unanswered(job));
    return reason ? [{ kind: reason.kind, message: `${job.spec.id} waits. ${reason.message}` }] : [];
  });
  return { headline: `${count(reasons.length, 'job')} waiting`, reasons, list: 'jobs' };
}

function drains(framework: Framework): Concern {
  const reasons = [...framework.cluster.state.agents.draining].map((agent): Reason => {
    const tasks = framework.tasksOn(agent).map(({ name }) => name);
    const waits = tasks.length > 0 ? `, and waits for ${listSome(tasks, 3)}` : '';
    return { kind: 'agent_state', agents: 1, message: `${agentName(agent)} is draining${waits}.` };
  });
  return { headline: `${count(reasons.length, 'agent')} draining`, reasons, list: 'agents --filter state:draining' };
}

function frameworks({ cluster, state }: Framework): Concern[] {
  const others = [...cluster.state.frameworks.values()].filter(
    ({ id, removed }) => !removed && id !== state.frameworkId,
  );
  const nameOf = cluster.state.frameworkName;
  const absent = others
    .filter(({ connected, tasks }) => !connected && [...tasks.values()].some(({ ended }) => !ended))
    .flatMap((each) => absence(each, nameOf(each.id)));
  const sitting = others
    .filter(({ id }) => cluster.holdings.offersOf(id).some(({ firstSeenAt }) => Date.now() - firstSeenAt > OVERLONG_MS))
    .flatMap((each) => heldOffers(cluster, each, nameOf(each.id)));
  return [
    { headline: `${count(absent.length, 'framework')} disconnected`, reasons: absent, list: 'frameworks' },
    { headline: `${count(sitting.length, 'framework')} sitting on offers`, reasons: sitting, list: 'offers -A' },
  ];
}

/** Our own records reach further back than the master's, and know more. */
function noteworthyTasks({ cluster, state }: Framework): Promise<TaskRecord[]> {
  const now = Date.now();
  const theirs = cluster.state.allTasks();
  return filterSliced<TaskRecord>([...state.tasks.values(), ...theirs], (task) => {
    const isNoteworthy = task.ended
      ? now - (task.updatedAt ?? 0) < RECENT_MS && hasFailed(task)
      : isStarting(task) && now - (task.createdAt ?? now) > OVERLONG_MS;
    const own = isNoteworthy ? state.tasks.get(task.id) : undefined;
    return isNoteworthy && (own === task || own?.frameworkId !== task.frameworkId);
  });
}

function firstFew({ reasons, list }: Concern): Reason[] {
  const [next, ...later] = reasons.slice(MOST_OF_A_KIND);
  if (!next || later.length === 0) return reasons;
  const message = `There are ${later.length + 1} more of that sort. 'mesos-ts ${list}' lists them.`;
  return [...reasons.slice(0, MOST_OF_A_KIND), { kind: next.kind, message }];
}

export async function explainCluster(request: WhyRequest): Promise<Answer> {
  const { framework, quick } = request;
  const { cluster } = framework;
  if (!quick) await needFrameworkOrCluster(request);
  if (cluster.loaded)
    await Promise.all([cluster.holdings.refreshOffers(quick), quick ? undefined : framework.surveys.refresh()]);
  const tasks = await noteworthyTasks(framework);
  const concerns = [
    lostAgents(framework),
    troubledServices(framework),
    failures(framework, tasks),
    waitingJobs(framework),
    slowStarts(framework, tasks),
    drains(framework),
    ...frameworks(framework),
  ].filter(({ reasons }) => reasons.length > 0);
  const calm = cluster.phase === 'live' ? 'Nothing needs attention.' : 'Nothing that we can see needs attention.';
  return {
    summary: concerns.length > 0 ? `${concerns.map(({ headline }) => headline).join(', ')}.` : calm,
    reasons: concerns.flatMap(firstFew),
    missing: cluster.loaded ? cluster.holdings.gapsInOffers : [],
  };
}
