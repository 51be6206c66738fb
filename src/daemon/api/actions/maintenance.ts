// The maintenance schedule. Mesos takes only a whole one, so each change keeps the other machines' windows.
import { machineKey, machineOf } from '../../../cluster/master-answers.js';
import type { AgentRecord } from '../../../cluster/records.js';
import type { MachineID, maintenance as wire, master } from '../../../generated/types.js';
import { formatDuration, toNanoseconds } from '../../../mesos/durations.js';
import type { ActionInput } from '../../../rpc/actions.js';
import { abortError, invalid, MesosError } from '../../../util/errors.js';
import { listSome } from '../../../util/text.js';
import { needCluster, type ApiRequest } from '../request.js';
import { agentNames, chooseAgents } from './agent-choice.js';
import { tasksByFramework, type ActionRequest, type Handler } from './handler.js';
import { gapsInTaskList, tasksAtStake } from './task-list.js';

type Input = ActionInput<'maintenance'>;

interface Chosen {
  machines: MachineID[];
  agents: AgentRecord[];
  windows: wire.Window[];
  /** As the user would name them again. */
  names: string[];
}

const machineName = ({ hostname, ip }: MachineID): string => hostname ?? ip ?? '';

async function resolve(request: ApiRequest, input: Input): Promise<Chosen> {
  await needCluster(request);
  const windows = await request.framework.cluster.answers.schedule();
  const scheduled = windows.flatMap((window) => window.machine_ids ?? []);
  // A machine that is down has no agent, so only the schedule still knows its name.
  // The same goes for the address of an agent that has not come back after a failover.
  const isLocated = (name: string): boolean =>
    request.names.matchAgent(name) !== undefined && request.names.agent(name).pid !== undefined;
  const inSchedule = (name: string): MachineID[] =>
    isLocated(name) ? [] : scheduled.filter((machine) => machineName(machine).toLowerCase() === name.toLowerCase());
  const agentless = (input.agents ?? []).filter((name) => inSchedule(name).length > 0);
  const rest = input.agents?.filter((name) => !agentless.includes(name));
  const agents =
    agentless.length > 0 && rest?.length === 0
      ? []
      : await chooseAgents(request, { agents: rest, filter: input.filter }, input.operation !== 'schedule');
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
      `${listSome(missing.map(machineName))} ${missing.length === 1 ? 'is' : 'are'} not in the maintenance schedule. 'mesos-ts maintenance schedule' adds a machine to it.`,
    );
  }
  const unlocated = agents.filter(({ pid }) => pid === undefined);
  if (input.operation === 'schedule' && unlocated.length > 0) {
    throw new MesosError(
      'refused',
      `Maintenance is scheduled by a machine's address, and the master has none for ${agentNames(unlocated)}. Try again once 'mesos-ts agents' shows it as active.`,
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
      effect: 'Frameworks are asked to move their tasks away. Nothing is killed yet.',
      done: `Scheduled maintenance of ${names} ${when}.`,
    },
    cancel: {
      question: `Cancel the maintenance of ${names}?`,
      effect: 'Other machines keep their windows.',
      done: `Cancelled the maintenance of ${names}.`,
    },
    down: {
      question: `Take ${names} down?`,
      effect: 'Every agent there is shut down, and every task there ends for good.',
      done: `Took ${names} down.`,
    },
    up: {
      question: `Bring ${names} back up?`,
      effect: 'The maintenance ends and leaves the schedule. Agents there may register again.',
      done: `Brought ${names} back up.`,
    },
  }[operation];
}

async function change(request: ActionRequest, input: Input): Promise<{ message: string }> {
  const { cluster, preemptions } = request.framework;
  const chosen = await resolve(request, input);
  // A command that gave up while it waited its turn has said that it failed.
  if (request.signal.aborted) throw abortError(request.signal);
  await cluster.operator.call(callFor(input, chosen));
  if (input.operation !== 'down')
    preemptions.cancel(
      chosen.agents.map(({ id }) => id),
      input.operation === 'schedule',
    );
  await cluster.gauges.refresh(true);
  await request.framework.cluster.answers.markMaintenance(false);
  return { message: wordsFor(input, chosen).done };
}

/** Each change reads the whole schedule and writes it back, so two at once would lose one's windows. */
let lastChange: Promise<unknown> = Promise.resolve();

export const maintenance: Handler<'maintenance'> = {
  async plan(request, input) {
    const { framework } = request;
    const chosen = await resolve(request, input);
    const { question, effect } = wordsFor(input, chosen);
    const keys = new Set(chosen.machines.map(machineKey));
    // Several agents may share a machine, and all of them go down with it.
    const hostnames = new Set(chosen.machines.map(({ hostname }) => hostname?.toLowerCase()));
    const affected = [...framework.cluster.state.agents.byId.values()].filter((agent) => {
      const machine = machineOf(agent);
      return machine.ip === undefined ? hostnames.has(machine.hostname) : keys.has(machineKey(machine));
    });
    const namesTasks = input.operation === 'schedule' || input.operation === 'down';
    const gaps = namesTasks ? await gapsInTaskList(request, affected) : [];
    const tasks = namesTasks ? tasksAtStake(framework, affected) : [];
    return {
      question,
      details: [effect, ...gaps, ...tasksByFramework(framework, tasks)],
      gaps,
      tasks,
      input: { ...input, agents: chosen.names },
    };
  },
  run(request, input) {
    const changed = lastChange.then(() => change(request, input));
    lastChange = changed.catch(() => {});
    return changed;
  },
};
