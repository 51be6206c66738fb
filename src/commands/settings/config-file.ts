// The contexts in config.yaml. Edits keep the user's comments, and the sections that are not ours.
import { existsSync, realpathSync } from 'node:fs';
import { dirname } from 'node:path';
import { type Document, isMap, isNode, isScalar, LineCounter, parseDocument } from 'yaml';
import { writePrivateFile } from '../../system/private-files.js';
import { invalid, MesosError } from '../../util/errors.js';
import { didYouMean } from '../../util/suggest.js';
import { quote } from '../../util/text.js';
import { CONTEXT_COLOURS, type ContextColour } from '../../views/colours.js';
import { configPath, configText } from './config-path.js';
import { absoluteSettings, SETTING_KINDS, type Settings } from './settings.js';

const VERSION = 1;
const SECTIONS = ['version', 'current', 'contexts', 'ui'];
const MAX_DEPTH = 64;

export type Context = Settings & { master: string };

export interface Config {
  current: string | undefined;
  contexts: Map<string, Context>;
  document: Document;
}

type Complain = (node: unknown, problem: string) => MesosError;

const isBlank = (node: unknown): boolean =>
  node === null || node === undefined || (isScalar(node) && node.value === null);

/** As it was typed, so that a context called `007` or `1.10` keeps its name. */
const textOf = (node: unknown): string | undefined =>
  isScalar(node) && node.value !== null ? (node.source ?? `${node.value as string}`) : undefined;

function entriesOf(node: unknown, what: string, complain: Complain): [name: string, key: unknown, value: unknown][] {
  if (isBlank(node)) return [];
  if (!isMap(node)) throw complain(node, `${what} must be lines of 'name: value'.`);
  return node.items.map(({ key, value }) => [textOf(key) ?? '', key, value]);
}

function readSetting(name: keyof Settings, node: unknown, document: Document, complain: Complain): unknown {
  const value: unknown = isNode(node) ? node.toJS(document, { maxAliasCount: 100 }) : node;
  const kind = SETTING_KINDS[name];
  if (kind === 'switch') {
    const word = String(value).toLowerCase();
    if (!/^(true|yes|on|false|no|off)$/.test(word)) throw complain(node, `${name} is true or false.`);
    return /^(true|yes|on)$/.test(word);
  }
  if (kind === 'list') {
    const lines: unknown[] = [value].flat();
    if (lines.every((line) => typeof line === 'string')) return lines;
    throw complain(node, `each ${name} is text in quotes, such as 'Name: value'.`);
  }
  const text = textOf(node) ?? value;
  if (typeof text !== 'string') throw complain(node, `${name} must be text.`);
  if (name === 'contentType' && text !== 'protobuf' && text !== 'json')
    throw complain(node, `${name} is protobuf or json.`);
  if (name === 'colour' && !CONTEXT_COLOURS.some((colour) => colour === text))
    throw complain(node, `${name} is one of these: ${CONTEXT_COLOURS.join(', ')}.`);
  return text;
}

function readContexts(document: Document, complain: Complain): Map<string, Context> {
  const contexts = new Map<string, Context>();
  for (const [name, nameNode, body] of entriesOf(document.get('contexts', true), 'contexts', complain)) {
    const settings: Record<string, unknown> = {};
    for (const [field, key, value] of entriesOf(body, `the context ${quote(name)}`, complain)) {
      // Skipping a misspelt `readOnly` would leave a production cluster open to changes.
      if (!Object.hasOwn(SETTING_KINDS, field)) {
        throw complain(key, `a context has no ${quote(field)}.${didYouMean(field, Object.keys(SETTING_KINDS))}`);
      }
      if (!isBlank(value) || field === 'readOnly' || field === 'ask')
        settings[field] = readSetting(field as keyof Settings, value, document, complain);
    }
    const { master, ...rest } = absoluteSettings(settings, dirname(configPath()));
    if (!master) throw complain(nameNode, `the context ${quote(name)} needs a master.`);
    contexts.set(name, { master, ...rest });
  }
  return contexts;
}

/** The UI reports its own section's mistakes, and starts with its defaults. */
function inUiSection(text: string, offset: number): boolean {
  const headings = [...text.matchAll(/^[^\s#][^:\n]*/gm)].filter(({ index }) => index <= offset);
  return headings.at(-1)?.[0] === 'ui';
}

export function readConfig(text = configText()): Config {
  const path = configPath();
  if (new RegExp(`(?:[[{]\\s*|- +){${MAX_DEPTH + 1}}`).test(text)) {
    throw invalid(`${path} is nested deeper than the limit of ${MAX_DEPTH}.`);
  }
  const lineCounter = new LineCounter();
  const document: Document = parseDocument(text, { lineCounter, prettyErrors: false });
  const at = (offset = 0): string => `${path}, line ${lineCounter.linePos(offset).line}`;
  const complain: Complain = (node, problem) => invalid(`${at(isNode(node) ? node.range?.[0] : 0)}: ${problem}`);

  const mistake = document.errors.find(({ pos }) => !inUiSection(text, pos[0]));
  // Some of the parser's messages quote the text, which may be a token.
  if (mistake)
    throw invalid(
      `${at(mistake.pos[0])}: this is not valid YAML (${mistake.code.toLowerCase().replaceAll('_', ' ')}).`,
    );
  const sections = entriesOf(document.contents, 'the file', complain);
  const version = sections.find(([name]) => name === 'version')?.[2];
  if (Number(textOf(version)) > VERSION)
    throw complain(version, 'this was written for a newer mesos-ts. Upgrade to use it.');
  for (const [name, key] of sections) {
    if (!SECTIONS.includes(name))
      throw complain(key, `there is no section ${quote(name)}.${didYouMean(name, SECTIONS)}`);
  }
  if (sections.length === 0) return { current: undefined, contexts: new Map(), document };
  try {
    return { current: textOf(document.get('current', true)), contexts: readContexts(document, complain), document };
  } catch (error) {
    throw error instanceof MesosError ? error : invalid(`${path} has an alias that is undefined, or too many of them.`);
  }
}

export function contextNamed({ contexts }: Pick<Config, 'contexts'>, name: string): Context {
  const context = contexts.get(name);
  if (context) return context;
  const hint = didYouMean(name, [...contexts.keys()]) || " 'mesos-ts context' lists them.";
  throw new MesosError('not_found', `There is no context ${quote(name)} in ${configPath()}.${hint}`);
}

/** `undefined` removes the context. */
export function setContext({ document }: Config, name: string, context: Context | undefined): void {
  if (!isMap(document.contents)) document.contents = document.createNode({ version: VERSION });
  if (!isMap(document.get('contexts'))) document.set('contexts', document.createNode({}));
  const contexts = document.get('contexts');
  if (!isMap(contexts)) return;
  const key = contexts.items.find((item) => textOf(item.key) === name)?.key ?? name;
  if (context) contexts.set(key, document.createNode(context));
  else contexts.delete(key);
  contexts.flow = false;
}

/** The context's other lines stay as they were written. */
export function setColour({ document }: Config, name: string, colour: ContextColour | undefined): void {
  const contexts = document.get('contexts');
  const context = isMap(contexts) && contexts.items.find((item) => textOf(item.key) === name)?.value;
  if (!isMap(context)) return;
  if (colour) context.set('colour', colour);
  else context.delete('colour');
}

export function setCurrent({ document }: Config, name: string | undefined): void {
  if (name !== undefined) document.set('current', name);
  else if (isMap(document.contents)) document.delete('current');
}

export function writeConfig({ document }: Config): void {
  const path = configPath();
  if (document.errors.length > 0) throw invalid(`The ui section of ${path} is not valid YAML. Correct it first.`);
  if (!isMap(document.contents)) return;
  if (!document.has('version')) document.contents.items.unshift(document.createPair('version', VERSION));
  // People link their config files from a repository.
  writePrivateFile(existsSync(path) ? realpathSync(path) : path, document.toString({ lineWidth: 0 }));
}
