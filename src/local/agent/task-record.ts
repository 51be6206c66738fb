// An agent's record of a task, with the updates that its framework has not yet acknowledged.
import type { Task, TaskInfo, TaskState, TaskStatus } from '../../generated/types.js';
import { isTerminal, recordStatus, stagingTask, uuidText } from '../messages.js';
import { Resender } from './resender.js';

export interface RecordKeeper {
  link: unknown;
  noteUpdate(task: Task, status: TaskStatus): void;
}

export class TaskRecord<Executor extends { frameworkId: string; agent: RecordKeeper }> {
  readonly task: Task;
  /** Only the first is on its way: each holds back the next. */
  private readonly waiting: TaskStatus[] = [];
  private readonly seen = new Set<string>();
  private readonly resender: Resender;

  constructor(
    readonly info: TaskInfo,
    readonly executor: Executor,
    resendMs: number,
    forward: (status: TaskStatus, latest: TaskState) => void,
  ) {
    this.task = stagingTask(info, executor.frameworkId);
    this.resender = new Resender(resendMs, () => {
      const [status] = this.waiting;
      if (!status) return this.resender.stop();
      if (!executor.agent.link) return;
      Object.assign(this.task, { status_update_state: status.state, status_update_uuid: status.uuid });
      forward(status, this.task.state);
    });
  }

  get hasEnded(): boolean {
    return isTerminal(this.task.state);
  }

  /** Whether nothing more will be said about it. */
  get isSettled(): boolean {
    return this.hasEnded && this.waiting.length === 0;
  }

  /** A repeated update, or one after the end, is ignored. */
  add(status: TaskStatus): void {
    if (this.hasEnded || this.seen.has(uuidText(status.uuid))) return;
    this.seen.add(uuidText(status.uuid));
    this.task.state = status.state;
    recordStatus(this.task, status);
    this.executor.agent.noteUpdate(this.task, status);
    if (this.waiting.push(status) === 1) this.resend();
  }

  acknowledge(uuid: Uint8Array): void {
    if (uuidText(this.waiting[0]?.uuid) !== uuidText(uuid)) return;
    this.waiting.shift();
    this.resend();
  }

  resend(): void {
    this.resender.start();
  }

  abandon(): void {
    this.resender.stop();
  }
}
