// Adds tasks to the state, and keeps the indexes over them true.
import { isDoubtfulState } from '../../mesos/task-states.js';
import type { NewTask } from './entries.js';
import type { OwnTask, State } from './state.js';
import { shareResources } from './task-record.js';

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
    container: undefined,
    createdAt: at,
    updatedAt: at,
    earlier: undefined,
    hostname: neighbour?.hostname ?? task.hostname,
    executor: task.executor,
    job: task.job === undefined ? undefined : state.jobs.get(task.job),
    index: task.index,
    mainId: task.mainId,
    placed: task.placed,
    heard: false,
    launchSeq: undefined,
    uuid: undefined,
    reportedAt: undefined,
    doubtSince: undefined,
    kill: undefined,
    replaced: undefined,
  };
}

function keepEnded(state: State, task: OwnTask): void {
  const dropped = state.endedTasks.push(task);
  if (!dropped || state.tasks.get(dropped.id) !== dropped) return;
  state.tasks.delete(dropped.id);
  countState(state, dropped.state, -1);
}

export function addTask(state: State, task: OwnTask): void {
  state.tasks.set(task.id, task);
  countState(state, task.state, 1);
  if (task.ended) return keepEnded(state, task);
  state.liveCount++;
  state.liveByAgent.set(task.agentId, state.liveByAgent.get(task.agentId)?.concat([task]) ?? [task]);
  task.job?.live.add(task);
  if (!task.heard) state.unheard.add(task);
  if (isDoubtfulState(task.state)) state.doubtful.add(task);
  if (task.kill) state.killing.add(task);
}

/** For a task that has just ended. */
export function retireTask(state: State, task: OwnTask): void {
  state.liveCount--;
  const others = state.liveByAgent.get(task.agentId)?.filter((other) => other !== task) ?? [];
  if (others.length > 0) state.liveByAgent.set(task.agentId, others);
  else state.liveByAgent.delete(task.agentId);
  task.job?.live.delete(task);
  state.unheard.delete(task);
  state.doubtful.delete(task);
  state.killing.delete(task);
  keepEnded(state, task);
}

export function askKill(state: State, task: OwnTask | undefined, graceMs?: number): void {
  if (!task || task.ended) return;
  task.kill = { graceMs: graceMs ?? task.kill?.graceMs };
  state.killing.add(task);
  state.killsAsked++;
}
