// What a master knows. The other files of this folder act on it.
import { randomUUID } from 'node:crypto';
import type {
  AgentInfo,
  allocator,
  DrainInfo,
  ExecutorInfo,
  FrameworkInfo,
  InverseOffer,
  MachineID,
  maintenance,
  master,
  MasterInfo,
  Offer,
  Operation,
  Resource,
  scheduler,
  Task,
  TimeInfo,
  URL,
} from '../../generated/types.js';
import type { LogFile } from '../glog.js';
import type { EventStream } from '../http/calls.js';
import { onlyLog, type Files } from '../http/files.js';
import type { AgentPort, Link } from '../link.js';
import { frameworkIdOf, isTerminal, LOOPBACK, MESOS_VERSION, nowInfo } from '../messages.js';
import type { Quantities } from '../quantities.js';
import type { Settings } from '../settings.js';
import { AllocationTimer } from './allocation-timer.js';

export const MASTER_LOG = '/master/log';

export interface Quota {
  guarantees: Quantities;
  limits: Quantities;
}

/** What outlives a master, as it does in Mesos's replicated log. */
export class Registry {
  readonly admitted = new Map<string, AgentInfo>();
  readonly unreachable = new Map<string, TimeInfo>();
  readonly gone = new Set<string>();
  readonly deactivated = new Set<string>();
  readonly draining = new Map<string, DrainInfo>();
  readonly weights = new Map<string, number>();
  readonly quotas = new Map<string, Quota>();
  windows: maintenance.Window[] = [];
  down: MachineID[] = [];
}

export interface Filter {
  agentId: string;
  role: string;
  resources: Resource[];
  until: number;
}

export type AgentTest = (agent: AgentInfo) => boolean;

export class Framework {
  readonly id: string;
  subscription: { stream: EventStream<scheduler.Event>; id: string } | undefined;
  /** Known only from its agents, and not yet subscribed to this master. */
  recovered = true;
  registeredAt: TimeInfo | undefined;
  reregisteredAt: TimeInfo | undefined;
  removedAt: TimeInfo | undefined;
  failoverTimer: NodeJS.Timeout | undefined;
  suppressed = new Set<string>();
  constraints: scheduler.OfferConstraints = {};
  /** By role. */
  agentTests = new Map<string, AgentTest>();
  filters: Filter[] = [];
  /** Until when, by agent id. */
  readonly inverseFilters = new Map<string, number>();
  /** Breaks ties, so that equal frameworks take turns. */
  timesOffered = 0;
  readonly tasks = new Map<string, Task>();
  readonly unreachableTasks = new Map<string, Task>();
  readonly completedTasks: Task[] = [];

  constructor(public info: FrameworkInfo) {
    this.id = frameworkIdOf(info);
  }

  /** As the log names it. */
  get title(): string {
    return `framework ${this.id} (${this.info.name})`;
  }

  send(event: scheduler.Event): void {
    this.subscription?.stream.send(event);
  }
}

export class Agent {
  readonly id: string;
  /** Absent while its process is down. */
  link: Link<AgentPort> | undefined;
  total: Resource[] = [];
  readonly registeredAt = nowInfo();
  reregisteredAt: TimeInfo | undefined;
  drainStartedAt: TimeInfo | undefined;
  readonly tasks = new Set<Task>();
  /** Kills to send again if the agent missed them. */
  readonly killed = new WeakSet<Task>();
  /** By `scopedKey`. Command tasks have none. */
  readonly executors = new Map<string, ExecutorInfo>();
  /** By uuid. */
  readonly operations = new Map<string, Operation>();
  readonly offers = new Set<Offer>();
  /** By framework id. */
  readonly inverseOffers = new Map<string, InverseOffer>();
  readonly inverseAnswers = new Map<string, allocator.InverseOfferStatus>();

  constructor(readonly info: AgentInfo) {
    this.id = info.id?.value ?? '';
  }

  get pid(): string {
    return `slave(1)@${LOOPBACK}:${this.info.port}`;
  }

  /** As the log names it. */
  get title(): string {
    return `agent ${this.id} at ${this.pid} (${this.info.hostname})`;
  }

  get url(): URL {
    const { hostname, port = 0 } = this.info;
    return { scheme: 'http', address: { hostname, ip: LOOPBACK, port }, path: '/slave(1)' };
  }

  get machine(): MachineID {
    return { hostname: this.info.hostname, ip: LOOPBACK };
  }

  /** What tasks and executors hold, of one framework or of all. */
  used(frameworkId?: string): Resource[] {
    const holders = [...[...this.tasks].filter(({ state }) => !isTerminal(state)), ...this.executors.values()];
    return resourcesOf(holders, frameworkId);
  }

  offered(frameworkId?: string): Resource[] {
    return resourcesOf([...this.offers], frameworkId);
  }
}

function resourcesOf(holders: (Task | ExecutorInfo | Offer)[], frameworkId: string | undefined): Resource[] {
  return holders.flatMap(({ framework_id, resources = [] }) =>
    frameworkId === undefined || framework_id?.value === frameworkId ? resources : [],
  );
}

/** What a master asks of whoever runs the machines. */
export interface Machines {
  shutDown(agentId: string): void;
  maintenanceEnded(machine: MachineID): void;
}

export class Master {
  readonly info: MasterInfo;
  readonly startedAt = nowInfo();
  readonly files: Files;
  readonly allocator: AllocationTimer;
  readonly frameworks = new Map<string, Framework>();
  readonly completedFrameworks: Framework[] = [];
  readonly removedFrameworkIds = new Set<string>();
  readonly agents = new Map<string, Agent>();
  /** Agents that an earlier master knew, and that have not come back yet. No gauge counts them. */
  readonly recoveredAgents: Map<string, AgentInfo>;
  recoveryTimer: NodeJS.Timeout | undefined;
  readonly offers = new Map<string, Offer>();
  readonly subscribers = new Set<EventStream<master.Event>>();
  readonly counters = new Map<string, number>();
  stopped = false;
  private readonly serials = { framework: 0, agent: 0, offer: 0 };

  constructor(
    readonly settings: Settings,
    readonly registry: Registry,
    port: number,
    readonly machines: Machines,
    readonly log: LogFile,
    allocate: (master: Master) => void,
  ) {
    this.allocator = new AllocationTimer(settings.allocationMs, () => allocate(this));
    this.recoveredAgents = new Map(registry.admitted);
    this.info = {
      id: randomUUID(),
      ip: Buffer.from(LOOPBACK.split('.').map(Number)).readUInt32LE(),
      port,
      pid: `master@${LOOPBACK}:${port}`,
      hostname: LOOPBACK,
      version: MESOS_VERSION,
      address: { hostname: LOOPBACK, ip: LOOPBACK, port },
      domain: settings.domain,
      capabilities: [{ type: 'AGENT_UPDATE' }, { type: 'AGENT_DRAINING' }, { type: 'QUOTA_V2' }],
    };
    this.files = onlyLog(MASTER_LOG, log);
    log.begin(`Master ${this.info.id} (${LOOPBACK}) started on ${LOOPBACK}:${port}`);
    log.write('Elected as the leading master!');
    log.write(`Recovered ${this.recoveredAgents.size} agents from the registry`);
  }

  newId(kind: 'framework' | 'agent' | 'offer'): { value: string } {
    const serial = String(this.serials[kind]++);
    const suffix = { framework: serial.padStart(4, '0'), agent: `S${serial}`, offer: `O${serial}` }[kind];
    return { value: `${this.info.id}-${suffix}` };
  }

  isActive(agent: Agent): boolean {
    return agent.link !== undefined && !this.registry.deactivated.has(agent.id);
  }

  publish(event: master.Event): void {
    for (const stream of this.subscribers) stream.send(event);
  }

  count(name: string): void {
    this.counters.set(name, (this.counters.get(name) ?? 0) + 1);
  }

  stop(): void {
    this.stopped = true;
    this.allocator.stop();
    clearTimeout(this.recoveryTimer);
    for (const framework of this.frameworks.values()) {
      clearTimeout(framework.failoverTimer);
      framework.subscription = undefined;
    }
  }
}
