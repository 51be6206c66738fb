// Neither stream tells when an agent's process dies, but the master's gauges do at once.
// So they are polled, and the agents are listed only when one moves.
import type { OperatorClient } from '../../client/operator-client.js';
import { sleep } from '../../mesos/async.js';
import { isRecord } from '../../mesos/json.js';
import type { Changes } from '../changes.js';
import type { ClusterState } from './cluster-state.js';

const MIN_INTERVAL_MS = 2000;
const CALL_TIMEOUT_MS = 30_000;
/** A look is followed by a rest this many times as long, so that we never take more than 5% of a master's time. */
export const REST_FACTOR = 20;
/** Up to this size, listing the agents for a command costs less than a stale answer. */
const SMALL_CLUSTER = 1000;
const GAUGES = ['connected', 'disconnected', 'active', 'inactive', 'unreachable'].map(
  (name) => `master/slaves_${name}`,
);

export class AgentWatch {
  /** How many agents the master counts as unreachable. */
  unreachable: number | undefined;
  private gauges: string | undefined;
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
    const metrics = await this.operator.getJson('/metrics/snapshot', { signal }).catch(() => undefined);
    const values = GAUGES.map((name) => (isRecord(metrics) ? Number(metrics[name]) : NaN));
    const unreachable = Number.isNaN(values.at(-1)) ? undefined : values.at(-1);
    if (unreachable !== this.unreachable) this.changes.notify();
    this.unreachable = unreachable;
    // The master keeps count of the unreachable agents, so with none there, ours must be gone for good.
    if (unreachable === 0 && values[0] === agents.count - agents.disconnected.size) {
      for (const { id, state } of lostBefore) if (state === 'unreachable') agents.markLost(id, 'gone', undefined);
    }

    const gauges = values.join();
    // The first look follows a whole state, which only agents that are not active could have outdated.
    const moved = this.gauges === undefined ? values[3] !== 0 : gauges !== this.gauges;
    if (moved || listAnyway || unreachable === undefined || agents.draining.size > 0) await this.listAgents(signal);
    this.gauges = gauges;
  }

  private async listAgents(signal: AbortSignal): Promise<void> {
    const { agents } = this.cluster;
    const before = new Map([...agents.byId.values()].map((agent) => [agent.id, agent.state]));
    const listed = (await this.operator.call({ type: 'GET_AGENTS' }, { signal }))?.get_agents;
    if (!listed) return;
    const now = Date.now();
    // What the streams have told since the question was asked is newer than its answer.
    const overtaken = (id: string): boolean => agents.byId.get(id)?.state !== before.get(id);
    const present = new Set([...agents.byId.keys()].filter(overtaken));
    for (const agent of listed.agents ?? [])
      if (!present.has(agent.agent_info.id?.value ?? '')) present.add(agents.put(agent, now).id);
    for (const { id } of listed.recovered_agents ?? []) present.add(id?.value ?? '');
    this.cluster.markUnlistedLost(present, now);
    this.changes.notify();
  }
}
