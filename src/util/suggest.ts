import { closest, distance } from 'fastest-levenshtein';

const fold = (name: string): string => name.toLowerCase().replaceAll(/[_-]/g, '');

/** ` Did you mean 'x'?` for a likely misspelling of a known name, or nothing. */
export function didYouMean(name: string, known: readonly string[]): string {
  if (known.length === 0 || name.length > 100) return '';
  const folded = known.map(fold);
  const nearest = closest(fold(name), folded);
  const near = distance(fold(name), nearest) <= Math.max(2, Math.floor(name.length / 3));
  return near ? ` Did you mean '${known[folded.indexOf(nearest)]}'?` : '';
}
