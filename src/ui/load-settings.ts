import { existsSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { remembered } from '../system/remembered.js';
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
    return await remembered('ui', [text], async () =>
      (await import('./settings-file.js')).parseSettings(text, path, defaultSettings()),
    );
  } catch (error) {
    return { ...defaultSettings(), problem: messageOf(error) };
  }
}

export async function loadSettings(path: string): Promise<Settings> {
  const settings = await fromFile(path);
  const isMono = process.env['NO_COLOR'] || isDeepStrictEqual(settings.theme, THEMES.mono);
  return isMono ? { ...settings, theme: THEMES.mono } : settings;
}
