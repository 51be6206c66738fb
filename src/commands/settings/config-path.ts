import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { configFolder } from '../../system/folders.js';
import { readUserText } from '../../system/user-files.js';

/** Contexts, and the UI's settings. Reading it takes a YAML parser, which settings/config-file.ts loads. */
export const configPath = (): string => join(configFolder(), 'config.yaml');

export const configText = (): string => (existsSync(configPath()) ? readUserText(configPath(), 'config file') : '');
