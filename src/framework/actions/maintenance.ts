// The maintenance schedule. Mesos takes only a whole one, so each change keeps the other machines' windows.
import type { MachineID, maintenance as wire, master } from '../../generated/types.js';
import { formatDuration, toNanoseconds } from '../../mesos/durations.js';
import { abortError, invalid, MesosError } from '../../mesos/errors.js';
import { listSome } from '../../mesos/text.js';
import type { ActionInput } from '../../rpc/actions.js';
import type { AgentRecord } from '../cluster/records.js';
import { needCluster, type Context } from '../context.js';
import { machineKey, machineOf } from '../views/asked-facts.js';
import { chooseAgents } from './agent-choice.js';
import { tasksByFramework, type ActionContext, type Handler } from './handler.js';

type Input = ActionInput<'maintenance'>;

interface Chosen {
  machines: MachineID[];
  agents: AgentRecord[];
  windows: wire.Window[];
  /** As the user would name them again. */
  names: string[];
}

const machineName = ({ hostname, ip }: MachineID): string => hostname ?? ip ?? '';

async function resolve(context: Context, input: Input): Promise<Chosen> {
  await needCluster(context);
  const windows = await context.lists.facts.schedule();
  const scheduled = windows.flatMap((window) => window.machine_ids ?? []);
  // A machine that is down has no agent, so only the schedule still knows its name.
  const inSchedule = (name: string): MachineID[] =>
    context.names.matchAgent(name)
      ? []
      : scheduled.filter((machine) => machineName(machine).toLowerCase() === name.toLowerCase());
  const agentless = (input.agents ?? []).filter((name) => inSchedule(name).length > 0);
  const rest = input.agents?.filter((name) => !agentless.includes(name));
  const agents =
    agentless.length > 0 && rest?.length === 0
      ? []
      : await chooseAgents(context, { agents: rest, filter: input.filter }, input.operation !== 'schedule');
  const machines = [
    ...new Map(
      [...agents.map(machineOf), ...agentless.flatMap(inSchedule)].map((machine) => [machineKey(machine), machine]),
    ).values(),
  ];

  const known = new Set(scheduled.map(machineKey));
  const missing = input.operation === 'schedule' ? [] : machines.filter((machine) => !known.has(machineKey(machine)));
  if (missing.length > 0) {
    throw new MesosError(
      'refused',
      `${listSome(missing.map(machineName))} is not in the maintenance schedule. 'mesos-ts maintenance list' shows it.`,
    );
  }
  if (input.operation === 'schedule' && input.inMs === undefined)
    throw invalid('Say when the maintenance begins, with --in.');
  return { machines, agents, windows, names: [...agents.map(({ id }) => id), ...agentless] };
}

function callFor({ operation, inMs = 0, forMs }: Input, { machines, windows }: Chosen): master.Call {
  if (operation === 'down') return { type: 'START_MAINTENANCE', start_maintenance: { machines } };
  if (operation === 'up') return { type: 'STOP_MAINTENANCE', stop_maintenance: { machines } };
  const chosen = new Set(machines.map(machineKey));
  const kept: wire.Window[] = windows
    .map((window) => ({
      ...window,
      machine_ids: window.machine_ids?.filter((machine) => !chosen.has(machineKey(machine))),
    }))
    .filter((window) => window.machine_ids?.length);
  const unavailability = {
    start: toNanoseconds(Date.now() + inMs),
    duration: forMs === undefined ? undefined : toNanoseconds(forMs),
  };
  if (operation === 'schedule') kept.push({ machine_ids: machines, unavailability });
  return { type: 'UPDATE_MAINTENANCE_SCHEDULE', update_maintenance_schedule: { schedule: { windows: kept } } };
}

function wordsFor(
  { operation, inMs = 0, forMs }: Input,
  { machines }: Chosen,
): { question: string; effect: string; done: string } {
  const names = listSome(machines.map(machineName), 8);
  const when = `in ${formatDuration(inMs)}${forMs === undefined ? '' : `, for ${formatDuration(forMs)}`}`;
  return {
    schedule: {
      question: `Schedule maintenance of ${names} ${when}?`,
      effect: 'Frameworks are asked to leave. Nothing is killed yet.',
      done: `Scheduled maintenance of ${names} ${when}.`,
    },
    cancel: {
      question: `Cancel the maintenance of ${names}?`,
      effect: 'Other machines keep their windows.',
      done: `Cancelled the maintenance of ${names}.`,
    },
    down: {
      question: `Take ${names} down?`,
      effect: 'Their agents are shut down, and their tasks are lost for good.',
      done: `Took ${names} down.`,
    },
    up: {
      question: `Bring ${names} back up?`,
      effect: 'They leave the schedule, and their agents may register again.',
      done: `Brought ${names} up.`,
    },
  }[operation];
}

async function change(context: ActionContext, input: Input): Promise<{ message: string }> {
  const { cluster, preemptions } = context.framework;
  const chosen = await resolve(context, input);
  // A command that gave up while it waited its turn has said that it failed.
  if (context.signal.aborted) throw abortError(context.signal);
  await cluster.operator.call(callFor(input, chosen));
  if (input.operation !== 'down')
    preemptions.cancel(
      chosen.agents.map(({ id }) => id),
      input.operation === 'schedule',
    );
  await cluster.gauges.refresh(true);
  await context.lists.facts.markMaintenance(false);
  return { message: wordsFor(input, chosen).done };
}

/** Each change reads the whole schedule and writes it back, so two at once would lose one's windows. */
let lastChange: Promise<unknown> = Promise.resolve();

export const maintenance: Handler<'maintenance'> = {
  async plan(context, input) {
    const { framework } = context;
    const chosen = await resolve(context, input);
    const { question, effect } = wordsFor(input, chosen);
    const keys = new Set(chosen.machines.map(machineKey));
    // Several agents may share a machine, and all of them go down with it.
    const affected = [...framework.cluster.state.agents.byId.values()].filter((agent) =>
      keys.has(machineKey(machineOf(agent))),
    );
    const tasks =
      input.operation === 'schedule' || input.operation === 'down'
        ? affected.flatMap((agent) => framework.tasksOn(agent))
        : [];
    return {
      question,
      details: [effect, ...tasksByFramework(framework, tasks)],
      tasks,
      input: { ...input, agents: chosen.names },
    };
  },
  run(context, input) {
    const changed = lastChange.then(() => change(context, input));
    lastChange = changed.catch(() => {});
    return changed;
  },
};
