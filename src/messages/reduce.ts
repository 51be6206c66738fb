// Combines the replies to a broadcast.
import { invalid, MesosError } from '../util/errors.js';
import { didYouMean } from '../util/suggest.js';
import { quote } from '../util/text.js';

export const REDUCERS = ['sum', 'min', 'max', 'concat', 'collect'] as const;

export type ReducerName = (typeof REDUCERS)[number];

/** Whole numbers are bigints, so that a sum past 2^53 keeps every digit. */
type Numeric = number | bigint;

const NUMBER = /^[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?$/i;

const ARITHMETIC: Record<'sum' | 'min' | 'max', (a: Numeric, b: Numeric) => Numeric> = {
  sum: (a, b) => (typeof a === 'bigint' && typeof b === 'bigint' ? a + b : Number(a) + Number(b)),
  min: (a, b) => (b < a ? b : a),
  max: (a, b) => (b > a ? b : a),
};

const failed = (message: string): MesosError => new MesosError('failed', message);

/** What is between the brackets of a list, or undefined for anything else. */
const insideOf = (reply: string): string | undefined => /^\[(.*)\]$/s.exec(reply.trim())?.[1]?.trim();

function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

function numbersOf(reply: string, op: string): Numeric[] {
  const inside = insideOf(reply);
  if (inside === '') return [];
  return (inside?.split(',') ?? [reply]).map((item) => {
    const text = item.trim();
    if (NUMBER.test(text) && Number.isFinite(Number(text))) return /[.e]/i.test(text) ? Number(text) : BigInt(text);
    throw failed(
      `${op} needs numbers or JSON arrays of numbers, and one reply is ${quote(reply)}. Use collect to see them all.`,
    );
  });
}

function calculate(op: keyof typeof ARITHMETIC, [first, ...others]: readonly string[]): string {
  if (first === undefined) throw failed(`There is no reply to take the ${op} of.`);
  const isList = insideOf(first) !== undefined;
  let result = numbersOf(first, op);
  for (const reply of others) {
    const numbers = numbersOf(reply, op);
    if (numbers.length !== result.length || (insideOf(reply) !== undefined) !== isList) {
      throw failed(
        `${op} goes element by element, and the replies ${quote(first)} and ${quote(reply)} differ in length.`,
      );
    }
    result = result.map((value, index) => ARITHMETIC[op](value, numbers[index] as Numeric));
  }
  if (result.some((value) => value === Infinity || value === -Infinity)) throw failed('The sum is too large to hold.');
  return isList ? `[${result.join(',')}]` : result.join('');
}

/**
 * `sum`, `min` and `max` take numbers, or JSON arrays of numbers element by element. `concat` joins JSON arrays into
 * one, and anything else end to end. `collect` gives a JSON array of the replies: JSON as it is, the rest as strings.
 */
export function reduceReplies(op: ReducerName, replies: readonly string[]): string {
  if (!REDUCERS.includes(op)) {
    throw invalid(`${quote(op)} is not a reducer.${didYouMean(op, REDUCERS) || ` Use ${REDUCERS.join(', ')}.`}`);
  }
  if (op === 'collect')
    return `[${replies.map((reply) => (isJson(reply) ? reply.trim() : JSON.stringify(reply))).join(',')}]`;
  if (op !== 'concat') return calculate(op, replies);
  const areLists = replies.length > 0 && replies.every((reply) => insideOf(reply) !== undefined && isJson(reply));
  return areLists ? `[${replies.map(insideOf).filter(Boolean).join(',')}]` : replies.join('');
}
