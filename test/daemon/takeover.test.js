import assert from 'node:assert/strict';
import { test } from 'node:test';
import { waitFor } from '../support/wait.js';
import { startWorld } from './world.js';

/** A framework with one task, whose scheduler has gone. */
async function orphan(cli) {
  const owner = cli.as('marathon');
  await owner.succeeds('accept a1 --name web -- sleep 600');
  const { framework_id: id } = await owner.json('status');
  await owner.succeeds('stop');
  return id;
}

test('a scheduler that came back while we were away is not thrown out by a mere listing', async (t) => {
  const { cli, rival } = await startWorld(t);
  const id = await orphan(cli);
  await cli.succeeds(`start --framework-id ${id} --yes`);
  await cli.succeeds('stop');
  const marathon = await rival({ name: 'marathon', id: { value: id }, failover_timeout: 600 });

  await cli.succeeds('tasks');
  await cli.fails(1, /Another scheduler took/, 'offers');
  await cli.fails(1, /still connected.*--force/, 'start');
  assert.ok(marathon.connected);
  await cli.succeeds('start --force');
  assert.match((await marathon.join()).error.message, /failed over/);
});

test('nor is one that took over while our connection was broken', async (t) => {
  const { cli, rival, frameworks, cluster } = await startWorld(t);
  await cli.succeeds('accept a1 -- sleep 600');
  const { pid, framework_id: id } = await cli.json('status');
  process.kill(pid, 'SIGSTOP');
  const usurper = await cluster
    .failover({ ms: 100 })
    .then(() => rival({ name: 'mesos-ts', id: { value: id }, failover_timeout: 600 }))
    .finally(() => process.kill(pid, 'SIGCONT'));
  await waitFor('us to stay out', async () => (await cli.json('status')).subscription === 'evicted');
  assert.ok(usurper.connected);
  assert.equal((await frameworks()).length, 1);
});

test('a takeover that fails leaves nothing for a later command to go on with', async (t) => {
  const world = await startWorld(t);
  const { cli } = world;
  const id = await orphan(cli);
  await cli.succeeds('agents --content-type json');
  world.onCall = (type) => type !== 'SUBSCRIBE';
  const takeover = cli.spawn(`start --framework-id ${id} --yes`);
  await waitFor('the takeover to begin', async () => (await cli.json('status')).framework_id === id);
  await takeover.stop();
  await waitFor('it to be dropped', async () => (await cli.json('status')).framework_id === null);
  world.onCall = () => true;
  assert.deepEqual(await cli.json('tasks --all'), []);
  assert.notEqual(await cli.ok('start -q'), id);
});

test('an interactive task still answers after it was adopted', async (t) => {
  const { cli } = await startWorld(t);
  await cli.as('marathon').succeeds('accept a2 -i --name echo -- cat');
  await cli.succeeds(`start --framework-id ${await orphan(cli)} --yes`);
  assert.equal(await cli.ok('message echo hello --reply'), 'hello');
});
