// What a plan says when it may not know of every task at stake.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { startWorld } from './world.js';

const PLANS = ['agent drain a1', 'agent gone a1', 'agent deactivate a1', 'maintenance down a2'];

test("a plan says that its list may be incomplete unless the master's counts bear it out", async (t) => {
  const world = await startWorld(t);
  const { cli, cluster } = world;
  await world.start();
  await cli.succeeds('accept a1 --name web -- sleep 600');
  await cli.succeeds('maintenance schedule a2 --in 1h --yes');
  for (const plan of PLANS) assert.doesNotMatch(await cli.ok(plan, '--dry-run'), /incomplete/);

  // This is all that shows of tasks that ACLs hide.
  cluster.master.counters.set('master/tasks_running', 3);
  for (const plan of PLANS)
    assert.match(await cli.ok(plan, '--dry-run'), /may be incomplete: the master counts 3 live tasks.*lists 1\. ACLs/);
  assert.match((await cli.succeeds('agent drain a1 --dry-run -q')).stderr, /may be incomplete/);
  assert.match(await cli.ok('kill --filter agent:a1 --force --dry-run'), /may be incomplete/);
  assert.match((await cli.succeeds('agent gone a3 --yes')).stderr, /may be incomplete/);

  world.onCall = (type) => type !== 'GET_METRICS';
  assert.match(await cli.ok('agent drain a1 --dry-run'), /may be incomplete.*could not be checked.*\n.*web/);
});

test('so does the plan of a drain when the operator API is closed', async (t) => {
  const { cli } = await startWorld(t, { operatorApi: false });
  assert.match(await cli.ok('agent drain a1 --dry-run'), /may be incomplete: the operator API is closed/);
});
