// The painter's two ways of drawing a row must look the same on a terminal.
import '../../src/ui/draw/force-styles.js';
import assert from 'node:assert/strict';
import { test } from 'node:test';
import xterm from '@xterm/headless';
import fc from 'fast-check';
import { createElement } from 'react';
import { Painter } from '../../src/ui/draw/painter.js';
import { TextLine } from '../../src/ui/draw/parts.js';
import { paletteOf, THEMES } from '../../src/ui/draw/theme.js';
import { holds } from '../support/property.js';

const WIDTH = 30;

async function painted(...frames) {
  const terminal = new xterm.Terminal({ cols: WIDTH, rows: frames[0].length, allowProposedApi: true });
  const painter = new Painter(paletteOf(THEMES.default), (text) => terminal.write(text));
  for (const rows of frames) painter.paint(rows, WIDTH);
  await new Promise((resolve) => terminal.write('', resolve));
  return frames[0].map((_, y) => terminal.buffer.active.getLine(y));
}

const cellsOf = (line) =>
  Array.from({ length: WIDTH }, (_, x) => {
    const cell = line.getCell(x);
    const looks = ['getFgColor', 'getBgColor', 'isBold', 'isDim', 'isInverse', 'isUnderline'];
    return [cell.getChars() || ' ', ...looks.map((look) => cell[look]())].join();
  });

test('a line of text looks as it does when Ink draws all of it', () => {
  const part = fc.record(
    {
      text: fc.string({ unit: fc.constantFrom('a', '#', '$&', '日', '■', 'x y'), maxLength: 6 }),
      shade: fc.constantFrom('bad', 'quiet', 'accent'),
      bold: fc.boolean(),
      inverse: fc.boolean(),
      look: fc.constantFrom({ underline: true }, { color: 'ansi256(200)', backgroundColor: 'blue' }),
    },
    { requiredKeys: ['text'] },
  );
  const property = fc.asyncProperty(fc.array(part, { maxLength: 5 }), async (line) => {
    const [ours, inks] = await painted([line, createElement(TextLine, { line })]);
    assert.deepEqual(cellsOf(ours), cellsOf(inks));
  });
  return holds(property, 60);
});

test('no text steers the terminal, even if its maker forgot to make it printable', async () => {
  const [first, second] = await painted([[{ text: 'kept' }], [{ text: 'a\x1b[2J\nb' }]]);
  assert.deepEqual([first.translateToString(true), second.translateToString(true)], ['kept', 'a\\x1b[2J\\nb']);
});

test('a style that was forgotten among many others is drawn again', async () => {
  const frameIn = (color) => [[{ text: 'x', look: { color } }]];
  const others = Array.from({ length: 240 }, (_, n) => frameIn(`rgb(0, 0, ${n})`));
  const [line] = await painted(frameIn('red'), ...others, frameIn('red'));
  assert.equal(line.getCell(0).getFgColor(), 1);
});
