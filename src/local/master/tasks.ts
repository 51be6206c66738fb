// The master's record of tasks: updates, acknowledgements, kills and reconciliation.
import type { AgentID, scheduler, Task, TaskState, TaskStatus } from '../../generated/types.js';
import { shortState } from '../../mesos/task-states.js';
import {
  isTerminal,
  nowSeconds,
  orLost,
  recordStatus,
  remember,
  statusText,
  taskTitle,
  uuidText,
} from '../messages.js';
import { resourcesText } from '../resource-forms.js';
import type { Agent, Framework, Master } from './state.js';

const COMPLETED_TASKS = 1000;

type TaskName = Pick<TaskStatus, 'task_id' | 'agent_id' | 'executor_id'>;

/** An update of the master's own, which needs no acknowledgement. */
export function masterStatus(
  { task_id, agent_id, executor_id }: TaskName,
  state: TaskState,
  more: Partial<TaskStatus>,
): TaskStatus {
  return { task_id, state, source: 'SOURCE_MASTER', agent_id, executor_id, timestamp: nowSeconds(), ...more };
}

export function sendUpdate(framework: Framework | undefined, status: TaskStatus): void {
  framework?.send({ type: 'UPDATE', update: { status } });
}

export function countEnd(master: Master, state: TaskState, { source, reason }: TaskStatus): void {
  master.count(`master/tasks_${shortState(state)}`);
  // The counters' names are from before agents were called so.
  if (reason) master.count(`master/${state}/${source}/${reason}`.toLowerCase().replaceAll('_agent', '_slave'));
}

export const ownerOf = (master: Master, task: Task): Framework | undefined =>
  master.frameworks.get(task.framework_id.value);

export function addTask(master: Master, agent: Agent, task: Task): void {
  agent.tasks.add(task);
  master.log.write(`Adding ${taskTitle(task)} with resources ${resourcesText(task.resources ?? [])} on ${agent.title}`);
  ownerOf(master, task)?.tasks.set(task.task_id.value, task);
  master.publish({ type: 'TASK_ADDED', task_added: { task } });
}

export function changeTask(master: Master, task: Task, status: TaskStatus, latest = status.state): void {
  if (!isTerminal(task.state)) {
    task.state = latest;
    if (isTerminal(latest)) {
      countEnd(master, latest, status);
      master.allocator.onNextBeat();
    }
  }
  master.log.write(`Status update ${statusText(status)} for ${taskTitle(task)}`);
  if (recordStatus(task, status) || status.reason?.endsWith('CHECK_STATUS_UPDATED')) {
    master.publish({
      type: 'TASK_UPDATED',
      task_updated: { framework_id: task.framework_id, status, state: task.state },
    });
  }
}

/** Takes a task off the lists of live and of unreachable ones. */
export function forgetTask(master: Master, task: Task): void {
  const framework = ownerOf(master, task);
  master.agents.get(task.agent_id.value)?.tasks.delete(task);
  for (const list of [framework?.tasks, framework?.unreachableTasks]) {
    if (list?.get(task.task_id.value) === task) list.delete(task.task_id.value);
  }
}

export function retireTask(master: Master, task: Task): void {
  forgetTask(master, task);
  remember(ownerOf(master, task)?.completedTasks ?? [], task, COMPLETED_TASKS);
}

/** Ends a task on the master's own word, and tells its framework. */
export function endTask(master: Master, task: Task, state: TaskState, more: Partial<TaskStatus>): void {
  const status = masterStatus(task, state, more);
  changeTask(master, task, status);
  retireTask(master, task);
  sendUpdate(ownerOf(master, task), status);
}

/** Forgets a framework's executors and operations on an agent. */
export function releaseAgent(master: Master, agent: Agent, frameworkId: string): void {
  for (const table of [agent.executors, agent.operations]) {
    for (const [key, { framework_id }] of table) if (framework_id?.value === frameworkId) table.delete(key);
  }
  master.allocator.onNextBeat();
}

function taskOn(agent: Agent, framework: Framework | undefined, taskId: string): Task | undefined {
  const task = framework?.tasks.get(taskId);
  return task && agent.tasks.has(task) ? task : undefined;
}

export function receiveUpdate(
  master: Master,
  agent: Agent,
  frameworkId: string,
  status: TaskStatus,
  latest: TaskState,
): void {
  const framework = master.frameworks.get(frameworkId);
  const task = taskOn(agent, framework, status.task_id.value);
  sendUpdate(framework, status);
  if (!task) return;
  if (framework?.subscription)
    Object.assign(task, { status_update_state: status.state, status_update_uuid: status.uuid });
  changeTask(master, task, status, latest);
}

export function acknowledge(
  master: Master,
  framework: Framework,
  { agent_id, task_id, uuid }: scheduler.Call.Acknowledge,
): void {
  const agent = master.agents.get(agent_id.value);
  if (!agent?.link) return;
  const task = taskOn(agent, framework, task_id.value);
  if (task) {
    if (!task.status_update_state) return;
    if (isTerminal(task.status_update_state) && uuidText(task.status_update_uuid) === uuidText(uuid))
      retireTask(master, task);
  }
  agent.link.send((port) => port.acknowledge(framework.id, task_id.value, uuid));
}

export function kill(
  master: Master,
  framework: Framework,
  { task_id, agent_id, kill_policy }: scheduler.Call.Kill,
): void {
  const task = framework.tasks.get(task_id.value);
  if (!task) return reconcile(master, framework, [{ task_id, agent_id }]);
  if (agent_id && agent_id.value !== task.agent_id.value) return;
  const agent = master.agents.get(task.agent_id.value);
  master.log.write(`Telling ${agent?.title} to kill ${taskTitle(task)}`);
  agent?.killed.add(task);
  agent?.link?.send((port) => port.kill(framework.id, task_id.value, kill_policy));
}

/** The state that the framework was last sent, which may be behind the task's own. */
export function restatedStatus(task: Task, more: Partial<TaskStatus>): TaskStatus {
  const { healthy, check_status } = task.statuses?.at(-1) ?? {};
  const container_status = task.statuses?.findLast((status) => status.container_status)?.container_status;
  return masterStatus(task, task.status_update_state ?? task.state, {
    healthy,
    check_status,
    container_status,
    ...more,
  });
}

/** Undefined while an agent that may have the task has not come back after a failover. */
function verdictOnUnknown(master: Master, agentId: AgentID | undefined): [TaskState, string] | undefined {
  const id = agentId?.value ?? '';
  if (agentId ? master.recoveredAgents.has(id) : master.recoveredAgents.size > 0) return undefined;
  if (master.agents.has(id)) return ['TASK_GONE', 'Task is unknown to the agent'];
  if (master.registry.unreachable.has(id)) return ['TASK_UNREACHABLE', 'Task is unreachable'];
  if (master.registry.gone.has(id)) return ['TASK_GONE_BY_OPERATOR', 'Task is gone'];
  return ['TASK_UNKNOWN', 'Task is unknown'];
}

export function reconcile(master: Master, framework: Framework, asked: scheduler.Call.Reconcile.Task[] = []): void {
  const because = (why: string) => ({ message: `Reconciliation: ${why}`, reason: 'REASON_RECONCILIATION' }) as const;
  for (const name of asked.length > 0 ? asked : framework.tasks.values()) {
    const task = framework.tasks.get(name.task_id.value);
    const verdict = task ? undefined : verdictOnUnknown(master, name.agent_id);
    if (task) sendUpdate(framework, restatedStatus(task, because('Latest task state')));
    if (!verdict) continue;
    const unreachable_time = master.registry.unreachable.get(name.agent_id?.value ?? '');
    sendUpdate(
      framework,
      masterStatus(name, orLost(framework.info, verdict[0]), { ...because(verdict[1]), unreachable_time }),
    );
  }
}
