import type { EventBody, EventRow } from '../../rpc/events.js';
import { Ring } from './ring.js';

export const KEPT_EVENTS = 10_000;

let lastMs = NaN;
let lastTime = '';

/** Events come in bursts with one timestamp, and formatting it is the dearest part of making one. */
export function isoTime(ms: number): string {
  if (ms !== lastMs) lastTime = new Date((lastMs = ms)).toISOString();
  return lastTime;
}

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

  restore(event: EventRow): void {
    this.seq = event.seq;
    this.ring.push(event);
  }

  between(after: number, upTo = this.seq): EventRow[] {
    return this.ring.slice(after - this.keptAfter, upTo - this.keptAfter);
  }
}
