import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { hold } from '../support/cluster.js';
import { waitFor } from '../support/wait.js';
import { startWorld } from './world.js';

const hasPrlimit = spawnSync('prlimit', ['--version']).status === 0;
const limitFileSize = (pid, bytes) =>
  assert.equal(spawnSync('prlimit', [`--pid=${pid}`, `--fsize=${bytes}:unlimited`]).status, 0);

test('after a failover the daemon is back under its id, and learns what ended meanwhile', async (t) => {
  const { cli, cluster } = await startWorld(t);
  await cli.succeeds('accept a1 --name ends -c', [`until [ -e ${cli.home}/go ]; do sleep 0.05; done; exit 3`]);
  const { framework_id: id } = await cli.json('status');
  const waiting = cli.spawn('wait ends --json');
  const elect = hold((outage) => cluster.failover(outage));
  cli.file('go', '');
  await waitFor('the daemon to notice', async () => (await cli.json('status')).stale_since);
  await elect();
  assert.equal(JSON.parse((await waiting.ended).stdout).exit_code, 3);
  const { connected, framework_id } = await cli.json('status');
  assert.deepEqual([connected, framework_id], [true, id]);
});

test('an accept that is lost is reconciled, not sent again, and its instance runs once', async (t) => {
  const world = await startWorld(t);
  const { cli } = world;
  await world.start();
  world.onCall = (type) => type !== 'ACCEPT' || world.count('ACCEPT') > 1;
  await cli.succeeds('submit --wait', [cli.file('job.json', { id: 'once', cmd: `echo ran >> ${cli.home}/ledger` })]);
  assert.deepEqual((await cli.json('tasks --all')).map((task) => task.state).sort(), ['TASK_FINISHED']);
  assert.equal(world.count('ACCEPT'), 2);
  assert.equal(readFileSync(join(cli.home, 'ledger'), 'utf8'), 'ran\n');
});

test('a kill that is lost is sent again', async (t) => {
  const world = await startWorld(t);
  await world.start();
  await world.cli.succeeds('accept a1 --name web -- sleep 600');
  world.onCall = (type) => type !== 'KILL' || world.count('KILL') > 1;
  assert.equal((await world.cli.json('kill web')).tasks[0].state, 'TASK_KILLED');
  assert.ok(world.count('KILL') > 1);
});

test('a kill of an unreachable task is no success, outlasts the daemon, and takes effect on its return', async (t) => {
  const { cli, cluster, killDaemon } = await startWorld(t);
  await cli.succeeds('accept a1 --name web -- sleep 600');
  await cluster.lose('a1');
  await cli.fails(1, /unreachable.*kill is kept/, 'kill web');
  await killDaemon();
  await cli.row('tasks', (task) => task.kill_pending && task.state === 'TASK_UNREACHABLE');
  await cluster.restore('a1');
  await cli.row('tasks --all', (task) => task.state === 'TASK_KILLED');
});

test('a dead agent process shows as disconnected, with no offer held there', async (t) => {
  const { cli, cluster, start } = await startWorld(t);
  await start();
  const follower = cli.spawn('events --follow --json');
  const revive = hold((outage) => cluster.restart('a2', outage));
  await follower.prints(/"hostname":"a2","state":"disconnected"/);
  await revive();
  await follower.prints(/"hostname":"a2","state":"active"/);
  assert.doesNotMatch(follower.stdout, /agent_lost/);
});

test(
  'a full disk is an error, and nothing is acknowledged until it is stored',
  { skip: !hasPrlimit && 'it needs prlimit' },
  async (t) => {
    const world = await startWorld(t);
    const { cli } = world;
    await world.start();
    await cli.succeeds('accept a1 --name ends -c', [`until [ -e ${cli.home}/go ]; do sleep 0.05; done`]);
    await waitFor('both updates to be acknowledged', () => world.count('ACKNOWLEDGE') >= 2);
    const { pid } = await cli.json('status');

    limitFileSize(pid, statSync(join(world.folder(), 'journal.jsonl')).size + 10);
    const acknowledged = world.count('ACKNOWLEDGE');
    cli.file('go', '');
    await waitFor('the write to fail', async () => (await cli.json('status')).warning?.includes('the disk is full'));
    await cli.fails(1, /the disk is full/, 'accept a1 -- true');
    assert.deepEqual([world.count('ACKNOWLEDGE'), world.count('ACCEPT')], [acknowledged, 1]);

    limitFileSize(pid, 'unlimited');
    await waitFor('the acknowledgement', () => world.count('ACKNOWLEDGE') > acknowledged);
    await world.killDaemon();
    assert.deepEqual(
      (await cli.json('tasks --all')).map((task) => task.state),
      ['TASK_FINISHED'],
    );
  },
);

test('a saved framework that was removed is set aside, the user is told, and a new one starts', async (t) => {
  const world = await startWorld(t);
  const { cli } = world;
  await cli.succeeds('accept a1 -- sleep 600');
  const { framework_id: old } = await cli.json('status');
  await cli.succeeds('stop');
  await world.operator.call({ type: 'TEARDOWN', teardown: { framework_id: { value: old } } });

  assert.match((await cli.succeeds('start')).stderr, /has removed framework .* a new one starts/);
  assert.notEqual((await cli.json('status')).framework_id, old);
  assert.deepEqual(await cli.json('tasks'), []);
  const [aside] = readdirSync(world.folder()).filter((name) => name.startsWith('removed-'));
  assert.ok(readFileSync(join(world.folder(), aside), 'utf8').includes(old));
});

test('when another scheduler takes over we say so and stay out, even after a restart', async (t) => {
  const { cli, rival, killDaemon } = await startWorld(t);
  await cli.succeeds('accept a1 --name web -- sleep 600');
  const usurper = await rival({
    name: 'mesos-ts',
    id: { value: (await cli.json('status')).framework_id },
    failover_timeout: 600,
  });
  await waitFor('the eviction', async () => (await cli.json('status')).subscription === 'evicted');
  await killDaemon();
  await cli.fails(1, /Another scheduler took/, 'offers');
  await cli.fails(1, /still connected.*--force/, 'start');
  assert.ok(usurper.connected);

  await cli.succeeds('start --force');
  assert.match((await usurper.join()).error.message, /failed over/);
});

test('with the operator API closed, the rest works and says what is missing', async (t) => {
  const { cli, cluster } = await startWorld(t, { operatorApi: false });
  const { stdout, stderr } = await cli.succeeds('agents --json');
  assert.deepEqual(
    JSON.parse(stdout).map(({ hostname, resources }) => [hostname, resources.cpus]),
    [
      ['a1', 4],
      ['a2', 4],
      ['a3', 4],
    ],
  );
  assert.match(stderr, /operator API is closed/);
  assert.equal(await cli.ok('run --host a2 -- echo hello'), 'hello');
  assert.equal((await cli.json('offers')).length, 1);
  await cli.succeeds('accept a3 --name web -- sleep 600');
  await cli.row('tasks -A', (task) => task.name === 'web');
  await cluster.lose('a3');
  await cli.row('agents', (agent) => agent.hostname === 'a3' && agent.state === 'unreachable');
});

test('a task that the master has forgotten is no success to kill, and --force writes it off', async (t) => {
  const { cli, cluster } = await startWorld(t);
  await cli.succeeds('accept a1 --name web -- sleep 600');
  await cli.succeeds('stop');
  await cluster.shutDown('a1');
  await cli.row('tasks', (task) => task.state === 'TASK_UNKNOWN');
  await cli.fails(1, /'kill --force' writes it off/, 'kill web');
  await cli.succeeds('kill web --force --yes');
  assert.deepEqual(await cli.json('tasks'), []);
  assert.equal((await cli.json('stop')).framework_removed, true);
});

test('a launch that failed for a full disk never runs', { skip: !hasPrlimit && 'it needs prlimit' }, async (t) => {
  const { cli, start, folder } = await startWorld(t);
  await start();
  await cli.succeeds('offers');
  const { pid } = await cli.json('status');
  limitFileSize(pid, statSync(join(folder(), 'journal.jsonl')).size);
  await cli.fails(1, /the disk is full/, 'accept a1 -- true');
  limitFileSize(pid, 'unlimited');
  const { state, message } = await cli.row('tasks --all', (task) => task.ended);
  assert.deepEqual([state, message], ['TASK_KILLED', 'Killed before it was launched']);
});

test('an accept that the master took is not launched again when its answer is lost', async (t) => {
  const world = await startWorld(t);
  const { cli, gateway, proxy } = world;
  await world.start();
  const job = { id: 'once', instances: 3, cpus: 3, cmd: `echo $MESOS_TS_INDEX >> ${cli.home}/ledger` };
  gateway.judge = ({ type }) => {
    if (type === 'ACCEPT' && gateway.count('ACCEPT') === 0) proxy.cut();
  };
  await cli.succeeds('submit --wait', [cli.file('job.json', job)]);
  assert.deepEqual(readFileSync(join(cli.home, 'ledger'), 'utf8').trim().split('\n').sort(), ['0', '1', '2']);
});
