// Adds tasks to the state, and keeps the indexes over them true.
import { shareResources, shareValues } from '../../cluster/sharing.js';
import type { Cause } from '../../mesos/causes.js';
import { isDoubtfulState } from '../../mesos/task-states.js';
import type { NewTask } from './entries.js';
import { reindexTask } from './instances.js';
import type { OwnTask, State } from './state.js';

export function countState(state: State, name: string, change: number): void {
  const count = (state.countsByState.get(name) ?? 0) + change;
  if (count === 0) state.countsByState.delete(name);
  else state.countsByState.set(name, count);
}

/** Every field is set here, in one order, so that all tasks share one compact shape in memory. */
export function makeTask(state: State, task: NewTask, at: number): OwnTask {
  const neighbour = state.liveByAgent.get(task.agentId)?.[0];
  return {
    id: task.id,
    name: task.name,
    frameworkId: state.frameworkId ?? '',
    agentId: neighbour?.agentId ?? task.agentId,
    executorId: task.executorId === task.id ? task.id : task.executorId,
    resources: shareResources(task.resources),
    state: 'TASK_STAGING',
    ended: false,
    reason: undefined,
    message: undefined,
    healthy: undefined,
    cause: undefined,
    container: undefined,
    createdAt: at,
    updatedAt: at,
    earlier: undefined,
    hostname: neighbour?.hostname ?? task.hostname,
    executor: task.executor,
    job: task.job === undefined ? undefined : state.jobs.get(task.job),
    index: task.index,
    attempt: 1,
    revision: task.revision ?? 1,
    ready: false,
    mainId: task.mainId,
    placed: task.placed && shareValues(task.placed),
    heard: false,
    launchSeq: undefined,
    uuid: undefined,
    reportedAt: undefined,
    doubtSince: undefined,
    kill: undefined,
    replaced: undefined,
  };
}

export function forgetTask(state: State, task: OwnTask): void {
  if (state.tasks.get(task.id) !== task) return;
  state.tasks.delete(task.id);
  countState(state, task.state, -1);
}

export function keepEnded(state: State, task: OwnTask): void {
  const dropped = state.endedTasks.push(task);
  if (dropped) forgetTask(state, dropped);
}

export function markDoubtful(state: State, task: OwnTask, doubtful: boolean): void {
  const change = doubtful ? 'add' : 'delete';
  state.doubtful[change](task);
  task.job?.doubtful[change](task);
}

function markKilling(state: State, task: OwnTask, killing: boolean): void {
  const change = killing ? 'add' : 'delete';
  state.killing[change](task);
  task.job?.killing[change](task);
}

export function addTask(state: State, task: OwnTask): void {
  state.tasks.set(task.id, task);
  countState(state, task.state, 1);
  if (task.ended) return keepEnded(state, task);
  state.liveCount++;
  state.liveByAgent.set(task.agentId, state.liveByAgent.get(task.agentId)?.concat([task]) ?? [task]);
  task.job?.live.add(task);
  if (task.job && task.mainId === undefined) task.job.mainTasks++;
  if (!task.heard) state.unheard.add(task);
  if (isDoubtfulState(task.state)) markDoubtful(state, task, true);
  if (task.kill) markKilling(state, task, true);
}

/** For a task that has just ended. */
export function retireTask(state: State, task: OwnTask): void {
  state.liveCount--;
  const others = state.liveByAgent.get(task.agentId)?.filter((other) => other !== task) ?? [];
  if (others.length > 0) state.liveByAgent.set(task.agentId, others);
  else state.liveByAgent.delete(task.agentId);
  task.job?.live.delete(task);
  if (task.job && task.mainId === undefined) task.job.mainTasks--;
  state.unheard.delete(task);
  markDoubtful(state, task, false);
  markKilling(state, task, false);
  // An agent that was declined for a limit or a constraint may do now.
  const { queue, spec, rollout } = task.job ?? {};
  if (queue?.size && (rollout ?? spec?.maxParallel ?? spec?.constraints)) state.instancesQueued++;
}

/** A task that is killed again keeps its first cause. */
export function askKill(state: State, task: OwnTask | undefined, cause: Cause, graceMs?: number): void {
  if (!task || task.ended) return;
  task.kill = { cause: task.kill?.cause ?? cause, graceMs: graceMs ?? task.kill?.graceMs };
  markKilling(state, task, true);
  reindexTask(state, task);
  state.killsAsked++;
}
