// Shares the screen out among the header, the panes or a page, and the footer.
import { VIEWS } from '../../views/index.js';
import type { App } from '../app.js';
import { withKeys } from '../binding.js';
import type { Page } from '../pages/page.js';
import { clamp, type Pane } from '../pane.js';
import { columnsOf } from '../settings.js';
import { footer } from './footer.js';
import { banners, header } from './header.js';
import type { ScreenRow } from './painter.js';
import { table } from './table.js';
import { paragraph, quiet, span, spread, strong, type Line, type Span } from './text.js';

interface Area {
  width: number;
  height: number;
}

interface Drawn {
  rows: ScreenRow[];
  /** How often time alone changes it. Infinity lets the UI sleep. */
  changesEveryMs: number;
}

const SMALLEST = { width: 40, height: 12 };
const FOOTER_ROWS = 2;

const indented = (line: Line): ScreenRow => [span('  '), ...line];

const filledTo = (rows: ScreenRow[], height: number): ScreenRow[] =>
  Array.from({ length: height }, (_, index) => rows[index] ?? []);

const stack = (parts: Drawn[]): Drawn => ({
  rows: parts.flatMap((part) => part.rows),
  changesEveryMs: Math.min(...parts.map((part) => part.changesEveryMs)),
});

/** The rule above a pane or a page. It is heavy where the focus is, which shows without colour. */
function titleRule(left: Line, right: Line, focused: boolean, width: number): Line {
  const fill: Span = focused ? { text: '━', shade: 'context' } : { text: '─', shade: 'quiet' };
  const spaced = (line: Line): Line => (line.length > 0 ? [{ text: ' ' }, ...line, { text: ' ' }] : []);
  return spread([fill, ...spaced(left)], [...spaced(right), fill], fill, width);
}

function whyEmpty(app: App, pane: Pane): string {
  const { status } = app.cluster;
  if (pane.outdated || !status) return 'Loading…';
  if (pane.query.filter) return withKeys(app, 'Nothing matches the filter. Press {back} to clear it.');
  if (status.error && !status.connected) return withKeys(app, 'Not connected. Type {command}doctor to see why.');
  if (pane.within) return `No ${pane.view}.`;
  if (pane.view === 'offers') {
    if (pane.query.everyFramework)
      return withKeys(app, 'No framework holds an offer. Press {agents} to see what is free.');
    if (app.readOnly) return withKeys(app, 'A read-only UI holds no offers. Press {agents} to see what is free.');
    if (status.paused) return withKeys(app, 'Offers are paused. Press {pause} to resume.');
    return withKeys(app, 'Waiting for offers. Press {agents} to see what is free.');
  }
  if (status.cluster === 'loading') return 'Waiting for the master…';
  if (pane.view === 'tasks' && app.readOnly) return withKeys(app, 'No tasks. Press {agents} to see the agents.');
  const { empty } = VIEWS[pane.view];
  return withKeys(app, empty.ui ?? empty.text);
}

function paneTitle(pane: Pane, focused: boolean, width: number): Line {
  const { filter, everyFramework, ended, foldOffers, by } = pane.query;
  const shared = ['offers', 'tasks', 'events', 'executors'].includes(pane.view) && !pane.within;
  const notes = [
    shared && everyFramework && quiet(' · every framework'),
    pane.view === 'events' && !foldOffers && quiet(' · every offer'),
    by && span(` · summed by ${by}`, 'accent'),
    !ended && quiet(' · ended ones hidden'),
    filter && span(` /${filter}`, 'accent'),
    pane.marked.size > 0 && span(` · ${pane.marked.size} marked`, 'accent'),
    pane.note && quiet(` · ${pane.note}`),
    pane.warning && span(` · ${pane.warning}`, 'warning'),
  ].filter((note) => typeof note === 'object' && note !== null);
  const left = [strong(VIEWS[pane.view].title), span(` ${pane.total}`), ...notes];
  const position = focused && pane.total > pane.height ? [quiet(`${pane.cursor + 1}/${pane.total}`)] : [];
  return titleRule(left, position, focused, width);
}

function drawPane(app: App, pane: Pane, { width, height }: Area, now: number): Drawn {
  pane.resize(Math.max(1, height - 2));
  pane.drawn(app.now());
  const focused = pane === app.pane;
  const title = paneTitle(pane, focused, width);
  if (pane.total === 0) {
    const text = paragraph(pane.problem ?? whyEmpty(app, pane), width - 4, pane.problem ? 'bad' : 'quiet');
    return { rows: filledTo([title, ...text.map(indented)], height), changesEveryMs: Infinity };
  }
  const { rows, changesEveryMs } = table(pane, { columns: columnsOf(app.settings, pane, width), width, focused, now });
  return { rows: filledTo([title, ...rows], height), changesEveryMs };
}

function drawPanes(app: App, area: Area, now: number): Drawn {
  const panes = app.panesInSight;
  // An agent rarely has more than one offer out, so a small cluster needs few lines for them.
  const offerLines = app.readOnly
    ? Math.min(app.panes.offers.total, 8)
    : clamp(Math.max(app.cluster.status?.agents ?? 0, app.panes.offers.total), 3, 8);
  const offers = clamp(offerLines + 3, 3, Math.round(area.height * 0.3));
  const tasks = Math.ceil((area.height - offers) * 0.52);
  const heights = panes.length === 1 ? [area.height] : [offers, tasks, area.height - offers - tasks];
  return stack(panes.map((pane, index) => drawPane(app, pane, { ...area, height: heights[index] ?? 0 }, now)));
}

function drawPage(app: App, page: Page, area: Area, now: number): Drawn {
  page.height = area.height - 1;
  const found = page.lines(area.width - 3, now);
  const none = withKeys(app, 'No line on this page matches the filter. Press {back} to clear it.');
  const lines = page.filter && found.length === 0 ? paragraph(none, area.width - 3, 'quiet') : found;
  const height = page.pane ? Math.min(lines.length + 1, area.height - 5) : area.height;
  const top = page.fit(lines.length, height - 1);
  const inSight = lines.slice(top, top + height - 1).map((line) => (lines === found ? page.highlight(line) : line));
  const position = lines.length > inSight.length ? [quiet(`${top + 1}-${top + inSight.length}/${lines.length}`)] : [];
  const heading = [strong(page.title), ...page.notes, ...page.filterNotes];
  const title = titleRule(heading, page.position ?? position, !page.pane, area.width);
  const text = { rows: filledTo([title, ...inSight.map(indented)], height), changesEveryMs: page.changesEveryMs };
  return page.pane ? stack([text, drawPane(app, page.pane, { ...area, height: area.height - height }, now)]) : text;
}

/** Exactly one row for each of the terminal's. */
export function composeScreen(app: App, { width, height }: Area, now: number): Drawn {
  if (width < SMALLEST.width || height < SMALLEST.height) {
    const text = paragraph(`The terminal is too small. Make it at least ${SMALLEST.width}x${SMALLEST.height}.`, width);
    return { rows: filledTo(text, height), changesEveryMs: Infinity };
  }
  const top = [...header(app, width), ...banners(app, width).slice(0, Math.floor(height / 4))];
  const area = { width, height: height - top.length - FOOTER_ROWS };
  const body = app.page ? drawPage(app, app.page, area, now) : drawPanes(app, area, now);
  const bottom = footer(app, width, height - 1).slice(-height);
  return {
    rows: [...[...top, ...body.rows].slice(0, height - bottom.length), ...bottom],
    changesEveryMs: body.changesEveryMs,
  };
}
