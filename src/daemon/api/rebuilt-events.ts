// Makes up for the events that the daemon did not see, from what the master knows of tasks' past states and lost agents.
import { taskFields } from '../../cluster/rows.js';
import type { AgentRecord, ClusterTask } from '../../cluster/records.js';
import { statesOf, type TaskRecord } from '../../cluster/task-record.js';
import type { Framework } from '../../framework/framework.js';
import { jobNameOf } from '../../framework/state/state.js';
import { forEachSliced, sortSliced } from '../../util/sliced.js';
import { isoTime } from '../../util/time.js';
import type { EventRow, SeenEvent } from '../../views/events.js';

/** One state of a task. There may be a million, so it becomes an event only when it is about to be shown. */
interface PastState {
  task: ClusterTask;
  at: number;
  /** Where it goes among the events. Clocks differ, so this may be before `at`: never after the task's next state. */
  place: number;
  state: string;
  reason: string | undefined;
  message: string | undefined;
  isLast: boolean;
}

type Unseen = PastState | { agent: AgentRecord; place: number };

export type Moment = Unseen | { seen: SeenEvent; place: number };

const pastOf = (task: ClusterTask): PastState[] =>
  statesOf(task).map(({ at, state, reason, message }, index, { length }) => ({
    task,
    at,
    place: at,
    state,
    reason,
    message,
    isLast: index === length - 1,
  }));

type Sighting = Pick<PastState, 'state' | 'at'>;

const taskKey = (frameworkId: string, taskId: string): string => `${frameworkId}/${taskId}`;

function sightingsByTask(seen: SeenEvent[]): Map<string, Sighting[]> {
  const byTask = new Map<string, Sighting[]>();
  for (const event of seen) {
    if (event.type !== 'task_update') continue;
    const key = taskKey(event.framework_id, event.task_id);
    const sightings = byTask.get(key) ?? [];
    sightings.push({ state: event.state, at: Date.parse(event.time) });
    byTask.set(key, sightings);
  }
  return byTask;
}

/** An event has our clock's time and a status its agent's, so each sighting stands for the nearest state of its name. */
export function unsighted<State extends Sighting & { place: number }>(
  states: State[],
  sightings: Sighting[],
  watchedSince = -Infinity,
): State[] {
  const sightedAt = new Map<State, number>();
  for (const { state, at } of sightings) {
    const [nearest] = states
      .filter((each) => each.state === state && each.at >= watchedSince && !sightedAt.has(each))
      .toSorted((a, b) => Math.abs(a.at - at) - Math.abs(b.at - at));
    if (nearest) sightedAt.set(nearest, at);
  }
  let next = Infinity;
  for (const each of states.toReversed()) next = each.place = Math.min(next, sightedAt.get(each) ?? each.at);
  return states.filter((each) => !sightedAt.has(each));
}

function unseenLosses({ cluster }: Framework, seen: SeenEvent[], since: number): Unseen[] {
  const told = new Set(seen.flatMap((event) => (event.type === 'agent_lost' ? event.agent_id : [])));
  return [...cluster.state.agents.lost].flatMap((agent) =>
    agent.lostAt !== undefined && agent.lostAt >= since && !told.has(agent.id) ? { agent, place: agent.lostAt } : [],
  );
}

/** Everything from `since` on, oldest first, up to the seen event `seq`. It lets the daemon work in between. */
export async function momentsSince(framework: Framework, since: number): Promise<{ moments: Moment[]; seq: number }> {
  const { state } = framework.cluster;
  const histories: PastState[][] = [];
  await forEachSliced(state.allTasks(), (task) => {
    if ((task.updatedAt ?? -Infinity) >= since) histories.push(pastOf(task));
  });
  // Read only now, so that it has every event that is in those histories.
  const [seen, { seq }] = [state.events.between(0), state.events];
  const sightings = sightingsByTask(seen);
  const moments: Moment[] = unseenLosses(framework, seen, since);
  await forEachSliced(histories, (states) => {
    const { frameworkId, id } = (states[0] as PastState).task;
    // An agent that returns tells of its tasks' old states again. But our own scheduler may well hear of one late.
    const watchedSince = frameworkId === framework.state.frameworkId ? -Infinity : state.events.madeAt;
    for (const past of unsighted(states, sightings.get(taskKey(frameworkId, id)) ?? [], watchedSince))
      if (past.at >= since) moments.push(past);
  });
  let place = -Infinity;
  for (const event of seen) {
    const at = Date.parse(event.time);
    if (at >= since) moments.push({ seen: event, place: (place = Math.max(place, at)) });
  }
  return { moments: await sortSliced(moments, (moment) => moment.place, false), seq };
}

export function eventOf(framework: Framework, moment: Moment): EventRow {
  if ('seen' in moment) return moment.seen;
  if ('agent' in moment) {
    const { agent, place } = moment;
    const task_ids = (framework.state.liveByAgent.get(agent.id) ?? []).map(({ id }) => id);
    const row = { ...framework.agentRow(agent), agent_id: agent.id, task_ids };
    return { rebuilt: true, time: isoTime(place), type: 'agent_lost', ...row };
  }
  const { task, at, state, reason, message, isLast } = moment;
  const own = task.frameworkId === framework.state.frameworkId ? framework.state.tasks.get(task.id) : undefined;
  const then: TaskRecord =
    isLast && state === task.state
      ? // Only our own record knows why we killed it.
        { ...task, cause: task.ended && own?.ended ? own.cause : task.cause }
      : { ...task, state, reason, message, ended: false, healthy: undefined, cause: undefined };
  const fields = taskFields(then, framework.hostnameOf(own ?? task), own && jobNameOf(own), own?.attempt);
  return { rebuilt: true, time: isoTime(at), type: 'task_update', task_id: task.id, ...fields };
}

/** The time of the oldest state that the master has told of. */
export async function oldestState({ cluster }: Framework): Promise<number | undefined> {
  let oldest = Infinity;
  await forEachSliced(cluster.state.allTasks(), (task) => {
    oldest = Math.min(oldest, statesOf(task)[0]?.at ?? Infinity);
  });
  return oldest === Infinity ? undefined : oldest;
}
