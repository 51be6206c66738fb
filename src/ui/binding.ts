// What the key table holds for each key, and how the operator's own keys are named on screen.
import type { ActionName } from '../rpc/actions.js';
import type { ViewName } from '../views/index.js';
import type { App } from './app.js';
import type { Effect } from './typing-guard.js';

export interface Binding {
  /** The default keys. The first is the one that hints show. */
  keys: string[];
  /** A word or two, for the hints. */
  label: string;
  /** A sentence, for the help and the docs. */
  help: string;
  /** The views whose rows it acts on. Without them it works everywhere. Views that it gains later go last. */
  views?: ViewName[];
  /** Its heading in the help, if it belongs to a page rather than to a view. */
  group?: string;
  when?: (app: App) => boolean;
  /** What must have come from the daemon before it can run: the selected row, or just the list. */
  needs?: 'row' | 'list';
  /** What it changes the cluster with. A read-only UI neither hints at it nor runs it. */
  action?: ActionName | 'exec' | 'fault';
  /** Whether it acts on the marked rows, if there are any. */
  takesMarks?: boolean;
  /** Without this, a binding that has an `action` must open a form or a question first. */
  effect?: Extract<Effect, 'opens' | 'moves' | 'changes' | 'shell' | 'quits'>;
  /** Where the hints name it, if not wherever it works. */
  hinted?: (app: App) => boolean;
  run: (app: App) => void;
}

export const keyOf = (app: App, name: string): string => app.settings.keys[name]?.[0] ?? '(no key)';

/** Fills `{accept}` in with that binding's key. Only our own sentences go through here. */
export const withKeys = (app: App, text: string): string =>
  text.replaceAll(/\{(\w+)\}/g, (_, name: string) => keyOf(app, name));
