import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { sortSliced } from '../../src/util/sliced.js';

test('a sort in slices agrees with a plain one, and counts numbers as numbers', async () => {
  const items = fc.sample(fc.record({ value: fc.option(fc.nat(500), { nil: undefined }) }), {
    seed: 1,
    numRuns: 20_000,
  });
  for (const sign of [1, -1]) {
    const plain = items.toSorted(
      (a, b) => (a.value === undefined ? 1e9 : sign * a.value) - (b.value === undefined ? 1e9 : sign * b.value),
    );
    const sliced = await sortSliced(items, (item) => item.value, sign < 0);
    assert.ok(sliced.length === plain.length && sliced.every((item, index) => item === plain[index]));
  }
  assert.deepEqual(await sortSliced(['web-10', 'Web-2', 'db'], String, false), ['db', 'Web-2', 'web-10']);
});
