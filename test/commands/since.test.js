import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { parseSince } from '../../src/commands/core/since.js';
import { unsighted } from '../../src/daemon/api/rebuilt-events.js';
import { holds } from '../support/property.js';

process.env.TZ = 'Asia/Tokyo';
const NOW = Date.parse('2026-03-01T08:00:00+09:00');

test('--since takes a seq, now, a duration or a time', () => {
  assert.deepEqual(
    ['0', '1798279861681000', 'now'].map((text) => parseSince(text)),
    [{ seq: 0 }, { seq: 1798279861681000 }, 'now'],
  );
  for (const [text, meant] of [
    ['1h30m', '2026-03-01T06:30+09:00'],
    ['7:15', '2026-03-01T07:15+09:00'],
    ['23:00:05', '2026-02-28T23:00:05+09:00'],
    ['22:00Z', '2026-02-28T22:00Z'],
    ['2026-02-27', '2026-02-27T00:00+09:00'],
    ['2026-02-27 14:30', '2026-02-27T14:30+09:00'],
    ['2026-02-27T14:30:01.250Z', '2026-02-27T14:30:01.250Z'],
    ['2026-02-27T14:30:00-0500', '2026-02-27T14:30-05:00'],
  ])
    assert.deepEqual(parseSince(text, NOW), { at: Date.parse(meant) }, text);
  for (const text of ['', '-1', '1.5', '1x', '25:00', '2026-02-31', '2026-13-01', '2026-02-27T', '9'.repeat(20)])
    assert.throws(() => parseSince(text, NOW), { code: 'invalid' }, text);
});

test('the time of any event reads back as itself', () => {
  holds(
    fc.property(
      fc.nat().map((n) => n * 1999),
      (at) => parseSince(new Date(at).toISOString(), NOW).at === at,
    ),
  );
});

test("a state that was seen is not rebuilt, and the others stay before it whatever the agent's clock says", () => {
  const step = fc.record({ state: fc.constantFrom('RUNNING', 'UNREACHABLE', 'KILLING'), isSeen: fc.boolean() });
  holds(
    fc.property(fc.array(step, { maxLength: 8 }), fc.integer({ min: -400, max: 400 }), (steps, skew) => {
      const states = steps.map((each, index) => ({ ...each, at: index * 1000 + skew }));
      const sightings = steps.flatMap(({ state, isSeen }, index) => (isSeen ? { state, at: index * 1000 } : []));
      assert.deepEqual(
        unsighted(states, sightings),
        states.filter(({ isSeen }) => !isSeen),
      );
    }),
  );
  const ahead = [
    { state: 'RUNNING', at: 9000 },
    { state: 'FINISHED', at: 9500 },
  ];
  assert.deepEqual(unsighted(ahead, [{ state: 'FINISHED', at: 500 }]), [{ state: 'RUNNING', at: 9000, place: 500 }]);
});
