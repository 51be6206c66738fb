import assert from 'node:assert/strict';
import { test } from 'node:test';
import { requestFailure } from '../../src/client/http/failures.js';
import { Offer_Operation } from '../../src/generated/codecs.js';
import { deferred } from '../../src/util/async.js';
import { httpError, namesIn, rig, tasksIn } from './rig.js';

const SIDECAR = { sidecars: [{ name: 'log', cmd: 'true', cpus: 0.1, mem: 32 }] };

/** Answers an accept as a gateway with a limit on the size of a body does. */
const limitedTo = (bytes) => (_, operations) => {
  if (Buffer.concat(operations.map((each) => Offer_Operation.encode(each))).length > bytes) throw httpError(413);
};

test('a launch that is taken is settled, and its offer is not declined', async (t) => {
  const { submit, launch, sent, sender, tasks } = rig(t);
  submit('web');
  await launch();
  assert.deepEqual(sent('ACCEPT').map(namesIn), [['web-0']]);
  assert.deepEqual([sent('DECLINE'), sent('RECONCILE'), sender.unsettled.size], [[], [], 0]);
  assert.equal(tasks()[0].state, 'TASK_STAGING');
});

test('a refused launch leaves no task, uses no retry, and is tried again with backoff', async (t) => {
  const { submit, launch, launcher, refuse, driver, sent, state, tasks, pass } = rig(t);
  const job = submit('web', { instances: 2, ...SIDECAR });
  refuse('ACCEPT', httpError(403));
  for (const waitMs of [1000, 2000, 4000]) {
    await launch();
    assert.deepEqual([tasks(), sent('ACCEPT').length, sent('DECLINE').length], [[], 1, 1]);
    assert.deepEqual(launcher.waitReason(job), { kind: 'refused', message: 'HTTP 403.' });
    await pass(waitMs - 1);
    assert.equal(launcher.hasReadyWork(), false);
    await pass(1);
  }
  driver.answers = {};
  await launch();
  assert.deepEqual(
    tasks().map(({ attempt }) => attempt),
    [1, 1, 1, 1],
  );
  assert.deepEqual([launcher.waitReason(job), state.events.between(0)], [undefined, []]);
});

test("one job's backoff holds up no other job", async (t) => {
  const { submit, launch, refuse, driver, tasks } = rig(t);
  submit('disliked');
  refuse('ACCEPT', httpError(403));
  await launch();
  driver.answers = {};
  submit('web');
  await launch();
  assert.deepEqual(
    tasks().map(({ name }) => name),
    ['web-0'],
  );
});

test('a launch with no subscription to leave on is taken back', async (t) => {
  const { submit, launch, subscription, tasks } = rig(t);
  const job = submit('web');
  subscription.driver = undefined;
  await launch();
  assert.deepEqual([tasks(), job.queue.size], [[], 1]);
});

for (const [fault, error] of [
  ['a 502', httpError(502)],
  ['a lost reply', requestFailure('master', new Error('Hung up'), true)],
  ['an error shared with calls that never left', requestFailure('master', new Error('Closed'), false)],
]) {
  test(`after ${fault} a launch is not repeated, and is asked about only once its offer is declined`, async (t) => {
    const { submit, launch, refuse, driver, sender, reconciler, sent, tasks, settle } = rig(t);
    const job = submit('web');
    const declined = deferred();
    refuse('ACCEPT', error);
    driver.answers.DECLINE = () => declined.promise;
    await launch();
    const [task] = tasks();
    assert.deepEqual([sent('DECLINE'), sent('RECONCILE')], [[[['O1'], { refuseMs: 0 }]], []]);
    assert.ok(sender.unsettled.has(task.id));
    declined.resolve();
    await settle();
    assert.deepEqual(sent('RECONCILE'), [[[{ taskId: task.id, agentId: 'S-a' }]]]);
    assert.deepEqual([sent('ACCEPT').length, job.queue.size], [1, 0]);
    assert.ok(sender.doubted.has(task) && reconciler.unanswered.has(task));
  });
}

test('a 413 halves the accept until it passes, and later accepts keep to that size', async (t) => {
  const { submit, launch, driver, sent, tasks } = rig(t);
  submit('web', { instances: 8, env: { PAD: 'x'.repeat(10_000) } });
  driver.answers.ACCEPT = limitedTo(30_000);
  const sizes = () => sent('ACCEPT').map((accept) => tasksIn(accept).length);
  await launch();
  assert.deepEqual([sizes(), tasks().length], [[8, 4, 2], 2]);
  for (let round = 0; round < 3; round++) await launch();
  assert.deepEqual(sizes(), [2, 2, 2]);
  assert.deepEqual(
    tasks().map(({ attempt }) => attempt),
    Array(8).fill(1),
  );
});

test('a task that is too large alone fails with that reason, and its neighbours run', async (t) => {
  const { submit, launch, driver } = rig(t);
  const jobs = [submit('before'), submit('huge', { retries: 3, env: { PAD: 'x'.repeat(50_000) } }), submit('after')];
  driver.answers.ACCEPT = limitedTo(30_000);
  for (let round = 0; round < 3; round++) await launch();
  assert.deepEqual(
    jobs.map(({ instances }) => instances[0].status),
    ['active', 'failed', 'active'],
  );
  assert.match(jobs[1].failure, /too large to launch even alone. HTTP 413/);
});

test('a 413 never parts a task from its sidecar', async (t) => {
  const { submit, launch, driver, sent, tasks } = rig(t);
  submit('web', { instances: 2, ...SIDECAR });
  driver.answers.ACCEPT = (_, operations) => (operations.length > 1 ? Promise.reject(httpError(413)) : undefined);
  await launch();
  assert.deepEqual(namesIn(sent('ACCEPT').at(-1)), ['web-0', 'web-0-log']);
  assert.deepEqual(
    tasks().map(({ name }) => name),
    ['web-0', 'web-0-log'],
  );
});

test('a task that is killed before it is sent never leaves, and ends as killed with its sidecar', async (t) => {
  const { submit, launcher, offer, store, settle, sent, tasks } = rig(t);
  submit('doomed', SIDECAR);
  submit('web');
  launcher.placeWaiting([offer()]);
  store.record({ kind: 'cancel', job: 'doomed' });
  await settle();
  assert.deepEqual(sent('ACCEPT').map(namesIn), [['web-0']]);
  assert.deepEqual(
    tasks().map(({ state, cause }) => `${state} ${cause}`),
    ['TASK_KILLED cancelled', 'TASK_KILLED cancelled', 'TASK_STAGING undefined'],
  );
});

test('a task that is killed while its accept is being refused ends as killed, and is not queued again', async (t) => {
  const { submit, launch, driver, store, tasks } = rig(t);
  const job = submit('web', { retries: 3 });
  driver.answers.ACCEPT = () => {
    store.record({ kind: 'kill', ids: [tasks()[0].id] });
    throw httpError(429);
  };
  await launch();
  assert.deepEqual([tasks()[0].state, tasks()[0].cause, job.queue.size], ['TASK_KILLED', 'killed', 0]);
});

test('an upload that fails ends its own instance and no other', async (t) => {
  const { submit, launch, files, sent, tasks } = rig(t);
  const job = submit('broken', { upload: ['/gone'], ...SIDECAR });
  submit('web');
  files.share = (_, path) => Promise.reject(new Error(`Cannot read ${path}.`));
  await launch();
  assert.deepEqual(sent('ACCEPT').map(namesIn), [['web-0']]);
  assert.deepEqual(
    tasks().map(({ state }) => state),
    ['TASK_ERROR', 'TASK_ERROR', 'TASK_STAGING'],
  );
  assert.match(job.failure, /^broken-0 .*Cannot read \/gone/);
});

test('a launch that ran although its gateway gave a 502 no longer counts as refused', async (t) => {
  const { submit, launch, launcher, refuse, report, tasks } = rig(t);
  const job = submit('web');
  refuse('ACCEPT', httpError(502));
  await launch();
  assert.equal(launcher.waitReason(job).kind, 'refused');
  report(tasks()[0], 'RUNNING');
  assert.equal(launcher.waitReason(job), undefined);
});

test('a shared executor keeps its resources when the task that brought them is not sent', async (t) => {
  const { submit, launch, files, sent } = rig(t);
  const executor = { cmd: undefined, executor: { id: 'shared', command: './executor' } };
  submit('broken', { ...executor, upload: ['/gone'] });
  submit('web', executor);
  files.share = () => Promise.reject(new Error('Cannot read it.'));
  await launch();
  await launch();
  assert.deepEqual(
    sent('ACCEPT')
      .flatMap(tasksIn)
      .map((task) => [task.name, task.executor.resources?.length]),
    [['web-0', 2]],
  );
});

test('a task that is killed while files are being served never leaves', async (t) => {
  const { submit, launch, files, store, sent } = rig(t);
  submit('doomed', { upload: ['/file'] });
  files.share = async () => {
    store.record({ kind: 'cancel', job: 'doomed' });
    return 'http://127.0.0.1/file';
  };
  await launch();
  assert.deepEqual(sent('ACCEPT').flatMap(namesIn), []);
});
