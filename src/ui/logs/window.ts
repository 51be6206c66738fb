// The few screens of lines around the one in sight. Keys only move within them, and what they leave lacking is read
// in the background, so neither memory nor the time of a key grows with the log.
import { FIRST_STEP, type Chunk, type Direction, type Entry, type Timeline } from './timeline.js';

/** In screens, on either side: how many lines are read ahead, and how many are kept. */
const AHEAD = 3;
const KEPT = 6;
/** Following skips to the end rather than read more than this, unless it must look at every line. */
const MOST_BEHIND = 2 ** 20;

/** Which lines show, and on how many rows. */
export interface Viewing {
  /** Whether it is a line at all, as the executor's are not while they are hidden. */
  counts: (entry: Entry) => boolean;
  /** Set if only some of those show. */
  passes: ((entry: Entry) => boolean) | undefined;
  rowCount: (entry: Entry) => number;
}

type Spot = [index: number, row: number];

export class LogWindow {
  /** Those that show. */
  entries: Entry[] = [];
  /** The part of the timeline that they are from. */
  from = 0;
  to = 0;
  height = 24;
  following = true;
  /** The first row in sight, counted from the first entry at or after this position. */
  private top = { position: Infinity, row: 0 };
  /** Set while the entries are those of before a jump. */
  private goal: number | undefined = Infinity;
  /** Lines that had not ended, whether or not they show. */
  private open: Entry[] = [];
  /** How many lines it has looked at, for as long as it has let go of none. */
  private counted: number | undefined;
  private jumps = 0;
  private steps = { [1]: FIRST_STEP, [-1]: FIRST_STEP };
  private lastDirection: Direction = 1;
  private isReading = false;

  constructor(
    readonly timeline: Timeline,
    private readonly viewing: Viewing,
    private readonly signal: AbortSignal,
    private readonly onChange: () => void,
  ) {}

  get isSettled(): boolean {
    return this.goal === undefined;
  }

  /** Where the last jump leads. */
  get destination(): number {
    return this.top.position;
  }

  /** Whether lines that would be on screen may still come. */
  get isLacking(): boolean {
    return !this.isSettled || (this.entries.length < this.height && (this.from > 0 || this.to < this.timeline.size));
  }

  /** How many lines there are, if it has seen them all. */
  get total(): number | undefined {
    return this.isSettled && this.from === 0 && this.to === this.timeline.size ? this.counted : undefined;
  }

  /** Each entry in sight, and its first row that is. */
  get inSight(): { entries: Entry[]; firstRow: number } {
    const [index, firstRow] = this.locate();
    const [last, row] = this.walk(index, firstRow + this.height);
    return { entries: this.entries.slice(index, row > 0 ? last + 1 : last), firstRow };
  }

  move(rows: number): void {
    const { size } = this.timeline;
    if (!Number.isFinite(rows)) return this.jump(rows < 0 ? 0 : Infinity);
    if (this.following && rows > 0) return;
    if (this.following) this.top = { position: size, row: -this.height };
    this.following = false;
    if (!this.isSettled) this.top.row += rows;
    else {
      const [index, row] = this.locate();
      this.top = { position: this.entries[index]?.position ?? this.from, row: row + rows };
      const [newIndex, newRow] = this.locate();
      const [lastIndex, lastRow] = this.bottom;
      this.top = { position: this.entries[newIndex]?.position ?? this.from, row: newRow };
      this.following = rows > 0 && newIndex === lastIndex && newRow === lastRow && this.to === size;
    }
    this.fill();
  }

  /** Puts that row of the line at `position` first. Infinity follows the end. What was read is read again. */
  jump(position: number, row = 0): void {
    this.following = position === Infinity;
    this.top = { position, row };
    this.goal = position;
    this.jumps++;
    this.fill();
  }

  /** As `jump`, but it reads nothing again that it has. */
  show(position: number, row: number): void {
    if (!this.isSettled || position < this.from || position >= this.to) return this.jump(position, row);
    this.following = false;
    this.top = { position, row };
    this.fill();
  }

  /** Other lines show now. Until those are read, the ones at hand stand in. It stays at `anchor`, or where it is. */
  review(anchor?: { position: number; row: number }): void {
    const first = this.isSettled ? this.inSight.entries[0] : undefined;
    const { position, row } = anchor ?? (first ? { position: first.position, row: 0 } : this.top);
    this.entries = this.entries.filter((entry) => this.shows(entry));
    this.jump(this.following && !anchor ? Infinity : position, row);
  }

  /** Reads what is lacking, if it is not doing so already. */
  fill(): void {
    if (this.isReading) return;
    this.isReading = true;
    void (async () => {
      for (let reading = this.nextRead(); reading && !this.signal.aborted; reading = this.nextRead()) {
        await reading;
        this.onChange();
      }
      this.isReading = false;
    })();
  }

  private get bottom(): Spot {
    return this.walk(this.entries.length, -this.height);
  }

  private shows(entry: Entry): boolean {
    return entry.isGap === true || (this.viewing.counts(entry) && this.viewing.passes?.(entry) !== false);
  }

  private walk(index: number, row: number): Spot {
    const rowsAt = (at: number): number => this.viewing.rowCount(this.entries[at] as Entry);
    while (row < 0 && index > 0) row += rowsAt(--index);
    while (index < this.entries.length && row >= rowsAt(index)) row -= rowsAt(index++);
    return [index, Math.max(0, row)];
  }

  private indexAt(position: number): number {
    return this.entries.findLastIndex((entry) => entry.position < position) + 1;
  }

  private locate(): Spot {
    if (this.following) return this.bottom;
    const [index, row] = this.walk(this.indexAt(this.top.position), this.top.row);
    return this.walk(index, row + this.height)[0] < this.entries.length ? [index, row] : this.bottom;
  }

  private nextRead(): Promise<void> | undefined {
    if (this.signal.aborted) return undefined;
    const { size } = this.timeline;
    if (this.following && !this.viewing.passes && size - this.to > MOST_BEHIND) this.goal = Infinity;
    if (this.goal !== undefined) return this.begin(Math.min(this.goal, size));
    const grown = this.open.find(({ log, openAt = Infinity }) => log.end > openAt);
    if (grown) return this.reread(grown);
    const index = this.following ? this.entries.length : this.indexAt(this.top.position);
    // A search may have to go through the whole log for a few more lines, so it looks less far ahead.
    const ahead = this.height * (this.viewing.passes ? 1 : AHEAD);
    const wanted = {
      [1]: this.to < size && (this.following || this.entries.length - index < ahead + this.height),
      [-1]: this.from > 0 && index < ahead + (this.following ? this.height : 0),
    };
    const direction = ([-this.lastDirection, this.lastDirection] as Direction[]).find((each) => wanted[each]);
    return direction && this.extend((this.lastDirection = direction));
  }

  private async begin(position: number): Promise<void> {
    const { jumps, timeline } = this;
    const direction = position < timeline.size ? 1 : -1;
    const chunk = timeline.size > 0 ? await timeline.read(position, direction, FIRST_STEP) : undefined;
    if (jumps !== this.jumps) return;
    Object.assign(this, { goal: undefined, entries: [], open: [], counted: 0, from: position, to: position });
    this.steps = { [1]: FIRST_STEP, [-1]: FIRST_STEP };
    if (chunk) this.add(chunk, direction);
  }

  private async extend(direction: Direction): Promise<void> {
    const { jumps } = this;
    const chunk = await this.timeline.read(direction > 0 ? this.to : this.from, direction, this.steps[direction]);
    if (jumps === this.jumps) this.add(chunk, direction);
  }

  private async reread(old: Entry): Promise<void> {
    const { jumps } = this;
    const [line] = await old.log.lines(old.offset, old.offset + 1).catch(() => []);
    if (jumps !== this.jumps) return;
    const entry = { ...old, openAt: undefined, ...line };
    this.open = this.open.flatMap((each) => (each !== old ? each : entry.openAt === undefined ? [] : entry));
    const index = this.indexAt(old.position);
    this.entries.splice(index, this.entries[index] === old ? 1 : 0, ...(this.shows(entry) ? [entry] : []));
  }

  private add({ from, to, entries, nextStep }: Chunk, direction: Direction): void {
    const shown = entries.filter((entry) => this.shows(entry));
    this.entries = direction > 0 ? this.entries.concat(shown) : shown.concat(this.entries);
    this.open.push(...entries.filter(({ openAt }) => openAt !== undefined));
    this.from = Math.min(this.from, from);
    this.to = Math.max(this.to, to);
    if (this.counted !== undefined) this.counted += entries.filter((entry) => this.viewing.counts(entry)).length;
    this.steps[direction] = shown.length < this.height * AHEAD ? nextStep : FIRST_STEP;
    this.trim();
  }

  private trim(): void {
    const { entries } = this;
    const index = this.following ? entries.length : this.indexAt(this.top.position);
    const kept = this.height * KEPT;
    const [before, after] = [entries[index - kept - 1], entries[index + kept]];
    if (!before && !after) return;
    if (before) this.from = before.position + 1;
    if (after) this.to = after.position;
    const isKept = ({ position }: Entry): boolean => position >= this.from && position < this.to;
    this.entries = entries.filter(isKept);
    this.open = this.open.filter(isKept);
    this.counted = undefined;
  }
}
