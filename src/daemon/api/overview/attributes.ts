// Which attributes divide the agents in a way that is worth looking at.
import type { AgentRecord } from '../../../cluster/records.js';
import { fieldValue } from '../../../framework/placement/constraints.js';
import { forEachSliced } from '../../../util/sliced.js';

/** What tends to fail together, the smallest first. */
const FAULT_DOMAINS = [/rack/i, /zone|^az$/i, /^dc$|data_?cent|^site$/i, /region/i];
/** Among so few agents, a value for each is no sign of a serial number. */
const FEW_AGENTS = 12;
const MOST_SAMPLED = 2000;

export const valueOn = (agent: AgentRecord, attribute: string): string | null =>
  fieldValue({ hostname: agent.hostname ?? '', attributes: agent.attributes, domain: agent.domain }, attribute);

export const attributesOf = ({ attributes = [], domain }: AgentRecord): string[] => [
  ...attributes.map(({ name }) => name),
  ...(domain?.fault_domain ? ['@zone', '@region'] : []),
];

/** The best first: one that is named as a fault domain, and then one that most agents have, in many groups. */
export async function rankAttributes(agents: readonly AgentRecord[]): Promise<string[]> {
  const count = Math.min(agents.length, MOST_SAMPLED);
  const found = new Map<string, { agents: number; values: Set<string | null> }>();
  const sample = Array.from(
    { length: count },
    (_, at) => agents[Math.floor((at * agents.length) / count)] as AgentRecord,
  );
  await forEachSliced(sample, (agent) => {
    for (const name of attributesOf(agent)) {
      const entry = found.get(name) ?? { agents: 0, values: new Set() };
      found.set(name, entry);
      entry.agents++;
      entry.values.add(valueOn(agent, name));
    }
  });
  const scored = [...found].flatMap(([name, { agents: having, values }]) => {
    const domain = FAULT_DOMAINS.findIndex((pattern) => pattern.test(name));
    const divides = values.size > 1 || having < count;
    const isSerial = domain < 0 && having > FEW_AGENTS && values.size > having * 0.9;
    if (isSerial || (!divides && domain < 0)) return [];
    const named = domain >= 0 && having * 2 > count ? 2 * (FAULT_DOMAINS.length - domain) : 0;
    return { name, score: divides ? named + having / count + Math.min(values.size, FEW_AGENTS) / 100 : 0 };
  });
  return scored.sort((a, b) => b.score - a.score || a.name.localeCompare(b.name)).map(({ name }) => name);
}
