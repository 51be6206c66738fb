// The state of the UI. It lives outside React, so that each key acts on what the last one left, drawn or not.
import type { Progress } from '../rpc/actions.js';
import type { UiHost } from '../rpc/ui-host.js';
import { codeOf, messageOf } from '../util/errors.js';
import { VIEW_NAMES, type ViewName } from '../views/index.js';
import type { Tone } from '../views/tone.js';
import { Cluster } from './cluster.js';
import type { Dialog } from './dialogs/dialog.js';
import type { History } from './history.js';
import type { Page } from './pages/page.js';
import { Pane, type PaneQuery } from './pane.js';
import type { Settings } from './settings.js';
import type { Terminal } from './terminal/terminal.js';
import { FIRST_SCREEN, type Subject } from './views.js';

export interface Notice extends Progress {
  tone: Tone | undefined;
  at: number;
}

export interface Surroundings {
  host: UiHost;
  settings: Settings;
  history: History;
  terminal: Terminal;
  /** Closes this App, and gives the one that takes its place. */
  replace: (host: UiHost) => App;
  redraw: () => void;
  quit: () => void;
  /** A steady clock, in milliseconds. */
  now: () => number;
}

export class App {
  readonly host: UiHost;
  readonly settings: Settings;
  readonly history: History;
  readonly terminal: Terminal;
  readonly replace: (host: UiHost) => App;
  readonly redraw: () => void;
  readonly quit: () => void;
  readonly now: () => number;
  readonly cluster: Cluster;
  readonly panes: Record<ViewName, Pane>;
  focus: ViewName;
  /** Whether one pane of the first screen fills it. */
  zoomed = false;
  /** Detail, logs and help lie on top of the panes, and of one another. */
  readonly pages: Page[] = [];
  dialog: Dialog | undefined;
  /** The result of the last action. */
  notice: Notice | undefined;
  /** Why the last key did nothing. */
  objection: string | undefined;
  keysPressed = 0;
  /** What was typed for actions that failed, by form. */
  readonly drafts = new Map<string, Record<string, string>>();
  /** The `:` commands that are still running. */
  readonly commands = new Set<AbortController>();

  constructor(surroundings: Surroundings) {
    this.host = surroundings.host;
    this.settings = surroundings.settings;
    this.history = surroundings.history;
    this.terminal = surroundings.terminal;
    this.replace = surroundings.replace;
    this.redraw = surroundings.redraw;
    this.quit = surroundings.quit;
    this.now = surroundings.now;
    this.cluster = new Cluster(this.host.daemon, { onChange: this.redraw, onRefresh: () => this.refresh() });
    const panes = VIEW_NAMES.map((view) => [view, this.newPane(view, { everyFramework: this.readOnly })] as const);
    this.panes = Object.fromEntries(panes) as Record<ViewName, Pane>;
    this.focus = this.readOnly ? 'tasks' : 'offers';
  }

  get readOnly(): boolean {
    return this.host.daemon.target.readOnly;
  }

  get isLocal(): boolean {
    return this.host.daemon.target.cluster === 'local';
  }

  get page(): Page | undefined {
    return this.pages.at(-1);
  }

  /** The pane that keys act on. */
  get pane(): Pane | undefined {
    return this.page ? this.page.pane : this.panes[this.focus];
  }

  get panesInSight(): Pane[] {
    if (!this.page && !this.zoomed && FIRST_SCREEN.includes(this.focus))
      return FIRST_SCREEN.map((view) => this.panes[view]);
    return this.pane ? [this.pane] : [];
  }

  /** The kind of row that keys act on. */
  get view(): ViewName | undefined {
    return this.pane?.view ?? this.page?.subject?.view;
  }

  get subject(): Subject | undefined {
    const { pane } = this;
    return pane ? pane.selected && ({ view: pane.view, row: pane.selected } as Subject) : this.page?.subject;
  }

  newPane(view: ViewName, query: PaneQuery, within?: string): Pane {
    return new Pane(
      view,
      { ended: true, liveFirst: true, foldOffers: true, ...query },
      this.host.daemon,
      this.redraw,
      within,
    );
  }

  show(view: ViewName): void {
    this.navigate(() => {
      for (const page of this.pages.splice(0)) page.close();
      this.focus = view;
    });
  }

  /** In place of whatever pages are open. */
  showPage(page: Page): void {
    this.navigate(() => {
      for (const covered of this.pages.splice(0, Infinity, page)) covered.close();
    });
  }

  open(page: Page): void {
    this.navigate(() => this.pages.push(page));
  }

  closePage(): void {
    this.navigate(() => this.pages.pop()?.close());
  }

  /** Panes out of sight are not kept current, so those that come into sight ask again. */
  navigate(change: () => void): void {
    const before = this.panesInSight;
    change();
    for (const pane of this.panesInSight) if (!before.includes(pane)) pane.ask({});
    this.page?.refresh();
    this.redraw();
  }

  say(news: string | Progress, tone?: Tone): void {
    this.notice = { ...(typeof news === 'string' ? { message: news } : news), tone, at: Date.now() };
    this.redraw();
  }

  report(error: unknown): void {
    this.say(messageOf(error), codeOf(error) === 'aborted' ? undefined : 'bad');
  }

  close(): void {
    this.cluster.close();
    for (const page of this.pages) page.close();
    for (const command of this.commands) command.abort();
  }

  private refresh(): void {
    for (const pane of this.panesInSight) pane.load();
    this.page?.refresh();
  }
}
