// What containers really use. Only their agents know, so a bounded number of those is asked, while someone looks.
import { AgentClient, agentUrl } from '../client/agent-client.js';
import type { MasterConnection } from '../client/connection.js';
import type { ResourceStatistics } from '../generated/types.js';
import { sleep } from '../util/async.js';
import type { Changes } from '../util/changes.js';
import { messageOf } from '../util/errors.js';
import { PacedLook } from './paced-look.js';
import { isLost, type AgentRecord } from './records.js';

export const MAX_MEASURED_AGENTS = 250;
const AGENTS_AT_ONCE = 16;
const APART_MS = 1000;
const AGENT_PATIENCE_MS = 3000;
/** Once a round has taken this long, it asks no more agents. */
const ROUND_MS = 6000;
/** The UI shows a measurement for this long at most. */
const GOOD_FOR_MS = 30_000;

/** Each is null where the agent's isolators do not report it. */
export interface ContainerUse {
  cpus: number | null;
  memBytes: number | null;
  memLimitBytes: number | null;
  /** Of the cpu scheduler's periods between the two readings. */
  periods: number | null;
  throttledPeriods: number | null;
}

/** An agent's containers by `containerKey`, or why it gave none. */
type Answer<Value> = Map<string, Value> | { problem: string };

/** By agent. */
export type Measurement = ReadonlyMap<string, Answer<ContainerUse>>;

/** The containers of a group's tasks are nested in their executor's, and only that one has figures. */
export const containerKey = (frameworkId: string, executorId: string): string => `${frameworkId}/${executorId}`;

const cpuSeconds = ({
  cpus_user_time_secs: user,
  cpus_system_time_secs: system,
}: ResourceStatistics): number | undefined => (user === undefined ? system : user + (system ?? 0));

/** A counter that fell belongs to a new container of the same executor. */
const rise = (before: number | undefined, after: number | undefined): number | null =>
  before === undefined || after === undefined || after < before ? null : after - before;

export function useBetween(first: ResourceStatistics | undefined, second: ResourceStatistics): ContainerUse {
  const seconds = rise(first?.timestamp, second.timestamp);
  const cpu = rise(first && cpuSeconds(first), cpuSeconds(second));
  return {
    cpus: seconds && cpu !== null ? cpu / seconds : null,
    memBytes: second.mem_rss_bytes ?? second.mem_total_bytes ?? null,
    memLimitBytes: second.mem_limit_bytes ?? null,
    periods: rise(first?.cpus_nr_periods, second.cpus_nr_periods),
    throttledPeriods: rise(first?.cpus_nr_throttled, second.cpus_nr_throttled),
  };
}

async function readAgent(connection: MasterConnection, agent: AgentRecord): Promise<Answer<ResourceStatistics>> {
  if (isLost(agent.state)) return { problem: `It is ${agent.state}.` };
  if (!agent.pid) return { problem: 'Its address is not known.' };
  const signal = AbortSignal.timeout(AGENT_PATIENCE_MS);
  try {
    const client = new AgentClient(connection, agentUrl(connection, agent.pid, agent.hostname, agent.id));
    const reply = await client.call({ type: 'GET_CONTAINERS', get_containers: {} }, { signal });
    return new Map(
      (reply?.get_containers?.containers ?? []).flatMap(({ framework_id, executor_id, resource_statistics }) =>
        framework_id && executor_id && resource_statistics
          ? [[containerKey(framework_id.value, executor_id.value), resource_statistics] as const]
          : [],
      ),
    );
  } catch (error) {
    return { problem: signal.aborted ? `It did not answer within ${AGENT_PATIENCE_MS / 1000} s.` : messageOf(error) };
  }
}

export class UsageWatch {
  private latest: Measurement = new Map();
  private wanted: (() => Promise<Measurement>) | undefined;
  private lastRound: Promise<unknown> = Promise.resolve();
  private readonly background: PacedLook;

  constructor(changes: Changes) {
    const look = async (): Promise<void> => {
      this.latest = (await this.wanted?.()) ?? this.latest;
    };
    this.background = new PacedLook(look, 2, changes);
  }

  /** From two readings a second apart. `quick` gives the last measurement, which may be of other agents. */
  async measure(connection: MasterConnection, agents: AgentRecord[], quick: boolean): Promise<Measurement> {
    if (!quick) return this.readTwice(connection, agents);
    this.wanted = () => this.readTwice(connection, agents);
    await this.background.refresh(true);
    return Date.now() - this.background.lookedAt < GOOD_FOR_MS ? this.latest : new Map();
  }

  private async readTwice(connection: MasterConnection, agents: AgentRecord[]): Promise<Measurement> {
    if (agents.length === 0) return new Map();
    const first = await this.round(connection, agents);
    const answering = agents.filter(({ id }) => first.get(id) instanceof Map);
    if (answering.length > 0) await sleep(APART_MS);
    const second = await this.round(connection, answering);
    return new Map(
      [...first].map(([id, before]): [string, Answer<ContainerUse>] => {
        if (!(before instanceof Map)) return [id, before];
        const after = second.get(id) ?? before;
        if (!(after instanceof Map)) return [id, after];
        return [id, new Map([...after].map(([key, statistics]) => [key, useBetween(before.get(key), statistics)]))];
      }),
    );
  }

  /** Rounds go one at a time, so that the bound holds however many clients look. */
  private round(connection: MasterConnection, agents: AgentRecord[]): Promise<Map<string, Answer<ResourceStatistics>>> {
    const round = this.lastRound.then(async () => {
      const answers = new Map<string, Answer<ResourceStatistics>>();
      const [queue, deadline] = [agents.values(), Date.now() + ROUND_MS];
      const work = async (): Promise<void> => {
        for (const agent of queue) {
          const late = Date.now() > deadline && { problem: 'The agents before it took too long.' };
          answers.set(agent.id, late || (await readAgent(connection, agent)));
        }
      };
      await Promise.all(Array.from({ length: AGENTS_AT_ONCE }, work));
      return answers;
    });
    this.lastRound = round;
    return round;
  }
}
