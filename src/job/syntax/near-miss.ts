// Tells a misspelt field from one that is merely unknown.
import { distance } from 'fastest-levenshtein';

const letters = (name: string): string => name.split('').sort().join('');

/** Stricter than a suggestion, because it refuses a file that its own scheduler would run. */
export function nearMiss(name: string, known: readonly string[]): boolean {
  const typed = name.toLowerCase().replaceAll(/[_-]/g, '');
  return known.some((field) => {
    const meant = field.toLowerCase().replaceAll('_', '');
    return distance(typed, meant) <= (meant.length < 8 ? 1 : 2) || letters(typed) === letters(meant);
  });
}
