import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { requestFailure } from '../../src/client/http/failures.js';
import { outcomeOf, sendInParts } from '../../src/client/outcome.js';
import { MesosError } from '../../src/util/errors.js';
import { holds } from '../support/property.js';

const answer = (status) => new MesosError('refused', 'No.', { status });
const failure = (sent) => requestFailure('master', new Error('No connection'), sent);

test('a call counts as refused only if it surely had no effect', () => {
  for (const error of [307, 400, 403, 413, 429].map(answer)) assert.equal(outcomeOf(error), 'refused');
  for (const error of [...[500, 502, 504].map(answer), failure(true), failure(false), new Error('Odd'), undefined])
    assert.equal(outcomeOf(error), 'unknown');
});

test('whatever the limit, each item of a call that is too large is sent once, in order', () =>
  holds(
    fc.asyncProperty(fc.array(fc.nat(), { maxLength: 50 }), fc.integer({ min: 1, max: 10 }), async (items, limit) => {
      const taken = [];
      await sendInParts(items, async (part) => {
        if (part.length > limit) throw answer(413);
        taken.push(part);
      });
      assert.deepEqual(taken.flat(), items);
      // An empty RECONCILE would ask about every task.
      assert.equal(
        taken.some((part) => part.length === 0),
        items.length === 0,
      );
    }),
  ));

test('another refusal is not split, and one item that is too large is an error', async () => {
  for (const [status, sizes] of [
    [403, [4]],
    [413, [4, 2, 1]],
  ]) {
    const tried = [];
    const send = async (part) => {
      tried.push(part.length);
      throw answer(status);
    };
    await assert.rejects(sendInParts([1, 2, 3, 4], send), { status });
    assert.deepEqual(tried, sizes);
  }
});
