// One list on screen: what it asks the daemon for, the rows in sight, and the selection.
import type { DaemonClient } from '../rpc/daemon-client.js';
import type { ListQuery, Page } from '../rpc/queries.js';
import { messageOf } from '../util/errors.js';
import { VIEWS, type ViewName } from '../views/index.js';
import { idOf, type Row } from './views.js';

export type PaneQuery = Pick<
  ListQuery,
  'filter' | 'sort' | 'descending' | 'ended' | 'everyFramework' | 'by' | 'liveFirst' | 'foldOffers'
>;

interface RowInSight {
  row: Row;
  selected: boolean;
  marked: boolean;
}

/** While a page key is held down, this many screens are fetched ahead, since a busy daemon answers more slowly. */
const SCREENS_WHILE_PAGING = 8;

export const clamp = (value: number, low: number, high: number): number => Math.max(low, Math.min(value, high));

export class Pane {
  /** Positions among all rows: the first in sight, and the selected one. */
  top = 0;
  cursor = 0;
  height = 1;
  /** Whether the rows answer an older query than the present one, or none. */
  outdated = true;
  /** Why the daemon gave no rows. */
  problem: string | undefined;
  readonly marked = new Map<string, Row>();
  /** The widest that each column has been, so that columns do not jump as rows come and go. */
  readonly widths = new Map<string, number>();
  /** When the screen showed that the list had put another row under the selection. Infinity until it has. */
  replacedAt = -Infinity;
  private page: Page<Row> = { rows: [], keys: [], offset: 0, total: 0, warning: null };
  /** Until the operator moves the selection, it stays on the first row, whichever that is. */
  private moved = false;
  /** The direction of the last move, if that was by a page. */
  private paging = 0;
  private sought: string | undefined;
  private lastInSight: RowInSight[] = [];
  private loading = false;
  private loadAgain = false;

  constructor(
    readonly view: ViewName,
    public query: PaneQuery,
    private readonly daemon: DaemonClient,
    private readonly onChange: () => void,
    /** A filter that the operator cannot remove, such as `agent:ID`. */
    readonly within = '',
  ) {}

  get total(): number {
    return this.page.total;
  }

  get filter(): string {
    return this.query.filter ?? '';
  }

  get warning(): string | null {
    return this.page.warning;
  }

  /** What the list covers, where that is not everything. */
  get note(): string | undefined {
    return this.page.note ?? undefined;
  }

  get selected(): Row | undefined {
    return this.page.rows[this.cursor - this.page.offset];
  }

  /** Whether the selected row is known, or known not to exist. */
  get settled(): boolean {
    return !this.outdated && (this.total === 0 || this.selected !== undefined);
  }

  /** While some of them are on their way, the last full set stays, so that paging does not flash a blank table. */
  get inSight(): RowInSight[] {
    if (!this.holdsAllInSight) return this.lastInSight;
    const from = this.top - this.page.offset;
    return (this.lastInSight = this.page.rows.slice(from, from + this.height).map((row, index) => ({
      row,
      selected: this.top + index === this.cursor,
      marked: this.marked.has(this.page.keys[from + index] ?? ''),
    })));
  }

  drawn(now: number): void {
    this.replacedAt = Math.min(this.replacedAt, now);
  }

  resize(height: number): void {
    if (height === this.height) return;
    this.height = height;
    this.place(this.cursor, this.top);
    this.load();
  }

  move(rows: number): void {
    this.paging = Number.isFinite(rows) && Math.abs(rows) > 1 ? Math.sign(rows) : 0;
    const { top } = this;
    this.moved = true;
    this.place(this.cursor + rows, top + (this.paging ? rows : 0));
    if (this.top !== top) this.load();
  }

  /** Selects a row that has just been made, if it is near the top. */
  seek(id: string): void {
    this.filterBy(this.filter);
    this.sought = id;
  }

  toggleMark(): void {
    const { selectedKey, selected } = this;
    if (selectedKey !== undefined && selected && !this.marked.delete(selectedKey))
      this.marked.set(selectedKey, selected);
  }

  filterBy(filter: string): void {
    this.place(0, 0);
    this.moved = false;
    this.ask({ filter });
  }

  ask(change: PaneQuery): void {
    this.query = { ...this.query, ...change };
    this.widths.clear();
    this.paging = 0;
    this.replacedAt = -Infinity;
    this.outdated = true;
    this.load();
  }

  /** At most one request is out at a time, so a slow daemon is never buried in them. */
  load(): void {
    this.loadAgain = true;
    if (this.loading) return;
    this.loading = true;
    queueMicrotask(() => void this.loadUntilCurrent());
  }

  private get holdsAllInSight(): boolean {
    const { offset, rows, total } = this.page;
    return offset <= this.top && offset + rows.length >= Math.min(total, this.top + this.height);
  }

  private get selectedKey(): string | undefined {
    return this.page.keys[this.cursor - this.page.offset];
  }

  /** The row that the selection follows. */
  private get anchor(): string | undefined {
    const staysOnTop = !this.moved || VIEWS[this.view].newestFirst === true;
    return this.cursor === 0 && staysOnTop ? undefined : this.selectedKey;
  }

  private place(cursor: number, top: number): void {
    this.cursor = clamp(cursor, 0, this.total - 1);
    this.top = clamp(clamp(top, this.cursor - this.height + 1, this.cursor), 0, this.total - this.height);
  }

  private async loadUntilCurrent(): Promise<void> {
    while (this.loadAgain) {
      this.loadAgain = false;
      const { query } = this;
      try {
        this.adopt(await this.daemon.list(this.request()));
        this.problem = undefined;
      } catch (error) {
        this.adopt({ rows: [], keys: [], offset: 0, total: 0, warning: null });
        this.problem = messageOf(error);
      }
      if (query === this.query) this.settle();
      this.onChange();
    }
    this.loading = false;
  }

  private settle(): void {
    const found = this.page.rows.findIndex((row) => idOf(this.view, row) === this.sought);
    if (found >= 0) this.place(this.page.offset + found, this.top);
    this.sought = undefined;
    this.outdated = false;
  }

  /** At least a screenful above and one below are held too, so that no move waits for the daemon. */
  private request(): ListQuery<ViewName> {
    // At the top of the list new rows push the selection down, until it reaches the last line in sight.
    const line = this.top === 0 ? this.height - 1 : this.cursor - this.top;
    const rowsTowards = (direction: number): number =>
      this.height * (this.paging === direction ? SCREENS_WHILE_PAGING : 1);
    const [above, below] = [rowsTowards(-1), rowsTowards(1)];
    return {
      ...this.query,
      view: this.view,
      filter: `${this.within} ${this.query.filter ?? ''}`.trim() || undefined,
      // A search is for single events.
      foldOffers: this.view === 'events' && this.query.foldOffers && !this.filter,
      offset: Math.max(0, this.top - above),
      limit: above + this.height + below,
      anchor: this.anchor,
      anchorAt: line + above,
      quick: true,
    };
  }

  private adopt(page: Page<Row>): void {
    const found = page.keys.indexOf(this.anchor ?? '');
    const shift = found < 0 ? 0 : page.offset + found - this.cursor;
    const before = this.selectedKey;
    this.page = page;
    this.place(this.cursor + shift, this.top === 0 ? 0 : this.top + shift);
    // A new query is the operator's own doing, and keys are typed ahead of its answer on purpose.
    if (before !== undefined && before !== this.selectedKey && !this.outdated) this.replacedAt = Infinity;
    page.rows.forEach((row, index) => {
      const key = page.keys[index] ?? '';
      if (this.marked.has(key)) this.marked.set(key, row);
    });
    if (page.rows.length > 0 && !this.holdsAllInSight) this.loadAgain = true;
  }
}
