// Why tasks ended, and what jobs count.
import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { waitFor } from '../support/wait.js';
import { startWorld } from './world.js';

const SLEEPER = { cmd: 'exec sleep 600', cpus: 0.1, mem: 32 };

describe('causes and counts', { concurrency: 2 }, () => {
  test('each way to end a task gives its cause, in rows, events and pipes, also after a restart', async (t) => {
    const { cli, killDaemon } = await startWorld(t, { agents: 1 });
    const submit = (jobs, ...more) => cli.succeeds('submit', [cli.file('jobs.json', jobs)], ...more);
    const running = (number) =>
      waitFor('them to run', async () => (await cli.json('status')).tasks.TASK_RUNNING === number);
    await submit(['killed', 'cancelled', 'scaled_down', 'replaced', 'drained'].map((id) => ({ id, ...SLEEPER })));
    await running(5);
    await cli.succeeds('kill killed-0');
    await cli.succeeds('cancel cancelled');
    await cli.succeeds('scale scaled_down 0');
    await submit([{ id: 'replaced', cmd: 'exit 3', retries: 1 }], '--replace');
    await cli.row('jobs', (job) => job.name === 'replaced' && job.ended);
    await cli.succeeds('agent drain a1 --wait --yes');

    const expected = [
      'cancelled-0 1 cancelled',
      'drained-0 1 drained',
      'killed-0 1 killed',
      'replaced-0 1 null',
      'replaced-0 1 replaced',
      'replaced-0 2 null',
      'scaled_down-0 1 scaled_down',
    ];
    const ends = (rows) =>
      rows.flatMap(({ ended, name, attempt, cause }) => (ended ? `${name} ${attempt} ${cause}` : [])).sort();
    await cli.succeeds('wait drained-0');
    assert.deepEqual(ends(await cli.jsonLines('events -A')), expected);
    await killDaemon();
    assert.deepEqual(ends(await cli.json('tasks --all')), expected);
    assert.deepEqual(ends(await cli.jsonLines('events')), expected);
    assert.deepEqual((await cli.ok('tasks --filter cause:scaled_down')).split('\t').slice(10, 12), [
      'scaled_down',
      '1',
    ]);
    assert.match((await cli.json('jobs --filter killed'))[0].failure, /^killed-0 was killed on request/);
  });

  test("a job's failure says how often the health check failed", async (t) => {
    const { cli } = await startWorld(t, { agents: 1 });
    const healthCheck = { protocol: 'COMMAND', command: 'exit 1', gracePeriodSeconds: 0, intervalSeconds: 0.2 };
    const job = { id: 'sickly', ...SLEEPER, healthCheck: { ...healthCheck, maxConsecutiveFailures: 2 } };
    await cli.fails(1, /sickly-0 failed its health check twice/, 'submit --wait', [cli.file('job.json', job)]);
    assert.equal((await cli.json('tasks --all'))[0].cause, 'health_check');
  });

  test('an unreachable task is neither running nor healthy', async (t) => {
    const { cli, cluster } = await startWorld(t, { agents: 2 });
    const healthCheck = { protocol: 'COMMAND', command: 'true', intervalSeconds: 0.2 };
    const job = { id: 'web', ...SLEEPER, instances: 2, constraints: [['hostname', 'UNIQUE']], healthCheck };
    await cli.succeeds('submit', [cli.file('job.json', job)]);
    await cli.row('tasks', (task) => task.hostname === 'a1' && task.healthy);
    await cluster.lose('a1');
    assert.equal((await cli.row('tasks', (task) => task.state === 'TASK_UNREACHABLE')).healthy, null);
    const [{ running, unreachable }] = await cli.json('jobs');
    assert.deepEqual({ running, unreachable }, { running: 1, unreachable: 1 });
    assert.deepEqual((await cli.ok('jobs')).split('\t').slice(9, 10), ['1']);
    await cli.succeeds('agent gone a1 --yes');
    assert.equal((await cli.row('tasks --all', (task) => task.ended)).cause, 'agent_lost');
  });

  test('at 80 columns, lists keep what went wrong', async (t) => {
    const { cli } = await startWorld(t, { agents: 1 });
    const jobs = [
      { id: 'nightly-report-for-finance', cmd: 'exit 3' },
      { id: 'too-large', cmd: 'true', cpus: 1000 },
    ];
    await cli.succeeds('submit', [cli.file('jobs.json', jobs)]);
    await cli.row('jobs', (job) => job.state === 'failed');
    for (const [list, shown] of [
      ['jobs', /FINISHED +FAILED +WHY/],
      ['tasks --all', /exited with/],
    ]) {
      const terminal = cli.terminal(list, { columns: 80, rows: 24 });
      await terminal.sees(shown);
      await terminal.close();
    }
  });

  test('a submit or scale past two million unfinished instances is refused, and nothing is stored', async (t) => {
    const { cli } = await startWorld(t, { agents: 1 });
    const jobs = (number, instances) =>
      Array.from({ length: number }, (_, index) => ({ id: `j${index}`, cmd: 'true', cpus: 1000, instances }));
    await cli.fails(2, /2,000,000,000 unfinished.*2,000,000/, 'submit', [cli.file('huge.json', jobs(20_000, 100_000))]);
    assert.deepEqual(await cli.json('jobs'), []);
    await cli.succeeds('submit', [cli.file('most.json', jobs(25, 80_000))]);
    await cli.fails(2, /2,000,001 unfinished/, 'scale j0 80001');
    await cli.succeeds('scale j1 79999');
    await cli.succeeds('scale j0 80001');
    assert.equal((await cli.json('status')).queued, 2_000_000);
  });

  test('a task that ends with its framework lets go of whoever waits for its reply', async (t) => {
    const { cli } = await startWorld(t, { agents: 1 });
    await cli.succeeds('accept a1 -i --name mute -c', ['cat >/dev/null']);
    const asking = cli.spawn('message mute hello --reply --timeout 10m');
    await waitFor('it to be sent', async () => (await cli.jsonLines('events --type message')).length > 0);
    await cli.succeeds('teardown --yes');
    assert.match((await asking.ended).stderr, /mute ended \(killed\) before it answered/);
  });
});
