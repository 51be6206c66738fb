import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Refusals } from '../../src/framework/refusals.js';
import { httpError } from './rig.js';

function watched() {
  const announced = [];
  return { announced, refusals: new Refusals({ announce: ({ status }) => announced.push(status), changed() {} }) };
}

test('each try doubles the wait up to 30 s, and calls that were under way together are one try', () => {
  const { refusals } = watched();
  let now = 0;
  for (const longest of [1000, 2000, 4000, 8000, 16_000, 30_000, 30_000]) {
    for (let call = 0; call < 3; call++) refusals.onAnswer('KILL', httpError(429), now);
    const waitMs = refusals.waitMs('KILL', now);
    assert.ok(waitMs >= longest / 2 && waitMs <= longest, `${waitMs} of ${longest}`);
    now += longest;
  }
  assert.deepEqual([refusals.of('REVIVE', 'KILL').tries, refusals.waitMs('REVIVE', 0)], [7, 0]);
});

test('a refusal is announced once a minute, and at once if its status changes', () => {
  const { refusals, announced } = watched();
  for (const [status, at] of [
    [403, 0],
    [403, 59_999],
    [403, 60_000],
    [502, 60_001],
  ])
    refusals.onAnswer('ACCEPT', httpError(status), at);
  assert.deepEqual(announced, [403, 403, 502]);
});

test('a refusal ends when its call is taken, is asked for afresh, or is no longer tried', () => {
  const { refusals } = watched();
  refusals.onAnswer('ACCEPT', httpError(403), 0);
  refusals.onAnswer('KILL', httpError(429), 0);
  refusals.onAnswer('REVIVE', httpError(502), 0);
  assert.equal(refusals.summary, 'HTTP 403. HTTP 429. HTTP 502.');
  refusals.onAnswer('ACCEPT');
  refusals.forget(['KILL']);
  refusals.tick(15_000);
  assert.equal(refusals.summary, 'HTTP 502.');
  refusals.tick(16_001);
  assert.equal(refusals.summary, undefined);
});
