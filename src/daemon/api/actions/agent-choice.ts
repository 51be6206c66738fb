// Which agents an operator action means, and doing it to each.
import { isLost, type AgentRecord } from '../../../cluster/records.js';
import { invalid, MesosError, messageOf } from '../../../util/errors.js';
import { count, listSome, quote } from '../../../util/text.js';
import { checkNegations, compileFilter } from '../lists/filter.js';
import { agentSource } from '../lists/large-sources.js';
import { needCluster, type ApiRequest } from '../request.js';
import type { ActionRequest } from './handler.js';

export const agentName = (agent: AgentRecord): string => agent.hostname ?? agent.id;

export const agentNames = (agents: AgentRecord[]): string => listSome(agents.map(agentName), 8);

/** A filter leaves lost agents out, unless `withLost`. */
export async function chooseAgents(
  request: ApiRequest,
  { agents: names, filter }: { agents?: string[]; filter?: string },
  withLost = false,
): Promise<AgentRecord[]> {
  const { cluster } = request.framework;
  await needCluster(request);
  await cluster.gauges.refresh(true);
  if (names?.length) return [...new Set(names.map((name) => request.names.agent(name)))];
  const matches = compileFilter(filter, agentSource(request.framework));
  if (!matches) throw invalid('Name the agents, or give a --filter such as rack:r12.');
  const known = [...cluster.state.agents.byId.values()];
  checkNegations(filter, agentSource(request.framework), known);
  const agents = known.filter(
    (agent) => matches(agent) && agent.state !== 'gone' && (withLost || !isLost(agent.state)),
  );
  if (agents.length === 0) throw new MesosError('not_found', `No agent passes the filter ${quote(filter ?? '')}.`);
  return agents.sort((a, b) => agentName(a).localeCompare(agentName(b), 'en', { numeric: true }));
}

/** One agent's failure does not spare the rest, and the error says which were done. */
export async function forEachAgent(
  { framework, send }: ActionRequest,
  agents: AgentRecord[],
  act: (agent: AgentRecord) => Promise<unknown>,
): Promise<void> {
  const failures = new Map<AgentRecord, unknown>();
  for (const [done, agent] of agents.entries()) {
    if (agents.length > 1) await send({ message: agentName(agent), done, total: agents.length });
    await act(agent).catch((error: unknown) => failures.set(agent, error));
  }
  await framework.cluster.gauges.refresh(true);
  const [first] = failures.values();
  if (failures.size === 0) return;
  if (agents.length === 1) throw first;
  const done = agents.filter((agent) => !failures.has(agent));
  const summary = `It failed for ${count(failures.size, 'agent')} (${agentNames([...failures.keys()])})${done.length > 0 ? `, and was done for ${agentNames(done)}` : ''}.`;
  throw new MesosError(first instanceof MesosError ? first.code : 'failed', `${messageOf(first)} ${summary}`);
}
