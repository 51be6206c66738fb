import { count } from '../../util/text.js';
import { quiet, span, type Line } from '../draw/text.js';
import { clamp, type Pane } from '../pane.js';
import type { Subject } from '../views.js';

/** Text that scrolls, lying on top of the panes. */
export abstract class Page {
  /** They follow the title. */
  notes: Line = [];
  /** The row that it is about, on which that view's keys act. */
  subject: Subject | undefined;
  /** A table under the text, which then takes the keys. */
  pane: Pane | undefined;
  /** Where it is, if it holds only the lines in sight. It ends the title. */
  position: Line | undefined;
  height = 1;
  changesEveryMs = Infinity;
  readonly closing = new AbortController();
  /** Whether it keeps to its end as it grows. */
  protected following = false;
  protected top = 0;
  private lastTop = 0;
  /** Only lines that have this text show, whatever its case. */
  filter = '';
  /** What the empty search field suggests. */
  filterHint = 'show only the lines that have this text';
  /** What the hints call the key that opens that field. */
  filterLabel = 'filter';
  /** What the hints call the keys for up and down. */
  arrowsLabel = 'scroll';
  protected pattern: RegExp | undefined;
  /** How many lines were looked at for the last frame, and how many of them passed. */
  private tally = { all: 0, kept: 0 };

  constructor(public title: string) {}

  get filterNotes(): Line {
    const { all, kept } = this.tally;
    return this.filter ? [span(` /${this.filter}`, 'accent'), quiet(` · ${kept} of ${count(all, 'line')}`)] : [];
  }

  lines(width: number, now: number): Line[] {
    this.tally = { all: 0, kept: 0 };
    return this.compose(width, now);
  }

  filterBy(text: string): void {
    this.filter = text;
    this.pattern = text ? new RegExp(`(${text.replaceAll(/[\\^$.*+?()[\]{}|]/g, '\\$&')})`, 'i') : undefined;
    this.top = 0;
  }

  highlight(line: Line): Line {
    const { pattern } = this;
    if (!pattern) return line;
    return line.flatMap((part) =>
      part.text.split(pattern).map((text, index) => ({ ...part, text, inverse: index % 2 === 1 })),
    );
  }

  /** The cluster has changed. */
  refresh(): void {}

  /** Gives the first line in sight. */
  fit(total: number, height: number): number {
    this.height = height;
    this.lastTop = Math.max(0, total - height);
    this.top = this.following ? this.lastTop : clamp(this.top, 0, this.lastTop);
    return this.top;
  }

  move(rows: number): void {
    this.top = clamp(this.top + rows, 0, this.lastTop);
    this.following = rows > 0 && this.top === this.lastTop;
  }

  close(): void {
    this.closing.abort();
  }

  protected abstract compose(width: number, now: number): Line[];

  protected matches(text: string): boolean {
    return this.pattern?.test(text) ?? true;
  }

  /** Lines are filtered before they are wrapped, so that a match is found and shown whole. */
  protected passing<Item>(items: Item[], textOf: (item: Item) => string): Item[] {
    const kept = items.filter((item) => this.matches(textOf(item)));
    this.tally.all += items.length;
    this.tally.kept += kept.length;
    return kept;
  }
}
