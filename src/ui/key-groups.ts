// The key table by subject, for the help and for docs/keys.md.
import { isViewName, VIEWS, type ViewName } from '../views/index.js';
import type { Binding } from './binding.js';
import { MORE_VIEWS, TABS } from './views.js';

const titleOf = (view: ViewName): string => VIEWS[view].title;

/** The groups of pages follow these. */
const ORDER = ['Everywhere', 'Moving', 'Views', ...[...TABS, ...MORE_VIEWS].map(titleOf)];

function titlesOf(name: string, { views, label, effect, group }: Binding): string[] {
  if (group) return [group];
  if (views) return views.map(titleOf);
  if ((isViewName(name) || name === 'overview') && label === name) return ['Views'];
  return [effect === 'moves' ? 'Moving' : 'Everywhere'];
}

/** A key that serves several views is listed under each. */
export function keyGroups(bindings: Record<string, Binding>): [string, [string, Binding][]][] {
  const groups = new Map<string, [string, Binding][]>(ORDER.map((title) => [title, []]));
  for (const entry of Object.entries(bindings))
    for (const title of titlesOf(...entry)) groups.set(title, [...(groups.get(title) ?? []), entry]);
  return [...groups].filter(([, entries]) => entries.length > 0);
}
