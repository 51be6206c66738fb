import { parse, TomlError } from 'smol-toml';
import { invalid } from '../util/errors.js';
import { readUserText } from './user-files.js';

export function readToml(path: string): Record<string, unknown> {
  const text = readUserText(path, 'config file');
  try {
    return parse(text, { maxDepth: 64 });
  } catch (error) {
    // The parser's message shows the lines around the mistake, which may hold a secret.
    throw invalid(`${path}${error instanceof TomlError ? `, line ${error.line},` : ''} is not valid TOML. Correct it.`);
  }
}
