// Whatever a task writes, the terminal gets text and colours, and nothing else.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { lineWidth } from '../../src/ui/draw/text.js';
import { rowsOf, sideways } from '../../src/ui/logs/rows.js';
import { marked, styled } from '../../src/ui/logs/styled.js';
import { holds } from '../support/property.js';

const textOf = (line) => line.map(({ text }) => text).join('');

// prettier-ignore
const PIECES = ['\x1b', '\x1b[', '\x1b]0;', '\x1b]52;c;', '\x1bP', '\x1b\\', '\x9b', '\x07', '\r', '\b', '\t', '\0', '\u202e', '[', ';', ':',
  'm', 'K', 'J', 'H', '?1049h', '0', '1', '8', '31', '38;5;', '48;2;', '38:2::', '999', '\x1b[31m', '\x1b[0m', '\x1b[K', 'word ', '日本', '😀', 'é'];
const hostile = fc
  .array(fc.oneof({ weight: 9, arbitrary: fc.constantFrom(...PIECES) }, fc.string({ unit: 'binary', maxLength: 3 })), {
    maxLength: 40,
    size: 'max',
  })
  .map((pieces) => pieces.join(''));

test('no log line keeps a control character, or sets a colour that is not one', () => {
  const property = fc.property(hostile, (text) => {
    for (const { text: shown, look = {} } of marked(styled(text, true), /[m;]/g, { inverse: true })) {
      assert.doesNotMatch(shown, /[\p{Cc}\u202a-\u202e]/u);
      for (const colour of [look.color ?? 'red', look.backgroundColor ?? 'red'])
        assert.match(colour, /^([a-zB]+|ansi256\(\d{1,3}\)|rgb\(\d{1,3}, \d{1,3}, \d{1,3}\))$/);
    }
  });
  holds(property, 1000);
});

test('rows fit their width, and lose nothing', () => {
  const property = fc.property(hostile, fc.integer({ min: 4, max: 40 }), fc.nat(50), (text, width, left) => {
    const line = styled(text, true);
    const rows = [...rowsOf(line, width)];
    assert.equal(rows.map(textOf).join(''), textOf(line));
    for (const row of rows) assert.ok(lineWidth(row) <= width, JSON.stringify(row));
    const { row, goesOn } = sideways(line, left, width);
    assert.ok(lineWidth(row) <= width + 1);
    assert.ok(textOf(line).includes(textOf(goesOn ? row.slice(0, -1) : row)));
  });
  holds(property, 300);
});

test('colours of every form show, and other sequences are spelled out', () => {
  const looks = (text, colours = true) => JSON.parse(JSON.stringify(styled(text, colours)));
  assert.deepEqual(looks('\x1b[01;31m\x1b[Ka\x1b[22;104mb\x1b[m\x1b[8mc\x1b[2J'), [
    { text: 'a', bold: true, look: { color: 'red' } },
    { text: 'b', look: { color: 'red', backgroundColor: 'blueBright' } },
    { text: String.raw`c\x1b[2J` },
  ]);
  assert.deepEqual(looks('\x1b[38;5;208;4ma\x1b[4:0;38:2::1:2:3mb'), [
    { text: 'a', look: { color: 'ansi256(208)', underline: true } },
    { text: 'b', look: { color: 'rgb(1, 2, 3)' } },
  ]);
  assert.deepEqual(looks('\x1b[1;31mab\tc', false), [{ text: 'ab      c', bold: true }]);
});

test('a match is marked across a change of colour', () => {
  const line = marked(styled('an \x1b[31mer\x1b[0mror here', true), /error/gi, { inverse: true });
  assert.equal(textOf(line.filter(({ inverse }) => inverse)), 'error');
  assert.equal(textOf(line), 'an error here');
});
