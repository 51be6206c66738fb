import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { match } from '../../src/daemon/api/name-match.js';
import { holds } from '../support/property.js';

test('a name is an id, a whole name or a unique end of an id, and never a start', () => {
  const naming = { noun: 'task', id: (item) => item[0], name: (item) => item[1] };
  const find = (name) =>
    match(
      name,
      [
        ['web-1.aa1', 'web-1'],
        ['web-10.ba1', 'web-10'],
      ],
      naming,
    )?.get()[1];
  assert.deepEqual(['web-1', 'web-10.ba1', 'ba1', 'web', ''].map(find), [
    'web-1',
    'web-10',
    'web-10',
    undefined,
    undefined,
  ]);
  assert.throws(() => find('a1'), { code: 'ambiguous', message: /web-1\.aa1.*web-10\.ba1/ });
  holds(
    fc.property(fc.uniqueArray(fc.string({ minLength: 1 }), { minLength: 1 }), (ids) =>
      ids.every(
        (id) =>
          match(
            id,
            ids.map((each) => [each, 'n']),
            naming,
          ).get()[0] === id,
      ),
    ),
  );
});

test('things that share an id are told apart by their exact names', () => {
  const naming = { noun: 'task', id: () => 'web', name: () => null, exactName: (owner) => `${owner}/web` };
  assert.throws(() => match('web', ['F1', 'F2'], naming).get(), /F1\/web.*F2\/web/);
});
