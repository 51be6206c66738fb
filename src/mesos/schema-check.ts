// Turns parsed JSON into a typed message, checking it against proto/.
import { schemaJson } from '../generated/schema.js';
import { invalid, type MesosError } from '../util/errors.js';
import { didYouMean } from '../util/suggest.js';
import { printable, quote } from '../util/text.js';
import { isRecord } from './json.js';

type Field = [type: string, label: 'optional' | 'required' | 'repeated' | 'map'];

interface Schema {
  messages: Record<string, Record<string, Field>>;
  enums: Record<string, string[]>;
}

const MAX_DEPTH = 64;
const INTEGER_BOUNDS: Record<string, [number, number]> = {
  int32: [-(2 ** 31), 2 ** 31 - 1],
  uint32: [0, 2 ** 32 - 1],
  int64: [-(2 ** 63), 2 ** 63],
  uint64: [0, 2 ** 64],
};

let schema: Schema | undefined;

class Checker {
  private readonly path: string[] = [];

  constructor(
    private readonly schema: Schema,
    private readonly root: string,
    private readonly strict: boolean,
  ) {}

  value(type: string, value: unknown): unknown {
    const fields = this.schema.messages[type];
    if (fields) return this.message(fields, value);
    const names = this.schema.enums[type];
    if (names) return this.enumName(names, value);
    return this.scalar(type, value);
  }

  private fail(problem: string): MesosError {
    return invalid(`${printable(this.path.join('').slice(1)) || this.root} ${problem}`);
  }

  private within<T>(step: string, check: () => T): T {
    if (this.path.push(step) > MAX_DEPTH) throw invalid(`${this.root} is nested more than ${MAX_DEPTH} deep.`);
    const result = check();
    this.path.pop();
    return result;
  }

  private message(fields: Record<string, Field>, value: unknown): Record<string, unknown> {
    if (!isRecord(value)) throw this.fail('must be an object.');
    const message: Record<string, unknown> = {};
    for (const [name, given] of Object.entries(value)) {
      const field = Object.hasOwn(fields, name) ? fields[name] : undefined;
      if (!field && this.strict)
        throw this.fail(`has no field ${quote(name)}.${didYouMean(name, Object.keys(fields))}`);
      if (field && given !== null && given !== undefined)
        message[name] = this.within(`.${name}`, () => this.field(field, given));
    }
    for (const name in fields) {
      if (fields[name]?.[1] === 'required' && !(name in message))
        throw this.fail(`lacks the required field '${name}'.`);
    }
    return message;
  }

  private field([type, label]: Field, value: unknown): unknown {
    if (label === 'repeated') {
      if (!Array.isArray(value)) throw this.fail('must be a list.');
      return value.map((item, index) => this.within(`[${index}]`, () => this.value(type, item)));
    }
    if (label !== 'map') return this.value(type, value);
    if (!isRecord(value)) throw this.fail('must be an object.');
    return Object.fromEntries(
      Object.entries(value).map(([key, item]) => [key, this.within(`.${key}`, () => this.value(type, item))]),
    );
  }

  private enumName(names: string[], value: unknown): string {
    if (typeof value !== 'string') throw this.fail(`must be a name such as '${names.at(-1)}'.`);
    if (this.strict && !names.includes(value)) {
      throw this.fail(`cannot be ${quote(value)}.${didYouMean(value, names) || ` It takes ${names.join(', ')}.`}`);
    }
    return value;
  }

  private scalar(type: string, value: unknown): unknown {
    if (type === 'string' || type === 'bytes') {
      if (typeof value !== 'string') throw this.fail('must be a string.');
      if (type === 'string') return value;
      if (this.strict && /[^\w+/=\s-]/.test(value)) throw this.fail('must be base64.');
      return Buffer.from(value, 'base64');
    }
    if (type === 'bool') {
      if (typeof value === 'boolean' || value === 'true' || value === 'false') return String(value) === 'true';
      throw this.fail('must be true or false.');
    }
    // Mesos takes numbers in quotes too.
    if (type === 'bigint' && typeof value === 'string' && /^-?\d{1,19}$/.test(value)) return BigInt(value);
    const number = typeof value === 'string' && value.trim() !== '' ? Number(value) : value;
    if (typeof number !== 'number' || !Number.isFinite(number)) throw this.fail('must be a number.');
    const bounds = INTEGER_BOUNDS[type === 'bigint' ? 'int64' : type];
    if (bounds && (!Number.isInteger(number) || number < bounds[0] || number > bounds[1])) {
      throw this.fail(`must be a whole number from ${bounds[0]} to ${bounds[1]}.`);
    }
    return type === 'bigint' ? BigInt(number) : number;
  }
}

/**
 * `strict` is for what a person wrote: an unknown field or enum name is an error that suggests the likely one.
 * Without it, what a newer Mesos adds is skipped (fields) or kept as it came (enum names).
 */
export function fromJson<T>(typeName: string, value: unknown, { strict = false }: { strict?: boolean } = {}): T {
  schema ??= JSON.parse(schemaJson) as Schema;
  return new Checker(schema, typeName, strict).value(typeName, value) as T;
}
