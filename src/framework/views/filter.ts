// The filter language of `/` and `--filter`: bare words, `field:value`, and `!` before either.
import { invalid } from '../../mesos/errors.js';
import { quote } from '../../mesos/text.js';

type Texts = readonly (string | null | undefined)[];

export interface Searchable<Item> {
  /** Where a bare word is looked for. */
  words(item: Item): Texts;
  /** A long word is looked for here too. */
  key(item: Item): string;
  /** The values that `name:` may match. */
  field(item: Item, name: string): Texts;
}

const MAX_WILDCARDS = 4;
/** Ids hold random digits, in which a shorter word such as `a2` would turn up by chance. */
const MIN_ID_CHARACTERS = 6;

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

function compileTerm<Item>(term: string, view: Searchable<Item>): (item: Item) => boolean {
  if (term.length > 1 && term.startsWith('!')) {
    const matches = compileTerm(term.slice(1), view);
    return (item) => !matches(item);
  }
  const unquote = (text: string): string => text.replaceAll('"', '');
  const [, name, value] = /^([\w@./-]+):(.*)$/s.exec(term) ?? [];
  const pattern = name === undefined ? new RegExp(escape(unquote(term)), 'i') : wholeValues(unquote(value ?? ''));
  const found = (texts: Texts): boolean => texts.some((text) => typeof text === 'string' && pattern.test(text));
  if (name !== undefined) return (item) => found(view.field(item, name));
  const inIds = term.length >= MIN_ID_CHARACTERS;
  return (item) => found(view.words(item)) || (inIds && pattern.test(view.key(item)));
}

/** Undefined for a filter that lets everything through. */
export function compileFilter<Item>(
  filter: string | undefined,
  view: Searchable<Item>,
): ((item: Item) => boolean) | undefined {
  const terms = termsOf(filter).map((term) => compileTerm(term, view));
  return terms.length === 0 ? undefined : (item) => terms.every((matches) => matches(item));
}

/** For actions that do harm: a misspelt field after `!` would let every item through. */
export function checkNegations<Item>(filter: string | undefined, view: Searchable<Item>, items: Item[]): void {
  for (const term of termsOf(filter)) {
    const [, name] = /^!([\w@./-]+):/.exec(term) ?? [];
    if (name === undefined || items.length === 0) continue;
    if (!items.some((item) => view.field(item, name).some((text) => typeof text === 'string')))
      throw invalid(
        `None has a field ${quote(name)}, so ${quote(term)} would spare none. Correct it, or leave it out.`,
      );
  }
}
