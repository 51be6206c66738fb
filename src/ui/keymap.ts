// Reads the key table: which binding a key means here, and the hints that the screen shows.
import type { App } from './app.js';
import { keyOf, type Binding } from './binding.js';
import { BINDINGS } from './bindings.js';
import type { Hint } from './dialogs/dialog.js';

const inForce = (app: App, { views, when }: Binding): boolean =>
  (!views || views.some((view) => view === app.view)) && (when?.(app) ?? true);

export function bindingFor(app: App, key: string): Binding | undefined {
  for (const [name, keys] of Object.entries(app.settings.keys)) {
    const binding = BINDINGS[name];
    if (binding && keys.includes(key) && inForce(app, binding)) return binding;
  }
  return undefined;
}

/** `last` always shows. Of `main`, as many as fit do. */
export function hintsFor(app: App): { main: Hint[]; last: Hint[] } {
  const hint = (name: string): Hint => [keyOf(app, name), BINDINGS[name]?.label ?? name];
  const main = Object.entries(BINDINGS)
    .filter(([, binding]) => inForce(app, binding) && (binding.hinted?.(app) ?? true))
    .filter(([name, binding]) => bindingFor(app, keyOf(app, name)) === binding)
    .filter(([, { action, needs }]) => !(action && app.readOnly) && (needs !== 'row' || app.subject))
    .map(([name]) => hint(name));
  if (app.page && !app.pane) main.push([`${keyOf(app, 'up')}/${keyOf(app, 'down')}`, app.page.arrowsLabel]);
  return { main, last: [hint(app.page ? 'back' : 'help'), hint('quit')] };
}
