// The log viewer.
import type { LogSet, RemoteLog } from '../../rpc/file-host.js';
import { codeOf, messageOf } from '../../util/errors.js';
import { count, quote } from '../../util/text.js';
import type { App } from '../app.js';
import { withKeys } from '../binding.js';
import { paragraph, quiet, ROOMY, span, type Line } from '../draw/text.js';
import { THEMES } from '../draw/theme.js';
import { Page } from '../pages/page.js';
import { Lens, type LensSettings } from './lens.js';
import { emptyText, positionOf, settingNotes } from './notes.js';
import { Search } from './search.js';
import { labelsOf, targetOf, titleOf, type Output, type Source } from './source.js';
import { Timeline, type Direction, type Entry } from './timeline.js';
import { LogWindow } from './window.js';

/** Logs that take turns make many pieces. Past this they are grouped by log again: soon at the end, later elsewhere. */
const MOST_PIECES = { following: 2000, reading: 50_000 };

export class LogsPage extends Page {
  override filterHint = 'search the whole log for this text';
  override filterLabel = 'search';
  readonly lens: Lens;
  private readonly search: Search;
  private reading = new AbortController();
  private showing = new AbortController();
  private set: LogSet | undefined;
  private window: LogWindow | undefined;
  /** Why the logs could not be opened at all. */
  private failure: string | undefined;
  private told = new WeakMap<RemoteLog, string | undefined>();

  constructor(
    private readonly app: App,
    public source: Source,
  ) {
    super('');
    this.lens = new Lens({
      width: app.terminal.size.width - 3,
      colours: app.settings.theme !== THEMES.mono,
      wrap: true,
      left: 0,
      mesosLines: false,
      pattern: undefined,
      onlyMatching: true,
      current: undefined,
      labels: new Map(),
    });
    this.search = new Search(this.lens, app.redraw);
    this.open(source);
  }

  override get filterNotes(): Line {
    if (!this.filter) return [];
    const { window, lens } = this;
    const { size = 0 } = window?.timeline ?? {};
    const seen = window?.isLacking && lens.passes && size > 0 ? (window.to - window.from) / size : undefined;
    const progress = this.search.progress ?? seen;
    const total = window?.total;
    const matching = total === undefined ? 'only these' : `${window?.entries.length} of ${count(total, 'line')}`;
    const note =
      progress === undefined
        ? quiet(` · ${lens.passes ? matching : 'all lines'}`)
        : span(` · searching ${Math.floor(progress * 100)}%`, 'busy');
    return [span(` /${this.filter}`, 'accent'), note];
  }

  /** For the logs of tasks only. */
  change(how: (output: Output) => Partial<Output>): void {
    if (this.source.kind === 'output') this.open({ ...this.source, ...how(this.source) });
  }

  /** For a setting that decides which lines show. The current match keeps its place on the screen, if it is there. */
  review(change: Partial<LensSettings>): void {
    const { window, lens } = this;
    const { current } = lens.settings;
    const index = window?.inSight.entries.findIndex(({ position }) => position === current) ?? -1;
    this.search.stop();
    lens.set(change);
    window?.review(current !== undefined && index >= 0 ? { position: current, row: -index } : undefined);
  }

  toggleMatching(): void {
    if (this.needsFilter()) return;
    this.review({ onlyMatching: !this.lens.settings.onlyMatching });
  }

  toggleWrap(): void {
    const { window, lens } = this;
    const [first] = window?.isSettled && !window.following ? window.inSight.entries : [];
    lens.set({ wrap: !lens.settings.wrap, left: 0 });
    if (first) window?.show(first.position, 0);
  }

  moveSideways(direction: Direction): void {
    const { lens, window } = this;
    if (lens.settings.wrap && direction > 0) return this.toggleWrap();
    if (direction > 0 && !window?.inSight.entries.some((entry) => lens.draw(entry).goesOn)) return;
    lens.set({ left: Math.max(0, lens.settings.left + direction * Math.floor(lens.textWidth / 2)) });
  }

  goToMatch(direction: Direction): void {
    if (this.needsFilter()) return;
    const other = withKeys(this.app, direction > 0 ? '{previousMatch} looks before it' : '{nextMatch} looks after it');
    const none = `No ${direction > 0 ? 'later' : 'earlier'} line has ${quote(this.filter)}. ${other}.`;
    this.seek(direction, () => this.app.say(none, 'warning'));
  }

  /** `share` is from 0 to 1. */
  goTo(share: number): void {
    this.search.stop();
    this.window?.jump(share < 1 ? Math.floor(share * this.window.timeline.size) : Infinity);
  }

  override filterBy(text: string): void {
    super.filterBy(text);
    this.review({ pattern: this.pattern, current: undefined });
    if (text && !this.lens.passes) this.seek(-1, () => this.seek(1, () => {}));
  }

  override highlight(line: Line): Line {
    return line;
  }

  override move(rows: number): void {
    this.search.stop();
    if (!Number.isFinite(rows)) this.lens.set({ current: undefined });
    this.window?.move(rows);
  }

  override close(): void {
    super.close();
    this.stop();
  }

  protected compose(width: number): Line[] {
    const { app, window, lens, source, set, failure } = this;
    if (width !== lens.settings.width) lens.set({ width });
    if (window && window.height !== this.height) {
      window.height = this.height;
      window.fill();
    }
    const { entries = [], firstRow = 0 } = window?.inSight ?? {};
    this.notes = settingNotes(source, lens.settings, set, failure !== undefined, window?.following !== false);
    this.position = window && positionOf(window, entries, this.filter !== '' && width < ROOMY);
    const rows = entries.flatMap((entry) => lens.draw(entry).rows).slice(firstRow, firstRow + this.height);
    if (rows.length > 0) return rows;
    const problem = failure ?? (set?.logs.every((log) => log.problem && log.end === 0) && set.logs[0]?.problem);
    if (problem) return paragraph(problem, width, 'bad');
    return paragraph(withKeys(app, emptyText(source, lens, set, window?.isLacking !== false)), width, 'quiet');
  }

  private needsFilter(): boolean {
    if (!this.filter) this.app.say(withKeys(this.app, 'Nothing is searched for. Press {filter} first.'), 'warning');
    return !this.filter;
  }

  private seek(direction: Direction, onNone: () => void): void {
    const { window, lens } = this;
    const reveal = (entry: Entry): void => {
      lens.set({ current: entry.position });
      const { wrap, left } = lens.settings;
      const [cells, width] = [lens.cellsBeforeMatch(entry), lens.textWidth];
      if (!wrap && (cells < left || cells + this.filter.length > left + width))
        lens.set({ left: Math.max(0, cells - Math.floor(width / 3)) });
      window?.show(entry.position, (wrap ? Math.floor(cells / width) : 0) - Math.floor(this.height / 2));
    };
    if (window) this.search.seek(window, direction, (found) => (found ? reveal(found) : onNone()));
  }

  private stop(): void {
    this.search.stop();
    this.reading.abort();
    this.showing.abort();
  }

  private open(source: Source): void {
    const { app } = this;
    this.stop();
    const { signal } = (this.reading = new AbortController());
    this.source = source;
    this.title = titleOf(source);
    this.subject =
      source.kind === 'output' ? source.of : source.kind === 'file' ? { view: 'tasks', row: source.task } : undefined;
    this.set = this.window = this.failure = undefined;
    const opened = (set: LogSet): void => {
      this.set = set;
      const task = set.logs[0]?.task;
      // Keys such as the one for the sandbox mean the attempt that is on screen.
      if (task && source.kind === 'output' && source.of.view === 'tasks' && !source.wholeJob)
        this.subject = { view: 'tasks', row: task };
      this.layOut(set);
      if (source.kind === 'file') this.window?.jump(0);
      this.takeNews();
    };
    const failed = (error: unknown): void => {
      if (source.kind === 'output' && source.previous > 0 && codeOf(error) === 'not_found') {
        this.open({ ...source, previous: 0 });
        app.say(
          source.previous > 1 ? 'That was the first known attempt. This is where you began.' : messageOf(error),
          'warning',
        );
      } else this.failure = messageOf(error);
      app.redraw();
    };
    app.host
      .followLogs(targetOf(source), signal, () => signal.aborted || this.takeNews())
      .then(
        (set) => signal.aborted || opened(set),
        (error: unknown) => signal.aborted || failed(error),
      );
  }

  private layOut({ logs }: LogSet): void {
    this.search.stop();
    this.showing.abort();
    this.showing = new AbortController();
    this.lens.set({ labels: labelsOf(logs), current: undefined });
    this.window = new LogWindow(new Timeline(logs), this.lens, this.showing.signal, this.app.redraw);
  }

  private takeNews(): void {
    const { app, set, window, lens, told } = this;
    if (!set || !window) return;
    if (window.timeline.pieces > MOST_PIECES[window.following ? 'following' : 'reading']) this.layOut(set);
    else if (set.logs.length !== lens.settings.labels.size) lens.set({ labels: labelsOf(set.logs) });
    this.window?.timeline.grow();
    this.window?.fill();
    for (const log of set.logs.filter((each) => each.problem !== told.get(each))) {
      if (app.notice?.message === told.get(log)) app.notice = undefined;
      // The page itself says why its only log is empty.
      if (log.problem && (set.logs.length > 1 || log.end > 0)) app.say(log.problem, 'warning');
      told.set(log, log.problem);
    }
    app.redraw();
  }
}
