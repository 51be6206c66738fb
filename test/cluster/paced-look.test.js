import assert from 'node:assert/strict';
import { test } from 'node:test';
import { PacedLook } from '../../src/cluster/paced-look.js';
import { deferred } from '../../src/util/async.js';

/** A look of a master that takes `ms` to answer. */
function slowMaster(t, ms) {
  t.mock.timers.enable({ apis: ['Date', 'setTimeout'], now: 1e9 });
  const seen = { looks: 0, notices: 0 };
  const ask = async () => {
    seen.looks++;
    t.mock.timers.tick(ms);
  };
  return { seen, look: new PacedLook(ask, 20, { notify: () => seen.notices++ }) };
}

for (const quick of [false, true])
  test(`${quick ? 'a UI' : 'a script'} that never stops asking takes a twentieth of the master's time`, async (t) => {
    const { seen, look } = slowMaster(t, 500);
    for (const end = Date.now() + 1_000_000; Date.now() < end; t.mock.timers.tick(250)) {
      await look.refresh(quick);
      await look.settled();
    }
    assert.ok(seen.looks >= 90 && seen.looks <= 105, `${seen.looks} looks`);
  });

test('a few commands in a row each get a new answer, and the one that does not can say so', async (t) => {
  const { seen, look } = slowMaster(t, 1200);
  await look.refresh(false);
  await look.refresh(false);
  assert.deepEqual([seen.looks, look.rationed], [2, false]);
  await look.refresh(false);
  assert.deepEqual([seen.looks, look.rationed], [2, true]);
});

test('a UI is told when to ask again, and the looking ends when it does not', async (t) => {
  const { seen, look } = slowMaster(t, 10);
  await look.refresh(true);
  await look.settled();
  await look.refresh(true);
  assert.deepEqual(seen, { looks: 1, notices: 1 });
  t.mock.timers.tick(3_600_000);
  assert.deepEqual(seen, { looks: 1, notices: 2 });
});

test('a UI never waits, and a command does not take an answer that was asked for before it came', async () => {
  const answers = [];
  const look = new PacedLook(() => answers[answers.push(deferred()) - 1].promise, 20);
  await look.refresh(true);
  const commands = Promise.all([look.refresh(false), look.refresh(false)]);
  answers[0].resolve();
  await new Promise(setImmediate);
  assert.equal(answers.length, 2);
  answers[1].resolve();
  await commands;
  assert.equal(answers.length, 2);
});
