// Styled text, measured in terminal cells. Everything on screen is made printable here.
import type { TextProps } from 'ink';
import { printable } from '../../util/text.js';
import { bar, cut, graphemes, head, pad, widthOf } from '../../views/cells.js';
import type { Shade } from './theme.js';

export { bar, cut, graphemes, pad, widthOf };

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

export const lineWidth = (line: Line): number => line.reduce((sum, part) => sum + widthOf(part.text), 0);

export const span = (text: string, shade?: Shade): Span => ({ text: printable(text), shade });

export const strong = (text: string, shade?: Shade): Span => ({ ...span(text, shade), bold: true });

export const quiet = (text: string): Span => span(text, 'quiet');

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

/** `fill` is repeated between the two ends. Where both do not fit, the left one gives way. */
export function spread(left: Line, right: Line, fill: Span, width: number): Line {
  const room = width - lineWidth(right);
  const kept = cutLine(left, room);
  return [...kept, { ...fill, text: fill.text.repeat(Math.max(0, room - lineWidth(kept))) }, ...right];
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

const LEVELS = '▁▂▃▄▅▆▇█';

export const sparkline = (values: number[], top: number): string =>
  values.map((value) => LEVELS[Math.max(0, Math.min(7, Math.round((value / (top || 1)) * 7)))]).join('');
