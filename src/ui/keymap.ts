// Reads the key table: which binding a key means here, and the hints that the screen shows.
import type { ActionName } from '../rpc/actions.js';
import type { App } from './app.js';
import { BINDINGS, type BindingName } from './bindings.js';
import type { Hint } from './dialogs/dialog.js';
import type { Effect } from './typing-guard.js';
import type { ViewName } from './views.js';

export interface Binding {
  /** The default keys. The first is the one that hints show. */
  keys: string[];
  /** A word or two, for the hints. */
  label: string;
  /** A sentence, for the help and the docs. */
  help: string;
  /** The views whose rows it acts on. Without them it works everywhere. */
  views?: ViewName[];
  when?: (app: App) => boolean;
  /** What must have come from the daemon before it can run: the selected row, or just the list. */
  needs?: 'row' | 'list';
  /** What it changes the cluster with. A read-only UI neither hints at it nor runs it. */
  action?: ActionName | 'exec' | 'fault';
  /** Whether it acts on the marked rows, if there are any. */
  takesMarks?: boolean;
  /** Without this, a binding that has an `action` must open a form or a question first. */
  effect?: Extract<Effect, 'moves' | 'changes' | 'shell' | 'quits'>;
  /** Where the hints name it, if not wherever it works. */
  hinted?: (app: App) => boolean;
  run: (app: App) => void;
}

export type Keymap = Record<BindingName, string[]>;

export const bindings = (): [BindingName, Binding][] => Object.entries(BINDINGS) as [BindingName, Binding][];

const inForce = (app: App): [BindingName, Binding][] =>
  bindings().filter(
    ([, { views, when }]) => (!views || views.some((view) => view === app.view)) && (when?.(app) ?? true),
  );

export const bindingFor = (app: App, key: string): Binding | undefined =>
  inForce(app).find(([name]) => app.settings.keys[name].includes(key))?.[1];

export const keyOf = (app: App, name: BindingName): string => app.settings.keys[name][0] ?? '(no key)';

/** Fills `{accept}` in with that binding's key. Only our own sentences go through here. */
export const withKeys = (app: App, text: string): string =>
  text.replaceAll(/\{(\w+)\}/g, (_, name: BindingName) => keyOf(app, name));

/** `last` always shows. Of `main`, as many as fit do. */
export function hintsFor(app: App): { main: Hint[]; last: Hint[] } {
  const hint = (name: BindingName): Hint => [keyOf(app, name), BINDINGS[name].label];
  const main = inForce(app)
    .filter(([name, binding]) => (binding.hinted?.(app) ?? true) && app.settings.keys[name].length > 0)
    .filter(([, { action, needs }]) => !(action && app.readOnly) && (needs !== 'row' || app.subject))
    .map(([name]) => hint(name));
  if (!app.pane) main.push([`${keyOf(app, 'up')}/${keyOf(app, 'down')}`, 'scroll']);
  return { main, last: [hint(app.page ? 'back' : 'help'), hint('quit')] };
}
