import assert from 'node:assert/strict';
import { test } from 'node:test';
import { httpError, rig } from './rig.js';

/** A task whose kill is on record. `killsAfter` gives how many kills go out once that time has passed. */
async function doomed(t) {
  const parts = rig(t);
  parts.submit('web');
  await parts.launch();
  const [task] = parts.tasks();
  parts.store.record({ kind: 'kill', ids: [task.id] });
  async function killsAfter(ms) {
    await parts.pass(ms);
    parts.killer.sendDue();
    await parts.settle();
    return parts.sent('KILL').length;
  }
  return { ...parts, task, killsAfter };
}

test('a kill is stored first, and repeated with backoff until its task ends', async (t) => {
  const { killer, sent, settle, task, killsAfter, report } = await doomed(t);
  killer.sendDue();
  assert.deepEqual(sent('KILL'), []);
  await settle();
  assert.deepEqual(sent('KILL'), [[task.id, { agentId: 'S-a', graceMs: undefined }]]);
  for (const ms of [4000, 8000, 16_000, 30_000, 30_000])
    assert.deepEqual([await killsAfter(ms - 1), await killsAfter(1)], [0, 1]);
  report(task, 'KILLED');
  assert.equal(await killsAfter(60_000), 0);
});

test('another grace period, or a new subscription, sends the kill again at once', async (t) => {
  const { killer, store, sent, settle, task, killsAfter } = await doomed(t);
  await killsAfter(0);
  store.record({ kind: 'kill', ids: [task.id], graceMs: 0 });
  killer.sendDue();
  await settle();
  assert.equal(sent('KILL')[0][1].graceMs, 0);
  killer.forgetSent();
  assert.equal(await killsAfter(0), 1);
});

test('a kill waits for its launch to settle, for a subscription, and for an unreachable task to return', async (t) => {
  const { sender, subscription, driver, task, killsAfter, report } = await doomed(t);
  sender.unsettled.add(task.id);
  assert.equal(await killsAfter(0), 0);
  sender.unsettled.clear();
  subscription.driver = undefined;
  assert.equal(await killsAfter(0), 0);
  subscription.driver = driver;
  assert.equal(await killsAfter(0), 1);
  report(task, 'UNREACHABLE');
  assert.equal(await killsAfter(60_000), 0);
  report(task, 'RUNNING');
  assert.equal(await killsAfter(0), 1);
});

test("a refused kill keeps to the refusal's backoff", async (t) => {
  const { refuse, killsAfter } = await doomed(t);
  refuse('KILL', httpError(429));
  assert.equal(await killsAfter(0), 1);
  for (const ms of [1000, 2000]) assert.deepEqual([await killsAfter(ms - 1), await killsAfter(1)], [0, 1]);
});
