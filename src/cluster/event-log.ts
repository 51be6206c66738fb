import { Ring } from '../util/ring.js';
import { isoTime } from '../util/time.js';
import type { EventBody, EventRow } from '../views/events.js';
import { taskFields } from './rows.js';
import type { TaskRecord } from './task-record.js';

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

  addUpdate(at: number, task: TaskRecord, hostname: string | undefined, job?: string, attempt?: number): void {
    const fields = taskFields(task, hostname, job, attempt);
    this.ring.push({ seq: ++this.seq, time: isoTime(at), type: 'task_update', task_id: task.id, ...fields });
  }

  restore(event: EventRow): void {
    this.seq = event.seq;
    this.ring.push(event);
  }

  between(after: number, upTo = this.seq): EventRow[] {
    return this.ring.slice(after - this.keptAfter, upTo - this.keptAfter);
  }
}
