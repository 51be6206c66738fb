// Waiting for a task's state.
import { openExtras } from '../../../cluster/records.js';
import { firstTimeIn, isPresumedLost, type TaskRecord } from '../../../cluster/task-record.js';
import type { Framework } from '../../../framework/framework.js';
import { serves } from '../../../framework/state/instances.js';
import { isOwn } from '../../../framework/state/state.js';
import { taskStateNamed } from '../../../mesos/task-state-named.js';
import { isDoubtfulState } from '../../../mesos/task-states.js';
import type { Queries } from '../../../rpc/queries.js';
import { MesosError } from '../../../util/errors.js';
import { awaitNames, type ApiRequest } from '../request.js';

/** An agent sends an update again after ten seconds. */
const EXPLANATION_PATIENCE_MS = 12_000;

/** A task that has run counts as having reached `running`, even if it has ended since. */
function hasReached(task: TaskRecord, state: string): boolean {
  if (task.state === state) return !isPresumedLost(task);
  // Unknown and lost are as far out of reach, and may stay so for ever.
  if (state === 'TASK_UNREACHABLE') return !task.ended && isDoubtfulState(task.state);
  const passing = ['TASK_STAGING', 'TASK_STARTING', 'TASK_RUNNING', 'TASK_KILLING'];
  return (
    passing.includes(state) && (task.ended || passing.includes(task.state)) && firstTimeIn(task, state) !== undefined
  );
}

/** A task with no health check is healthy once it runs, and a service's once it has run for a few seconds. */
function isHealthy({ cluster }: Framework, task: TaskRecord): boolean {
  if (isOwn(task) && task.job && task.mainId === undefined) return serves(task);
  const isChecked = (): boolean => Boolean(openExtras(cluster.state.task(task.frameworkId, task.id))?.health_check);
  return task.state === 'TASK_RUNNING' && (task.healthy ?? !isChecked());
}

/** The master may name a task's end before its agent's own update brings the exit code. */
async function awaitExitCode({ framework, signal }: ApiRequest, task: TaskRecord): Promise<void> {
  const due = (): boolean =>
    task.reason === 'REASON_RECONCILIATION' && ['TASK_FAILED', 'TASK_KILLED'].includes(task.state);
  const left = (task.updatedAt ?? 0) + EXPLANATION_PATIENCE_MS - Date.now();
  if (due() && left > 0) await framework.changes.within(left, () => !due(), signal);
}

export async function wait(request: ApiRequest, input: Queries['wait']['input']): Promise<Queries['wait']['output']> {
  const { framework, names, signal } = request;
  const state = input.state === undefined || input.state === 'healthy' ? input.state : taskStateNamed(input.state);
  const isThere = (task: TaskRecord): boolean =>
    state !== undefined && (state === 'healthy' ? isHealthy(framework, task) : hasReached(task, state));
  await awaitNames(request, [input.task]);
  const named = names.task(input.task);
  const task = await framework.changes.until(() => {
    // Without a subscription our own record stands still, but the operator API still sees the task.
    const ownIsCurrent =
      isOwn(named) &&
      (named.ended || !['idle', 'evicted'].includes(framework.subscription.phase) || !framework.cluster.loaded);
    const current = ownIsCurrent ? named : framework.cluster.state.task(named.frameworkId, named.id);
    if (!current) throw new MesosError('not_found', `The master no longer knows ${named.name}.`);
    return (current.ended || isThere(current)) && current;
  }, signal);
  if (isOwn(task)) {
    await awaitExitCode(request, task);
    await framework.store.stored(signal);
  }
  return { task: framework.taskRow(task), reached: state === undefined || isThere(task) };
}
