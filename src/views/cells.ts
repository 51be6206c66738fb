// Text measured in a terminal's cells.
import stringWidth from 'string-width';
import { NARROW } from './narrow.js';

export const widthOf = (text: string): number => (NARROW.test(text) ? text.length : stringWidth(text));

let segmenter: Intl.Segmenter | undefined;

const segmentsOf = (text: string): Intl.Segments => (segmenter ??= new Intl.Segmenter()).segment(text);

export const graphemes = (text: string): string[] =>
  NARROW.test(text) ? text.split('') : Array.from(segmentsOf(text), (part) => part.segment);

/** The longest start of the text that fits. */
export function head(text: string, width: number): string {
  if (NARROW.test(text)) return text.slice(0, width);
  let used = 0;
  for (const { segment, index } of segmentsOf(text)) {
    used += widthOf(segment);
    if (used > width) return text.slice(0, index);
  }
  return text;
}

export function cut(text: string, width: number): string {
  if (widthOf(text) <= width) return text;
  return width < 1 ? '' : `${head(text, width - 1)}…`;
}

export function pad(text: string, width: number, alignRight = false): string {
  const kept = cut(text, width);
  const spaces = ' '.repeat(Math.max(0, width - widthOf(kept)));
  return alignRight ? spaces + kept : kept + spaces;
}

/** `■■■·····`. Any use at all shows, and so does any room that is left. */
export function bar(share: number, width: number): string {
  const rounded = Math.round(share * width);
  const full = Math.min(Math.max(rounded, share > 0 ? 1 : 0), share < 1 ? width - 1 : width);
  return '■'.repeat(full) + '·'.repeat(width - full);
}
