// The shape of the generated cluster. Everything follows from an agent's or a task's number, so every run sees the same.
import type { Attribute } from '../../src/generated/types.js';

export const MASTER_ID = 'ea87539a-21ae-4d7d-bce1-f2dfe3b202cf';

const MOST_RACKS = 100;
const LEAST_IN_RACK = 35;
const APPS = 3000;
/** With more tasks than this on each agent, the tasks are smaller, so that they still fit. */
const USUAL_DENSITY = 3;

export interface Amounts {
  cpus: number;
  mem: number;
  disk: number;
}

export type PortRange = [begin: number, end: number];

export interface Agent extends Amounts {
  number: number;
  id: string;
  hostname: string;
  ip: string;
  gpus: number;
  ports: PortRange[];
  attributes: Attribute[];
  /** A part of its total. */
  reservation: (Amounts & { role: string }) | undefined;
}

export interface Framework {
  id: string;
  name: string;
  role: string;
  hasExecutors: boolean;
}

/** What a task or an executor takes. */
export interface Use extends Amounts {
  role: string;
  reserved: boolean;
  port?: number;
}

/** A task of one of the other frameworks. */
export interface OtherTask {
  number: number;
  app: number;
  agent: Agent;
  framework: Framework;
  use: Use;
  executor: Use | undefined;
}

export const times = <T>(count: number, make: (index: number) => T): T[] =>
  Array.from({ length: count }, (_, index) => make(index));

/** 32 well-mixed bits. Each `salt` gives another series. */
export function hash(number: number, salt: number): number {
  let bits = Math.imul(number + 1, 0x9e3779b1) ^ Math.imul(salt + 1, 0x7f4a7c15);
  bits = Math.imul(bits ^ (bits >>> 16), 0x85ebca6b);
  bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
  return (bits ^ (bits >>> 16)) >>> 0;
}

export const cycle = <T>(items: readonly T[], index: number): T => items[index % items.length] as T;

export function uuid(number: number, salt: number): string {
  const [a, b, c, d] = times(4, (part) => (hash(number, salt * 4 + part) + 2 ** 32).toString(16).slice(1));
  return `${a}-${b?.slice(4)}-${b?.slice(0, 4)}-${c?.slice(4)}-${c?.slice(0, 4)}${d}`;
}

export const toThousandths = (amount: number): number => Math.round(amount * 1000) / 1000;

export const ROLES = times(20, (team) => `team-${team}`);

const frameworkId = (number: number): string => `${MASTER_ID}-${String(number).padStart(4, '0')}`;

export const FRAMEWORKS = times(30, (number): Framework => ({
  id: frameworkId(number),
  name: `${cycle(['marathon', 'aurora', 'chronos', 'jenkins', 'spark'], number)}-${number}`,
  role: cycle(ROLES, number),
  hasExecutors: number % 10 === 4,
}));

export const OUR_FRAMEWORK_ID = frameworkId(FRAMEWORKS.length);

const SHAPES = [12, 16, 20, 24, 32, 48]
  .flatMap((cpus) =>
    [2, 3, 4, 6, 8].flatMap((gigabytesEach) =>
      [480_000, 1_920_000].map((disk) => ({ cpus, mem: cpus * gigabytesEach * 1024 - 1024, disk })),
    ),
  )
  .map((amounts, shape) => ({
    ...amounts,
    name: `m${shape}`,
    gpus: shape % 30 === 29 ? 4 : 0,
    // The gaps are the ports of the machine's own services.
    ports: [
      [1025, 2180],
      [2182, 3887 + shape],
      [3889 + shape, 5049],
      [5052, 8079],
      [8082, 32000],
    ] satisfies PortRange[],
  }));

function makeAgent(number: number, racks: number): Agent {
  const { name, ...shape } = cycle(SHAPES, hash(number, 1));
  const rack = number % racks;
  const attributes = {
    rack: `r${rack}`,
    zone: `zone-${rack % 3}`,
    machine: name,
    os: cycle(['debian-11', 'debian-12', 'rocky-9'], hash(number, 2)),
    kernel: `6.1.${hash(number, 3) % 12}`,
    storage: cycle(['ssd', 'nvme', 'hdd'], hash(number, 4)),
    pool: cycle(['general', 'general', 'batch', 'edge'], hash(number, 5)),
    serial: `SN${hash(number, 6).toString(36)}-${number}`,
  };
  const cpus = cycle([2, 3, 4], hash(number, 7));
  return {
    ...shape,
    number,
    id: `${MASTER_ID}-S${number}`,
    hostname: `agent-${number}.example.test`,
    // In 127/8, so that nothing could leave the machine even if it were dialled.
    ip: `127.${1 + (number >> 16)}.${(number >> 8) & 255}.${number & 255}`,
    attributes: Object.entries(attributes).map(([key, value]) => ({ name: key, type: 'TEXT', text: { value } })),
    reservation:
      number % 3 === 1
        ? { role: cycle(ROLES, Math.floor(number / 3)), cpus, mem: cpus * 2048, disk: 20_480 }
        : undefined,
  };
}

export class Cluster {
  readonly agents: Agent[];

  /** `tasks` counts those of the other frameworks. */
  constructor(
    agents: number,
    readonly tasks: number,
  ) {
    const racks = Math.min(MOST_RACKS, Math.ceil(agents / LEAST_IN_RACK));
    this.agents = times(agents, (number) => makeAgent(number, racks));
  }

  agentWithId(id: string): Agent {
    return cycle(this.agents, Number(id.slice(MASTER_ID.length + 2)));
  }

  tasksOn(agent: Agent): OtherTask[] {
    const first = this.firstTaskOn(agent.number);
    return times(this.firstTaskOn(agent.number + 1) - first, (slot) => this.makeTask(first + slot, agent, slot));
  }

  /** Tasks that have ended, which a master still lists. */
  endedTasks(): OtherTask[] {
    return times(Math.ceil(this.tasks / 100), (index) =>
      this.makeTask(this.tasks + index, cycle(this.agents, hash(index, 8)), 1),
    );
  }

  private firstTaskOn(agent: number): number {
    const { length } = this.agents;
    const unevenness = agent % length === 0 ? 0 : (hash(agent, 9) % 65) / 100;
    return Math.round(((agent + unevenness) * this.tasks) / length);
  }

  /** The first task on an agent with a reservation runs within it. */
  private makeTask(number: number, agent: Agent, slot: number): OtherTask {
    const role = slot === 0 ? agent.reservation?.role : undefined;
    const anyApp = hash(number, 10) % APPS;
    const app = role ? anyApp - (anyApp % FRAMEWORKS.length) + ROLES.indexOf(role) : anyApp;
    const framework = cycle(FRAMEWORKS, app);
    const size = Math.min(1, (USUAL_DENSITY * this.agents.length) / this.tasks);
    const taking = (cpus: number, mem: number, disk: number): Use => ({
      cpus: toThousandths(cpus * size),
      mem: Math.ceil(mem * size),
      disk,
      role: framework.role,
      reserved: role !== undefined,
    });
    const use = taking(
      cycle([0.1, 0.25, 0.5, 0.75, 1, 1.5], hash(app, 11)),
      cycle([128, 256, 384, 512, 1024, 1536, 2048], hash(app, 12)),
      cycle([64, 256, 1024], hash(app, 13)),
    );
    use.port = 9000 + slot * 400 + (hash(number, 14) % 400);
    return { number, app, agent, framework, use, executor: framework.hasExecutors ? taking(0.1, 32, 0) : undefined };
  }
}
