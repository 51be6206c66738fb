// Reads the key table: which binding a key means here, and the hints that the screen shows.
import { VIEWS } from '../views/index.js';
import { SUBJECT_KINDS } from '../views/reasons.js';
import type { App } from './app.js';
import { keyOf, type Binding } from './binding.js';
import { BINDINGS } from './bindings.js';
import type { Hint } from './dialogs/dialog.js';

const inForce = (app: App, { views, when }: Binding): boolean =>
  (!views || views.some((view) => view === app.view)) && (when?.(app) ?? true);

/** By key. Of two that share a key, the earlier one has it. */
function bindingsInForce(app: App): Map<string, Binding> {
  const found = new Map<string, Binding>();
  for (const [name, keys] of Object.entries(app.settings.keys)) {
    const binding = BINDINGS[name];
    if (binding && inForce(app, binding)) for (const key of keys) found.set(key, found.get(key) ?? binding);
  }
  return found;
}

export function bindingFor(app: App, key: string): Binding | undefined {
  return bindingsInForce(app).get(key);
}

/** A narrow screen shows few hints, so the key that is wanted most comes no later than this. */
const PROMOTED_TO = 2;

/** `last` always shows. Of `main`, as many as fit do. */
export function hintsFor(app: App): { main: Hint[]; last: Hint[] } {
  const { page, subject } = app;
  const labelOf = (name: string): string => (name === 'filter' && page?.filterLabel) || (BINDINGS[name]?.label ?? name);
  const hint = (name: string): Hint => [keyOf(app, name), labelOf(name)];
  const byKey = bindingsInForce(app);
  const usable = Object.entries(BINDINGS)
    .filter(([name, binding]) => byKey.get(keyOf(app, name)) === binding && (binding.hinted?.(app) ?? true))
    .filter(([, { needs }]) => needs !== 'row' || subject);
  // Beside a page's own keys, `x kill` would seem to be about the selected file or line.
  const hasOwnKeys = usable.some(([, { group }]) => group);
  const names = usable.filter(([, { action }]) => !(action && (app.readOnly || hasOwnKeys))).map(([name]) => name);
  const isExplained = SUBJECT_KINDS.some((kind) => app.view && kind === VIEWS[app.view].kind);
  const promoted = names.indexOf(hasOwnKeys ? 'filter' : isExplained ? 'why' : '');
  if (promoted > PROMOTED_TO) names.splice(PROMOTED_TO, 0, ...names.splice(promoted, 1));
  const main = names.map(hint);
  if (page && !app.pane) main.push([`${keyOf(app, 'up')}/${keyOf(app, 'down')}`, page.arrowsLabel]);
  return { main, last: (!page ? ['help', 'quit'] : hasOwnKeys ? ['help', 'back'] : ['back', 'quit']).map(hint) };
}
