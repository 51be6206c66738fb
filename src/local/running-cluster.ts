// A master and its machines, with the faults that involve more than one of them.
import { randomBytes } from 'node:crypto';
import { mkdirSync, mkdtempSync, realpathSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { ConnectionOptions } from '../mesos/connection.js';
import { treesFolder, type LocalAgent } from '../system/local-control.js';
import { abortable, sleep } from '../util/async.js';
import { invalid, MesosError } from '../util/errors.js';
import { listSome, quote } from '../util/text.js';
import { Processes } from './agent/processes.js';
import { makeBarePath, TASK_PATH } from './agent/task-path.js';
import { LogFile } from './glog.js';
import { LoopbackServer } from './http/server.js';
import type { LocalCluster, Outage } from './local-cluster.js';
import { Machine, type Host } from './machine.js';
import { awaitRecoveredAgents, removeAgent } from './master/agent-departure.js';
import { allocate } from './master/allocator.js';
import { followerRoutes, leaderRoutes } from './master/routes.js';
import { Master, Registry, type Machines } from './master/state.js';
import { LOOPBACK } from './messages.js';
import { readSettings, type Credential, type LocalClusterOptions, type Settings } from './settings.js';

const RESTART_MS = 5000;
const FAILOVER_MS = 3000;
/** For the first part of a failover, callers are still sent to the dead leader. */
const STALE_REDIRECT_MS = 1500;

export const newCredential = (): Credential => ({ principal: 'local', secret: randomBytes(24).toString('base64url') });

export class RunningCluster implements LocalCluster, Host {
  readonly url: string;
  readonly connection: ConnectionOptions;
  readonly credential: Credential | undefined;
  readonly folder: string;
  readonly processes: Processes;
  readonly taskPath: string;
  master: Master;
  private readonly registry = new Registry();
  private readonly machines: Machine[] = [];
  private readonly closing = new AbortController();
  private closed: Promise<void> | undefined;

  private constructor(
    private readonly options: LocalClusterOptions,
    readonly settings: Settings,
    private readonly server: LoopbackServer,
    /** Stands for the address of a master that has died. */
    private readonly deadMaster: LoopbackServer,
  ) {
    this.url = `http://${LOOPBACK}:${server.port}`;
    this.credential = options.auth === false ? undefined : (options.credential ?? newCredential());
    this.connection = { master: this.url, ...(this.credential && { credential: this.credential }) };
    if (options.folder) mkdirSync(options.folder, { recursive: true, mode: 0o700 });
    this.folder = realpathSync(options.folder ?? mkdtempSync(join(tmpdir(), 'mesos-ts-local-')));
    this.processes = new Processes(treesFolder(this.folder));
    this.taskPath = settings.bare ? makeBarePath(join(this.folder, 'path')) : TASK_PATH;
    this.master = this.elect();
  }

  static async start(options: LocalClusterOptions): Promise<RunningCluster> {
    const settings = readSettings(options);
    const servers: LoopbackServer[] = [];
    try {
      for (const port of [settings.port, 0, ...Array<number>(settings.agents).fill(0)])
        servers.push(await LoopbackServer.listen(port));
      const [server, deadMaster, ...agentServers] = servers as [LoopbackServer, LoopbackServer, ...LoopbackServer[]];
      const cluster = new RunningCluster(options, settings, server, deadMaster);
      cluster.machines.push(...agentServers.map((agentServer, index) => new Machine(cluster, index, agentServer)));
      return cluster;
    } catch (error) {
      await Promise.all(servers.map((server) => server.close()));
      throw error;
    }
  }

  get agents(): LocalAgent[] {
    return this.machines.map(({ status }) => status);
  }

  /** An agent is named by its hostname, its id, or an end of its id that no other has. */
  machine(name: string): Machine {
    if (this.closed) throw invalid('The local cluster is closed.');
    const named = this.machines.filter(({ hostname }) => hostname === name);
    const found =
      named.length > 0 ? named : this.machines.filter(({ agent }) => name !== '' && agent.id.endsWith(name));
    const hostnames = (machines: Machine[]): string => listSome(machines.map(({ hostname }) => hostname));
    if (found.length > 1)
      throw new MesosError('ambiguous', `${quote(name)} could be ${hostnames(found)}. Use a hostname.`);
    if (!found[0])
      throw new MesosError(
        'not_found',
        `The local cluster has no agent ${quote(name)}. It has ${hostnames(this.machines) || 'none'}.`,
      );
    return found[0];
  }

  async lose(agent: string): Promise<void> {
    this.machine(agent).lose();
  }

  async restore(agent: string): Promise<void> {
    const machine = this.machine(agent);
    machine.restore();
    if (machine.status.state !== 'down') return;
    const isGone = this.registry.gone.has(machine.agent.id);
    if (!isGone)
      throw new MesosError(
        'refused',
        `${machine.hostname} is down for maintenance. End that with 'mesos-ts maintenance up'.`,
      );
    machine.restore();
  }

  async restart(agent: string, outage: Outage = {}): Promise<void> {
    await this.machine(agent).restart(() => this.last(outage, RESTART_MS));
  }

  async preempt(agent: string): Promise<void> {
    await this.machine(agent).preempt();
  }

  async shutDown(agent: string): Promise<void> {
    removeAgent(this.master, this.machine(agent).agent.id, 'the agent unregistered');
  }

  async failover(outage: Outage = {}): Promise<void> {
    if (this.master.stopped)
      throw invalid(this.closed ? 'The local cluster is closed.' : 'A failover is already under way.');
    this.master.stop();
    for (const machine of this.machines) machine.leave();
    this.server.playDead();
    this.server.open(followerRoutes(this.deadMaster.port));
    const staleMs = Math.min(STALE_REDIRECT_MS, (outage.ms ?? FAILOVER_MS) / 2);
    const forgetLeader = setTimeout(() => this.server.open(followerRoutes(undefined)), staleMs);
    try {
      await this.last(outage, FAILOVER_MS);
    } finally {
      clearTimeout(forgetLeader);
      if (!this.closed) this.master = this.elect();
      for (const machine of this.machines) machine.join();
    }
  }

  close(): Promise<void> {
    return (this.closed ??= this.dismantle());
  }

  private async dismantle(): Promise<void> {
    this.closing.abort();
    this.master.stop();
    await Promise.all([this.server, this.deadMaster, ...this.machines].map((part) => part.close()));
    if (!this.options.folder) await rm(this.folder, { recursive: true, force: true, maxRetries: 3 });
  }

  /** Closing the cluster ends an outage quietly. */
  private async last({ ms, until }: Outage, usualMs: number): Promise<void> {
    const { signal } = this.closing;
    try {
      await (until ? abortable(until, signal) : sleep(ms ?? usualMs, signal));
    } catch (error) {
      if (!signal.aborted) throw error;
    }
  }

  private elect(): Master {
    const machines: Machines = {
      shutDown: (agentId) => this.machines.find(({ agent }) => agent.id === agentId)?.shutDown(),
      // On a real cluster, somebody would start the agent again.
      maintenanceEnded: ({ hostname }) =>
        this.machines
          .find((machine) => machine.hostname === hostname?.toLowerCase() && machine.status.state === 'down')
          ?.restore(),
    };
    const log = new LogFile(join(this.folder, 'master', 'mesos-master.INFO'), 'master');
    const master = new Master(this.settings, this.registry, this.server.port, machines, log, allocate);
    awaitRecoveredAgents(master);
    this.server.open(leaderRoutes(master, this.credential));
    return master;
  }
}
