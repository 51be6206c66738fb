// The variables of a Compose file: where they come from, and how `$NAME` is filled.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { parseEnv } from 'node:util';
import { readUserText } from '../../system/user-files.js';
import { printable, quote } from '../../util/text.js';
import type { Reading } from '../syntax/field.js';
import { FileError, MAX_DEPTH, tooDeep, type TreeNode } from '../syntax/tree.js';

const BRACED = /^([A-Za-z_][\w.]*)(?:(:?)([-?+])(.*))?$/s;

const defined = (entries: object): [string, string][] =>
  Object.entries(entries).filter((entry): entry is [string, string] => typeof entry[1] === 'string');

export const readEnvFile = (path: string): [string, string][] => defined(parseEnv(readUserText(path, 'env file')));

/** `--set` wins over the environment, and that over the `.env` beside the file. */
export function composeVariables(folder: string, set: ReadonlyMap<string, string>): Map<string, string> {
  const path = join(folder, '.env');
  return new Map([...(existsSync(path) ? readEnvFile(path) : []), ...defined(process.env), ...set]);
}

/** The index of the `}` that closes the `${` at `from`. */
function closing(text: string, from: number): number {
  for (let at = from + 1, depth = 0; at < text.length; at++) {
    if (text[at] === '{') depth++;
    else if (text[at] === '}' && --depth === 0) return at;
  }
  return -1;
}

export class Interpolation {
  constructor(
    private readonly variables: ReadonlyMap<string, string>,
    private readonly reading: Reading,
  ) {}

  fill(node: TreeNode, name = ''): TreeNode {
    const { value, line } = node;
    if (Array.isArray(value)) return { line, value: value.map((item) => this.fill(item, name)) };
    if (value instanceof Map)
      return { line, value: new Map([...value].map(([key, item]) => [key, this.fill(item, key)])) };
    if (typeof value !== 'string' || !value.includes('$')) return node;
    // A `$` that is still in the source is no longer a sign that something is unfilled.
    return { line, value: this.fillText(value, name, line, 0), source: node.source?.replaceAll('$', '') };
  }

  private fillText(text: string, field: string, line: number, depth: number): string {
    if (depth > MAX_DEPTH) throw tooDeep(line);
    const signs = /\$(?:\$|\{|([A-Za-z_]\w*))/g;
    let [filled, from] = ['', 0];
    for (let sign; (sign = signs.exec(text)); signs.lastIndex = from) {
      filled += text.slice(from, sign.index);
      from = sign[0] === '${' ? closing(text, sign.index) + 1 : signs.lastIndex;
      const inner = sign[1] ?? (from > 0 ? text.slice(sign.index + 2, from - 1) : '');
      filled += sign[0] === '$$' ? '$' : this.valueOf(inner, field, line, depth);
    }
    return filled + text.slice(from);
  }

  private valueOf(inner: string, field: string, line: number, depth: number): string {
    const fail = (problem: string): FileError => new FileError(line, `${printable(field)} has ${problem}`);
    const [, name, colon, operator, rest = ''] = BRACED.exec(inner) ?? [];
    if (name === undefined) throw fail(`${quote(`\${${inner}}`)}, which Compose cannot fill. For a plain $, write $$.`);
    const value = this.variables.get(name);
    const isSet = colon ? Boolean(value) : value !== undefined;
    const other = (): string => this.fillText(rest, field, line, depth + 1);
    if (operator === '+') return isSet ? other() : '';
    if (isSet) return value ?? '';
    if (operator === '-') return other();
    const unset = `\${${name}}, which is not set`;
    if (operator === '?' || field === 'image') {
      throw fail(`${unset}${rest && ` (${printable(other())})`}. Export it, or add --set ${name}=VALUE.`);
    }
    this.reading.differences.set(`${printable(field)} has ${unset}, so it is empty. For a plain $, write $$.`, line);
    return '';
  }
}
