// Fills `${NAME}` and `{{ NAME }}`. Each becomes a run of digits before the file is parsed, which is valid in JSON and
// YAML, in quotes or not. The values go in afterwards, so none can change the file's structure.
import { randomInt } from 'node:crypto';
import { quote } from '../../util/text.js';
import { FileError, type TreeNode } from './tree.js';

const PLACEHOLDER = /\$\{([\w.-]+)\}|\{\{ *([\w.-]+) *\}\}/g;
const INDEX_DIGITS = 7;

interface Hole {
  written: string;
  name: string;
  value: string;
}

export class Template {
  /** What to parse. */
  readonly text: string;
  private readonly holes: Hole[] = [];
  private readonly mark = String(randomInt(1e13, 1e14));
  private readonly marks = new RegExp(`${this.mark}(\\d{${INDEX_DIGITS}})`, 'g');

  constructor(text: string, values: ReadonlyMap<string, string>) {
    this.text = text.replaceAll(PLACEHOLDER, (written, dollar?: string, braced?: string) => {
      const name = dollar ?? braced ?? '';
      const value = values.get(name);
      if (value === undefined) return written;
      return this.mark + String(this.holes.push({ written, name, value }) - 1).padStart(INDEX_DIGITS, '0');
    });
  }

  /** Parsed text with each hole as `filling` gives it. */
  fillText(text: string, filling: (hole: Hole) => string): string {
    return text.replaceAll(this.marks, (mark, index: string) => {
      const hole = this.holes[Number(index)];
      return hole ? filling(hole) : mark;
    });
  }

  /** A value keeps its `source`, so what was filled in is never taken for a placeholder. */
  fill(node: TreeNode, filling: (hole: Hole) => string): TreeNode {
    const { value, source } = node;
    if (this.holes.length === 0) return node;
    if (Array.isArray(value)) return { ...node, value: value.map((item) => this.fill(item, filling)) };
    if (!(value instanceof Map)) {
      const text = typeof value === 'string' ? value : source;
      return text?.includes(this.mark) ? { ...node, value: this.fillText(text, filling) } : node;
    }
    const filled = new Map<string, TreeNode>();
    for (const [key, item] of value) {
      const name = this.fillText(key, (hole) => hole.value);
      if (filled.has(name)) throw new FileError(item.line, `${quote(name)} is given twice. Keep one.`);
      filled.set(name, this.fill(item, filling));
    }
    return { ...node, value: filled };
  }

  has(name: string): boolean {
    return this.holes.some((hole) => hole.name === name);
  }
}
