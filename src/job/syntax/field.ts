// A place in a job file. It reads what is there as a shape asks, and words errors with its line and name.
import { parseDuration } from '../../mesos/durations.js';
import { parseMegabytes } from '../../mesos/sizes.js';
import { printable } from '../../util/text.js';
import { unknownField, valueProblem } from '../check.js';
import { formatPath, type FieldPath, type NumberShape, type Shape } from '../shape.js';
import { nearMiss } from './near-miss.js';
import { placeholderIn, variableIn } from './slips.js';
import { FileError, type TreeNode } from './tree.js';

const FLAGS = new Map(Object.entries({ true: true, yes: true, on: true, false: false, no: false, off: false }));

/** What the fields of one file share. */
export class Reading {
  /** The names of fields that are not acted on, for each scheduler whose fields they are. */
  readonly ignored = new Map<string, Set<string>>();
  /** The names of fields that are acted on, though their scheduler ignores them where they stand. */
  readonly misplaced = new Set<string>();
  /** A sentence for each way in which a job runs otherwise than under its own scheduler, and its first line. */
  readonly differences = new Map<string, number>();
  /** The file that each executor's data came from. */
  readonly dataFiles = new Map<string, string>();
  /** A sentence for each field that Mesos would not act on as it is written. */
  readonly caveats: string[] = [];
  /** Where each object and list of a job came from. */
  readonly origins = new WeakMap<object, Field>();
}

function numberOf(text: string, { unit }: NumberShape): number {
  if (/^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i.test(text)) return Number(text);
  try {
    return unit === 'megabytes' ? parseMegabytes(text) : unit === 'seconds' ? parseDuration(text) / 1000 : NaN;
  } catch {
    return NaN;
  }
}

/** Without its undefined fields, and its empty lists and maps. */
export function present<T extends object>(fields: T): T {
  const isThere = (value: unknown): boolean =>
    typeof value === 'object' ? Object.keys(value ?? {}).length > 0 : value !== undefined;
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => isThere(value))) as T;
}

export class Field {
  constructor(
    private readonly node: TreeNode,
    readonly reading: Reading,
    private readonly path: FieldPath = [],
    /** The scheduler that this part was written for. Without one it is ours, and an unknown field is an error. */
    private readonly writtenFor?: string,
  ) {}

  get kind(): 'list' | 'object' | 'single' {
    const { value } = this.node;
    return Array.isArray(value) ? 'list' : value instanceof Map ? 'object' : 'single';
  }

  /** `problem` completes a sentence that starts with this field's name, or with the name of one `below` it. */
  error(problem: string, below: FieldPath = []): FileError {
    const [step, ...rest] = below;
    const nearer = step === undefined ? undefined : this.child(step);
    if (nearer) return nearer.error(problem, rest);
    return new FileError(
      this.node.line,
      `${printable(formatPath([...this.path, ...below])).slice(0, 200) || 'A job'} ${problem}`,
    );
  }

  /** A field of this object. `null` and `""` count as absent. */
  get(name: string | number): Field | undefined {
    const child = this.child(name);
    return child?.node.value === null || child?.node.value === '' ? undefined : child;
  }

  /** Whichever of these names is given. They mean the same, so two are an error. */
  either(...names: string[]): Field | undefined {
    const [first, second] = names.filter((name) => this.get(name));
    if (second) throw this.error(`means the same as ${first}. Keep one.`, [second]);
    return first === undefined ? undefined : this.get(first);
  }

  items(): Field[] {
    const { value } = this.node;
    if (!Array.isArray(value)) throw this.error('must be a list.');
    return value.map((item, index) => new Field(item, this.reading, [...this.path, index], this.writtenFor));
  }

  /** The items of a list in this object, or none. */
  itemsOf(name: string): Field[] {
    return this.get(name)?.items() ?? [];
  }

  /** Marks `value` as made from this field, so that a later complaint about it finds its line. */
  made<T extends object>(value: T): T {
    this.reading.origins.set(value, this);
    return value;
  }

  /** The field's name, the same for every item of a list. */
  get name(): string {
    return printable(this.path.filter((step) => typeof step === 'string').join('.')).slice(0, 200);
  }

  ignore(qualifier = ''): undefined {
    const { ignored } = this.reading;
    const scheduler = this.writtenFor ?? 'Marathon';
    ignored.set(scheduler, (ignored.get(scheduler) ?? new Set<string>()).add(this.name + qualifier));
  }

  /** `difference` completes a sentence that starts with this field's name, or with that of one `below` it. */
  warn(difference: string, below?: string): undefined {
    const sentence = `${[this.name, below].filter(Boolean).join('.')} ${difference}`;
    if (!this.reading.differences.has(sentence)) this.reading.differences.set(sentence, this.node.line);
  }

  /** A field that must be there. */
  need(name: string | number): Field {
    const field = this.get(name);
    if (!field) throw this.error('is missing.', [name]);
    return field;
  }

  /** The same place, with the names of its fields starting from it. */
  asRoot(writtenFor?: string): Field {
    return new Field(this.node, this.reading, [], writtenFor);
  }

  /**
   * Reads the fields that have a shape. Those in `apart` are the caller's to read, and those in `ignored` go into the
   * warning. So does any other in a file for another scheduler, unless it looks like a slip.
   */
  fields<T>(
    shapes: Record<string, Shape>,
    { apart = [], ignored = [] }: { apart?: string[]; ignored?: string[] } = {},
  ): T {
    const read: Record<string, unknown> = {};
    const actedOn = [...Object.keys(shapes), ...apart];
    for (const name of this.names()) {
      const shape = Object.hasOwn(shapes, name) ? shapes[name] : undefined;
      if (apart.includes(name)) continue;
      if (shape) read[name] = this.get(name)?.read(shape);
      else if (ignored.includes(name)) this.get(name)?.ignore();
      else if (!this.writtenFor) throw this.error(unknownField(name, [...actedOn, ...ignored]), [name]);
      else this.passOver(name, actedOn);
    }
    return present(read) as T;
  }

  read<T = string>(shape: Shape): T {
    if (shape.kind === 'object') return this.made(this.fields<object>(shape.fields)) as T;
    if (shape.kind === 'list') return this.made(this.items().map((item) => item.read(shape.of))) as T;
    if (shape.kind === 'map') {
      const given = this.names().filter((name) => this.child(name)?.node.value !== null);
      return Object.fromEntries(given.map((name) => [name, this.child(name)?.read(shape.of)])) as T;
    }
    if (this.get('secret'))
      throw this.error("names one of Marathon's secrets, which mesos-ts cannot read. Give the value itself.");
    const placeholder = shape.kind === 'data' ? undefined : placeholderIn(this.node.source ?? '');
    if (placeholder) {
      throw this.error(
        `has ${placeholder}. Give it a value with --set, or, to keep it, write its first brace as \\u007b in double quotes.`,
      );
    }
    const isLiteral = shape.kind === 'number' || shape.kind === 'choice' || shape.kind === 'flag' || shape.literal;
    const variable = isLiteral && variableIn(this.node.source ?? '');
    if (variable) throw this.error(`has ${variable}`);
    const value = this.converted(shape);
    const problem = valueProblem(shape, value);
    if (problem) throw this.error(problem);
    return value as T;
  }

  private passOver(name: string, actedOn: string[]): void {
    const meant = nearMiss(name, actedOn);
    if (meant.length > 0) throw this.error(unknownField(name, meant), [name]);
    this.get(name)?.ignore();
  }

  private converted(shape: Shape): unknown {
    const { value, source } = this.node;
    if (typeof value === 'object') return value;
    const text = typeof value === 'string' ? value : (source ?? '');
    if (shape.kind === 'number') return typeof value === 'number' ? value : numberOf(text.trim(), shape);
    if (shape.kind === 'flag') return FLAGS.get(text.trim().toLowerCase());
    if (shape.kind === 'choice')
      return shape.of.find((name) => name.toLowerCase() === text.trim().toLowerCase()) ?? text;
    return text;
  }

  names(): string[] {
    const { value } = this.node;
    if (!(value instanceof Map)) throw this.error('must be an object of names and values.');
    return [...value.keys()];
  }

  private child(step: string | number): Field | undefined {
    const { value } = this.node;
    const node =
      value instanceof Map
        ? value.get(String(step))
        : Array.isArray(value) && typeof step === 'number'
          ? value[step]
          : undefined;
    return node && new Field(node, this.reading, [...this.path, step], this.writtenFor);
  }
}
