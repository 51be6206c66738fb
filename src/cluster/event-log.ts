import { Ring } from '../util/ring.js';
import { isoTime } from '../util/time.js';
import type { EventBody, EventRow, SeenEvent } from '../views/events.js';
import type { TaskFields } from '../views/tasks.js';
import { taskFields } from './rows.js';
import type { TaskRecord } from './task-record.js';

export const KEPT_EVENTS = 10_000;

/** The latest events, numbered without gaps. */
export class EventLog {
  private readonly ring = new Ring<SeenEvent>(KEPT_EVENTS);

  readonly madeAt = Date.now();
  private readonly firstSeq: number;

  /** `seq` is the number of the last event. */
  constructor(public seq = 0) {
    this.firstSeq = seq;
  }

  /** The lowest `seq` after which every event is still kept. */
  get keptAfter(): number {
    return this.seq - this.ring.size;
  }

  get hasDropped(): boolean {
    return this.keptAfter > this.firstSeq;
  }

  get oldestAt(): number | undefined {
    const [oldest] = this.ring.slice(0, 1);
    return oldest && Date.parse(oldest.time);
  }

  /** The `seq` after which the first kept event from that time on comes. */
  lastBefore(at: number): number {
    const first = this.between(0).find(({ time }) => Date.parse(time) >= at);
    return first ? first.seq - 1 : this.seq;
  }

  add(at: number, body: EventBody): void {
    this.ring.push({ seq: ++this.seq, time: isoTime(at), ...body });
  }

  /** Gives the event. */
  addUpdate(at: number, task: TaskRecord, hostname: string | undefined, job?: string, attempt?: number): TaskFields {
    const fields = taskFields(task, hostname, job, attempt);
    const event: SeenEvent = { seq: ++this.seq, time: isoTime(at), type: 'task_update', task_id: task.id, ...fields };
    this.ring.push(event);
    return event;
  }

  restore(event: EventRow): void {
    if (event.rebuilt) return;
    this.seq = event.seq;
    this.ring.push(event);
  }

  between(after: number, upTo = this.seq): SeenEvent[] {
    return this.ring.slice(after - this.keptAfter, upTo - this.keptAfter);
  }
}
