import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { foldOffers } from '../../src/daemon/api/offer-folding.js';
import { describeFolded } from '../../src/views/folded-offers.js';
import { holds } from '../support/property.js';

const offer = (host, cpus) => ({ type: 'offer', agent_id: host, hostname: host, role: '*', resources: { cpus } });
const error = (message) => ({ type: 'error', message });

test('renewals become one row wherever they stand, and an offer that differs stays', () => {
  // prettier-ignore
  const oldestFirst = [offer('a1', 4), offer('a2', 4), error('first'), offer('a1', 4), offer('a2', 3), error('second'),
    offer('a2', 3), offer('a1', 4)];
  assert.deepEqual(
    foldOffers(oldestFirst.toReversed()).map((row) =>
      row.folded ? describeFolded(row) : (row.message ?? row.hostname),
    ),
    ['3 offers renewed unchanged, from a1, a2', 'second', 'a2', 'first', '2 offers from a1, a2'],
  );
});

test('folding loses no offer, and moves no other event', () => {
  const offers = fc.tuple(fc.constantFrom('a1', 'a2'), fc.nat(2)).map((facts) => offer(...facts));
  holds(
    fc.property(fc.array(fc.oneof(offers, fc.string().map(error))), (events) => {
      const rows = foldOffers(events);
      const errors = (some) => some.filter(({ type }) => type === 'error');
      assert.deepEqual(errors(rows), errors(events));
      assert.equal(
        rows.reduce((sum, row) => sum + (row.folded?.count ?? 1), 0),
        events.length,
      );
    }),
  );
});
