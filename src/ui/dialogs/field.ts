// One line of text, edited with a shell's keys.
import { printable } from '../../util/text.js';
import { graphemes, quiet, span, widthOf, type Line } from '../draw/text.js';
import type { Key } from '../terminal/keyboard.js';

export class Field {
  private before = '';
  private after = '';

  constructor(text = '') {
    this.text = text;
  }

  get text(): string {
    return this.before + this.after;
  }

  set text(text: string) {
    this.before = text;
    this.after = '';
  }

  press({ name, text }: Key): void {
    const { before, after } = this;
    const character = { back: () => graphemes(before.slice(-64)).at(-1), on: () => graphemes(after.slice(0, 64))[0] };
    const word = { back: () => /\S*\s*$/.exec(before.slice(-1000))?.[0], on: () => /^\s*\S*/.exec(after)?.[0] };
    const cutBack = (part = ''): string => ((this.before = before.slice(0, before.length - part.length)), part);
    const cutOn = (part = ''): string => ((this.after = after.slice(part.length)), part);

    // A pasted line break stays one, shown as \n: a space in its place would change what a script does.
    if (name === 'paste') this.before += (text ?? '').replaceAll(/\r\n?/g, '\n').replace(/\n+$/, '');
    else if (text !== undefined) this.before += text;
    else if (name === 'backspace') cutBack(character.back());
    else if (name === 'delete' || name === 'ctrl+d') cutOn(character.on());
    else if (name === 'ctrl+w' || name === 'alt+backspace') cutBack(word.back());
    else if (name === 'alt+d') cutOn(word.on());
    else if (name === 'ctrl+u') cutBack(before);
    else if (name === 'ctrl+k') cutOn(after);
    else if (name === 'left' || name === 'ctrl+b') this.after = cutBack(character.back()) + after;
    else if (name === 'right' || name === 'ctrl+f') this.before += cutOn(character.on());
    else if (name === 'alt+b' || name === 'alt+left' || name === 'ctrl+left') this.after = cutBack(word.back()) + after;
    else if (name === 'alt+f' || name === 'alt+right' || name === 'ctrl+right') this.before += cutOn(word.on());
    else if (name === 'home' || name === 'ctrl+a') this.after = cutBack(before) + after;
    else if (name === 'end' || name === 'ctrl+e') this.before += cutOn(after);
  }

  /** With the cursor, and scrolled so that the cursor is in sight. */
  line(width: number, placeholder = ''): Line {
    const [under = ' '] = graphemes(this.after.slice(0, 64));
    const cursor = { ...span(under), inverse: true };
    if (this.text === '') return [cursor, quiet(placeholder)];
    const left = graphemes(printable(this.before.slice(-width * 8)));
    let start = left.length;
    for (let room = width - widthOf(cursor.text) - 2; start > 0 && room > 1;) room -= widthOf(left[--start] ?? '');
    const rest = this.after.slice(under.length, width * 8);
    return [span((start > 0 ? '…' : '') + left.slice(start).join('')), cursor, span(rest)];
  }
}
