// The places that the `:` line leads to by name.
import { isViewName, VIEW_NAMES } from '../views/index.js';
import type { App } from './app.js';
import { OverviewPage } from './pages/overview.js';
import { MORE_VIEWS } from './views.js';

export const PLACE_NAMES = ['overview', ...VIEW_NAMES];

export const isShortCut = (line: string): boolean => line === 'overview' || MORE_VIEWS.some((view) => view === line);

/** Gives a complaint if there is no such place. */
export function goTo(app: App, name: string): string | undefined {
  if (name === 'overview') app.showPage(new OverviewPage(app));
  else if (isViewName(name)) app.show(name);
  else return `Name one of the views: ${PLACE_NAMES.join(', ')}.`;
  return undefined;
}
