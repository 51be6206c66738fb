// What the operator stream does not keep current, and is therefore asked for when somebody looks.
import { OperatorClient } from '../client/operator-client.js';
import type { MachineID, maintenance, master } from '../generated/types.js';
import { fromNanoseconds } from '../mesos/durations.js';
import { Changes } from '../util/changes.js';
import { isoTime, timeOrNull } from '../util/time.js';
import type { MaintenanceRow } from '../views/maintenance.js';
import { Agents } from './agents.js';
import type { AgentRecord } from './records.js';

const GOOD_FOR_MS = 30_000;
const MARKS_GOOD_FOR_MS = 2000;

const ipOf = (agent: AgentRecord): string | undefined => /@\[?(.+?)\]?:\d+$/.exec(agent.pid ?? '')?.[1];

/** Mesos knows a machine by its hostname in lower case and its address, both of which must match. */
export const machineOf = (agent: AgentRecord): MachineID => ({
  hostname: agent.hostname?.toLowerCase(),
  ip: ipOf(agent),
});

export const machineKey = ({ hostname = '', ip = '' }: MachineID): string => `${hostname.toLowerCase()} ${ip}`;

export class MasterAnswers {
  private readonly answers = new Map<master.Call.Type, { askedAt: number; response?: master.Response }>();

  private markedAt = 0;

  constructor(
    private readonly operator: Pick<OperatorClient, 'call'>,
    private readonly agents: Agents,
    private readonly changes: Changes,
  ) {}

  async schedule(quick = false): Promise<maintenance.Window[]> {
    return (await this.ask('GET_MAINTENANCE_SCHEDULE', quick))?.get_maintenance_schedule?.schedule.windows ?? [];
  }

  /** The agents' windows are a nicety, so a failure to get them is passed over. */
  async markMaintenance(quick: boolean): Promise<void> {
    if (quick && Date.now() - this.markedAt < MARKS_GOOD_FOR_MS) return;
    this.markedAt = Date.now();
    await this.schedule(quick).then(
      (windows) => this.mark(windows),
      () => {},
    );
  }

  /** Also marks the agents that have a window. */
  async maintenance(quick: boolean): Promise<MaintenanceRow[]> {
    const windows = await this.schedule(quick);
    const byMachine = this.mark(windows);
    if (windows.length === 0) return [];
    const down = new Set(
      (await this.ask('GET_MAINTENANCE_STATUS', quick))?.get_maintenance_status?.status.down_machines?.map(machineKey),
    );
    return windows.flatMap(({ machine_ids: machines = [], unavailability: { start, duration } }) =>
      machines.map((machine): MaintenanceRow => ({
        hostname: machine.hostname ?? null,
        ip: machine.ip ?? null,
        agent_id: byMachine.get(machineKey(machine))?.id ?? null,
        state: down.has(machineKey(machine)) ? 'down' : 'scheduled',
        starts_at: isoTime(fromNanoseconds(start)),
        ends_at: timeOrNull(duration && fromNanoseconds(start) + fromNanoseconds(duration)),
      })),
    );
  }

  /** Gives the agents that have a window, by their machines. */
  private mark(windows: maintenance.Window[]): Map<string, AgentRecord> {
    const machines = windows.flatMap(({ machine_ids: ids = [], unavailability: { start } }) =>
      ids.map((id) => ({ id, start: fromNanoseconds(start) })),
    );
    const hostnames = new Set(machines.map(({ id }) => id.hostname?.toLowerCase() ?? ''));
    const byMachine = new Map<string, AgentRecord>();
    for (const agent of this.agents.byId.values()) {
      agent.maintenanceAt = undefined;
      if (hostnames.has(agent.hostname?.toLowerCase() ?? '')) byMachine.set(machineKey(machineOf(agent)), agent);
    }
    for (const { id, start } of machines) {
      const agent = byMachine.get(machineKey(id));
      if (agent) agent.maintenanceAt = start;
    }
    return byMachine;
  }

  /** `quick` answers with what it has, and asks in the background if that is old. */
  async ask(type: master.Call.Type, quick: boolean): Promise<master.Response | undefined> {
    const kept = this.answers.get(type) ?? { askedAt: 0 };
    this.answers.set(type, kept);
    if (quick && Date.now() - kept.askedAt < GOOD_FOR_MS) return kept.response;
    kept.askedAt = Date.now();
    const asking = this.operator.call({ type }).then((response) => (kept.response = response));
    if (!quick) return asking;
    asking.then(
      () => this.changes.notify(),
      () => {},
    );
    return kept.response;
  }
}
