// Styled text, measured in terminal cells. Everything on screen is made printable here.
import type { TextProps } from 'ink';
import widthOf from 'string-width';
import { printable } from '../../util/text.js';
import type { Shade } from './theme.js';
import { NARROW } from './width.js';

export { widthOf };

export interface Span {
  text: string;
  shade?: Shade | undefined;
  bold?: boolean;
  inverse?: boolean;
  /** How a log styled it, which no theme changes. */
  look?: Look;
}

export type Look = Pick<TextProps, 'color' | 'backgroundColor' | 'dimColor' | 'italic' | 'underline'>;

export type Line = Span[];

/** From this many columns on, the screen spells things out and spaces them. */
export const ROOMY = 120;

const segmenter = new Intl.Segmenter();

export const graphemes = (text: string): string[] =>
  NARROW.test(text) ? text.split('') : Array.from(segmenter.segment(text), (part) => part.segment);

export const lineWidth = (line: Line): number => line.reduce((sum, part) => sum + widthOf(part.text), 0);

export const span = (text: string, shade?: Shade): Span => ({ text: printable(text), shade });

export const strong = (text: string, shade?: Shade): Span => ({ ...span(text, shade), bold: true });

export const quiet = (text: string): Span => span(text, 'quiet');

/** The longest start of the text that fits. */
function head(text: string, width: number): string {
  if (NARROW.test(text)) return text.slice(0, width);
  let used = 0;
  for (const { segment, index } of segmenter.segment(text)) {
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

export function cutLine(line: Line, width: number): Line {
  if (lineWidth(line) <= width) return line;
  const kept: Line = [];
  for (const part of line) {
    const room = width - lineWidth(kept);
    if (widthOf(part.text) >= room) return [...kept, { ...part, text: cut(`${part.text}…`, room) }];
    kept.push(part);
  }
  return kept;
}

/** Breaks at spaces where it can. */
export function wrap(text: string, width: number): string[] {
  const lines: string[] = [];
  for (let rest = printable(text); ;) {
    // Only the start is measured, so that a very long line takes linear time.
    const fitting = head(rest.slice(0, width * 16), width) || rest.slice(0, 1);
    if (fitting.length === rest.length) return [...lines, rest];
    const space = rest.lastIndexOf(' ', fitting.length);
    const atSpace = space > fitting.length / 2;
    lines.push(atSpace ? rest.slice(0, space) : fitting);
    rest = rest.slice(atSpace ? space + 1 : fitting.length);
  }
}

export const paragraph = (text: string, width: number, shade?: Shade): Line[] =>
  wrap(text, width).map((part) => [span(part, shade)]);

/** Each label with its text beside it, wrapped under itself. */
export function labelled(pairs: [label: Span, text: Span][], width: number): Line[] {
  const indent = Math.min(Math.max(0, ...pairs.map(([label]) => widthOf(label.text))) + 2, Math.floor(width / 2));
  return pairs.flatMap(([label, value]) =>
    wrap(value.text, width - indent).map((text, index) => [
      { ...label, text: pad(index === 0 ? label.text : '', indent) },
      { ...value, text },
    ]),
  );
}

/** `■■■·····`. Any use at all shows, and so does any room that is left. */
export function bar(share: number, width: number): string {
  const rounded = Math.round(share * width);
  const full = Math.min(Math.max(rounded, share > 0 ? 1 : 0), share < 1 ? width - 1 : width);
  return '■'.repeat(full) + '·'.repeat(width - full);
}

const LEVELS = '▁▂▃▄▅▆▇█';

export const sparkline = (values: number[], top: number): string =>
  values.map((value) => LEVELS[Math.max(0, Math.min(7, Math.round((value / (top || 1)) * 7)))]).join('');
