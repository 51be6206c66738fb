// Answers `overview`. A picture is made in slices, only after a change, and with a long rest in between.
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Framework } from '../../../framework/framework.js';
import type { CellQuery, OverviewQuery, Picture } from '../../../rpc/overview.js';
import { sleep } from '../../../util/async.js';
import { count } from '../../../util/text.js';
import { isAway, type Cell, type Group } from '../../../views/overview/overview.js';
import { needCluster, type ApiRequest } from '../request.js';
import { mapAgents } from './agent-map.js';
import { AgentSum, FrameworkSums } from './sums.js';

/** How many agents are summed up, with their tasks, before acknowledgements get a turn. */
const SLICE = 256;
const LEAST_REST_MS = 500;
/** A picture is followed by a rest this many times as long as it took: after an event, and after any other change. */
const REST_FACTOR = { event: 30, other: 600 };
/** A filter takes these for the agent's own, and never for an attribute. */
const FIELDS_OF_AGENTS = ['id', 'agent', 'host', 'hostname', 'name', 'state'];

function missingFrom({ cluster }: Framework): string[] {
  const named = [...cluster.state.agents.lost].filter(({ state }) => state === 'unreachable').length;
  const unnamed = (cluster.gauges.unreachable ?? 0) - named;
  return [
    ...(cluster.warning ? [cluster.warning] : []),
    ...(unnamed > 0
      ? [`The map lacks ${count(unnamed, 'unreachable agent')} that the master counts but does not name.`]
      : []),
  ];
}

async function pictureOf(framework: Framework, query: OverviewQuery): Promise<Picture> {
  const { by, attributes, plan, ...map } = await mapAgents(framework, query);
  const [whole, frameworks] = [new AgentSum(), new FrameworkSums()];
  const groups: Group[] = [];
  let done = 0;
  for (const { name, ...group } of map.groups) {
    const groupSum = new AgentSum();
    const cells: Cell[] = [];
    for (const cell of group.cells) {
      const sum = new AgentSum();
      for (const agent of cell.agents) {
        if (++done % SLICE === 0) await nextTurn();
        const tasks = framework.tasksOn(agent);
        sum.addAgent(agent, tasks);
        if (!isAway(agent.state)) frameworks.addTasks(tasks);
      }
      cells.push({ name: cell.name, ...sum.tally });
      groupSum.addSum(sum);
    }
    groups.push({ name, ...groupSum.tally, cells });
    whole.addSum(groupSum);
  }
  const { tally, gauges: resources } = whole;
  const shares = frameworks.shares(framework, resources);
  const missing = missingFrom(framework);
  return { overview: { ...tally, resources, frameworks: shares, by, attributes, groups, missing }, plan };
}

/** It differs once a task, an agent or a framework has come, gone or changed its state. */
function newsOf({ cluster: { state, gauges, warning, phase } }: Framework): string {
  const connected = Array.from(state.frameworks.values(), (each) => each.connected && !each.removed);
  return [state.events.seq, state.agents.byId.size, gauges.unreachable, phase, warning, connected].join();
}

async function follow({ framework, signal, send }: ApiRequest<Picture>, query: OverviewQuery): Promise<never> {
  const { changes } = framework;
  for (let sent = ''; ;) {
    const [{ version }, news] = [changes, newsOf(framework)];
    const started = performance.now();
    const picture = await pictureOf(framework, query);
    const costMs = performance.now() - started;
    const text = JSON.stringify(picture);
    if (text !== sent) await send(picture);
    sent = text;
    await sleep(Math.max(LEAST_REST_MS, costMs * REST_FACTOR.event), signal);
    // Each answer to a poll of the master counts as a change, though few of them change the picture.
    const restMs = started + costMs * REST_FACTOR.other - performance.now();
    await changes.within(Math.max(0, restMs), () => newsOf(framework) !== news, signal);
    await changes.until(() => changes.version !== version, signal);
  }
}

export async function overview(request: ApiRequest<Picture>, query: OverviewQuery): Promise<Picture> {
  if (query.follow) return follow(request, query);
  const { framework, signal } = request;
  const { cluster } = framework;
  await needCluster(request);
  if (cluster.phase === 'live') await Promise.all([cluster.gauges.refresh(), cluster.gauges.listFrameworks(signal)]);
  else await cluster.settled(true, signal);
  return pictureOf(framework, query);
}

/** The filter that lists the agents at one place on the map. */
export async function overviewCell({ framework }: ApiRequest, query: CellQuery): Promise<string> {
  const { groups, by, plan } = await mapAgents(framework, query);
  const { group, cell, filter = '' } = query;
  if (cell === undefined && plan?.unit !== 'group') {
    if (by === null) return filter;
    if (/^[\w@./-]+$/.test(by) && !FIELDS_OF_AGENTS.includes(by) && !/[,*"]/.test(group ?? ''))
      return `${group === null ? `!${by}:*` : `${by}:"${group}"`} ${filter}`;
  }
  const cells = groups.find(({ name }) => name === group)?.cells ?? [];
  const chosen = cell === undefined ? cells : cells.slice(cell, cell + 1);
  return `id:${chosen.flatMap(({ agents }) => agents.map(({ id }) => id)).join()}`;
}
