import type { Line } from '../draw/text.js';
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
  height = 1;
  changesEveryMs = Infinity;
  readonly closing = new AbortController();
  /** Whether it keeps to its end as it grows. */
  protected following = false;
  protected top = 0;
  private lastTop = 0;

  constructor(public title: string) {}

  abstract lines(width: number, now: number): Line[];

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
}
