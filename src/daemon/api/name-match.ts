// Picks what a name means among things of one kind: by its id, by its whole name, or by a unique end of its id.
import { MesosError } from '../../util/errors.js';
import { listSome, quote } from '../../util/text.js';

export interface Naming<T> {
  noun: string;
  id(item: T): string;
  name(item: T): string | null | undefined;
  /** Of several with one name, those that are current win. */
  current?(item: T): boolean;
  /** Of several with one name and none current, the one that a reader means, if any. */
  latest?(items: T[]): T | undefined;
  describe?(item: T): string;
  /** What tells apart two that have the same id. */
  exactName?(item: T): string;
  /** The ends of ids that lists show in place of the id, such as `S3`. They are never too short. */
  shortForm?: RegExp;
}

/** A name is taken more strictly by a command that changes something. */
export type Purpose = 'reading' | 'changing';

/** How well a name fits: lower is better. */
export const Fit = { Id: 0, Name: 1, IdEnd: 2 } as const;

export interface Match<T> {
  fit: number;
  /** The one item, or an error that lists the candidates. */
  get(): T;
}

/** Ids hold random digits, in which a shorter word such as `fe` would turn up by chance. */
export const MIN_ID_CHARACTERS = 6;

function candidates<T>(items: T[], naming: Naming<T>): string {
  const idsRepeat = new Set(items.map((item) => naming.id(item))).size < items.length;
  const idOf = (item: T): string => (idsRepeat ? naming.exactName?.(item) : undefined) ?? naming.id(item);
  return listSome(
    items.map((item) => `${idOf(item)} (${naming.describe?.(item) ?? naming.name(item) ?? 'unnamed'})`),
    8,
  );
}

const ambiguous = <T>(name: string, items: T[], naming: Naming<T>): MesosError =>
  new MesosError(
    'ambiguous',
    `${quote(name)} could be any of these ${naming.noun}s: ${candidates(items, naming)}. Use an id.`,
  );

const tooShort = <T>(name: string, items: T[], naming: Naming<T>): MesosError =>
  new MesosError(
    'not_found',
    `No ${naming.noun} is named ${quote(name)}, so nothing was done. It is only the end of ${candidates(items, naming)}, and a command that changes something needs at least ${MIN_ID_CHARACTERS} characters of an id.`,
  );

export function match<T>(
  name: string,
  items: Iterable<T>,
  naming: Naming<T>,
  purpose: Purpose = 'reading',
): Match<T> | undefined {
  const found: T[][] = [[], [], []];
  for (const item of items) {
    const id = naming.id(item);
    if (naming.name(item) === name && id !== name) found[Fit.Name]?.push(item);
    else if (name !== '' && id.endsWith(name)) found[id.length === name.length ? Fit.Id : Fit.IdEnd]?.push(item);
  }
  const fit = found.findIndex((each) => each.length > 0);
  const all = found[fit];
  if (!all) return undefined;
  const current = fit === Fit.IdEnd ? [] : all.filter((item) => naming.current?.(item));
  const best = current.length > 0 ? current : all;
  const get = (): T => {
    const short = fit === Fit.IdEnd && name.length < MIN_ID_CHARACTERS && !naming.shortForm?.test(name);
    if (short && purpose === 'changing') throw tooShort(name, best, naming);
    if (best.length === 1) return best[0] as T;
    const latest = purpose === 'reading' && fit === Fit.Name && current.length === 0 && naming.latest?.(all);
    if (!latest) throw ambiguous(name, best, naming);
    return latest;
  };
  return { fit, get };
}

export const exactly = <T>(item: T | undefined): Match<T> | undefined =>
  item === undefined ? undefined : { fit: Fit.Id, get: () => item };

/** The closest fit; of equals, the first. */
export const bestOf = <T extends { fit: number }>(matches: (T | undefined)[]): T | undefined =>
  matches.reduce((best, next) => (next && (!best || next.fit < best.fit) ? next : best), undefined);
