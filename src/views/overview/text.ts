// The overview is drawn as coloured text, which the command and the UI both print.
import { printable } from '../../util/text.js';
import { cut, pad, widthOf } from '../cells.js';
import type { Tone } from '../tone.js';

export interface Piece {
  text: string;
  shade?: Tone | 'accent' | undefined;
  bold?: boolean;
  inverse?: boolean;
}

export type Text = Piece[];

export const piece = (text: string, shade?: Piece['shade']): Piece => ({ text: printable(text), shade });

export const textWidth = (line: Text): number => line.reduce((sum, { text }) => sum + widthOf(text), 0);

/** Exactly that wide. */
export function fitted(line: Text, width: number): Text {
  let room = width;
  const kept = line.map((part) => {
    const text = cut(part.text, room);
    room = text === part.text ? room - widthOf(text) : 0;
    return { ...part, text };
  });
  return [...kept, piece(' '.repeat(width - textWidth(kept)))];
}

/** A section's title, with a rule that reaches to what stands at the right, as far as that has room. */
export function heading(title: string, notes: Text, width: number, right: Text[] = []): Text {
  const left = [{ ...piece(title, 'accent'), bold: true }, ...notes, piece(' ')];
  const end = right.filter((_, at) => textWidth([...left, ...right.slice(0, at + 1).flat()]) < width).flat();
  return fitted(
    [...left, piece('─'.repeat(Math.max(0, width - textWidth([...left, ...end]))), 'quiet'), ...end],
    width,
  );
}

/** Neither rounds to nothing what is something, nor to all what is not. */
export function percent(share: number): string {
  const rounded = Math.round(share * 100);
  return pad(share > 0 && rounded === 0 ? '<1%' : `${share < 1 ? Math.min(rounded, 99) : rounded}%`, 4, true);
}

export const loadTone = (share: number): Tone => (share >= 0.9 ? 'warning' : share > 0 ? 'good' : 'quiet');
