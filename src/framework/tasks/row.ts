import { exitCodeOf, summaryOf, type TaskRecord } from '../../cluster/task-record.js';
import { timeOrNull } from '../../util/time.js';
import type { TaskRow } from '../../views/tasks.js';
import { hearsMessages, isOwn } from '../state/state.js';

export function taskRow(task: TaskRecord, hostname: string | undefined, framework: string): TaskRow {
  const own = isOwn(task) ? task : undefined;
  const job = own?.job?.oneOff ? undefined : own?.job;
  return {
    id: task.id,
    name: task.name,
    state: task.state,
    ended: task.ended,
    agent_id: task.agentId,
    hostname: hostname ?? null,
    resources: summaryOf(task.resources),
    reason: task.reason ?? null,
    message: task.message ?? null,
    exit_code: exitCodeOf(task),
    healthy: task.healthy ?? null,
    framework_id: task.frameworkId,
    framework,
    executor_id: task.executorId ?? task.id,
    job: job?.spec.id ?? null,
    index: (job && own?.index) ?? null,
    kill_pending: own?.kill !== undefined && !task.ended,
    hears_messages: own !== undefined && !task.ended && hearsMessages(own),
    created_at: timeOrNull(task.createdAt),
    updated_at: timeOrNull(task.updatedAt),
    cause: task.cause ?? null,
    attempt: own?.attempt ?? null,
  };
}
