// The tasks that an action on agents puts at stake, and why there may be more than we can name.
import type { ClusterWatch } from '../../../cluster/cluster-watch.js';
import type { AgentRecord } from '../../../cluster/records.js';
import type { TaskRecord } from '../../../cluster/task-record.js';
import type { Framework } from '../../../framework/framework.js';
import { sleep } from '../../../util/async.js';
import { count } from '../../../util/text.js';
import type { ApiRequest } from '../request.js';
import { agentNames } from './agent-choice.js';

/** ACLs filter every list of tasks, frameworks and allocations in the operator API, but not these gauges. */
const COUNTED_STATES = ['staging', 'starting', 'running', 'killing'];
const GAUGES = COUNTED_STATES.map((state) => `master/tasks_${state}`);
const STATES = new Set(COUNTED_STATES.map((state) => `TASK_${state.toUpperCase()}`));
const CALL_TIMEOUT_MS = 5000;
/** The gauges may be a moment ahead of the stream, or behind it. */
const CATCH_UP_MS = 200;

/** With those of our own that the master does not show. */
export function tasksAtStake(framework: Framework, agents: AgentRecord[]): TaskRecord[] {
  const { state, cluster } = framework;
  return agents.flatMap((agent) => {
    const own = state.liveByAgent.get(agent.id) ?? [];
    return [...agent.tasks, ...own.filter((task) => !cluster.state.task(task.frameworkId, task.id))];
  });
}

async function countedByMaster({ operator }: ClusterWatch): Promise<number | undefined> {
  const signal = AbortSignal.timeout(CALL_TIMEOUT_MS);
  const reply = await operator.call({ type: 'GET_METRICS', get_metrics: {} }, { signal }).catch(() => undefined);
  const metrics = reply?.get_metrics?.metrics ?? [];
  const total = GAUGES.reduce((sum, gauge) => sum + (metrics.find(({ name }) => name === gauge)?.value ?? NaN), 0);
  return Number.isNaN(total) ? undefined : total;
}

function countedByUs({ state }: ClusterWatch): number {
  let total = 0;
  for (const { recovered, tasks } of state.agents.byId.values())
    if (!recovered) for (const task of tasks) if (STATES.has(task.state)) total++;
  return total;
}

async function doubtAboutView({ framework: { cluster }, signal }: ApiRequest): Promise<string | undefined> {
  if (cluster.phase === 'limited') return 'the operator API is closed to you, or has too many subscribers';
  if (cluster.phase !== 'live') return 'what we know of the cluster is out of date';
  let theirs = await countedByMaster(cluster);
  if (theirs !== undefined && theirs !== countedByUs(cluster)) {
    await sleep(CATCH_UP_MS, signal);
    theirs = await countedByMaster(cluster);
  }
  if (theirs === undefined) return 'the master did not say how many tasks it has, so the list could not be checked';
  const ours = countedByUs(cluster);
  if (theirs === ours) return undefined;
  const why = theirs > ours ? 'ACLs may hide the rest' : 'Tasks may be starting and ending just now';
  return `the master counts ${count(theirs, 'live task')} in the cluster, but lists ${ours}. ${why}`;
}

/** Lines for any plan that names other frameworks' tasks. There are none if the list is known to be whole. */
export async function gapsInTaskList(request: ApiRequest, agents: AgentRecord[] = []): Promise<string[]> {
  const silent = agents.filter(({ state, recovered }) => state === 'unreachable' || (recovered && state !== 'gone'));
  const doubts = [
    await doubtAboutView(request),
    silent.length > 0 && `the master has lost touch with ${agentNames(silent)}, and may not know what runs there`,
  ];
  return doubts.flatMap((doubt) => (doubt ? `The list of tasks may be incomplete: ${doubt}.` : []));
}
