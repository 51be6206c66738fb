// Cuts a styled line into the rows of the screen.
import { NARROW } from '../../views/narrow.js';
import { graphemes, quiet, widthOf, type Line } from '../draw/text.js';

const MOST_REMEMBERED = 10_000;
const widths = new Map<string, number>();

function cellsOf(grapheme: string): number {
  if (widths.size > MOST_REMEMBERED) widths.clear();
  if (!widths.has(grapheme)) widths.set(grapheme, widthOf(grapheme));
  return widths.get(grapheme) ?? 1;
}

/** Pieces that may be cut anywhere, with no width, and characters, with theirs. Short slices keep the time linear. */
function* piecesOf(text: string): Generator<[text: string, cells?: number]> {
  for (const [slice] of text.matchAll(/[^]{1,256}\p{M}{0,8}/gu)) {
    if (NARROW.test(slice)) yield [slice];
    else for (const grapheme of graphemes(slice)) yield [grapheme, cellsOf(grapheme)];
  }
}

/** There is always a first row, which may have a width of its own. */
export function* rowsOf(line: Line, width: number, firstWidth = width): Generator<Line, void> {
  let row: Line = [];
  let room = firstWidth;
  for (const part of line) {
    let text = '';
    for (const [piece, cells] of piecesOf(part.text)) {
      for (let rest = piece; rest;) {
        if ((cells ?? 1) > room) {
          yield text ? [...row, { ...part, text }] : row;
          [row, text, room] = [[], '', width];
        }
        const taken = cells === undefined ? rest.slice(0, room) : rest;
        text += taken;
        room -= cells ?? taken.length;
        rest = rest.slice(taken.length);
      }
    }
    if (text) row.push({ ...part, text });
  }
  yield row;
}

/** What shows of the line when its first `left` cells are out of sight. One more cell says if it goes on. */
export function sideways(line: Line, left: number, width: number): { row: Line; goesOn: boolean } {
  const [, row = [], more] = rowsOf(line, width, left);
  return { row: more ? [...row, quiet('…')] : row, goesOn: more !== undefined };
}
