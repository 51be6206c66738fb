// Lays the logs on screen end to end, so that one number is a place in any of them. Mesos keeps no time for a line.
// So what the logs held at first is grouped by log, and what comes later is in the order in which it came.
import type { LogLine } from '../../mesos/log-line.js';
import type { RemoteLog } from '../../rpc/file-host.js';
import { messageOf } from '../../util/errors.js';

/** The end of each log comes after the rest of them all, so that the first screen is not of one alone. */
const LAST_BYTES = { ofAll: 1024, least: 160 };
export const FIRST_STEP = 32 * 1024;
const STEPS = { least: 8 * 1024, most: 512 * 1024 };
/** Going through more lines than this at once would be felt in the keys. */
const LINES_PER_STEP = 4000;

export type Direction = 1 | -1;

export interface Entry extends LogLine {
  position: number;
  log: RemoteLog;
  /** It stands for lines that could not be read, and its text says why. */
  isGap?: boolean;
}

export interface Chunk {
  from: number;
  to: number;
  entries: Entry[];
  /** How many bytes to ask for next, if these were not enough. */
  nextStep: number;
}

interface Stretch {
  log: RemoteLog;
  position: number;
  from: number;
  to: number;
}

export class Timeline {
  size = 0;
  private readonly stretches: Stretch[] = [];
  private readonly ends = new Map<RemoteLog, number>();

  /** The list may grow. */
  constructor(private readonly logs: readonly RemoteLog[]) {
    const last = Math.max(LAST_BYTES.least, Math.floor(LAST_BYTES.ofAll / logs.length));
    for (const log of logs) this.extend(log, log.end - last);
    this.grow();
  }

  get pieces(): number {
    return this.stretches.length;
  }

  grow(): void {
    for (const log of this.logs) this.extend(log, log.end);
  }

  /** The lines that start next to `position`, which must not be at the end in that direction. */
  async read(position: number, direction: Direction, step: number): Promise<Chunk> {
    const stretch = this.stretchAt(direction > 0 ? position : position - 1);
    const { log } = stretch;
    const shift = stretch.position - stretch.from;
    const [first, last] = [stretch.position, stretch.to + shift];
    // What a log no longer has is passed in one step.
    const kept = Math.min(last, Math.max(first, log.start + shift));
    const from = direction > 0 ? position : position - step > kept ? position - step : first;
    const to = direction < 0 ? position : Math.min(last, Math.max(position, kept) + step);
    try {
      const lines = await log.lines(from - shift, to - shift);
      const entries = lines.map((line) => Object.assign(line, { log, position: line.offset + shift }));
      const wanted = lines.length > LINES_PER_STEP ? step / 2 : lines.length * 2 > LINES_PER_STEP ? step : step * 2;
      return { from, to, entries, nextStep: Math.max(STEPS.least, Math.min(wanted, STEPS.most)) };
    } catch (error) {
      const text = `Lines are missing here. ${messageOf(error)}`;
      const range = direction > 0 ? { from, to: last } : { from: first, to };
      const gap = {
        offset: from - shift,
        text,
        own: text,
        isCut: false,
        openAt: undefined,
        log,
        position: from,
        isGap: true,
      };
      return { ...range, entries: [gap], nextStep: FIRST_STEP };
    }
  }

  /** From `position` to the end in that direction. */
  async *scan(position: number, direction: Direction, signal: AbortSignal): AsyncGenerator<Chunk, void> {
    for (let step = FIRST_STEP; direction > 0 ? position < this.size : position > 0;) {
      const chunk = await this.read(position, direction, step);
      signal.throwIfAborted();
      [position, step] = [direction > 0 ? chunk.to : chunk.from, chunk.nextStep];
      yield chunk;
    }
  }

  private extend(log: RemoteLog, to: number): void {
    const from = Math.max(this.ends.get(log) ?? 0, log.start);
    if (to <= from) return;
    const last = this.stretches.at(-1);
    if (last?.log === log && last.to === from) last.to = to;
    else this.stretches.push({ log, position: this.size, from, to });
    this.ends.set(log, to);
    this.size += to - from;
  }

  private stretchAt(position: number): Stretch {
    return this.stretches.findLast((stretch) => stretch.position <= position) as Stretch;
  }
}
