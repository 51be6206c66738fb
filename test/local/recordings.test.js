import { describe, test } from 'node:test';
import { testCluster } from '../support/cluster.js';
import { WITH_DISKS } from './disks.js';
import { replay } from './replay.js';

const SCENARIOS = [
  'acknowledgements',
  'agent-gone',
  'command-tasks',
  'doubtful-launches',
  'drain',
  'health-checks',
  'invalid-launches',
  'kill',
  'maintenance',
  'reconcile',
  'removal',
  'reservations',
  'takeover',
  'task-group',
  'update-framework',
  'volumes',
];

describe('the cluster answers as the recorded one did', { concurrency: true }, () => {
  for (const [index, name] of SCENARIOS.entries()) {
    const encoding = index % 2 ? 'json' : 'protobuf';
    test(`${name}, in ${encoding}`, async () =>
      replay(await testCluster({ auth: false }), `protobuf/${name}`, { encoding }));
  }

  test('disk sources, shared volumes and revocable resources, on Clusterd', async () =>
    replay(await testCluster({ auth: false, agents: 1, resources: WITH_DISKS }), 'clusterd/disks-and-revocable'));

  test('an agent partition', async () => {
    const cluster = await testCluster({ auth: false, agents: 1 });
    const onNote = (text) => (text.includes('stops answering') ? cluster.lose('a1') : cluster.restore('a1'));
    await replay(cluster, 'faults/agent-partition', { onNote });
  });

  test('an orderly shutdown', async () => {
    const cluster = await testCluster({ auth: false, agents: 1 });
    await replay(cluster, 'faults/agent-shutdown', { onNote: () => cluster.shutDown('a1') });
  });
});
