// Amounts as Mesos lists them: an agent's total, what is free on it, and sums of what tasks take.
import type { Resource } from '../../src/generated/types.js';
import { toThousandths, type Agent, type Amounts, type OtherTask, type PortRange, type Use } from './cluster.js';

const SCALARS = ['cpus', 'mem', 'disk'] as const;

export const nothing = (): Amounts => ({ cpus: 0, mem: 0, disk: 0 });

export function add(sum: Amounts, amounts: Amounts, sign = 1): void {
  for (const name of SCALARS) sum[name] = toThousandths(sum[name] + sign * amounts[name]);
}

export const usesOf = ({ use, executor }: OtherTask): Use[] => (executor ? [use, executor] : [use]);

const scalars = (amounts: Amounts & { gpus?: number }, more: Partial<Resource>): Resource[] =>
  [...SCALARS, 'gpus' as const].flatMap((name): Resource[] => {
    const value = amounts[name] ?? 0;
    return value > 0 ? [{ name, type: 'SCALAR', scalar: { value }, ...more }] : [];
  });

const ports = (ranges: PortRange[], more: Partial<Resource>): Resource[] =>
  ranges.length > 0
    ? [{ name: 'ports', type: 'RANGES', ranges: { range: ranges.map(([begin, end]) => ({ begin, end })) }, ...more }]
    : [];

const reservedFor = (role: string): Partial<Resource> => ({
  reservations: [{ type: 'DYNAMIC', role, principal: 'operator' }],
});

/** Ports are never reserved. */
function allocated(use: Use, ranges: PortRange[]): Resource[] {
  const more = { allocation_info: { role: use.role } };
  return [...scalars(use, use.reserved ? { ...more, ...reservedFor(use.role) } : more), ...ports(ranges, more)];
}

export const resourcesOf = (use: Use): Resource[] => allocated(use, use.port ? [[use.port, use.port]] : []);

/** As the agent was started, before any reservation. */
export const declaredOn = (agent: Agent): Resource[] => [...scalars(agent, {}), ...ports(agent.ports, {})];

function unreservedOn({ cpus, mem, disk, gpus, reservation }: Agent): Amounts & { gpus: number } {
  const amounts = { cpus, mem, disk, gpus };
  if (reservation) add(amounts, reservation, -1);
  return amounts;
}

export const totalOn = (agent: Agent): Resource[] => [
  ...scalars(unreservedOn(agent), {}),
  ...ports(agent.ports, {}),
  ...(agent.reservation ? scalars(agent.reservation, reservedFor(agent.reservation.role)) : []),
];

const without = (ranges: PortRange[], port: number): PortRange[] =>
  ranges
    .flatMap(([begin, end]): PortRange[] => [
      [begin, Math.min(end, port - 1)],
      [Math.max(begin, port + 1), end],
    ])
    .filter(([begin, end]) => begin <= end);

/** What is neither reserved nor in use, as it is offered to `role`. */
export function freeOn(agent: Agent, uses: Use[], role: string): Resource[] {
  const amounts = unreservedOn(agent);
  let ranges = agent.ports;
  for (const use of uses) {
    if (!use.reserved) add(amounts, use, -1);
    if (use.port) ranges = without(ranges, use.port);
  }
  const more = { allocation_info: { role } };
  return [...scalars(amounts, more), ...ports(ranges, more)];
}

function toRanges(numbers: Set<number>): PortRange[] {
  const ranges: PortRange[] = [];
  for (const port of [...numbers].sort((a, b) => a - b)) {
    const last = ranges.at(-1);
    if (last?.[1] === port - 1) last[1] = port;
    else ranges.push([port, port]);
  }
  return ranges;
}

/** Adds up uses as a master does, keeping roles and reservations apart. */
export class Tally {
  private readonly sums = new Map<string, Use & { ports: Set<number> }>();

  get uses(): Use[] {
    return [...this.sums.values()];
  }

  get resources(): Resource[] {
    return [...this.sums.values()].flatMap((sum) => allocated(sum, toRanges(sum.ports)));
  }

  add(uses: Use[], sign = 1): this {
    for (const use of uses) {
      const { role, reserved, port } = use;
      const key = `${role} ${reserved}`;
      const sum = this.sums.get(key) ?? { ...nothing(), role, reserved, ports: new Set<number>() };
      this.sums.set(key, sum);
      add(sum, use, sign);
      if (port) sum.ports.add(port);
    }
    return this;
  }
}

export function amountsIn(resources: Resource[] = []): Amounts {
  const amounts = nothing();
  for (const { name, scalar } of resources)
    if (name === 'cpus' || name === 'mem' || name === 'disk') amounts[name] += scalar?.value ?? 0;
  return amounts;
}
