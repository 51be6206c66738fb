// The key table by subject, for the help and for docs/keys.md.
import type { BindingName } from './bindings.js';
import { bindings, type Binding } from './keymap.js';
import { VIEWS } from './views.js';

function titleOf(name: BindingName, { views, label }: Binding): string {
  if (name in VIEWS) return 'Views';
  if (label === 'move') return 'Moving';
  return views?.length === 1 && views[0] ? VIEWS[views[0]].title : 'Everywhere';
}

export function keyGroups(): Map<string, [BindingName, Binding][]> {
  const groups = new Map<string, [BindingName, Binding][]>();
  for (const entry of bindings()) groups.set(titleOf(...entry), [...(groups.get(titleOf(...entry)) ?? []), entry]);
  return groups;
}
