// YAML, with anchors, merge keys and several documents, at a bounded cost.
import {
  isAlias,
  isMap,
  isNode,
  isScalar,
  isSeq,
  Lexer,
  LineCounter,
  parseAllDocuments,
  type Node,
  type YAMLMap,
} from 'yaml';
import { printable, quote } from '../../util/text.js';
import { syntaxError } from './slips.js';
import { FileError, MAX_DEPTH, tooDeep, type TreeNode } from './tree.js';

/** The parser needs about a kilobyte for each. */
const MAX_TOKENS = 200_000;
/** What aliases may make of the file, counting each value's length and a little more. */
const MAX_EXPANDED_SIZE = 16 * 2 ** 20;
const VALUE_SIZE = 32;

class Converter {
  private readonly anchors = new Map<string, Node>();
  /** An alias means the anchor that came last before it, also when it is reached again through another alias. */
  private readonly targets = new Map<Node, Node | undefined>();
  private size = 0;

  constructor(
    private readonly text: string,
    private readonly lines: LineCounter,
  ) {}

  convert(node: unknown, line: number, depth: number, aliased = false): TreeNode {
    if (depth > MAX_DEPTH) throw tooDeep(line);
    if (!isNode(node)) return { line, value: null };
    if (isAlias(node)) {
      if (!this.targets.has(node)) this.targets.set(node, this.anchors.get(node.source));
      const target = this.targets.get(node);
      if (!target) throw new FileError(line, `The alias ${quote(`*${node.source}`)} has no anchor before it.`);
      return this.convert(target, line, depth, true);
    }
    if (node.anchor && !aliased) this.anchors.set(node.anchor, node);
    const [from = 0, to = 0] = node.range ?? [];
    this.size += VALUE_SIZE + (isScalar(node) ? to - from : 0);
    if (this.size > MAX_EXPANDED_SIZE) throw new FileError(line, 'The aliases expand past the limit of 16 MiB.');
    if (isMap(node)) return { line, value: this.entries(node, depth, aliased) };
    if (isSeq(node))
      return { line, value: node.items.map((item) => this.convert(item, this.lineOf(item, line), depth + 1, aliased)) };
    const { value } = node;
    const isPlain =
      value === null || typeof value === 'string' || typeof value === 'number' || typeof value === 'boolean';
    const source = this.text.slice(from, to);
    return { line, value: isPlain ? value : source, source };
  }

  lineOf(node: unknown, fallback: number): number {
    return isNode(node) && node.range ? this.lines.linePos(node.range[0]).line : fallback;
  }

  private entries(map: YAMLMap, depth: number, aliased: boolean): Map<string, TreeNode> {
    const own = new Map<string, TreeNode>();
    const merged: [string, TreeNode][] = [];
    for (const { key, value } of map.items) {
      const line = this.lineOf(key, this.lineOf(map, 1));
      if (!isScalar(key)) throw syntaxError(this.text, line, "A field's name must be plain text.");
      const name = key.source ?? '';
      const node = this.convert(value, line, depth + 1, aliased);
      if (own.has(name)) throw new FileError(line, `${quote(name)} is given twice. Keep one.`);
      if (name !== '<<' || key.type !== 'PLAIN') own.set(name, node);
      // Of several merged maps, the first wins.
      else
        for (const { value: base } of Array.isArray(node.value) ? node.value.toReversed() : [node]) {
          if (!(base instanceof Map))
            throw new FileError(line, "'<<' takes the alias of an object, or a list of them.");
          for (const entry of base) merged.push(entry);
        }
    }
    return new Map([...merged, ...own]);
  }
}

export function hasTooManyTokens(text: string): boolean {
  const tokens = new Lexer().lex(text);
  for (let count = 0; !tokens.next().done; count++) if (count > MAX_TOKENS) return true;
  return false;
}

export function parseYamlTree(text: string): TreeNode[] {
  if (hasTooManyTokens(text))
    throw new FileError(1, 'The file has more than the limit of 200,000 YAML tokens. Split it, or write it as JSON.');
  const lines = new LineCounter();
  const converter = new Converter(text, lines);
  // The parser's own check for repeated keys takes quadratic time.
  const documents = parseAllDocuments(text, {
    lineCounter: lines,
    prettyErrors: false,
    uniqueKeys: false,
    logLevel: 'silent',
  });
  return documents.map(({ errors, warnings, contents }) => {
    const error = errors[0] ?? warnings.find(({ code }) => code === 'TAG_RESOLVE_FAILED');
    if (!error) return converter.convert(contents, converter.lineOf(contents, 1), 1);
    const { line } = lines.linePos(error.pos[0]);
    if (error.code === 'RESOURCE_EXHAUSTION') throw tooDeep(line);
    const advice =
      error.code === 'BLOCK_AS_IMPLICIT_KEY' ? " Check the indentation, and put text that holds ': ' in quotes." : '';
    throw syntaxError(text, line, `This is not valid YAML: ${printable(error.message.slice(0, 200))}.${advice}`);
  });
}
