// Agents that die during a master failover. The tests run side by side, because each sits out the daemon's patience.
import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { hold } from '../support/cluster.js';
import { waitFor } from '../support/wait.js';
import { startWorld } from './world.js';

const agentIs = (cli, host, wanted) =>
  cli.row('agents', ({ hostname, state }) => hostname === host && state === wanted);
const taskIs = (cli, name, wanted) => cli.row('tasks -A', (task) => task.name === name && task.state === wanted);
const agentEvents = async (cli) =>
  (await cli.jsonLines('events --type agent_changed agent_lost agent_back')).map(({ state }) => state);

/** Returns what brings the agent back. */
async function dieInFailover(cluster, host) {
  const elect = hold((outage) => cluster.failover(outage));
  const revive = hold((outage) => cluster.restart(host, outage));
  await elect();
  return revive;
}

describe('an agent that dies during a failover', { concurrency: true }, () => {
  for (const operatorApi of [true, false]) {
    test(`is disconnected until it is back, with the operator API ${operatorApi ? 'open' : 'closed'}`, async (t) => {
      const { cli, cluster } = await startWorld(t, { operatorApi });
      const [owner, late] = [cli.as('owner'), cli.as('late')];
      await owner.succeeds('accept a1 --name web -- sleep 600');
      await taskIs(cli, 'web', 'TASK_RUNNING');
      const revive = await dieInFailover(cluster, 'a1');

      assert.match((await taskIs(cli, 'web', 'TASK_UNREACHABLE')).message, /failed over/);
      for (const viewer of [cli, late]) {
        await agentIs(viewer, 'a1', 'disconnected');
        const [loss, ...others] = await viewer.json('losses');
        assert.deepEqual([loss.state, loss.agents[0].hostname, others], ['disconnected', 'a1', []]);
        assert.equal((await viewer.json('status')).agents_lost, 1);
        assert.deepEqual(await agentEvents(viewer), ['disconnected']);
      }
      assert.match((await late.succeeds('agent drain a1 --dry-run')).stdout, /may be incomplete.*lost touch with a1/);

      await revive();
      for (const viewer of [cli, late]) {
        await agentIs(viewer, 'a1', 'active');
        await taskIs(viewer, 'web', 'TASK_RUNNING');
        assert.equal((await viewer.json('losses'))[0].state, 'back');
      }
    });
  }

  test("is unreachable once the master gives up, and only then is a job's task replaced", async (t) => {
    const { cli, cluster } = await startWorld(t);
    await cli.succeeds('submit', [cli.file('job.json', { id: 'web', cmd: 'sleep 600', replaceAfterSeconds: 0 })]);
    const old = await cli.row('tasks', (task) => task.state === 'TASK_RUNNING');
    const revive = await dieInFailover(cluster, old.hostname);
    await cli.row('losses', (loss) => loss.state === 'disconnected');
    const [only, ...replacements] = await cli.json('tasks');
    assert.deepEqual([only.id, only.state, replacements], [old.id, 'TASK_UNREACHABLE', []]);

    await cluster.lose(old.hostname);
    await agentIs(cli, old.hostname, 'unreachable');
    await cli.row('tasks', (task) => task.hostname !== old.hostname && task.state === 'TASK_RUNNING');
    await cluster.restore(old.hostname);
    await revive();
    await cli.row('tasks --all', (task) => task.id === old.id && task.state === 'TASK_KILLED');
  });
});

test('a failover after which all agents come back raises no alarm', async (t) => {
  const { cli, cluster } = await startWorld(t);
  await cli.succeeds('accept a1 --name web -- sleep 600');
  const revive = await dieInFailover(cluster, 'a1');
  await agentIs(cli, 'a1', 'disconnected');
  await revive();
  await agentIs(cli, 'a1', 'active');
  assert.deepEqual([await cli.json('losses'), await agentEvents(cli)], [[], []]);
  assert.equal((await cli.json('tasks'))[0].state, 'TASK_RUNNING');
});

test('a drain of an agent that is away is not called done, and marking it gone ends its tasks', async (t) => {
  const world = await startWorld(t);
  const { cli, cluster } = world;
  await world.start();
  await cli.succeeds('accept a1 --name web -- sleep 600');
  const revive = await dieInFailover(cluster, 'a1');
  await agentIs(cli, 'a1', 'disconnected');
  const draining = cli.spawn('agent drain a1 --wait --yes');
  await waitFor('the drain', () => world.count('DRAIN_AGENT') > 0);
  await cli.succeeds('agent gone a1 --yes');
  const { code, stderr } = await draining.ended;
  assert.equal(code, 1);
  assert.match(stderr, /not seen to finish: a1 is gone/);
  assert.equal((await cli.json('tasks --all'))[0].state, 'TASK_GONE_BY_OPERATOR');
  await agentIs(cli, 'a1', 'gone');
  await revive();
});
