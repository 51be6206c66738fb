// The master's short answers: its gauges, its roles and its maintenance schedule.
import type { maintenance } from '../../src/generated/types.js';
import { FRAMEWORKS, OUR_FRAMEWORK_ID, ROLES, type Amounts } from './cluster.js';
import { OUR_ROLE, type Ledger } from './ledger.js';
import type { Listings } from './listings.js';
import { add, amountsIn, nothing } from './resources.js';

/** One agent in this many has a maintenance window, which starts a week from now. */
const IN_MAINTENANCE = 500;
const WINDOW = {
  start: { nanoseconds: BigInt(Date.now() + 7 * 86_400_000) * 10n ** 6n },
  duration: { nanoseconds: 3600n * 10n ** 9n },
};

function sumOf(all: Amounts[]): Amounts {
  const sum = nothing();
  for (const amounts of all) add(sum, amounts);
  return sum;
}

/** A master leaves out what is zero. */
const listed = (amounts: Amounts): unknown =>
  Object.fromEntries(Object.entries(amounts).filter(([, each]) => each > 0));

export function gauges(
  { cluster, ours }: Ledger,
  { framework }: Listings,
  suppressed: boolean,
): Record<string, number> {
  const agents = cluster.agents.length;
  const frameworks = FRAMEWORKS.length + (framework ? 1 : 0);
  const ofFramework = (name: string, id: string, role: string, isSuppressed: boolean): [string, number][] => [
    [`master/frameworks/${name}/${id}/subscribed`, 1],
    [`master/frameworks/${name}/${id}/roles/${role}/suppressed`, Number(isSuppressed)],
  ];
  return {
    'master/elected': 1,
    'master/slaves_connected': agents,
    'master/slaves_active': agents,
    'master/slaves_disconnected': 0,
    'master/slaves_inactive': 0,
    'master/slaves_unreachable': 0,
    'master/frameworks_connected': frameworks,
    'master/frameworks_active': frameworks,
    'master/frameworks_disconnected': 0,
    'master/frameworks_inactive': 0,
    'master/tasks_running': cluster.tasks + ours.size,
    ...Object.fromEntries([
      ...FRAMEWORKS.flatMap(({ name, id, role }, index) => ofFramework(name, id, role, index >= 7)),
      ...(framework ? ofFramework(framework.name, OUR_FRAMEWORK_ID, OUR_ROLE, suppressed) : []),
    ]),
  };
}

/** The answer of /roles. Every fourth role has a quota, a little above what it consumes. */
export function roles({ cluster, othersOffers, ourTally }: Ledger, { tallies, framework }: Listings): unknown {
  const uses = [...tallies.values(), ourTally].flatMap((tally) => tally.uses);
  const reservations = cluster.agents.flatMap(({ reservation }) => reservation ?? []);
  const offers = [...othersOffers.values()];
  const members = [...FRAMEWORKS, ...(framework ? [{ id: OUR_FRAMEWORK_ID, role: OUR_ROLE }] : [])];
  const describe = (name: string, index: number): unknown => {
    const own = uses.filter(({ role }) => role === name);
    const reserved = sumOf(reservations.filter(({ role }) => role === name));
    const consumed = sumOf([reserved, ...own.filter((use) => !use.reserved)]);
    const held = offers.filter((offer) => offer.allocation_info?.role === name);
    const offered = sumOf(held.map(({ resources }) => amountsIn(resources)));
    const limit = index % 4 === 1 ? { cpus: Math.ceil((consumed.cpus + offered.cpus) * 1.1) } : {};
    return {
      name,
      weight: 1 + (index % 3),
      quota: { role: name, guarantee: {}, limit, consumed: listed(consumed) },
      allocated: listed(sumOf(own)),
      offered: listed(offered),
      reserved: listed(reserved),
      resources: sumOf([...own, offered]),
      frameworks: members.filter(({ role }) => role === name).map(({ id }) => id),
    };
  };
  return { roles: [OUR_ROLE, ...ROLES].map(describe) };
}

export function schedule({ cluster }: Ledger): maintenance.Schedule {
  const machines = cluster.agents.filter(({ number }) => number % IN_MAINTENANCE === 23);
  const ids = machines.map(({ hostname, ip }) => ({ hostname, ip }));
  return { windows: ids.length > 0 ? [{ machine_ids: ids, unavailability: WINDOW }] : [] };
}
