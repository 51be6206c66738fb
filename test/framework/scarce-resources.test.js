import assert from 'node:assert/strict';
import { test } from 'node:test';
import { GPU_PATIENCE_MS } from '../../src/framework/placement/gpu-patience.js';
import { parseConstraint } from '../../src/job/check.js';
import { scalar } from '../local/wire.js';
import { rig } from './rig.js';

const GPU = 'cpus:4;mem:1024;gpus:1';
const domain = (name) => ({ fault_domain: { region: { name }, zone: { name } } });
const hosts = ({ tasks }) => tasks().map(({ hostname }) => hostname);
const holding = (offer, ...more) => ({ ...offer, resources: [...offer.resources, ...more] });

test('an agent with GPUs that is offered first waits for the others, but not for ever', async (t) => {
  const r = rig(t);
  r.cluster.loaded = false;
  r.submit('job', { instances: 2 });
  r.policy.receive([r.offer('gpu', GPU)]);
  assert.deepEqual(r.sent('DECLINE')[0][1], { refuseMs: GPU_PATIENCE_MS });
  r.policy.receive([r.offer('plain', 'cpus:1;mem:1024')]);
  assert.deepEqual(hosts(r), ['plain']);
  await r.pass(GPU_PATIENCE_MS);
  r.policy.receive([r.offer('gpu', GPU)]);
  assert.deepEqual(hosts(r), ['plain', 'gpu']);
});

test('where every agent has GPUs, nothing waits', (t) => {
  const r = rig(t);
  r.submit('job');
  r.policy.receive([r.offer('gpu', GPU)]);
  assert.deepEqual(hosts(r), ['gpu']);
});

test('only a constraint that names a region opens it', (t) => {
  const r = rig(t);
  r.subscription.master = { domain: domain('home') };
  for (const text of ['rack:UNLIKE:x', '@region:UNLIKE:home', '@region:UNIQUE', '@region:IS:east', '@region:LIKE:e.*'])
    r.submit(text, { constraints: [parseConstraint(text)] });
  r.policy.receive([{ ...r.offer('far'), domain: domain('east') }]);
  assert.deepEqual(
    r.tasks().map(({ name }) => name),
    ['@region:IS:east-0', '@region:LIKE:e.*-0'],
  );
});

test('tasks and their executor are cut from one kind', (t) => {
  const r = rig(t);
  const cpusAreRevocable = (id, spec, revocableCpus) => {
    r.submit(id, { revocable: true, ...spec });
    const before = r.tasks().length;
    r.launcher.placeWaiting([holding(r.offer(), scalar('cpus', revocableCpus, { revocable: {} }))]);
    return r
      .tasks()
      .slice(before)
      .map(({ resources }) => Boolean(resources[0].revocable));
  };
  assert.deepEqual(cpusAreRevocable('alone', {}, 1), [true]);
  assert.deepEqual(cpusAreRevocable('tight', { executor: { command: 'x' } }, 1), [false]);
  assert.deepEqual(cpusAreRevocable('group', { sidecars: [{ name: 's', cmd: 'x' }] }, 2), [true, true]);
  const shared = { instances: 2, executor: { id: 'e', command: 'x' } };
  assert.deepEqual(cpusAreRevocable('shared', shared, 1.5), [true]);
});

test('one offer of a shared volume serves many tasks, or one group', (t) => {
  const r = rig(t);
  const volume = scalar('disk', 10, { disk: { persistence: { id: 'v' } }, shared: {} });
  const volumes = [{ id: 'v', containerPath: 'v' }];
  r.submit('tasks', { instances: 3, volumes });
  r.submit('groups', { instances: 2, volumes, sidecars: [{ name: 's', cmd: 'x' }] });
  r.launcher.placeWaiting([holding(r.offer(), volume)]);
  assert.equal(r.tasks().length, 3);
  r.launcher.placeWaiting([holding(r.offer(), volume)]);
  assert.equal(r.tasks().length, 5);
});
