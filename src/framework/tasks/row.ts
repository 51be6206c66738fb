import { taskFields } from '../../cluster/rows.js';
import { portsOf, type TaskRecord } from '../../cluster/task-record.js';
import { timeOrNull } from '../../util/time.js';
import type { TaskRow } from '../../views/tasks.js';
import { hearsMessages, isOwn, jobNameOf } from '../state/state.js';

export function taskRow(task: TaskRecord, hostname: string | undefined, framework: string): TaskRow {
  const own = isOwn(task) ? task : undefined;
  const job = own && jobNameOf(own);
  return Object.assign(taskFields(task, hostname, job, own?.attempt), {
    framework,
    executor_id: task.executorId ?? task.id,
    index: job === undefined ? null : (own?.index ?? null),
    kill_pending: own?.kill !== undefined && !task.ended,
    hears_messages: own !== undefined && !task.ended && hearsMessages(own),
    created_at: timeOrNull(task.createdAt),
    updated_at: timeOrNull(task.updatedAt),
    ports: portsOf(task),
  });
}
