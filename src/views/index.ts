import * as all from './all.js';
import type { View } from './view.js';

export type ViewName = keyof typeof all;

export type Rows = { [Name in ViewName]: (typeof all)[Name] extends View<infer Row> ? Row : never };

export const VIEWS: { [Name in ViewName]: View<Rows[Name]> } = all;

const placeOf = (name: ViewName): number => (VIEWS[name].digit ?? 11) || 10;

/** In the order of their keys, and then of their names. */
export const VIEW_NAMES = (Object.keys(VIEWS) as ViewName[]).sort(
  (a, b) => placeOf(a) - placeOf(b) || a.localeCompare(b),
);

export const isViewName = (name: string): name is ViewName => Object.hasOwn(VIEWS, name);

/** For code that treats the rows of all views alike. */
export const viewNamed = (name: ViewName): View<Rows[ViewName]> => VIEWS[name] as View<Rows[ViewName]>;
