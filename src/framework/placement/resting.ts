// What a task has just given back may still be in use: its port by clients that have not heard of its end, its GPU
// until its container is gone. Cpus, memory and disk are alike wherever they come from, so they need no rest.
import type { TaskRecord } from '../../cluster/task-record.js';
import type { Resource } from '../../generated/types.js';
import { firstInRanges, intersectRanges } from '../../mesos/ranges.js';
import type { Demand } from '../../mesos/resource-cut.js';
import { commonAmount, isEmptyResource, lessAmount, rangesOf, rangesResource } from '../../mesos/resources.js';

/** As long as a closed TCP connection lingers. */
const REST_MS = 60_000;

const needsRest = (resource: Resource): boolean =>
  !['cpus', 'mem', 'disk'].includes(resource.name) && !isEmptyResource(resource);

export const wantsRested = ({ resources, anyPorts }: Demand): boolean => Boolean(anyPorts) || resources.some(needsRest);

/** By agent id, with what came back first at the front. */
export function restingResources(ended: readonly TaskRecord[], now: number): Map<string, Resource[]> {
  const byAgent = new Map<string, Resource[]>();
  const recent = ended.filter(({ updatedAt = 0, resources }) => now - updatedAt < REST_MS && resources.some(needsRest));
  for (const { agentId, resources } of recent.sort((a, b) => (a.updatedAt ?? 0) - (b.updatedAt ?? 0))) {
    const given = resources.filter(needsRest);
    if (!byAgent.get(agentId)?.push(...given)) byAgent.set(agentId, given);
  }
  return byAgent;
}

/** Whether the demand would have to use what is resting, although enough is offered. */
export function mustReuse({ resources, anyPorts = 0 }: Demand, offered: Resource[], resting: Resource[]): boolean {
  const named = (wanted: Resource): boolean =>
    needsRest(wanted) &&
    resting.some((each) => each.name === wanted.name && !isEmptyResource(commonAmount(each, wanted)));
  const rested = withoutPorts(offered, portsIn(resting)).rest;
  return resources.some(named) || firstInRanges(rangesIn(rested), anyPorts).length < anyPorts;
}

const rangesIn = (resources: Resource[]): ReturnType<typeof rangesOf> =>
  resources.filter(({ name }) => name === 'ports').flatMap(rangesOf);

const portsIn = (resources: Resource[]): number[] => firstInRanges(rangesIn(resources), Infinity);

function withoutPorts(offered: Resource[], ports: number[]): { rest: Resource[]; aside: Resource[] } {
  const taken = rangesResource(
    'ports',
    ports.map((port) => [port, port]),
  );
  return {
    rest: offered.map((each) => (each.name === 'ports' ? lessAmount(each, taken) : each)),
    aside: offered.filter(({ name }) => name === 'ports').map((each) => commonAmount(each, taken)),
  };
}

/** Sets aside the offered ports that came back last, as many as the demand can do without. */
export function setRestingAside(
  { resources, anyPorts = 0 }: Demand,
  offered: Resource[],
  resting: Resource[],
): { rest: Resource[]; aside: Resource[] } {
  const free = rangesIn(withoutPorts(offered, portsIn([...resources])).rest);
  const isFree = (port: number): boolean => intersectRanges([[port, port]], free).length > 0;
  const latestFirst = [...new Set(portsIn(resting).reverse())].filter(isFree);
  const spare = firstInRanges(free, latestFirst.length + anyPorts).length - anyPorts;
  return withoutPorts(offered, latestFirst.slice(0, Math.max(0, spare)));
}
