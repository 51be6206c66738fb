// No stream tells when an agent's process dies or a scheduler disconnects, but the master's gauges do at once.
// So they are polled, and agents or frameworks are listed only when one moves.
import type { OperatorClient } from '../client/operator-client.js';
import type { master } from '../generated/types.js';
import { sleep } from '../util/async.js';
import type { Changes } from '../util/changes.js';
import type { ClusterState } from './cluster-state.js';
import { readMetrics, type Metrics } from './metrics.js';
import { forgetAllocated } from './records.js';

const MIN_INTERVAL_MS = 2000;
const CALL_TIMEOUT_MS = 30_000;
/** A look is followed by a rest this many times as long, so that we never take more than 5% of a master's time. */
export const REST_FACTOR = 20;
/** Up to this size, listing the agents for a command costs less than a stale answer. */
export const SMALL_CLUSTER = 1000;
const FRAMEWORK_GAUGES = ['connected', 'disconnected', 'active'].map((name) => `master/frameworks_${name}`);
const AGENT_GAUGES = ['connected', 'disconnected', 'active', 'inactive', 'unreachable'].map(
  (name) => `master/slaves_${name}`,
);

export class GaugeWatch {
  /** How many agents the master counts as unreachable. */
  unreachable: number | undefined;
  /** As of the last look. */
  metrics: Metrics | undefined;
  private agentGauges: string | undefined;
  private frameworkGauges: string | undefined;
  private lastLook: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly operator: OperatorClient,
    private readonly cluster: ClusterState,
    private readonly changes: Changes,
  ) {}

  /** Looks for as long as `signal` allows, but only while `wanted`. */
  async run(wanted: () => boolean, signal: AbortSignal): Promise<void> {
    for (let took = 0; !signal.aborted;) {
      const started = Date.now();
      if (wanted()) await this.look(false);
      took = Date.now() - started;
      await sleep(Math.max(MIN_INTERVAL_MS, Math.min(took * REST_FACTOR, 60_000)), signal).catch(() => {});
    }
  }

  /** For a command that is about to show agents, or has just changed one. */
  refresh(force = false): Promise<void> {
    return this.look(force || this.cluster.agents.count <= SMALL_CLUSTER);
  }

  /** For what must not act on an old belief about who is connected. */
  async listFrameworks(signal?: AbortSignal): Promise<master.Response.GetFrameworks.Framework[]> {
    const listed = (await this.operator.list('GET_FRAMEWORKS', { signal })).get_frameworks?.frameworks ?? [];
    for (const { framework_info: info, connected, active } of listed) {
      const framework = this.cluster.frameworks.get(info.id?.value ?? '');
      if (framework?.removed === false) Object.assign(framework, { connected, active });
    }
    this.changes.notify();
    return listed;
  }

  /** Looks go one at a time, so that an older answer never overwrites a newer one. A failed look waits for the next. */
  private look(listAnyway: boolean): Promise<void> {
    const look = this.lastLook.then(() => this.compare(listAnyway)).catch(() => {});
    this.lastLook = look;
    return look;
  }

  private async compare(listAnyway: boolean): Promise<void> {
    const { agents } = this.cluster;
    const lostBefore = [...agents.lost];
    const signal = AbortSignal.timeout(CALL_TIMEOUT_MS);
    const metrics = (this.metrics = await readMetrics(this.operator, signal));
    const read = (names: string[]): number[] => names.map((name) => metrics?.get(name) ?? NaN);
    const values = read(AGENT_GAUGES);
    const [connected, , , inactive, counted] = values;
    const unreachable = Number.isNaN(counted) ? undefined : counted;
    const allAccountedFor = connected === agents.count - new Set([...agents.disconnected, ...agents.awaited]).size;
    if (unreachable !== this.unreachable) this.changes.notify();
    this.unreachable = unreachable;
    // The master keeps count of the unreachable agents, so with none there, ours must be gone for good.
    if (unreachable === 0 && allAccountedFor) {
      for (const { id, state } of lostBefore) if (state === 'unreachable') agents.markLost(id, 'gone', undefined);
    }

    const gauges = values.join();
    // The first look has no earlier one to differ from, only the state that was just read.
    const moved = this.agentGauges === undefined ? inactive !== 0 || !allAccountedFor : gauges !== this.agentGauges;
    // A drain's end, and what an executor takes, show in no gauge and no event.
    const unseen =
      agents.draining.size > 0 ||
      (agents.count <= SMALL_CLUSTER && Date.now() - this.cluster.executorsChangedAt < 2 * MIN_INTERVAL_MS);
    if (moved || listAnyway || unseen || unreachable === undefined) await this.listAgents(signal);
    this.agentGauges = gauges;

    const frameworkGauges = read(FRAMEWORK_GAUGES).join();
    if (frameworkGauges !== this.frameworkGauges) await this.listFrameworks(signal);
    this.frameworkGauges = frameworkGauges;
  }

  private async listAgents(signal: AbortSignal): Promise<void> {
    const { agents } = this.cluster;
    const before = new Map(
      [...agents.byId.values()].map((agent) => [agent.id, { state: agent.state, tasks: agent.tasks }]),
    );
    const listed = (await this.operator.list('GET_AGENTS', { signal })).get_agents;
    if (!listed) return;
    const now = Date.now();
    // What the streams have told since the question was asked is newer than its answer.
    const overtaken = (id: string): boolean => agents.byId.get(id)?.state !== before.get(id)?.state;
    const present = new Set([...agents.byId.keys()].filter(overtaken));
    for (const each of listed.agents ?? []) {
      if (present.has(each.agent_info.id?.value ?? '')) continue;
      const agent = agents.put(each, now);
      if (agent.tasks !== before.get(agent.id)?.tasks) forgetAllocated(agent);
      present.add(agent.id);
    }
    for (const info of listed.recovered_agents ?? [])
      if (!present.has(info.id?.value ?? '')) present.add(agents.putRecovered(info, now).id);
    this.cluster.markUnlistedLost(present, now);
    this.changes.notify();
  }
}
