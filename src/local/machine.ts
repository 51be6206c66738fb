// One pretended machine: a hostname, a port, the agent on it, and what can go wrong with it.
import { join } from 'node:path';
import type { LocalAgent } from '../system/local-control.js';
import { deferred, sleep, type Deferred } from '../util/async.js';
import { invalid } from '../util/errors.js';
import { Agent } from './agent/agent.js';
import type { Executor } from './agent/executor.js';
import type { Processes } from './agent/processes.js';
import { agentRoutes } from './agent/routes.js';
import type { LoopbackServer } from './http/server.js';
import { admitAgent } from './master/agent-arrival.js';
import { disconnectAgent, markUnreachable } from './master/agent-departure.js';
import type { Master } from './master/state.js';
import { frameworkIdOf } from './messages.js';
import type { Credential, Settings } from './settings.js';

const RACKS = 3;
const POLL_MS = 20;

/** What the machines of a cluster share. */
export interface Host {
  readonly settings: Settings;
  readonly credential: Credential | undefined;
  readonly folder: string;
  readonly processes: Processes;
  readonly taskPath: string;
  /** During a failover, the master that has stopped. */
  readonly master: Master;
}

export class Machine {
  readonly hostname: string;
  agent: Agent;
  private condition: 'up' | 'restarting' | 'down' = 'down';
  private partition: Deferred<void> | undefined;
  private connection = new AbortController();
  private ending: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly host: Host,
    private readonly index: number,
    private readonly server: LoopbackServer,
  ) {
    this.hostname = `a${index + 1}`;
    this.agent = this.newAgent();
    this.boot();
  }

  get status(): LocalAgent {
    const { id } = this.agent;
    const { deactivated } = this.host.master.registry;
    const linked = deactivated.has(id) ? 'deactivated' : 'active';
    const reached = this.partition ? 'unreachable' : this.agent.link ? linked : 'disconnected';
    return { id, hostname: this.hostname, state: this.condition === 'down' ? 'down' : reached };
  }

  /** Registers with the leading master, if the agent can reach one. */
  join(): void {
    const { agent, host } = this;
    if (this.condition !== 'up' || this.partition || host.master.stopped) return;
    this.leave();
    this.connection = new AbortController();
    const link = admitAgent(host.master, agent.registration(), agent, this.connection.signal);
    if (link) agent.connect(link);
    else this.shutDown();
  }

  /** Drops the connection to the master, with whatever is on its way. */
  leave(): void {
    this.connection.abort();
    this.agent.link = undefined;
  }

  lose(): void {
    this.requireRunning();
    if (this.partition) return;
    this.partition = deferred();
    this.leave();
    markUnreachable(this.host.master, this.agent.id);
  }

  /** Ends a partition. An agent that was shut down starts again, under a new id. */
  restore(): void {
    this.partition?.resolve();
    this.partition = undefined;
    if (this.condition === 'down') {
      this.agent = this.newAgent();
      this.boot();
    } else if (!this.agent.link) {
      this.join();
    }
  }

  async restart(outage: () => Promise<unknown>): Promise<void> {
    this.requireRunning();
    if (this.condition === 'restarting') throw invalid(`Agent ${this.hostname} is already restarting.`);
    const { agent } = this;
    this.condition = 'restarting';
    this.leave();
    this.server.playDead();
    disconnectAgent(this.host.master, agent.id);
    for (const framework of agent.frameworks)
      if (!framework.checkpoint) agent.removeFramework(frameworkIdOf(framework));
    const cutOff = [...agent.runs].filter(({ kind, hasSubscribed }) => kind === 'custom' && hasSubscribed);
    for (const executor of cutOff) executor.disconnect();

    const isStillOurs = (): boolean => this.agent === agent && this.condition === 'restarting';
    try {
      await outage();
    } finally {
      if (isStillOurs()) {
        this.listen();
        await this.awaitExecutors(cutOff);
      }
      if (isStillOurs()) {
        this.condition = 'up';
        this.join();
      }
    }
  }

  /** Ends the executors that use revocable resources, as an agent does when their owner needs them. */
  async preempt(): Promise<void> {
    const borrowers = [...this.agent.runs].filter(({ info, tasks }) =>
      [info, ...[...tasks.values()].map(({ task }) => task)].some(({ resources }) =>
        resources?.some(({ revocable }) => revocable),
      ),
    );
    for (const executor of borrowers) {
      executor.destroy({
        state: 'TASK_GONE',
        reason: 'REASON_CONTAINER_PREEMPTED',
        message: 'Container preempted by QoS correction',
      });
    }
    await Promise.all(borrowers.map(({ ended }) => ended));
  }

  shutDown(): void {
    this.condition = 'down';
    this.leave();
    this.server.playDead();
    this.ending = Promise.all([this.ending, this.agent.close()]);
  }

  async close(): Promise<void> {
    this.shutDown();
    await Promise.all([this.ending, this.server.close()]);
  }

  private requireRunning(): void {
    if (this.condition === 'down') throw invalid(`Agent ${this.hostname} is shut down. Restore it first.`);
  }

  private newAgent(): Agent {
    const { master, settings, folder, processes, taskPath } = this.host;
    const rack = { name: 'rack', type: 'TEXT', text: { value: `r${(this.index % RACKS) + 1}` } } as const;
    const { hostname } = this;
    const { resources = settings.resources, domain } = settings.unlike.get(hostname) ?? {};
    const info = {
      id: master.newId('agent'),
      hostname,
      port: this.server.port,
      resources,
      domain,
      attributes: [rack],
    };
    return new Agent(info, join(folder, 'agents', hostname), processes, taskPath, settings);
  }

  private listen(): void {
    this.agent.start();
    this.server.open(agentRoutes(this.agent, this.host.credential, () => this.partition?.promise));
  }

  private boot(): void {
    this.condition = 'up';
    this.listen();
    this.join();
  }

  private async awaitExecutors(executors: Executor[]): Promise<void> {
    const { executorReturnMs } = this.host.settings;
    const missing = (): Executor[] =>
      executors.filter(({ channel, container }) => !channel && !container.signal.aborted);
    for (const deadline = Date.now() + executorReturnMs; missing().length > 0 && Date.now() < deadline;)
      await sleep(POLL_MS);
    const message = `Executor did not reregister within ${executorReturnMs / 1000}secs`;
    for (const executor of missing())
      executor.destroy({ state: 'TASK_GONE', reason: 'REASON_EXECUTOR_REREGISTRATION_TIMEOUT', message });
  }
}
