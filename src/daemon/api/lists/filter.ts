// The filter language of `/` and `--filter`: bare words, `field:value`, and `!` before either.
import { invalid } from '../../../util/errors.js';
import { someSliced } from '../../../util/sliced.js';
import { didYouMean } from '../../../util/suggest.js';
import { quote } from '../../../util/text.js';
import type { FieldRule, FieldRules } from '../../../views/view.js';
import { MIN_ID_CHARACTERS } from '../name-match.js';

export type Texts = readonly (string | null | undefined)[];

export interface Searchable<Item> {
  /** Where a bare word is looked for. */
  words(item: Item): Texts;
  /** A long word is looked for here too. */
  key(item: Item): string;
  /** The values that `name:` may match. */
  field(item: Item, name: string): Texts;
  /** Those that the item has even where they are empty. Labels and attributes need not be among them. */
  fieldNames(item: Item): string[];
  rules?: FieldRules;
}

const MAX_WILDCARDS = 4;

const termsOf = (filter: string | undefined): string[] => filter?.match(/(?:"[^"]*"?|[^\s"])+/g) ?? [];

const escape = (text: string): string => text.replaceAll(/[\\^$.*+?()[\]{}|]/g, '\\$&');

function wholeValues(alternatives: string): RegExp {
  const patterns = alternatives.split(',').map((value) => {
    const parts = value.split(/\*+/);
    // Each one multiplies the work of a failed match.
    if (parts.length > MAX_WILDCARDS + 1) throw invalid(`${quote(value)} has more than ${MAX_WILDCARDS} wildcards.`);
    return parts.map(escape).join('.*');
  });
  return new RegExp(`^(?:${patterns.join('|')})$`, 'is');
}

const unquote = (text: string): string => text.replaceAll('"', '');

/** A bare word has no `name`. */
function partsOf(term: string): { name: string | undefined; value: string } {
  const [, name, value = term] = /^([\w@./-]+):(.*)$/s.exec(term) ?? [];
  return { name, value: unquote(value) };
}

const ruleOf = ({ rules = {} }: Pick<Searchable<unknown>, 'rules'>, name: string): FieldRule =>
  (Object.hasOwn(rules, name) && rules[name]) || {};

function matchesAny(value: string, texts: readonly string[]): boolean {
  const pattern = wholeValues(value);
  return texts.some((text) => pattern.test(text));
}

function checkedValue(name: string, value: string, { choices, spellings = [] }: FieldRule, typing: boolean): string {
  if (!choices) return value;
  const possible = typing ? [value, `${value}*`] : [value];
  const meant = possible.find((each) => matchesAny(each, [...choices, ...spellings]));
  if (meant !== undefined) return meant;
  const hint = (value && didYouMean(value, choices)) || ` It can be one of these: ${choices.join(', ')}.`;
  throw invalid(`The filter's ${name} cannot be ${value === '' ? 'empty' : quote(value)}.${hint}`);
}

function compileTerm<Item>(term: string, view: Searchable<Item>, typing: boolean): (item: Item) => boolean {
  if (term.length > 1 && term.startsWith('!')) {
    const matches = compileTerm(term.slice(1), view, typing);
    return (item) => !matches(item);
  }
  const { name, value } = partsOf(term);
  const pattern =
    name === undefined
      ? new RegExp(escape(value), 'i')
      : wholeValues(
          value
            .split(',')
            .map((each) => checkedValue(name, each, ruleOf(view, name), typing))
            .join(),
        );
  const found = (texts: Texts): boolean => texts.some((text) => typeof text === 'string' && pattern.test(text));
  if (name !== undefined) return (item) => found(view.field(item, name));
  const inIds = term.length >= MIN_ID_CHARACTERS;
  return (item) => found(view.words(item)) || (inIds && pattern.test(view.key(item)));
}

/** Undefined for a filter that lets everything through. While `typing`, the start of a choice stands for it. */
export function compileFilter<Item>(
  filter: string | undefined,
  view: Searchable<Item>,
  { typing = false } = {},
): ((item: Item) => boolean) | undefined {
  const terms = termsOf(filter).map((term) => compileTerm(term, view, typing));
  return terms.length === 0 ? undefined : (item) => terms.every((matches) => matches(item));
}

/** Whether the filter is after items that have ended, as `state:failed` is, and the bare word `failed`. */
export function asksForEnded<Item>(filter: string | undefined, view: Searchable<Item>): boolean {
  return termsOf(filter).some((term) => {
    const { name, value } = partsOf(term);
    const { ended = [] } = ruleOf(view, name ?? 'state');
    if (ended === 'always') return true;
    return name === undefined ? ended.includes(value.toLowerCase()) : matchesAny(value, ended);
  });
}

/** A field that we do not know may be a label or an attribute, so it is suspect only if no item has it. */
export async function unknownFields<Item>(
  filter: string | undefined,
  view: Searchable<Item>,
  items: Item[],
): Promise<string[]> {
  const [first] = items;
  if (first === undefined) return [];
  const warnings: string[] = [];
  for (const name of new Set(termsOf(filter).flatMap((term) => partsOf(term.replace(/^!+/, '')).name ?? []))) {
    const has = (item: Item): boolean =>
      view.fieldNames(item).includes(name) || view.field(item, name).some((text) => typeof text === 'string');
    if (!(await someSliced(items, has)))
      warnings.push(
        `Nothing here has a field, label or attribute ${quote(name)}.${didYouMean(name, view.fieldNames(first))}`,
      );
  }
  return warnings;
}

/** For actions that do harm: a misspelt field after `!` would let every item through. */
export function checkNegations<Item>(filter: string | undefined, view: Searchable<Item>, items: Item[]): void {
  for (const term of termsOf(filter)) {
    const [, name] = /^!([\w@./-]+):/.exec(term) ?? [];
    if (name === undefined || items.length === 0) continue;
    if (!items.some((item) => view.field(item, name).some((text) => typeof text === 'string')))
      throw invalid(
        `Nothing here has a field ${quote(name)}, so ${quote(term)} would exclude nothing. Correct it, or leave it out.`,
      );
  }
}
