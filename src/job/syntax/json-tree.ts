// JSON as people write it: with trailing commas and comments.
// The package's main file loads its parts in a way that cannot be bundled.
import { printParseErrorCode, visit, type JSONVisitor } from 'jsonc-parser/lib/esm/main.js';
import { quote } from '../../util/text.js';
import { syntaxError } from './slips.js';
import { FileError, MAX_DEPTH, tooDeep, type TreeNode } from './tree.js';

const ADVICE: Record<string, string> = {
  CommaExpected: 'a comma is missing before',
  ColonExpected: 'a colon is missing before',
  ValueExpected: 'a value is missing before',
  PropertyNameExpected: 'a name in double quotes is missing before',
  CloseBraceExpected: "a '}' is missing before",
  CloseBracketExpected: "a ']' is missing before",
  EndOfFileExpected: 'several jobs go in one list, and there is more after the end:',
  UnexpectedEndOfString: 'the closing quote is missing from',
  InvalidSymbol: 'text goes in straight double quotes, unlike',
  InvalidEscapeCharacter: 'a backslash must be doubled in',
  InvalidCharacter: 'a tab or another control character must be escaped in',
};

export function parseJsonTree(text: string): TreeNode[] {
  const documents: TreeNode[] = [];
  const open: (TreeNode[] | Map<string, TreeNode>)[] = [];
  let key = { name: '', line: 0 };

  const add = (node: TreeNode): void => {
    const parent = open.at(-1) ?? documents;
    if (Array.isArray(parent)) parent.push(node);
    else if (parent.has(key.name)) throw new FileError(key.line, `${quote(key.name)} is given twice. Keep one.`);
    else parent.set(key.name, { ...node, line: key.line });
  };
  const begin = (value: TreeNode[] | Map<string, TreeNode>, line: number): void => {
    add({ line, value });
    if (open.push(value) > MAX_DEPTH) throw tooDeep(line);
  };

  // The parser counts lines from 0.
  const visitor: JSONVisitor = {
    onObjectBegin: (_offset, _length, line) => begin(new Map(), line + 1),
    onArrayBegin: (_offset, _length, line) => begin([], line + 1),
    onObjectEnd: () => void open.pop(),
    onArrayEnd: () => void open.pop(),
    onObjectProperty: (name, _offset, _length, line) => void (key = { name, line: line + 1 }),
    onLiteralValue: (value: TreeNode['value'], offset, length, line) =>
      add({ line: line + 1, value, source: text.slice(offset, offset + length) }),
    onError(code, offset, length, line) {
      const found = length > 0 ? quote(text.slice(offset, offset + length)) : 'the end of the file';
      const advice = ADVICE[printParseErrorCode(code)] ?? 'it cannot have';
      throw syntaxError(text, line + 1, `This is not valid JSON: ${advice} ${found}.`);
    },
  };
  visit(text, visitor, { allowTrailingComma: true, allowEmptyContent: true });
  return documents;
}
