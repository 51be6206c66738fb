// Holds what we know of the agents' reservations against the master's own sums.
import { addQuantity, quantityIn, type Quantities } from '../mesos/quantities.js';
import { addScalars, reservedRole } from '../mesos/resources.js';
import { forEachSliced } from '../util/sliced.js';
import type { Agents } from './agents.js';
import type { Metrics } from './metrics.js';

const GAUGED = ['cpus', 'mem', 'disk', 'gpus'];

/** Equal for equal sums. */
export const reservationsKey = (sums: Iterable<[string, Quantities]>): string =>
  [...sums]
    .flatMap(([role, sum]) => Object.entries(sum).map(([name, amount]) => `${role} ${name} ${amount}`))
    .sort()
    .join();

export async function reservedByTopRole({ byId, lost }: Agents): Promise<Map<string, Quantities>> {
  const sums = new Map<string, Quantities>();
  await forEachSliced([...byId.values()], (agent) => {
    for (const resource of lost.has(agent) ? [] : agent.resources) {
      const [role = '*'] = reservedRole(resource).split('/', 1);
      if (role === '*') continue;
      const sum = sums.get(role) ?? {};
      addQuantity(sum, resource);
      sums.set(role, sum);
    }
  });
  return sums;
}

async function sumRegistered({ byId, lost }: Agents): Promise<{ count: number; seen: Quantities }> {
  const registered = [...byId.values()].filter((agent) => !lost.has(agent) && !agent.recovered);
  const seen: Quantities = {};
  await forEachSliced(registered, ({ resources }) => {
    for (const resource of resources) if (resource.scalar && !resource.revocable) addQuantity(seen, resource);
  });
  return { count: registered.length, seen };
}

/** An agent is listed without what it has reserved for a role that we may not view, but the gauges count all of it. */
export async function hiddenReservations(metrics: Metrics, agents: Agents): Promise<Quantities> {
  const { count, seen } = await agents.derive(sumRegistered);
  const counted = (metrics.get('master/slaves_connected') ?? NaN) + (metrics.get('master/slaves_disconnected') ?? NaN);
  if (count !== counted) return {};
  const missing = GAUGED.map(
    (name) => [name, addScalars(metrics.get(`master/${name}_total`) ?? 0, -quantityIn(seen, name))] as const,
  );
  return Object.fromEntries(missing.filter(([, amount]) => amount > 0));
}
