// Draining, deactivating, reactivating and writing off agents.
import { machineKey, machineOf } from '../../../cluster/master-answers.js';
import type { AgentRecord } from '../../../cluster/records.js';
import type { Framework } from '../../../framework/framework.js';
import type { master } from '../../../generated/types.js';
import { formatDuration } from '../../../mesos/durations.js';
import type { ActionInput, Progress } from '../../../rpc/actions.js';
import { MesosError } from '../../../util/errors.js';
import { listSome } from '../../../util/text.js';
import type { ApiRequest } from '../request.js';
import { agentName, agentNames, chooseAgents, forEachAgent } from './agent-choice.js';
import { tasksByFramework, type ActionRequest, type Handler } from './handler.js';
import { gapsInTaskList, tasksAtStake } from './task-list.js';

type Input = ActionInput<'agent'>;

const WRITTEN_OFF = { state: 'TASK_GONE_BY_OPERATOR', reason: 'REASON_AGENT_REMOVED_BY_OPERATOR' };

function wordsFor({ operation }: Input, agents: AgentRecord[]): { question: string; effect: string; done: string } {
  const names = agentNames(agents);
  return {
    drain: {
      question: `Drain ${names}?`,
      effect: 'Every task there is killed, and no new task starts there until you reactivate.',
      done: `Draining ${names}.`,
    },
    deactivate: {
      question: `Deactivate ${names}?`,
      effect: 'The tasks there keep running, but no new task starts there until you reactivate.',
      done: `Deactivated ${names}.`,
    },
    reactivate: {
      question: `Reactivate ${names}?`,
      effect: 'New tasks can start there again.',
      done: `Reactivated ${names}.`,
    },
    gone: {
      question: `Mark ${names} as gone?`,
      effect: 'Every task there ends for good. An agent that is marked as gone can only come back under a new id.',
      done: `Marked ${names} as gone.`,
    },
  }[operation];
}

function callFor({ operation, maxGraceMs }: Input, { id }: AgentRecord): master.Call {
  const target = { agent_id: { value: id } };
  const grace =
    maxGraceMs === undefined
      ? undefined
      : { seconds: Math.floor(maxGraceMs / 1000), nanos: Math.round((maxGraceMs % 1000) * 1e6) };
  const calls: Record<Input['operation'], master.Call> = {
    drain: { type: 'DRAIN_AGENT', drain_agent: { ...target, max_grace_period: grace } },
    deactivate: { type: 'DEACTIVATE_AGENT', deactivate_agent: target },
    reactivate: { type: 'REACTIVATE_AGENT', reactivate_agent: target },
    gone: { type: 'MARK_AGENT_GONE', mark_agent_gone: target },
  };
  return calls[operation];
}

async function resolve(request: ApiRequest, input: Input): Promise<AgentRecord[]> {
  const agents = await chooseAgents(request, input, input.operation === 'gone');
  if (input.operation !== 'drain') return agents;
  // The master checks this too, so a schedule that is closed to us need not stop a dry run.
  const windows = await request.framework.cluster.answers.schedule().catch(() => []);
  const scheduled = new Set(windows.flatMap((window) => window.machine_ids ?? []).map(machineKey));
  const barred = agents.filter((agent) => scheduled.has(machineKey(machineOf(agent))));
  if (barred.length === 0) return agents;
  throw new MesosError(
    'refused',
    `Mesos refuses to drain an agent that is in the maintenance schedule: ${agentNames(barred)}. Take it out first, with 'mesos-ts maintenance cancel'.`,
  );
}

/** Only the master's word counts as drained: it also waits for the tasks that we may not view. */
async function awaitDrained({ framework, signal, send }: ActionRequest, agents: AgentRecord[]): Promise<void> {
  const total = tasksAtStake(framework, agents).length;
  let told = '';
  await framework.changes.until(() => {
    const away = agents.filter(({ state }) => state === 'disconnected');
    const left = Math.min(total, tasksAtStake(framework, agents).length);
    const progress: Progress =
      away.length > 0
        ? { message: `Waiting for ${agentNames(away)} to reconnect` }
        : left > 0
          ? { message: 'Draining', done: total - left, total }
          : { message: 'Waiting for the master to confirm the drain' };
    const news = JSON.stringify(progress);
    if (news !== told) void send(progress);
    told = news;
    return agents.every(({ state }) => state !== 'draining' && state !== 'disconnected');
  }, signal);

  const undrained = agents.filter(({ state }) => state !== 'drained');
  if (undrained.length === 0) return;
  const fates = undrained.map((each) => `${agentName(each)} is ${each.state}`);
  const drained = agents.filter(({ state }) => state === 'drained');
  const rest = drained.length > 0 ? ` Drained ${agentNames(drained)}.` : '';
  throw new MesosError(
    'failed',
    `The drain was not seen to finish: ${listSome(fates, 8)}, so tasks may still run there.${rest}`,
  );
}

function noteGone({ cluster, state, store }: Framework, gone: AgentRecord): void {
  // The master ends the tasks that it knows of. On those of an agent that never came back, it stays silent for good.
  const unheardOf = gone.recovered ? [...(state.liveByAgent.get(gone.id) ?? [])] : [];
  cluster.state.agents.markLost(gone.id, 'gone', Date.now());
  for (const { id } of unheardOf) store.record({ kind: 'update', id, ...WRITTEN_OFF });
}

export const agent: Handler<'agent'> = {
  async plan(request, input) {
    const { framework } = request;
    const agents = await resolve(request, input);
    const { question, effect } = wordsFor(input, agents);
    const namesTasks = input.operation !== 'reactivate';
    const gaps = namesTasks ? await gapsInTaskList(request, agents) : [];
    const tasks = namesTasks ? tasksAtStake(framework, agents) : [];
    const grace =
      input.maxGraceMs === undefined ? [] : [`No task gets more than ${formatDuration(input.maxGraceMs)} to stop.`];
    return {
      question,
      details: [effect, ...grace, ...gaps, ...tasksByFramework(framework, tasks)],
      gaps,
      tasks,
      input: { ...input, agents: agents.map(({ id }) => id) },
    };
  },
  async run(request, input) {
    const { framework } = request;
    const { cluster } = framework;
    const agents = await resolve(request, input);
    await forEachAgent(request, agents, async (each) => {
      await cluster.operator.call(callFor(input, each));
      if (input.operation === 'gone') noteGone(framework, each);
      if (input.operation === 'drain') cluster.state.agents.markDraining(each, Date.now());
    });
    const waits = input.operation === 'drain' && input.wait === true;
    if (waits) await awaitDrained(request, agents);
    return {
      agent_ids: agents.map(({ id }) => id),
      message: waits ? `Drained ${agentNames(agents)}.` : wordsFor(input, agents).done,
    };
  },
};
