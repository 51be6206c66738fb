// Draining, deactivating, reactivating and writing off agents.
import type { master } from '../../generated/types.js';
import { formatDuration } from '../../mesos/durations.js';
import { MesosError } from '../../mesos/errors.js';
import type { ActionInput } from '../../rpc/actions.js';
import { isLost, type AgentRecord } from '../cluster/records.js';
import type { Context } from '../context.js';
import { machineKey, machineOf } from '../views/asked-facts.js';
import { agentNames, chooseAgents, forEachAgent } from './agent-choice.js';
import { tasksByFramework, type ActionContext, type Handler } from './handler.js';

type Input = ActionInput<'agent'>;

const WORDS: Record<Input['operation'], { ask: string; done: string; effect: string }> = {
  drain: {
    ask: 'Drain',
    done: 'Draining',
    effect: 'Their tasks are killed, and they make no offers until they are reactivated.',
  },
  deactivate: {
    ask: 'Deactivate',
    done: 'Deactivated',
    effect: 'Their tasks keep running, but they make no offers until they are reactivated.',
  },
  reactivate: { ask: 'Reactivate', done: 'Reactivated', effect: 'They make offers again.' },
  gone: {
    ask: 'Mark as gone',
    done: 'Marked as gone:',
    effect: 'Their tasks are written off, and they can never come back under their ids.',
  },
};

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

async function resolve(context: Context, input: Input): Promise<AgentRecord[]> {
  const agents = await chooseAgents(context, input, input.operation === 'gone');
  if (input.operation !== 'drain') return agents;
  const scheduled = new Set(
    (await context.lists.facts.schedule()).flatMap((window) => window.machine_ids ?? []).map(machineKey),
  );
  const barred = agents.filter((agent) => scheduled.has(machineKey(machineOf(agent))));
  if (barred.length === 0) return agents;
  throw new MesosError(
    'refused',
    `Mesos refuses to drain an agent that is in the maintenance schedule: ${agentNames(barred)}. Take it out first, with 'mesos-ts maintenance cancel'.`,
  );
}

async function awaitDrained({ framework, signal, send }: ActionContext, agents: AgentRecord[]): Promise<void> {
  const total = agents.flatMap((agent) => framework.tasksOn(agent)).length;
  let told = -1;
  await framework.changes.until(() => {
    const left = agents.flatMap((agent) => framework.tasksOn(agent)).length;
    if (left !== told && total > 0) void send({ message: 'Draining', done: total - (told = left), total });
    return agents.every((agent) => agent.state !== 'draining');
  }, signal);
  const lost = agents.filter((agent) => isLost(agent.state));
  if (lost.length > 0) throw new MesosError('failed', `${agentNames(lost)} was lost before it had drained.`);
}

export const agent: Handler<'agent'> = {
  async plan(context, input) {
    const { framework } = context;
    const agents = await resolve(context, input);
    const { ask, effect } = WORDS[input.operation];
    const tasks = input.operation === 'reactivate' ? [] : agents.flatMap((each) => framework.tasksOn(each));
    const grace =
      input.maxGraceMs === undefined ? [] : [`No task gets more than ${formatDuration(input.maxGraceMs)} to stop.`];
    return {
      question: `${ask} ${agentNames(agents)}?`,
      details: [effect, ...grace, ...tasksByFramework(framework, tasks)],
      tasks,
      input: { ...input, agents: agents.map(({ id }) => id) },
    };
  },
  async run(context, input) {
    const { cluster } = context.framework;
    const agents = await resolve(context, input);
    await forEachAgent(context, agents, async (each) => {
      await cluster.operator.call(callFor(input, each));
      if (input.operation === 'gone') cluster.state.agents.markLost(each.id, 'gone', Date.now());
    });
    const waits = input.operation === 'drain' && input.wait === true;
    if (waits) await awaitDrained(context, agents);
    return {
      agent_ids: agents.map(({ id }) => id),
      message: `${waits ? 'Drained' : WORDS[input.operation].done} ${agentNames(agents)}.`,
    };
  },
};
