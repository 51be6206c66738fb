// The key table by subject, for the help and for docs/keys.md.
import { isViewName, VIEWS } from '../views/index.js';
import type { Binding } from './binding.js';

function titleOf(name: string, { views, label, effect, group }: Binding): string {
  if (group) return group;
  if (isViewName(name) && label === name && !views) return 'Views';
  if (effect === 'moves') return 'Moving';
  return views?.length === 1 && views[0] ? VIEWS[views[0]].title : 'Everywhere';
}

export function keyGroups(bindings: Record<string, Binding>): Map<string, [string, Binding][]> {
  const groups = new Map<string, [string, Binding][]>();
  for (const entry of Object.entries(bindings))
    groups.set(titleOf(...entry), [...(groups.get(titleOf(...entry)) ?? []), entry]);
  return groups;
}
