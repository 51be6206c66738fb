// Why a task ended, or what holds it up.
import { isPresumedLost, type TaskRecord } from '../../../cluster/task-record.js';
import type { Framework } from '../../../framework/framework.js';
import { isOwn, jobNameOf } from '../../../framework/state/state.js';
import { isDoubtfulState, shortState } from '../../../mesos/task-states.js';
import { messageOf } from '../../../util/errors.js';
import { count, listSome, shellQuote } from '../../../util/text.js';
import type { Reason } from '../../../views/reasons.js';
import { stageOnAgent, type AgentStage } from '../agent-tasks.js';
import { agentHistory, stateReason } from './agent-state.js';
import { ago, since, stderrOf, withoutStop, type Answer, type WhyRequest } from './answer.js';
import { endOf, hasFailed, isStarting, neverRan } from './endings.js';

/** How near in time something must be to have to do with a task's end. */
const AROUND_MS = 120_000;

const STAGES: Record<AgentStage, string> = {
  pending: 'holds it as pending: it has not yet authorized it and made its sandbox',
  queued: 'holds it as queued: its executor has not registered, as while files or an image are fetched',
  launched: 'has passed it to its executor, which has not yet reported that it runs',
  terminated: 'says that it has ended, and waits for its framework to acknowledge that',
  completed: 'says that it has ended',
};

const hostOf = (framework: Framework, task: TaskRecord): string => framework.hostnameOf(task) ?? task.agentId;

/** Failures on the same agent at about the same time, other than the task's own earlier attempts. */
function neighbours(framework: Framework, task: TaskRecord, at: number): Reason[] {
  const isItself = ({ name, frameworkId }: TaskRecord): boolean =>
    name === task.name && frameworkId === task.frameworkId;
  const others = framework.cluster.state
    .allTasks()
    .filter((other) => other.agentId === task.agentId && hasFailed(other))
    .filter((other) => !isItself(other) && Math.abs((other.updatedAt ?? 0) - at) <= AROUND_MS);
  if (others.length === 0) return [];
  const names = listSome([...new Set(others.map(({ name }) => name))], 3);
  const message = `${count(others.length, 'other task')} failed on ${hostOf(framework, task)} within two minutes of it: ${names}.`;
  return [{ kind: 'agent_state', message }];
}

async function explainEnded(request: WhyRequest, task: TaskRecord): Promise<Answer> {
  const { framework } = request;
  const { kind, words } = endOf(task);
  const at = task.updatedAt;
  const summary = `${task.name} ${words} on ${hostOf(framework, task)}${ago(at)}.`;
  const said = task.message ?? task.reason;
  const reasons: Reason[] = [
    { kind, message: said ? `Mesos said: ${withoutStop(said)}.` : `It ${words}, and Mesos said no more.` },
    ...(at === undefined || task.state === 'TASK_FINISHED'
      ? []
      : [...agentHistory(framework, task.agentId, at - AROUND_MS, at + AROUND_MS), ...neighbours(framework, task, at)]),
  ];
  // The master refuses such a task before it has a sandbox.
  const hasSandbox = !neverRan(task) || task.state === 'TASK_FAILED';
  const job = isOwn(task) && hasFailed(task) ? jobNameOf(task) : undefined;
  return {
    summary,
    reasons,
    ...(hasSandbox && (await stderrOf(request, task))),
    remedies: job === undefined ? [] : [`mesos-ts why ${shellQuote(job)}`],
  };
}

async function explainStarting(request: WhyRequest, task: TaskRecord): Promise<Answer> {
  const host = hostOf(request.framework, task);
  const time = task.createdAt === undefined ? '' : ` for ${since(task.createdAt)}`;
  const summary = `${task.name} has been ${shortState(task.state)} on ${host}${time}.`;
  try {
    const stage = await stageOnAgent(request, task);
    const message = `The agent ${stage ? STAGES[stage] : 'does not list it, so the launch may not have reached it'}.`;
    const output = stage && stage !== 'pending' && (await stderrOf(request, task, true));
    return { summary, reasons: [{ kind: 'staging', message }], ...output };
  } catch (error) {
    request.signal.throwIfAborted();
    const reasons: Reason[] = [{ kind: 'staging', message: 'Its executor has not yet reported that it runs.' }];
    return { summary, reasons, missing: [`What the agent does with it is not known. ${messageOf(error)}`] };
  }
}

function troubles(task: TaskRecord): Reason[] {
  const reasons: Reason[] = [];
  if (task.state === 'TASK_KILLING' || task.kill)
    reasons.push({ kind: 'killing', message: 'It is being killed, and has its grace period to stop in.' });
  if (task.healthy === false) reasons.push({ kind: 'health_check', message: 'Its health check fails.' });
  return reasons;
}

async function explainLive(request: WhyRequest, task: TaskRecord): Promise<Answer> {
  const host = hostOf(request.framework, task);
  if (isDoubtfulState(task.state)) {
    const told = isPresumedLost(task) ? `${task.message}.` : `The master lost sight of it${ago(task.updatedAt)}.`;
    const kill = task.kill ? ' Its kill is stored, and is sent if it does.' : '';
    return {
      summary: `${task.name} is ${shortState(task.state)} on ${host}.`,
      reasons: [{ kind: 'agent_lost', message: `${told} It may still run, and come back.${kill}` }],
    };
  }
  if (isStarting(task)) return explainStarting(request, task);
  const reasons = troubles(task);
  const began = task.createdAt === undefined ? '' : `, and started${ago(task.createdAt)}`;
  const summary = `${task.name} ${task.healthy ? 'is healthy' : 'runs'} on ${host}${began}.`;
  return { summary, reasons, ...(reasons.length > 0 && (await stderrOf(request, task, task.healthy === false))) };
}

export async function explainTask(request: WhyRequest, task: TaskRecord): Promise<Answer> {
  if (task.ended) return explainEnded(request, task);
  const { framework } = request;
  const answer = await explainLive(request, task);
  const agent = framework.cluster.state.agents.byId.get(task.agentId);
  const ofAgent = agent && agent.state !== 'deactivated' ? stateReason(agent) : undefined;
  return { ...answer, reasons: [...(answer.reasons ?? []), ...(ofAgent ? [ofAgent] : [])] };
}
