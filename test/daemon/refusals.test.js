// Calls that a gateway or the master refuses.
import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { describe, test } from 'node:test';
import { waitFor } from '../support/wait.js';
import { startWorld } from './world.js';

const SMALL = { cpus: 0.01, mem: 32 };

const refusing = (type, status) => (call) => call.type === type && status;

// They mostly wait out backoffs.
describe('refused calls', { concurrency: 4 }, () => {
  for (const status of [403, 429, 502]) {
    test(`an accept that is refused with ${status} is told everywhere, and tried again with backoff and no trail`, async (t) => {
      const { cli, gateway } = await startWorld(t, { agents: 1 });
      gateway.judge = refusing('ACCEPT', status);
      await cli.succeeds('submit', [cli.file('job.json', { id: 'web', instances: 5, ...SMALL, cmd: 'true' })]);
      const refusal = new RegExp(`refused ACCEPT \\(HTTP ${status}\\): ${status} [A-Z]`);
      await cli.row('jobs', (job) => refusal.test(job.waiting_for));
      assert.match((await cli.json('status')).warning, refusal);
      await waitFor('a third try', () => gateway.count('ACCEPT') >= 3);
      const times = gateway.calls.filter(({ type }) => type === 'ACCEPT').map(({ at }) => at);
      assert.ok(times[1] - times[0] >= 450 && times[2] - times[1] >= 950, 'each try waits for its backoff');

      gateway.judge = () => undefined;
      await cli.row('jobs', (job) => job.state === 'finished');
      const tasks = await cli.json('tasks --all');
      assert.deepEqual(
        tasks.map(({ state, attempt }) => [state, attempt]),
        Array.from({ length: 5 }, () => ['TASK_FINISHED', 1]),
      );
      const errors = (await cli.jsonLines('events')).filter(({ type }) => type === 'error');
      assert.equal(errors.length, 1);
      assert.match(errors[0].message, refusal);
      assert.equal(gateway.count('SUBSCRIBE'), 1);
      assert.equal((await cli.json('status')).warning, null);
    });
  }

  test('an accept that the master took behind a 502 is not launched twice', async (t) => {
    const { cli, gateway } = await startWorld(t, { agents: 1 });
    gateway.judge = refusing('ACCEPT', { status: 502, passOn: true });
    assert.equal(await cli.ok('run -- echo once'), 'once');
    assert.equal(gateway.count('ACCEPT'), 1);
  });

  test('a 413 splits the accept and the size is remembered, while a task that is too large alone fails', async (t) => {
    const { cli, gateway } = await startWorld(t, { agents: 1 });
    gateway.judge = ({ bytes }) => bytes > 20_000 && 413;
    const job = (id, instances, size) => ({ id, instances, ...SMALL, cmd: 'true', env: { PAD: 'x'.repeat(size) } });
    const tooLarge = () => gateway.calls.filter(({ status }) => status === 413).length;
    await cli.succeeds('submit --wait', [cli.file('a.json', job('first', 12, 4000))]);
    assert.equal(tooLarge(), 2);
    await cli.succeeds('submit --wait', [cli.file('b.json', job('second', 8, 4000))]);
    assert.equal(tooLarge(), 2);
    assert.equal((await cli.json('tasks --all')).length, 20);

    await cli.run('submit --wait', [cli.file('c.json', [job('huge', 1, 30_000), job('beside', 2, 10)])]);
    const jobs = Object.fromEntries((await cli.json('jobs')).map((row) => [row.name, row]));
    assert.match(jobs.huge.failure, /too large to launch even alone.*HTTP 413/);
    assert.equal(jobs.beside.state, 'finished');
    assert.equal(gateway.count('SUBSCRIBE'), 1);
  });

  test('run and accept say that their launch is refused', async (t) => {
    const { cli, gateway } = await startWorld(t, { agents: 1 });
    gateway.judge = refusing('ACCEPT', 403);
    const ran = await cli.run('run --give-up 2s -- true');
    assert.notEqual(ran.code, 0);
    assert.match(ran.stderr, /Trying again[^]*Gave up on true: .*refused ACCEPT \(HTTP 403\)/);
    await cli.fails(1, /refused ACCEPT \(HTTP 403\).*Nothing was launched/, 'accept a1 -- true');
    assert.deepEqual(await cli.json('tasks --all'), []);
    assert.equal((await cli.json('status')).queued, 0);
  });

  test('run --host works while its offer constraint is refused', async (t) => {
    const { cli, gateway } = await startWorld(t);
    gateway.judge = refusing('UPDATE_FRAMEWORK', 403);
    assert.equal(await cli.ok('run --host a2 -c', ['echo $HOST']), 'a2');
    assert.match((await cli.json('status')).warning, /refused UPDATE_FRAMEWORK \(HTTP 403\)/);
  });

  test('a job that gets no offers because REVIVE is refused says so', async (t) => {
    const { cli, gateway } = await startWorld(t, { agents: 1 });
    gateway.judge = refusing('REVIVE', 429);
    await cli.succeeds('submit', [cli.file('job.json', { id: 'web', cmd: 'true' })]);
    await cli.row('jobs', (job) => /refused REVIVE \(HTTP 429\)/.test(job.waiting_for));
    gateway.judge = () => undefined;
    await cli.row('jobs', (job) => job.state === 'finished');
  });

  test('a decline that names too many offers is sent in parts', async (t) => {
    const { cli, gateway, heldOffers } = await startWorld(t, { agents: 8 });
    await waitFor('eight offers', async () => (await cli.json('offers')).length === 8);
    gateway.judge = ({ type, bytes }) => type === 'DECLINE' && bytes > 200 && 413;
    await cli.succeeds('decline --all --yes');
    await waitFor('the master to have them back', async () => (await heldOffers()).length === 0);
    assert.ok(gateway.calls.some(({ status }) => status === 413));
  });

  test('a message whose chunks are too large fails at once, and names the way out', async (t) => {
    const { cli, gateway } = await startWorld(t, { agents: 1 });
    await cli.succeeds('accept a1 -i --name sink -c', ['cat >/dev/null']);
    gateway.judge = ({ bytes }) => bytes > 50_000 && 413;
    const file = cli.file('data', Buffer.alloc(100_000));
    await cli.fails(1, /HTTP 413.*--chunk-size/, 'message sink --as data --file', [file]);
    await cli.succeeds('message sink --as data --chunk-size 16K --file', [file]);
  });

  test("one job's missing upload spares the other jobs of the accept", async (t) => {
    const { cli } = await startWorld(t, { agents: 1 });
    await cli.succeeds('suppress');
    const upload = cli.file('tool.sh', 'true');
    const jobs = [
      { id: 'needs', cmd: 'true', upload: [upload] },
      { id: 'plain', cmd: 'true' },
    ];
    await cli.succeeds('submit', [cli.file('jobs.json', jobs)]);
    rmSync(upload);
    await cli.succeeds('revive');
    assert.match(
      (await cli.row('jobs', (job) => job.name === 'needs' && job.ended)).failure,
      /Cannot upload .*tool.sh/,
    );
    assert.equal((await cli.row('jobs', (job) => job.name === 'plain' && job.ended)).state, 'finished');
  });

  test('a kill that is refused fails its command, is kept, and takes effect once it is let through', async (t) => {
    const { cli, gateway } = await startWorld(t, { agents: 1 });
    await cli.succeeds('accept a1 --name web -- sleep 600');
    gateway.judge = refusing('KILL', 403);
    await cli.fails(1, /refused KILL \(HTTP 403\): 403 Forbidden\. The kill is kept/, 'kill web');
    assert.equal(gateway.count('KILL'), 4);
    assert.equal((await cli.json('tasks'))[0].kill_pending, true);
    gateway.judge = () => undefined;
    await cli.succeeds('kill web');
  });

  test('decline, reconcile, revive and message do not exit 0 while their calls are refused', async (t) => {
    const { cli, gateway } = await startWorld(t, { agents: 2 });
    await cli.succeeds('accept a1 -i --name echo -- cat');
    await waitFor('an offer', async () => (await cli.json('offers')).length > 0);
    gateway.judge = ({ type }) => ['DECLINE', 'RECONCILE', 'REVIVE', 'MESSAGE'].includes(type) && 429;
    const refused = (type, line) => cli.fails(1, new RegExp(`refused ${type} \\(HTTP 429\\)`), line);
    await Promise.all([
      refused('DECLINE', 'decline --all --yes'),
      refused('RECONCILE', 'reconcile'),
      refused('REVIVE', 'revive'),
      refused('MESSAGE', 'message echo hello'),
    ]);
  });
});
