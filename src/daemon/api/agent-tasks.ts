// What an agent itself says of a task, which for one in staging is more than the master knows.
import type { TaskRecord } from '../../cluster/task-record.js';
import { callAgent } from './queries/sandboxes.js';
import type { ApiRequest } from './request.js';

const STAGES = ['pending', 'queued', 'launched', 'terminated', 'completed'] as const;

/**
 * `pending`: the agent has not yet authorized it and made its sandbox. `queued`: its executor has not registered, as
 * while files or an image are fetched. `launched`: its executor has it. `terminated`: its end is not acknowledged.
 */
export type AgentStage = (typeof STAGES)[number];

/** Undefined if the agent does not list it. It throws if the agent does not answer. */
export async function stageOnAgent(request: ApiRequest, task: TaskRecord): Promise<AgentStage | undefined> {
  const listed = (await callAgent(request, task.agentId, { type: 'GET_TASKS' }))?.get_tasks;
  return STAGES.find((stage) =>
    listed?.[`${stage}_tasks`]?.some(
      (each) => each.task_id.value === task.id && each.framework_id.value === task.frameworkId,
    ),
  );
}
