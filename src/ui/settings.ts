// The operator's keys, theme and columns: the `ui:` section of the config file.
import { existsSync } from 'node:fs';
import { readUserText } from '../system/user-files.js';
import { messageOf } from '../util/errors.js';
import { COLUMNS, type Column } from '../views/columns.js';
import { ROOMY } from './draw/text.js';
import { THEMES, type Theme } from './draw/theme.js';
import { bindings, type Keymap } from './keymap.js';
import type { Pane } from './pane.js';
import type { Row, ViewName } from './views.js';

export interface Settings {
  keys: Keymap;
  theme: Theme;
  columns: Partial<Record<ViewName, string[]>>;
  /** Why the file was not used. */
  problem?: string;
}

export function defaultSettings(): Settings {
  const keys = Object.fromEntries(bindings().map(([name, binding]) => [name, binding.keys])) as Keymap;
  return { keys, theme: THEMES.default, columns: {} };
}

async function fromFile(path: string): Promise<Settings> {
  try {
    const text = existsSync(path) ? readUserText(path, 'config file') : '';
    // Most files have no such section, and the YAML parser takes time to load.
    if (!/\bui\b/.test(text)) return defaultSettings();
    const { parseSettings } = await import('./settings-file.js');
    return parseSettings(text, path, defaultSettings());
  } catch (error) {
    return { ...defaultSettings(), problem: messageOf(error) };
  }
}

export async function loadSettings(path: string): Promise<Settings> {
  const settings = await fromFile(path);
  return process.env['NO_COLOR'] ? { ...settings, theme: THEMES.mono } : settings;
}

/** Columns that the operator chose all show. Of the default ones, those that say nothing new here are left out. */
export function columnsOf({ columns }: Settings, { view, query }: Pane, width: number): Column<Row>[] {
  const all = COLUMNS[view] as Column<Row>[];
  const chosen = columns[view]?.flatMap((key) => all.filter((column) => column.key === key));
  if (chosen) return chosen.map((column) => ({ ...column, optional: undefined }));
  if (view === 'events' && width < ROOMY) return all.filter((column) => !column.optional);
  return all.filter((column) => view !== 'tasks' || column.key !== 'framework' || query.everyFramework);
}
