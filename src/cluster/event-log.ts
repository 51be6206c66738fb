import { Ring } from '../util/ring.js';
import { isoTime } from '../util/time.js';
import type { EventBody, EventRow } from '../views/event-types.js';
import { exitCodeOf, summaryOf, type TaskRecord } from './task-record.js';

export const KEPT_EVENTS = 10_000;

/** The latest events, numbered without gaps. */
export class EventLog {
  private readonly ring = new Ring<EventRow>(KEPT_EVENTS);

  /** `seq` is the number of the last event. */
  constructor(public seq = 0) {}

  /** The lowest `seq` after which every event is still kept. */
  get keptAfter(): number {
    return this.seq - this.ring.size;
  }

  add(at: number, body: EventBody): void {
    this.ring.push({ seq: ++this.seq, time: isoTime(at), ...body });
  }

  /** Nearly every event is one of these, and one literal is several times quicker than a copy. */
  addUpdate(
    at: number,
    task: TaskRecord,
    hostname: string | undefined,
    job: string | undefined,
    attempt?: number,
  ): void {
    this.ring.push({
      seq: ++this.seq,
      time: isoTime(at),
      type: 'task_update',
      id: task.id,
      task_id: task.id,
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
      job: job ?? null,
      cause: task.cause ?? null,
      attempt: attempt ?? null,
    });
  }

  restore(event: EventRow): void {
    this.seq = event.seq;
    this.ring.push(event);
  }

  between(after: number, upTo = this.seq): EventRow[] {
    return this.ring.slice(after - this.keptAfter, upTo - this.keptAfter);
  }
}
