import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { WITH_DISKS } from '../local/disks.js';
import { scratchCli } from '../support/cli.js';
import { testCluster } from '../support/cluster.js';

const unlike = { a1: { resources: WITH_DISKS }, a2: { resources: 'cpus:8;mem:4096;gpus:1' }, a3: { region: 'east' } };
const cli = scratchCli();
after(async () => {
  await cli.run('stop --timeout 30s');
  await cli.close();
});
cli.env.MESOS_MASTER = (await testCluster({ auth: false, unlike })).url;
await cli.ok('start --role db');

test('a MOUNT disk goes whole, into a volume and out of its reservation', async () => {
  await cli.fails(3, /no disk source.*\/mnt\/m1/, 'volume create a1 big --size 1 --disk-source /nowhere');
  await cli.ok('volume create a1 big --size 2500 --disk-source mount');
  const [{ size, disk_type, disk_root }] = await cli.json('volume list');
  assert.deepEqual([size, disk_type, disk_root], [3000, 'MOUNT', '/mnt/m1']);
  await cli.ok('volume destroy big --yes');
  assert.match((await cli.run('unreserve a1 disk:300 --disk-source mount --yes')).stderr, /whole.*disk:3000/);
  await cli.ok('unreserve a1 disk:3000 --disk-source mount --yes');
});

test('a shared volume serves several tasks at once, and is not destroyed under them', async () => {
  await cli.ok('volume create a1 common --size 100 --disk-source path --shared');
  await cli.ok('run -d --volume common:c -c', ['echo hi > c/f; sleep 600']);
  assert.equal(await cli.ok('run --volume common:c -c', ['until grep hi c/f; do sleep 0.1; done']), 'hi');
  assert.match((await cli.run('volume destroy common --yes')).stderr, /in use/);
});

test('an agent in another region is not on offer, and serves a job that asks for the region', async () => {
  assert.ok((await cli.json('offers')).every(({ hostname }) => hostname !== 'a3'));
  await cli.ok('run --name far --constraint @region:IS:east -- true');
  assert.equal((await cli.row('tasks --all', ({ name }) => name === 'far')).hostname, 'a3');
});

test('work that needs no GPU passes over a held offer with GPUs, and takes it if nothing else fits', async () => {
  await cli.ok('decline --all --yes --refuse 0s');
  await cli.row('offers --filter a2', ({ hostname }) => hostname === 'a2');
  await cli.ok('run --name small -- true');
  await cli.ok('run --name large --cpus 6 -- true');
  const hosts = Object.fromEntries((await cli.json('tasks --all')).map(({ name, hostname }) => [name, hostname]));
  assert.deepEqual([hosts.small, hosts.large], ['a1', 'a2']);
});
