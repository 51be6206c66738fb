import { existsSync } from 'node:fs';
import { readUserText } from '../system/user-files.js';
import { messageOf } from '../util/errors.js';
import { BINDINGS } from './bindings.js';
import { THEMES } from './draw/theme.js';
import type { Settings } from './settings.js';

export function defaultSettings(): Settings {
  const keys = Object.fromEntries(Object.entries(BINDINGS).map(([name, binding]) => [name, binding.keys]));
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
