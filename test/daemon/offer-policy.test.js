import assert from 'node:assert/strict';
import { test } from 'node:test';
import { waitFor } from '../support/wait.js';
import { startWorld } from './world.js';

const job = (id, more) => ({ id, cmd: 'sleep 600', cpus: 0.01, mem: 1, ...more });

test('reading never registers a framework, and a framework with nothing to do holds nothing', async (t) => {
  const { cli, start, frameworks, heldOffers, count } = await startWorld(t);
  for (const command of ['status', 'agents', 'tasks -A', 'frameworks', 'events']) await cli.succeeds(command);
  assert.deepEqual(await frameworks(), []);
  await start('--hold 1s');
  assert.deepEqual([await heldOffers(), count('REVIVE')], [[], 0]);

  assert.equal((await cli.json('offers')).length, 3);
  await waitFor('the offers to expire', async () => (await heldOffers()).length === 0);
  assert.deepEqual([count('REVIVE'), count('SUPPRESS')], [1, 1]);
});

test('no more than --max-offers are held, and a third of the agents beside another framework', async (t) => {
  const { cli, start, heldOffers, rival } = await startWorld(t, { agents: 7 });
  const held = async (expected) => {
    assert.equal((await cli.json('offers')).length, expected);
    await waitFor('the rest to be declined', async () => (await heldOffers()).length === expected);
    await cli.succeeds('decline --all --yes --refuse 0s');
  };
  await start('--max-offers 5');
  await held(5);
  await rival();
  await cli.row('frameworks', (framework) => framework.name === 'rival');
  await held(2);
});

test('a declined agent stays away for its time, although a revive clears the filter', async (t) => {
  const { cli } = await startWorld(t);
  await cli.succeeds('offers');
  await cli.succeeds('decline a1 --refuse 1h');
  await cli.succeeds('decline a2 a3 --refuse 0s');
  assert.deepEqual(
    (await cli.json('offers')).map((offer) => offer.hostname),
    ['a2', 'a3'],
  );
});

test('a named host is asked for, and no other agent is offered for it', async (t) => {
  const { cli, start, count } = await startWorld(t);
  await start();
  assert.equal((await cli.json('accept a2 -- sleep 600')).hostname, 'a2');
  assert.deepEqual([count('UPDATE_FRAMEWORK'), count('ACCEPT')], [1, 1]);
  assert.deepEqual(
    (await cli.jsonLines('events --type offer')).map((offer) => offer.hostname),
    ['a2'],
  );
  assert.deepEqual(
    (await cli.json('offers')).map((offer) => offer.hostname),
    ['a1', 'a2', 'a3'],
  );
});

test('a hundred jobs at once cause one revive and one accept', async (t) => {
  const { cli, start, count, heldOffers } = await startWorld(t);
  await start();
  await cli.succeeds('submit', [
    cli.file(
      'jobs.json',
      Array.from({ length: 100 }, (_, index) => job(`j${index}`)),
    ),
  ]);
  await waitFor('them to run', async () => (await cli.json('status')).tasks.TASK_RUNNING === 100, { interval: 200 });
  await waitFor('the offers to go back', async () => (await heldOffers()).length === 0);
  assert.deepEqual([count('REVIVE'), count('ACCEPT'), count('SUPPRESS')], [1, 1, 1]);
});

test('an offer that is rescinded just before the accept costs no retry', async (t) => {
  const { cli, start, proxy, operator, cluster, count } = await startWorld(t, { agents: 1 });
  await start();
  await cli.succeeds('offers');
  let release;
  proxy.stall(new Promise((resolve) => (release = resolve)));
  const target = { agent_id: { value: cluster.agents[0].id } };
  await operator.call({ type: 'DEACTIVATE_AGENT', deactivate_agent: target });
  await operator.call({ type: 'REACTIVATE_AGENT', reactivate_agent: target });
  await cli.succeeds('submit', [cli.file('job.json', job('late', { cmd: 'true' }))]);
  release();
  await cli.row('jobs', ({ state }) => state === 'finished');
  assert.deepEqual((await cli.json('tasks --all')).map((task) => task.state).sort(), ['TASK_DROPPED', 'TASK_FINISHED']);
  assert.equal(count('ACCEPT'), 2);
});

test('settings under which no offer could ever be shown are refused', async (t) => {
  const { cli, frameworks } = await startWorld(t);
  await cli.fails(2, /--hold/, 'start --hold 0s');
  await cli.fails(2, /--hold/, 'start --hold 100w');
  await cli.fails(2, /--max-offers/, 'start --max-offers 0');
  assert.deepEqual(await frameworks(), []);
});
