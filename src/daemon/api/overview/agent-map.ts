// Shares the agents out among the groups and cells of the map.
import type { AgentRecord } from '../../../cluster/records.js';
import type { Framework } from '../../../framework/framework.js';
import { shortId } from '../../../mesos/ids.js';
import type { OverviewQuery } from '../../../rpc/overview.js';
import { invalid } from '../../../util/errors.js';
import { filterSliced, forEachSliced, sortSliced } from '../../../util/sliced.js';
import { didYouMean } from '../../../util/suggest.js';
import { listSome, quote } from '../../../util/text.js';
import { MOST_CELLS, planMap, shortHost, type MapPlan } from '../../../views/overview/map-plan.js';
import { groupLabel } from '../../../views/overview/overview.js';
import { compileFilter } from '../lists/filter.js';
import { agentSource } from '../lists/large-sources.js';
import { attributesOf, rankAttributes, valueOn } from './attributes.js';

/** An agent that left for good is news for this long. */
const GONE_SHOWN_MS = 3_600_000;
/** A larger map has no room for hostnames. */
const MOST_MEASURED = 100;

interface MapCell {
  name: string;
  agents: AgentRecord[];
}

export interface AgentMap {
  by: string | null;
  attributes: string[];
  groups: { name: string | null; cells: MapCell[] }[];
  plan: MapPlan | null;
}

type Named = [name: string | null, agents: AgentRecord[]];

const hostOf = ({ hostname, id }: AgentRecord): string => hostname ?? shortId(id);

const chunks = <Item>(items: Item[], size: number): Item[][] =>
  Array.from({ length: Math.ceil(items.length / size) }, (_, at) => items.slice(at * size, (at + 1) * size));

function rangeOf<Item>(items: Item[], nameOf: (item: Item) => string): string {
  const [first, last] = [items[0], items.at(-1)].map((item) => nameOf(item as Item));
  return items.length === 1 ? `${first}` : `${first} … ${last}`;
}

/** A machine that comes back as a new agent takes the place of the one that it was. */
async function agentsShown(framework: Framework, { filter, follow }: OverviewQuery): Promise<AgentRecord[]> {
  const { agents } = framework.cluster.state;
  const matches = compileFilter(filter, agentSource(framework), { typing: follow });
  const all = await agents.byHostname();
  const since = Date.now() - GONE_SHOWN_MS;
  const hidden = new Set<AgentRecord>();
  for (const [at, agent] of agents.lost.size > 0 ? all.entries() : []) {
    if (agent.state !== 'gone') continue;
    // Of agents with one hostname, the sort leaves the newest last.
    if ((agent.lostAt ?? 0) < since || all[at + 1]?.hostname === (agent.hostname ?? null)) hidden.add(agent);
  }
  return filterSliced(all, (agent) => !hidden.has(agent) && (matches?.(agent) ?? true));
}

async function grouped(agents: AgentRecord[], by: string | null): Promise<Named[]> {
  const groups = new Map<string | null, AgentRecord[]>();
  await forEachSliced(agents, (agent) => {
    const name = by === null ? null : valueOn(agent, by);
    if (!groups.get(name)?.push(agent)) groups.set(name, [agent]);
  });
  return sortSliced([...groups], ([name]) => name ?? undefined, false);
}

function noSuchAttribute(by: string, agents: AgentRecord[]): Error {
  const known = [...new Set(agents.flatMap(attributesOf))];
  const others = known.length > 0 ? ` They have: ${listSome(known, 12)}.` : ' They have none at all.';
  return invalid(`No agent has the attribute ${quote(by)}.${didYouMean(by, known) || others}`);
}

export async function mapAgents(framework: Framework, query: OverviewQuery): Promise<AgentMap> {
  const agents = await agentsShown(framework, query);
  const attributes = await rankAttributes(agents);
  const by = query.by === undefined ? (attributes[0] ?? null) : query.by;
  const groups = await grouped(agents, by);
  if (by !== null && groups[0]?.[0] === null && !query.follow) throw noSuchAttribute(by, agents);

  const labelOf = ([name]: Named): string => groupLabel(name, by);
  const longest = {
    label: groups.reduce((most, group) => Math.max(most, labelOf(group).length), 0),
    host: Math.max(0, ...agents.slice(0, MOST_MEASURED).map((agent) => shortHost(hostOf(agent)).length)),
  };
  const sizes = groups.map(([, members]) => members.length);
  const plan = query.room ? planMap(sizes, longest, query.room) : null;
  const perCell = plan?.perCell ?? Math.ceil(agents.length / MOST_CELLS);
  if (plan?.unit === 'group') {
    const lines = chunks(chunks(groups, perCell), plan.across).map((line) => ({
      name: `${labelOf(line[0]?.[0] as Named)}…`,
      cells: line.map((some) => ({ name: rangeOf(some, labelOf), agents: some.flatMap(([, members]) => members) })),
    }));
    return { by, attributes, plan, groups: lines };
  }
  const cellsOf = (members: AgentRecord[]): MapCell[] =>
    chunks(members, perCell).map((some) => ({ name: rangeOf(some, hostOf), agents: some }));
  return { by, attributes, plan, groups: groups.map(([name, members]) => ({ name, cells: cellsOf(members) })) };
}
