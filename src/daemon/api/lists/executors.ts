import type { Framework } from '../../../framework/framework.js';
import type { ExecutorRow } from '../../../views/executors.js';
import { everyTask } from './large-sources.js';

export async function executorRows(
  framework: Framework,
  everyFramework: boolean,
  quick: boolean,
): Promise<ExecutorRow[]> {
  const { agents, frameworkName } = framework.cluster.state;
  const rows = new Map<string, ExecutorRow>();
  const rowOf = (frameworkId: string, agentId: string, id: string): ExecutorRow => {
    const key = `${frameworkId}/${agentId}/${id}`;
    const hostname = agents.byId.get(agentId)?.hostname ?? null;
    const row = rows.get(key) ?? {
      id,
      name: null,
      agent_id: agentId,
      hostname,
      framework_id: frameworkId,
      framework: frameworkName(frameworkId),
      tasks: 0,
    };
    rows.set(key, row);
    return row;
  };
  // Only the master knows of an executor that has no task just now.
  const listed =
    (await framework.cluster.answers.ask('GET_EXECUTORS', quick).catch(() => undefined))?.get_executors?.executors ??
    [];
  for (const { executor_info: info, agent_id: agent } of listed)
    rowOf(info.framework_id?.value ?? '', agent.value, info.executor_id.value).name = info.name ?? null;
  for (const task of everyTask(framework))
    if (!task.ended) rowOf(task.frameworkId, task.agentId, task.executorId ?? task.id).tasks++;
  return [...rows.values()].filter((row) => everyFramework || row.framework_id === framework.state.frameworkId);
}
