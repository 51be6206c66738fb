// A line of a log as styled text. Its colours become styles of ours, and any other escape sequence is spelled out.
import { STYLE_CODES } from '../../util/style-codes.js';
import { printable } from '../../util/text.js';
import { HUES } from '../../views/colours.js';
import type { Line, Look, Span } from '../draw/text.js';

type Style = Look & Pick<Span, 'bold' | 'inverse'>;

const TAB = 8;

/** Blinking and concealing are not among these. */
const CHANGES: Record<number, Style> = {
  1: { bold: true },
  2: { dimColor: true },
  3: { italic: true },
  4: { underline: true },
  7: { inverse: true },
  22: { bold: undefined, dimColor: undefined },
  23: { italic: undefined },
  24: { underline: undefined },
  27: { inverse: undefined },
  39: { color: undefined },
  49: { backgroundColor: undefined },
  ...Object.fromEntries(
    HUES.flatMap((hue, n): [number, Style][] => [
      [30 + n, { color: hue }],
      [40 + n, { backgroundColor: hue }],
      [90 + n, { color: `${hue}Bright` }],
      [100 + n, { backgroundColor: `${hue}Bright` }],
    ]),
  ),
};

/** Takes `5;N` or `2;R;G;B` from the front of the list. */
function takeColour(numbers: number[]): string | undefined {
  const isIndexed = numbers.shift() === 5;
  const parts = numbers.splice(0, isIndexed ? 1 : 3);
  if (parts.length < (isIndexed ? 1 : 3) || parts.some((part) => !(part <= 255))) return undefined;
  return isIndexed ? `ansi256(${parts[0]})` : `rgb(${parts.join(', ')})`;
}

function restyled(style: Style, codes: string): Style {
  // The form with colons may name a colour space, and a kind of underline.
  const numbers = codes
    .replace(/8:2:\d*:(\d+:\d+:\d+)/g, '8:2:$1')
    .replace(/(^|;)4:(\d+)/g, (_, start: string, kind: string) => `${start}${kind === '0' ? 24 : 4}`)
    .split(/[;:]/, 64)
    .map(Number);
  for (let code = numbers.shift(); code !== undefined; code = numbers.shift()) {
    const colour = code === 38 || code === 48 || code === 58 ? takeColour(numbers) : undefined;
    const change = code === 38 ? { color: colour } : code === 48 ? { backgroundColor: colour } : CHANGES[code];
    style = code === 0 ? {} : { ...style, ...change };
  }
  return style;
}

/** A style ends with its line, so that a line looks the same whichever way it was reached. */
export function styled(text: string, withColours: boolean): Line {
  const line: Line = [];
  let style: Style = {};
  let [at, column] = [0, 0];
  const add = (end: number): void => {
    const shown = text.slice(at, end).replace(/\t|[^\t]+/g, (part) => {
      const spelled = part === '\t' ? ' '.repeat(TAB - (column % TAB)) : printable(part);
      column += spelled.length;
      return spelled;
    });
    const { bold, inverse, ...look } = withColours ? style : { ...style, color: undefined, backgroundColor: undefined };
    const set = Object.entries(look).filter(([, value]) => value !== undefined);
    if (shown) line.push({ text: shown, bold, inverse, look: set.length > 0 ? Object.fromEntries(set) : undefined });
  };
  for (const { index, 0: whole, 1: codes } of text.matchAll(STYLE_CODES)) {
    add(index);
    at = index + whole.length;
    if (codes !== undefined) style = restyled(style, codes);
  }
  add(text.length);
  return line;
}

/** Gives what matches `pattern`, which must be global, the style of `mark`, even across a change of colour. */
export function marked(line: Line, pattern: RegExp, mark: Omit<Span, 'text'>): Line {
  const whole = line.map(({ text }) => text).join('');
  const edges = [...whole.matchAll(pattern)].flatMap(({ index, 0: found }) => [index, index + found.length]);
  const result: Line = [];
  let [at, passed] = [0, 0];
  for (const part of line) {
    for (const end = at + part.text.length; at < end;) {
      while ((edges[passed] ?? Infinity) <= at) passed++;
      const to = Math.min(end, edges[passed] ?? end);
      result.push({ ...(passed % 2 === 1 ? mark : part), text: whole.slice(at, to) });
      at = to;
    }
  }
  return result;
}
