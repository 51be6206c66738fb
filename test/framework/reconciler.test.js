import assert from 'node:assert/strict';
import { test } from 'node:test';
import { httpError, rig } from './rig.js';

/** Launched tasks, none of which has been heard of. `asked` gives how many each call since the last look named. */
async function launched(t, spec, order) {
  const parts = rig(t);
  const job = parts.submit('web', spec, order);
  await parts.launch();
  parts.reconciler.askedAllAt = Date.now();
  const asked = () => parts.sent('RECONCILE').map(([tasks]) => tasks.length);
  async function askedAfter(ms) {
    await parts.pass(ms);
    parts.reconciler.tick(Date.now());
    return asked();
  }
  return { ...parts, job, task: parts.tasks()[0], asked, askedAfter };
}

test('it asks about everything, and then with backoff about each task that has no answer', async (t) => {
  const { reconciler, tasks, asked, pass } = await launched(t, { instances: 2 });
  reconciler.askAboutAll();
  assert.deepEqual(asked(), [0]);
  reconciler.heardOf(tasks()[0], 'TASK_RUNNING');
  for (const ms of [500, 1000, 2000, 4000, 8000, 16_000, 30_000, 30_000]) {
    await pass(ms - 1);
    assert.deepEqual(asked(), []);
    await pass(1);
    assert.deepEqual(asked(), [1]);
  }
  reconciler.heardOf(tasks()[1], 'TASK_RUNNING');
  await pass(60_000);
  assert.deepEqual(asked(), []);
});

test('a call names at most 1,000 tasks, and none whose accept is under way', async (t) => {
  const { reconciler, sender, task, tasks, asked } = await launched(t, { instances: 1002, cpus: 0.01 });
  sender.unsettled.add(task.id);
  reconciler.ask(tasks());
  assert.deepEqual(asked(), [1000, 1]);
});

test('a silent launch is asked about after 10 s, and everything after 15 minutes', async (t) => {
  const { reconciler, task, report, askedAfter } = await launched(t);
  assert.deepEqual([await askedAfter(0), await askedAfter(9999), await askedAfter(1)], [[], [], [1]]);
  report(task, 'RUNNING');
  reconciler.heardOf(task, 'TASK_RUNNING');
  assert.deepEqual([await askedAfter(14 * 60_000), await askedAfter(60_000)], [[], [0]]);
});

test('a question about everything that fails is put again at the next tick', async (t) => {
  const { reconciler, refuse, askedAfter } = await launched(t);
  refuse('RECONCILE', httpError(429));
  reconciler.askAboutAll();
  assert.deepEqual(await askedAfter(0), [0, 0]);
});

test('a lost task is replaced on a fresh answer after its time, never by the clock alone', async (t) => {
  const { reconciler, job, task, report, askedAfter } = await launched(t, { replaceAfterSeconds: 5 });
  report(task, 'RUNNING');
  report(task, 'UNREACHABLE');
  reconciler.heardOf(task, 'TASK_UNREACHABLE');
  assert.deepEqual([await askedAfter(5000), job.queue.size], [[1], 0]);
  reconciler.heardOf(task, 'TASK_UNREACHABLE');
  assert.deepEqual([task.replaced, job.queue.size], ['lost', 1]);
});

test('a one-off task is never replaced', async (t) => {
  const { reconciler, job, task, report, pass } = await launched(t, { replaceAfterSeconds: 5 }, { oneOff: true });
  report(task, 'UNREACHABLE');
  await pass(60_000);
  reconciler.heardOf(task, 'TASK_UNREACHABLE');
  assert.equal(job.queue.size, 0);
});

test('the tasks of an agent that is late after a failover are unreachable, and asked about when it changes', async (t) => {
  const { reconciler, task, report, asked } = await launched(t);
  report(task, 'RUNNING');
  reconciler.ask([task]);
  asked();
  reconciler.onAgentChanged({ id: 'S-a', recovered: true, state: 'disconnected' });
  assert.deepEqual([task.state, asked()], ['TASK_UNREACHABLE', []]);
  reconciler.onAgentChanged({ id: 'S-a', state: 'active' });
  assert.deepEqual(asked(), [1]);
});

test('a task that is both unheard of and in doubt is named once', async (t) => {
  const { task, report, askedAfter } = await launched(t);
  report(task, 'UNKNOWN');
  assert.deepEqual(await askedAfter(10_000), [1]);
});
