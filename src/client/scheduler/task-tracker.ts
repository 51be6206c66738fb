// After a reconnection, asks about every task that may be alive until each has been accounted for.
import type { scheduler, TaskStatus } from '../../generated/types.js';
import { isFinalState } from '../../mesos/task-states.js';
import { backoffMs } from '../../util/async.js';
import type { TaskAddress } from './types.js';

const BATCH = 1000;

export class TaskTracker {
  /** Task ids, and their agents. */
  private readonly live = new Map<string, string | undefined>();
  private unanswered = new Set<string>();
  private timer: NodeJS.Timeout | undefined;

  constructor(private readonly ask: (tasks: TaskAddress[]) => void) {}

  /** Before the call is sent, so that an accept whose fate is unknown is asked about too. */
  accepting({ operations = [] }: scheduler.Call.Accept): void {
    for (const { launch, launch_group } of operations) {
      for (const task of launch?.task_infos ?? launch_group?.task_group.tasks ?? []) {
        this.live.set(task.task_id.value, task.agent_id.value);
      }
    }
  }

  updated({ task_id, agent_id, state }: TaskStatus): void {
    this.unanswered.delete(task_id.value);
    // If a task that the master does not know comes back, the master says so unasked.
    if (isFinalState(state) || state === 'TASK_UNKNOWN' || state === 'TASK_LOST') this.live.delete(task_id.value);
    else this.live.set(task_id.value, agent_id?.value);
  }

  start(): void {
    this.unanswered = new Set(this.live.keys());
    this.round(0);
    // No tasks means all that the master knows of, which finds those of an earlier scheduler.
    this.ask([]);
  }

  stop(): void {
    clearTimeout(this.timer);
  }

  private round(attempt: number): void {
    const tasks = [...this.unanswered].map((taskId) => ({ taskId, agentId: this.live.get(taskId) }));
    for (let at = 0; at < tasks.length; at += BATCH) this.ask(tasks.slice(at, at + BATCH));
    if (tasks.length > 0) this.timer = setTimeout(() => this.round(attempt + 1), backoffMs(attempt, 2000, 60_000));
  }
}
