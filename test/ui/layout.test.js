// The arithmetic behind the screen.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setImmediate as turn } from 'node:timers/promises';
import fc from 'fast-check';
import plainWidth from 'string-width';
import { cut, cutLine, lineWidth, pad, span, wrap } from '../../src/ui/draw/text.js';
import fastWidth from '../../src/ui/draw/width.js';
import { Pane } from '../../src/ui/pane.js';
import { keyReader } from '../../src/ui/terminal/keyboard.js';
import { printable } from '../../src/util/text.js';
import { NARROW } from '../../src/views/narrow.js';
import { holds } from '../support/property.js';

const text = fc.string({
  unit: fc.constantFrom('a', 'Z', ' ', 'é', 'e\u0301', '日', '😀', '👩‍💻', '━', '\t', '\x1b'),
  maxLength: 60,
});
const width = fc.integer({ min: 2, max: 40 });

test('the short cut for widths agrees with string-width', () => {
  // In the bundle, this is the bundler's lazy loading.
  globalThis.require = () => ({ default: plainWidth });
  const narrow = Array.from({ length: 0x3000 }, (_, code) => String.fromCharCode(code)).filter((c) => NARROW.test(c));
  assert.deepEqual(
    narrow.filter((character) => plainWidth(character) !== 1),
    [],
  );
  const styled = fc
    .array(fc.oneof(text, fc.constantFrom('\x1b[1m', '\x1b[0;36m', ...narrow)))
    .map((parts) => parts.join(''));
  holds(fc.property(styled, (line) => fastWidth(line) === plainWidth(line)));
});

test('cut, padded and wrapped text keeps to its width', () => {
  holds(
    fc.property(text, text, width, (a, b, room) => {
      assert.ok(plainWidth(cut(printable(a), room)) <= room);
      assert.equal(plainWidth(pad(printable(a), room)), room);
      assert.ok(lineWidth(cutLine([span(a), span(b)], room)) <= room);
      const lines = wrap(a, room);
      assert.ok(lines.every((line) => plainWidth(line) <= room));
      assert.equal(lines.join('').replaceAll(' ', ''), printable(a).replaceAll(' ', ''));
    }),
  );
});

test('input gives the same keys however it is split', async () => {
  const bytes = Buffer.from(
    'a日😀 \r\x7f\x1b[3~\x1bOH\x1b[Z\x1b[1;5D\x17\x1bb\x1bq\x1b\x1b[A\x1b[200~y\r\x1b[A\x1b[201~G',
  );
  const names = 'a 日 😀 space enter backspace delete home shift+tab ctrl+left ctrl+w alt+b esc q esc up paste G';
  for (const size of [1, 2, 3, 7, bytes.length]) {
    const keys = [];
    const read = keyReader((some) => keys.push(...some));
    await turn();
    for (let at = 0; at < bytes.length; at += size) read(bytes.subarray(at, at + size));
    await turn();
    assert.equal(keys.map((key) => key.name).join(' '), names);
    assert.equal(keys.at(-2).text, 'y\r\x1b[A');
  }
});

test('a pane keeps its selection on one row, and holds few rows, as the list changes', async () => {
  const step = fc.oneof(
    fc.record({ move: fc.constantFrom(1, -1, 8, -8, Infinity, -Infinity) }),
    fc.record({ add: fc.integer({ min: 1, max: 30 }) }),
  );
  const property = fc.asyncProperty(fc.array(step, { maxLength: 20 }), async (steps) => {
    let keys = Array.from({ length: 40 }, (_, index) => `old-${index}`);
    const list = async ({ offset, limit, anchor, anchorAt }) => {
      assert.ok(limit <= 80);
      const from = keys.includes(anchor) ? Math.max(0, keys.indexOf(anchor) - anchorAt) : offset;
      const page = keys.slice(from, from + limit);
      return { keys: page, rows: page.map((id) => ({ id })), offset: from, total: keys.length, warning: null };
    };
    const pane = new Pane('tasks', {}, { list }, () => {});
    pane.resize(8);
    await turn();
    pane.move(0);
    for (const { move = 0, add = 0 } of steps) {
      const expected = keys[Math.max(0, Math.min(keys.indexOf(pane.selected.id) + move, keys.length - 1))];
      keys = [...Array.from({ length: add }, (_, index) => `new-${keys.length + index}`), ...keys];
      if (add) pane.load();
      else pane.move(move);
      await turn();
      assert.equal(pane.problem, undefined);
      assert.equal(pane.inSight.find((entry) => entry.selected).row.id, expected);
      assert.equal(pane.inSight.length, 8);
    }
  });
  await holds(property);
});

test('a page key that is held down does not outrun a slow daemon', async () => {
  let isSlow = false;
  const list = async ({ offset, limit }) => {
    if (isSlow) await new Promise(() => {});
    const keys = Array.from({ length: limit }, (_, index) => String(offset + index));
    return { keys, rows: keys.map((id) => ({ id })), offset, total: 10_000, warning: null };
  };
  const pane = new Pane('tasks', {}, { list }, () => {});
  pane.resize(10);
  await turn();
  pane.move(10);
  await turn();
  isSlow = true;
  for (let presses = 0; presses < 8; presses++) pane.move(10);
  assert.equal(pane.selected.id, '90');
});
