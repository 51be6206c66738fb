// What the operator stream does not keep current, and is therefore asked for when somebody looks.
import { isoTime } from '../../../cluster/event-log.js';
import type { AgentRecord } from '../../../cluster/records.js';
import type { Framework } from '../../../framework/framework.js';
import { timeOrNull } from '../../../framework/rows.js';
import type { maintenance, MachineID, master } from '../../../generated/types.js';
import { fromNanoseconds } from '../../../mesos/durations.js';
import { reservedRole, scalarOf } from '../../../mesos/resources.js';
import type { ExecutorRow, MaintenanceRow, VolumeRow } from '../../../views/rows.js';
import { everyTask } from './large-views.js';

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

  constructor(private readonly framework: Framework) {}

  async executors(everyFramework: boolean, quick: boolean): Promise<ExecutorRow[]> {
    const { framework } = this;
    const { agents, frameworkName } = framework.cluster.state;
    const rows = new Map<string, ExecutorRow>();
    const rowOf = (frameworkId: string, agentId: string, id: string): ExecutorRow => {
      const key = `${frameworkId}/${agentId}/${id}`;
      const hostname = agents.byId.get(agentId)?.hostname ?? null;
      const row = rows.get(key) ?? {
        id,
        name: null,
        agent_id: agentId,
        hostname,
        framework_id: frameworkId,
        framework: frameworkName(frameworkId),
        tasks: 0,
      };
      rows.set(key, row);
      return row;
    };
    // Only the master knows of an executor that has no task just now.
    const listed = (await this.ask('GET_EXECUTORS', quick).catch(() => undefined))?.get_executors?.executors ?? [];
    for (const { executor_info: info, agent_id: agent } of listed)
      rowOf(info.framework_id?.value ?? '', agent.value, info.executor_id.value).name = info.name ?? null;
    for (const task of everyTask(framework))
      if (!task.ended) rowOf(task.frameworkId, task.agentId, task.executorId ?? task.id).tasks++;
    return [...rows.values()].filter((row) => everyFramework || row.framework_id === framework.state.frameworkId);
  }

  async schedule(quick = false): Promise<maintenance.Window[]> {
    return (await this.ask('GET_MAINTENANCE_SCHEDULE', quick))?.get_maintenance_schedule?.schedule.windows ?? [];
  }

  /** The agents' windows are a nicety, so a failure to get them is passed over. */
  async markMaintenance(quick: boolean): Promise<void> {
    if (quick && Date.now() - this.markedAt < MARKS_GOOD_FOR_MS) return;
    this.markedAt = Date.now();
    await this.maintenance(quick).catch(() => {});
  }

  /** Also marks the agents that have a window. */
  async maintenance(quick: boolean): Promise<MaintenanceRow[]> {
    const windows = await this.schedule(quick);
    const agents = [...this.framework.cluster.state.agents.byId.values()];
    for (const agent of agents) agent.maintenanceAt = undefined;
    if (windows.length === 0) return [];
    const down = new Set(
      (await this.ask('GET_MAINTENANCE_STATUS', quick))?.get_maintenance_status?.status.down_machines?.map(machineKey),
    );
    const byMachine = new Map(agents.map((agent) => [machineKey(machineOf(agent)), agent]));
    return windows.flatMap(({ machine_ids: machines = [], unavailability: { start, duration } }) =>
      machines.map((machine): MaintenanceRow => {
        const agent = byMachine.get(machineKey(machine));
        if (agent) agent.maintenanceAt = fromNanoseconds(start);
        return {
          hostname: machine.hostname ?? null,
          ip: machine.ip ?? null,
          agent_id: agent?.id ?? null,
          state: down.has(machineKey(machine)) ? 'down' : 'scheduled',
          starts_at: isoTime(fromNanoseconds(start)),
          ends_at: timeOrNull(duration && fromNanoseconds(start) + fromNanoseconds(duration)),
        };
      }),
    );
  }

  async volumes(quick: boolean): Promise<VolumeRow[]> {
    const { gauges, state } = this.framework.cluster;
    if (!quick) await gauges.refresh(true);
    return [...state.agents.byId.values()].flatMap(({ id, hostname, resources }) =>
      resources.flatMap((resource) => {
        const volume = resource.disk?.persistence;
        return volume
          ? {
              id: volume.id,
              agent_id: id,
              hostname: hostname ?? null,
              role: reservedRole(resource),
              size: scalarOf(resource),
            }
          : [];
      }),
    );
  }

  /** `quick` answers with what it has, and asks in the background if that is old. */
  private async ask(type: master.Call.Type, quick: boolean): Promise<master.Response | undefined> {
    const kept = this.answers.get(type) ?? { askedAt: 0 };
    this.answers.set(type, kept);
    if (quick && Date.now() - kept.askedAt < GOOD_FOR_MS) return kept.response;
    kept.askedAt = Date.now();
    const asking = this.framework.cluster.operator.call({ type }).then((response) => (kept.response = response));
    if (!quick) return asking;
    asking.then(
      () => this.framework.changes.notify(),
      () => {},
    );
    return kept.response;
  }
}
