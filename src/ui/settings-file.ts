// Reads the `ui:` section from the YAML's own nodes, so that each complaint has its line.
import { isAlias, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, type Document } from 'yaml';
import { invalid } from '../util/errors.js';
import { didYouMean } from '../util/suggest.js';
import { quote } from '../util/text.js';
import { VIEW_NAMES, VIEWS, type ViewName } from '../views/index.js';
import { BINDINGS } from './bindings.js';
import { COLOURS, THEMES, type Theme } from './draw/theme.js';
import type { Keymap, Settings } from './settings.js';

/** A terminal sends Ctrl with h, i, j and m as Backspace, Tab and Enter. Ctrl-C and Ctrl-Z keep their meaning. */
const NAMED_KEY =
  /^(space|enter|esc|tab|shift\+tab|backspace|delete|insert|up|down|left|right|home|end|pgup|pgdn|f([1-9]|1[0-2])|ctrl\+[abd-gkln-y])$/;

const namesOf = <Name extends string>(record: Record<Name, unknown>): Name[] => Object.keys(record) as Name[];

class Reader {
  private readonly lines = new LineCounter();
  readonly document: Document;

  constructor(
    text: string,
    private readonly path: string,
  ) {
    // With this schema every scalar is text, so `1` and `n` are keys like any other.
    this.document = parseDocument(text, { lineCounter: this.lines, schema: 'failsafe', prettyErrors: false });
    const [error] = this.document.errors;
    if (error) throw this.complaint(error.pos[0], `${error.message}.`);
  }

  complaint(at: unknown, message: string): Error {
    const offset = isNode(at) ? at.range?.[0] : at;
    return invalid(`${this.path}, line ${this.lines.linePos(Number(offset) || 0).line}: ${message}`);
  }

  resolve(node: unknown): unknown {
    return isAlias(node) ? node.resolve(this.document) : node;
  }

  text(node: unknown, what: string): string {
    const value = this.resolve(node);
    if (!isScalar(value)) throw this.complaint(node, `expected a ${what}.`);
    return String(value.value);
  }

  choice<Name extends string>(node: unknown, what: string, known: readonly Name[]): Name {
    const name = this.text(node, what);
    if (known.includes(name as Name)) return name as Name;
    const help = didYouMean(name, known) || (known.length < 25 ? ` There are: ${known.join(', ')}.` : '');
    throw this.complaint(node, `there is no ${what} ${quote(name)}.${help}`);
  }

  entries<Name extends string>(node: unknown, what: string, known: readonly Name[]): [Name, unknown][] {
    const map = this.resolve(node);
    if (!map || (isScalar(map) && ['', '~', 'null'].includes(String(map.value)))) return [];
    if (!isMap(map)) throw this.complaint(node, `expected lines of the form '${what}: value'.`);
    return map.items.map(({ key, value }) => [this.choice(key, what, known), value ?? key]);
  }

  /** A list, or one item standing for it. */
  items(node: unknown): unknown[] {
    const list = this.resolve(node);
    return isSeq(list) ? list.items : [node];
  }
}

function readTheme(reader: Reader, node: unknown): Theme {
  if (!isMap(reader.resolve(node))) return THEMES[reader.choice(node, 'theme', namesOf(THEMES))];
  const theme: Theme = { ...THEMES.default };
  for (const [shade, value] of reader.entries(node, 'shade', namesOf(theme))) {
    theme[shade] = reader.choice(value, 'colour', COLOURS);
  }
  return theme;
}

function readKey(reader: Reader, node: unknown): string {
  const written = reader.text(node, 'key');
  if (/^[^\p{C}\s]$/u.test(written)) return written;
  const key = written.toLowerCase().replace('-', '+');
  if (NAMED_KEY.test(key)) return key;
  throw reader.complaint(node, `${quote(written)} is not a key. Write one character, or a name: space, f5, ctrl+k.`);
}

const pageOf = (name: string): string | undefined => BINDINGS[name]?.when && BINDINGS[name].group;

const reachOf = (name: string): readonly ViewName[] => BINDINGS[name]?.views ?? VIEW_NAMES;

const breadthOf = (name: string): number => (pageOf(name) ? 0 : reachOf(name).length);

/** A binding that comes to serve more views keeps its first, so a file that was accepted once stays so. */
function clash(a: string, b: string): boolean {
  const [first, second] = [a, b].map((name) => BINDINGS[name]?.views?.[0]);
  return pageOf(a) === pageOf(b) && (!first || !second || first === second);
}

/** The operator's keys come before the default ones, and a default key that could never be reached is left out. */
function readKeys(reader: Reader, node: unknown, defaults: Keymap): Keymap {
  const own: [name: string, keys: string[]][] = [];
  for (const [name, value] of reader.entries(node, 'binding', namesOf(defaults))) {
    const keys = reader.items(value).map((item) => readKey(reader, item));
    for (const [other, taken] of own) {
      const shared = clash(name, other) && keys.find((key) => taken.includes(key));
      if (shared)
        throw reader.complaint(value, `${quote(shared)} is also your key for '${other}'. Change one of them.`);
    }
    own.push([name, keys]);
  }
  const takenIn = (view: ViewName, key: string): boolean =>
    own.some(([name, keys]) => keys.includes(key) && !BINDINGS[name]?.when && reachOf(name).includes(view));
  const rest = Object.entries(defaults)
    .filter(([name]) => !own.some(([given]) => given === name))
    .map(([name, keys]) => [name, keys.filter((key) => !reachOf(name).every((view) => takenIn(view, key)))] as const);
  return Object.fromEntries([...own.sort(([a], [b]) => breadthOf(a) - breadthOf(b)), ...rest]);
}

function readColumns(reader: Reader, node: unknown): Settings['columns'] {
  const columns: Settings['columns'] = {};
  for (const [view, value] of reader.entries(node, 'view', VIEW_NAMES)) {
    const known = VIEWS[view].columns.map((column) => column.key);
    const chosen = new Set(reader.items(value).map((item) => reader.choice(item, 'column', known)));
    if (chosen.size === 0) throw reader.complaint(value, `${view} needs at least one column.`);
    columns[view] = [...chosen];
  }
  return columns;
}

export function parseSettings(text: string, path: string, defaults: Settings): Settings {
  const reader = new Reader(text, path);
  const settings = { ...defaults };
  const section = reader.document.get('ui', true);
  for (const [name, node] of reader.entries(section, 'setting', ['keys', 'theme', 'columns'])) {
    if (name === 'keys') settings.keys = readKeys(reader, node, defaults.keys);
    else if (name === 'theme') settings.theme = readTheme(reader, node);
    else settings.columns = readColumns(reader, node);
  }
  return settings;
}
