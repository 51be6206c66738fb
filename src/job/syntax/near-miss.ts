// Tells a misspelt field from one that is merely unknown.
import { distance } from 'fastest-levenshtein';

const letters = (name: string): string => name.split('').sort().join('');

/** The fields that `name` may be a slip for. It is stricter than a suggestion, because it refuses a file that its own scheduler would run. */
export function nearMiss(name: string, known: readonly string[]): string[] {
  const typed = name.toLowerCase().replaceAll(/[_-]/g, '');
  return known.filter((field) => {
    const meant = field.toLowerCase().replaceAll('_', '');
    return distance(typed, meant) <= (meant.length < 8 ? 1 : 2) || letters(typed) === letters(meant);
  });
}
