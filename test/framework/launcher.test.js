import assert from 'node:assert/strict';
import { test } from 'node:test';
import { httpError, namesIn, rig } from './rig.js';

test('a launch is stored before it is sent, and each agent gets one accept for all its jobs', async (t) => {
  const { submit, launcher, offer, settle, sent, tasks } = rig(t);
  submit('web', { instances: 2 });
  submit('db');
  const spent = launcher.placeWaiting([offer('a', 'cpus:1;mem:32'), offer('a', 'cpus:2;mem:64'), offer('b')]);
  await new Promise(setImmediate);
  assert.deepEqual([[...spent], tasks().length, sent('ACCEPT')], [['O1', 'O2'], 3, []]);
  await settle();
  assert.deepEqual(
    sent('ACCEPT').map((accept) => [accept[0], namesIn(accept)]),
    [
      [
        ['O1', 'O2'],
        ['web-0', 'web-1', 'db-0'],
      ],
    ],
  );
});

test('a retry waits for its time, and gets an id of its own', async (t) => {
  const { submit, launch, launcher, report, tasks, pass } = rig(t);
  const job = submit('web', { retries: 1 });
  await launch();
  report(tasks()[0], 'FAILED');
  await launch();
  const reason = { kind: 'backoff', message: '1 instance failed, and the next retry is in 1s.' };
  assert.deepEqual([launcher.waitReason(job), tasks().length], [{ kind: 'held', reason }, 1]);
  await pass(1000);
  await launch('b');
  assert.deepEqual(
    tasks().map(({ name, attempt }) => `${name} ${attempt}`),
    ['web-0 1', 'web-0 2'],
  );
});

test('a pause holds jobs back, but not a one-off task', async (t) => {
  const { submit, store, launch, launcher, sent } = rig(t);
  const job = submit('web');
  submit('once', {}, { oneOff: true });
  store.record({ kind: 'paused', paused: true });
  await launch();
  assert.deepEqual([sent('ACCEPT').map(namesIn), launcher.waitReason(job)], [[['once']], { kind: 'paused' }]);
});

test('no offer is spent while the disk is full, nor one of an agent that is being vacated', (t) => {
  const { submit, store, launcher, offer, vacating } = rig(t);
  submit('web');
  vacating.add('S-leaving');
  assert.equal(launcher.placeWaiting([offer('leaving')]).size, 0);
  store.journal.failure = new Error('The disk is full.');
  assert.equal(launcher.placeWaiting([offer()]).size, 0);
  store.journal.failure = undefined;
  assert.equal(launcher.placeWaiting([offer()]).size, 1);
});

test('a waiting job tells what stands in its way', async (t) => {
  const { submit, launch, launcher, subscription } = rig(t);
  const job = submit('web', { cpus: 8 }, { agent: 'a' });
  assert.deepEqual(launcher.waitReason(job), { kind: 'no_offer', agent: 'a' });
  await launch('a', 'cpus:1;mem:64');
  assert.match(launcher.waitReason(job).message, /cpu/);
  subscription.refusals.onAnswer('REVIVE', httpError(403));
  assert.deepEqual(launcher.waitReason(job), { kind: 'refused', message: 'HTTP 403.' });
  await launch();
  assert.equal(launcher.waitReason(job), undefined);
});

test('a job whose sidecar fails names the sidecar, and blames no request', async (t) => {
  const { submit, launch, report, tasks } = rig(t);
  const job = submit('web', { sidecars: [{ name: 'log', cmd: 'false', cpus: 0.1, mem: 32 }] });
  await launch();
  const [main, sidecar] = tasks();
  report(sidecar, 'FAILED', { message: 'Command exited with status 1' });
  report(main, 'KILLED');
  assert.match(job.failure, /^web-0-log failed.*status 1/);
});
