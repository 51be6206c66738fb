// The maintenance schedule, and machines going down and up.
import { isIPv4 } from 'node:net';
import type { MachineID, maintenance } from '../../generated/types.js';
import { badRequest } from '../http/server.js';
import { removeAgent } from './agent-departure.js';
import { rescindAllOn, sameMachine, unavailabilityOf } from './offers.js';
import type { Agent, Master } from './state.js';

const named = (machine: MachineID): string => `Machine '${JSON.stringify(machine)}'`;

const isAmong = (machines: MachineID[], machine: MachineID): boolean =>
  machines.some((other) => sameMachine(other, machine));

const machinesIn = (windows: maintenance.Window[]): MachineID[] =>
  windows.flatMap(({ machine_ids = [] }) => machine_ids);

const agentsOn = (master: Master, machines: MachineID[]): Agent[] =>
  [...master.agents.values()].filter(({ machine }) => isAmong(machines, machine));

function checkMachines(machines: MachineID[]): void {
  for (const [index, machine] of machines.entries()) {
    if (!machine.hostname && !machine.ip) throw badRequest("Both 'hostname' and 'ip' for a machine are empty");
    if (machine.ip && !isIPv4(machine.ip)) throw badRequest(`Failed to parse IPv4: ${machine.ip}`);
    if (isAmong(machines.slice(0, index), machine))
      throw badRequest(`${named(machine)} appears more than once in the schedule`);
  }
}

export function updateSchedule(master: Master, { windows = [] }: maintenance.Schedule): void {
  const { registry } = master;
  for (const { machine_ids, unavailability } of windows) {
    if (!machine_ids?.length) throw badRequest('List of machines in the maintenance window is empty');
    if ((unavailability.duration?.nanoseconds ?? 0n) < 0n) throw badRequest("Unavailability 'duration' is negative");
  }
  checkMachines(machinesIn(windows));
  const leftOut = registry.down.find((machine) => !isAmong(machinesIn(windows), machine));
  if (leftOut) throw badRequest(`${named(leftOut)} is deactivated and cannot be removed from the schedule`);

  registry.windows = windows;
  // Mesos starts afresh with every agent, whether or not its window has changed.
  for (const agent of master.agents.values()) {
    rescindAllOn(master, agent);
    agent.inverseAnswers.clear();
  }
  for (const framework of master.frameworks.values()) framework.inverseFilters.clear();
  master.allocator.now();
}

function requireMode(master: Master, machines: MachineID[], mode: 'DRAINING' | 'DOWN'): void {
  if (machines.length === 0) throw badRequest('List of machines is empty');
  checkMachines(machines);
  for (const machine of machines) {
    if (!unavailabilityOf(master, machine)) throw badRequest(`${named(machine)} is not part of a maintenance schedule`);
    if (isAmong(master.registry.down, machine) === (mode === 'DOWN')) continue;
    throw badRequest(
      `${named(machine)} is not in ${mode} mode and cannot be brought ${mode === 'DOWN' ? 'up' : 'down'}`,
    );
  }
}

export function startMaintenance(master: Master, machines: MachineID[] = []): void {
  requireMode(master, machines, 'DRAINING');
  master.registry.down.push(...machines);
  for (const { id } of agentsOn(master, machines)) removeAgent(master, id, "Operator initiated 'Machine DOWN'");
}

export function stopMaintenance(master: Master, machines: MachineID[] = []): void {
  requireMode(master, machines, 'DOWN');
  const { registry } = master;
  const others = (list: MachineID[] = []): MachineID[] => list.filter((machine) => !isAmong(machines, machine));
  registry.down = others(registry.down);
  registry.windows = registry.windows
    .map((window) => ({ ...window, machine_ids: others(window.machine_ids) }))
    .filter(({ machine_ids }) => machine_ids.length > 0);
  for (const machine of machines) master.machines.maintenanceEnded(machine);
}

export function maintenanceStatus(master: Master): maintenance.ClusterStatus {
  const { windows, down } = master.registry;
  const draining_machines = machinesIn(windows)
    .filter((machine) => !isAmong(down, machine))
    .map((id) => ({
      id,
      statuses: agentsOn(master, [id]).flatMap(({ inverseAnswers }) => [...inverseAnswers.values()]),
    }));
  return { draining_machines, down_machines: down };
}
