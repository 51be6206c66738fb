// Reads the key table: which binding a key means here, and the hints that the screen shows.
import type { App } from './app.js';
import { keyOf, type Binding } from './binding.js';
import { BINDINGS } from './bindings.js';
import type { Hint } from './dialogs/dialog.js';

const inForce = (app: App): [string, Binding][] =>
  Object.entries(BINDINGS).filter(
    ([, { views, when }]) => (!views || views.some((view) => view === app.view)) && (when?.(app) ?? true),
  );

export const bindingFor = (app: App, key: string): Binding | undefined =>
  inForce(app).find(([name]) => app.settings.keys[name]?.includes(key))?.[1];

/** `last` always shows. Of `main`, as many as fit do. */
export function hintsFor(app: App): { main: Hint[]; last: Hint[] } {
  const hint = (name: string): Hint => [keyOf(app, name), BINDINGS[name]?.label ?? name];
  const main = inForce(app)
    .filter(([name, binding]) => (binding.hinted?.(app) ?? true) && app.settings.keys[name]?.length)
    .filter(([, { action, needs }]) => !(action && app.readOnly) && (needs !== 'row' || app.subject))
    .map(([name]) => hint(name));
  if (!app.pane) main.push([`${keyOf(app, 'up')}/${keyOf(app, 'down')}`, 'scroll']);
  return { main, last: [hint(app.page ? 'back' : 'help'), hint('quit')] };
}
