import { count } from '../../util/text.js';
import { VIEWS } from '../../views/index.js';
import type { App } from '../app.js';
import { withKeys } from '../binding.js';
import { DetailPage } from '../pages/detail.js';
import type { Pane } from '../pane.js';
import { columnsOf } from '../settings.js';
import { idOf, TABS } from '../views.js';

export function move({ pane, page }: App, rows: (pageRows: number) => number): void {
  const list = pane ?? page;
  list?.move(rows(list.height));
}

export function cycleView(app: App, step: number): void {
  app.show(TABS.at((TABS.indexOf(app.focus) + step) % TABS.length) ?? app.focus);
}

/** After the last column comes the view's own order again. */
export function cycleSort(pane: Pane, app: App): void {
  const keys = columnsOf(app.settings, pane, app.terminal.size.width).map((column) => column.key);
  pane.ask({ sort: keys[keys.indexOf(pane.query.sort ?? '') + 1], descending: undefined });
}

/** After the last grouping come the single rows again. */
export function cycleGrouping(pane: Pane): void {
  const { groupings = [] } = VIEWS[pane.view];
  pane.ask({ by: groupings[groupings.indexOf(pane.query.by ?? '') + 1] });
}

export function reverseSort(pane: Pane, app: App): void {
  if (pane.query.sort) pane.ask({ descending: !pane.query.descending });
  else app.say(withKeys(app, 'No column is sorted. Press {sort} to sort by one.'), 'warning');
}

export function toggleQuery(pane: Pane, name: 'ended' | 'everyFramework' | 'foldOffers'): void {
  pane.ask({ [name]: !pane.query[name] });
}

export function openDetail(app: App): void {
  if (app.subject) app.open(new DetailPage(app, app.subject));
}

export function copyIds(app: App): void {
  const { subject, pane } = app;
  if (!subject) return app.say('There is nothing to copy.', 'warning');
  const ids = (pane?.marked.size ? [...pane.marked.values()] : [subject.row]).map((row) => idOf(subject.view, row));
  app.terminal.copy(ids.join('\n'));
  app.say(`Copied ${ids.length === 1 ? ids[0] : count(ids.length, 'id')}.`, 'good');
}

/** Undoes the innermost thing. */
export function back(app: App): void {
  const { pane } = app;
  app.notice = undefined;
  if (pane?.marked.size) pane.marked.clear();
  else if (pane?.filter) pane.filterBy('');
  else if (app.page?.filter) app.page.filterBy('');
  else if (app.page) app.closePage();
  else if (app.cluster.news.length > 0) app.cluster.dismissNews();
  else if (app.panesInSight.length === 1) {
    app.navigate(() => {
      app.zoomed = false;
      if (app.panesInSight.length === 1) app.focus = app.readOnly ? 'tasks' : 'offers';
    });
  }
}
