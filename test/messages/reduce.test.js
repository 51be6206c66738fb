import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { reduceReplies } from '../../src/messages/reduce.js';
import { holds } from '../support/property.js';

test('each reducer combines its replies', () => {
  for (const [op, replies, expected] of [
    ['sum', ['1', ' 2\r', '0.5'], '3.5'],
    ['sum', ['9007199254740993', '2'], '9007199254740995'],
    ['sum', ['[1, 2]', '[10,20]'], '[11,22]'],
    ['sum', ['[]', '[ ]'], '[]'],
    ['min', ['10', '9', '1e3'], '9'],
    ['max', ['[1,-5]', '[0,-4.5]'], '[1,-4.5]'],
    ['concat', ['[1]', '[]', '["a", [2]]'], '[1,"a", [2]]'],
    ['concat', ['ab', '[1]'], 'ab[1]'],
    ['collect', ['1', 'two', '{"a":3}', ''], '[1,"two",{"a":3},""]'],
    ['collect', [], '[]'],
  ]) {
    assert.equal(reduceReplies(op, replies), expected);
  }
});

test('replies that cannot be combined are quoted', () => {
  for (const reply of ['oops', '', '0x10', '1e999', '[1,]', '["1"]']) {
    assert.throws(() => reduceReplies('sum', ['1', reply]), {
      code: 'failed',
      message: /needs numbers.*one reply is '/,
    });
  }
  assert.throws(() => reduceReplies('max', ['[1,2]', '[1]']), /'\[1,2\]' and '\[1\]' differ in length/);
  assert.throws(() => reduceReplies('sum', ['[1]', '1']), /differ in length/);
  assert.throws(() => reduceReplies('min', []), /no reply/);
  assert.throws(() => reduceReplies('summ', ['1']), /Did you mean 'sum'/);
});

test('arrays are reduced element by element', () =>
  holds(
    fc.property(fc.array(fc.tuple(fc.integer(), fc.integer()), { minLength: 1 }), (rows) => {
      const replies = rows.map((row) => JSON.stringify(row));
      const columns = [0, 1].map((at) => rows.map((row) => row[at]));
      const expected = {
        sum: (column) => column.reduce((a, b) => a + b),
        min: (column) => Math.min(...column),
        max: (column) => Math.max(...column),
      };
      for (const [op, fold] of Object.entries(expected))
        assert.deepEqual(JSON.parse(reduceReplies(op, replies)), columns.map(fold));
    }),
  ));
