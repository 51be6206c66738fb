import assert from 'node:assert/strict';
import { createServer } from 'node:http';
import { once } from 'node:events';
import { describe, test } from 'node:test';
import { SchedulerDriver } from '../../src/client/scheduler/driver.js';
import { startWorld } from '../daemon/world.js';
import { waitFor } from '../support/wait.js';

/** Asks again until the deciding reason is of that kind. */
async function because(cli, kind, ...args) {
  let answer;
  const isSo = async () => (answer = await cli.json('why', ...args)).reasons[0]?.kind === kind;
  await waitFor(`the reason ${kind}`, isSo, { interval: 200 }).catch((error) => {
    throw new Error(`${error.message}: ${JSON.stringify(answer)}`, { cause: error });
  });
  return answer;
}

const setQuota = ({ operator }, config) =>
  operator.call({ type: 'UPDATE_QUOTA', update_quota: { quota_configs: [config] } });

describe('why', { concurrency: 2 }, () => {
  test('a quota that holds a job back is named by why, jobs, a dry run and a run that gives up', async (t) => {
    const world = await startWorld(t);
    const { cli } = world;
    await setQuota(world, { role: 'batch', limits: { cpus: { value: 6 } } });
    await world.start('--role batch');
    const file = cli.file('train.json', { id: 'train', cmd: 'sleep 600', instances: 3, cpus: 3, mem: 64 });
    const planned = await cli.json('submit --dry-run', [file]);
    assert.equal(planned.tasks.length, 2);
    assert.equal(planned.unplaced[0].waiting_for, 'Role batch would have used 6 of its quota of 6 cpus.');
    assert.equal(planned.unplaced[0].reasons[0].kind, 'quota');

    await cli.succeeds('submit', [file]);
    await cli.row('jobs', ({ running, waiting_for }) => running === 2 && /used 6 of its quota/.test(waiting_for));
    const { reasons, ...answer } = await because(cli, 'quota', 'train --read-only');
    assert.deepEqual(answer, {
      subject: 'train',
      subject_kind: 'job',
      summary: 'train waits: 1 of 3 instances has no place (each needs 3 cpus, 64 MB mem).',
      agents: { total: 3, fitting: 1 },
      stderr: null,
      remedies: ['mesos-ts quota set batch cpus:9'],
      missing: [],
    });
    assert.deepEqual(Object.keys(reasons[1]), ['kind', 'message', 'agents']);
    assert.match(await cli.ok('why train'), /^ {4}2 {2}are too full {2}the most that is free is 1 cpu, on a\d$/m);
    assert.match(await cli.ok('why'), /1 job waiting\.\n {2}train waits\. Role batch has used 6/);
    await cli.fails(
      125,
      /Gave up on true: Role batch has used 6 of its quota of 6 cpus\.$/,
      'run --give-up 6s -- true',
    );

    await setQuota(world, { role: 'batch', limits: { cpus: { value: 9 } } });
    await cli.row('jobs', ({ running }) => running === 3);
    const runs = async () => (await cli.ok('why train')) === 'train runs: 3 instances running.';
    await waitFor('all three to run', runs, { interval: 200 });
  });

  test('a task that does not exist yet is asked about without a framework, and a hoarder is named', async (t) => {
    const world = await startWorld(t);
    const { cli } = world;
    assert.match(
      await cli.ok('why --cpus 2 --mem 1G'),
      /^A task of 2 cpus, 1 GB mem in the role \* could start: 3 of 3/,
    );
    assert.equal((await because(cli, 'size', '--cpus 8 --mem 16G')).reasons[0].agents, 3);
    await because(cli, 'constraint', '--constraint rack:IS:r9');
    await because(cli, 'ports', '--resources ports:[80-80]');
    assert.deepEqual(await world.frameworks(), []);

    const spark = new SchedulerDriver(world.cluster.connection, {
      framework: { name: 'spark', failover_timeout: 600 },
    });
    await spark.start();
    t.after(() => spark.abort());
    assert.match((await because(cli, 'offered', '--cpus 1')).reasons[0].message, /^3 agents are on offer to spark/);
    assert.deepEqual((await cli.json('why --cpus 1')).remedies, ['mesos-ts why spark']);
    assert.equal((await because(cli, 'offered', 'spark')).reasons[0].agents, 3);
    assert.match((await because(cli, 'offered', 'a1')).reasons[0].message, /on offer to spark/);
    await spark.abort();
    assert.match((await because(cli, 'disconnected', 'spark')).reasons[0].message, /away for 10m/);
    await world.rival();
    await because(cli, 'suppressed', 'rival');
    await because(cli, 'suppressed', 'a1');
  });

  test('reservations, drains and lost agents are named for a task, for the agent and for the cluster', async (t) => {
    const { cli, cluster } = await startWorld(t);
    assert.equal(await cli.ok('why'), 'Nothing needs attention.');
    await cli.succeeds('reserve a1 cpus:4 --role db');
    await because(cli, 'reserved', '--constraint hostname:IS:a1');
    assert.deepEqual((await cli.json('why --constraint hostname:IS:a1 --role db')).reasons, []);
    assert.match((await because(cli, 'reserved', 'a1')).reasons[0].message, /4 cpus are reserved for the role db/);

    await cli.succeeds('run -d --host a2 --name stubborn --grace 10m -c', ["trap '' TERM; echo ready; sleep 600"]);
    await waitFor('its trap', async () => (await cli.run('logs stubborn')).stdout.includes('ready'));
    await cli.succeeds('agent drain a2 --yes');
    assert.match((await because(cli, 'killing', 'a2')).reasons[0].message, /mesos-ts: 1 task \(stubborn\)/);

    await cli.succeeds('run -d --host a3 --name far -- sleep 600');
    await cluster.lose('a3');
    await because(cli, 'agent_lost', 'far');
    const { summary, reasons } = await because(cli, 'agent_state');
    assert.equal(summary, '1 agent lost, 1 agent draining.');
    assert.match(reasons[0].message, /^a3 was lost \d+s ago, with 1 task, and is unreachable\.$/);
  });

  test("a task that failed has its exit code and last words, also when it is another framework's", async (t) => {
    const { cli } = await startWorld(t);
    const cmd = "printf 'no such table \\007\\033[2J\\n' >&2; exit 3";
    const file = cli.file('etl.json', { id: 'etl', cmd, instances: 2, constraints: [['hostname', 'IS', 'a2']] });
    assert.equal((await cli.run('submit --wait', [file])).code, 1);
    const other = cli.as('watcher');
    const { summary, reasons, stderr } = await because(other, 'exit', 'etl-0 --read-only');
    assert.match(summary, /^etl-0 exited with code 3 on a2 \d+s ago\.$/);
    assert.match(reasons[1].message, /1 other task failed on a2 within two minutes of it: etl-1/);
    assert.match(stderr.lines.join(), /^no such table/);
    assert.match(await other.ok('why etl-0'), /^ {4}no such table \\x07$/m);
    assert.match(
      (await because(other, 'exit')).reasons[0].message,
      /^2 tasks of mesos-ts on a2: each exited with code 3/,
    );
    const job = await because(cli, 'exit', 'etl');
    assert.equal(job.summary, 'etl failed: 2 instances failed.');
    assert.deepEqual(job.remedies, ['mesos-ts retry etl']);
  });

  test('a task that is stuck in staging shows what the agent and the fetcher do', async (t) => {
    const { cli } = await startWorld(t);
    const silent = createServer(() => {}).listen(0, '127.0.0.1');
    await once(silent, 'listening');
    t.after(() => silent.close().closeAllConnections());
    const uri = `http://127.0.0.1:${silent.address().port}/model.bin`;
    const asked = once(silent, 'request');
    await cli.succeeds('submit', [cli.file('slow.json', { id: 'slow', cmd: 'true', fetch: [{ uri }] })]);
    await asked;
    const { reasons, stderr } = await because(cli, 'staging', 'slow-0');
    assert.match(reasons[0].message, /holds it as queued/);
    assert.match(stderr.lines.join('\n'), /model\.bin/);
    const job = await because(cli, 'staging', 'slow');
    assert.equal(job.summary, 'slow is starting: 1 instance starting.');
    assert.match(job.remedies[0], /^mesos-ts why slow-0\./);
  });

  test('a service in a crash loop is named as one, with its last words, by itself and for the cluster', async (t) => {
    const { cli } = await startWorld(t);
    await cli.succeeds('submit', [
      cli.file('web.json', { id: 'web', cmd: 'echo no config >&2; exit 7', restart: 'always' }),
    ]);
    const { summary, stderr } = await because(cli, 'crash_loop', 'web');
    assert.equal(summary, 'web is in a crash loop: 0 of 1 instance is up.');
    assert.deepEqual(stderr.lines, ['no config']);
    const all = await because(cli, 'crash_loop');
    assert.match(all.summary, /^1 service in trouble, \d+ tasks failed in the last hour\.$/);
    assert.match(all.reasons[0].message, /^web: 1 instance is in a crash loop, after \d+ restarts/);
  });

  test('where the operator API is closed, the older endpoints explain a wait, and what is missing is said', async (t) => {
    const { cli } = await startWorld(t, { operatorApi: false });
    await cli.succeeds('suppress');
    await cli.succeeds('submit', [cli.file('big.json', { id: 'big', cmd: 'true', cpus: 8 })]);
    assert.deepEqual((await because(cli, 'suppressed', 'big')).remedies, ['mesos-ts revive']);
    await cli.succeeds('revive');
    const { reasons, missing } = await because(cli, 'size', 'big');
    assert.match(reasons[0].message, /^3 agents are too small/);
    assert.match(missing[0], /operator API is closed/);
  });

  test('a job that gets no offer for no known reason still counts as waiting', async (t) => {
    const world = await startWorld(t);
    const { cli } = world;
    await world.start();
    // The call seems taken, but never reaches the master.
    world.gateway.judge = ({ type }) => (type === 'REVIVE' ? 202 : undefined);
    await cli.succeeds('submit', [cli.file('late.json', { id: 'late', cmd: 'true' })]);
    assert.equal((await because(cli, 'no_offer')).reasons[0].message, 'late waits. No offer has come for it.');
  });

  test('a name that means nothing, or one that comes with a size, is refused', async (t) => {
    const { cli } = await startWorld(t);
    await cli.fails(3, /There is no job, task, framework or agent 'nope'/, 'why nope');
    await cli.fails(2, /--cpus describes a task that does not exist yet/, 'why a1 --cpus 1');
    await cli.fails(2, /not valid RE2/, 'why --constraint rack:LIKE:(');
  });
});
