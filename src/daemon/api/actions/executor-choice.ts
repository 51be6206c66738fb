// Which of our executors an action means.
import type { TaskRecord } from '../../../cluster/task-record.js';
import { MesosError } from '../../../util/errors.js';
import type { ExecutorRow } from '../../../views/executors.js';
import { executorRows } from '../lists/executors.js';
import { bestOf } from '../name-match.js';
import { notFound } from '../naming.js';
import { awaitNames, type ApiRequest } from '../request.js';

const runs = (row: ExecutorRow, task: TaskRecord): boolean =>
  row.framework_id === task.frameworkId && row.agent_id === task.agentId && row.id === (task.executorId ?? task.id);

/** A task stands for its executor. `verb` completes "only its framework can …". */
export async function ownExecutor(
  request: ApiRequest,
  { executor: name, agent }: { executor: string; agent?: string },
  verb: string,
): Promise<ExecutorRow> {
  const { framework, names } = request;
  await awaitNames(request, agent === undefined ? [name] : [name, agent]);
  const agentId = agent === undefined ? undefined : names.agent(agent).id;
  const rows = (await executorRows(framework, true, false)).filter((row) => (agentId ?? row.agent_id) === row.agent_id);
  const byTask = names.matchTask(name);
  const ofTask = (task: TaskRecord): ExecutorRow | undefined => rows.find((row) => runs(row, task));
  const found = bestOf<{ fit: number; get: () => ExecutorRow | undefined }>([
    names.matchExecutor(name, rows),
    byTask && { fit: byTask.fit, get: () => ofTask(byTask.get()) },
  ])?.get();
  if (!found) throw notFound('executor', name, 'executors');
  if (found.framework_id === framework.state.frameworkId) return found;
  throw new MesosError(
    'refused',
    `${found.id} is an executor of ${found.framework}, and only its framework can ${verb}.`,
  );
}
