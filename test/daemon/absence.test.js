// What must still hold after the daemon has been away.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { isAlive, waitFor } from '../support/wait.js';
import { startWorld } from './world.js';

test('a job keeps its outcome when its empty framework is tidied away, and does not run again', async (t) => {
  const { cli, frameworks } = await startWorld(t);
  const file = cli.file('job.json', { id: 'nightly', cmd: 'true' });
  await cli.succeeds('submit --wait', [file]);
  await cli.succeeds('stop');
  assert.deepEqual(await frameworks(), []);
  assert.deepEqual(
    (await cli.json('jobs')).map(({ name, state }) => [name, state]),
    [['nightly', 'finished']],
  );
  assert.match((await cli.succeeds('submit --wait', [file])).stderr, /unchanged/);
  assert.equal((await cli.json('tasks --all')).length, 1);
});

test("run gives its task's own code if that ended while the daemon was stopped", async (t) => {
  const { cli, operator } = await startWorld(t);
  const running = cli.spawn('run -c', [`echo up; until [ -e ${cli.home}/go ]; do sleep 0.05; done; exit 3`]);
  await running.prints(/up/);
  await cli.succeeds('stop');
  cli.file('go', '');
  await waitFor('the task to end', async () =>
    JSON.stringify(await operator.getJson('/tasks')).includes('TASK_FAILED'),
  );
  await cli.succeeds('start');
  assert.equal((await running.ended).code, 3);
});

test('run ends when the master no longer knows its agent', async (t) => {
  const { cli, cluster } = await startWorld(t);
  const running = cli.spawn('run --host a1 -c', ['echo up; sleep 600']);
  await running.prints(/up/);
  await cli.succeeds('stop');
  await cluster.shutDown('a1');
  await cli.succeeds('start');
  await waitFor('run to end', () => running.child.exitCode !== null);
  assert.equal((await running.ended).code, 125);
});

test('a run whose time to give up passed while the daemon was stopped is not launched', async (t) => {
  const { cli } = await startWorld(t, { agents: 1 });
  await cli.succeeds('agent deactivate a1 --yes');
  const running = cli.spawn('run --give-up 5s -- true');
  const { pid } = await waitFor('it to be queued', async () => {
    const status = await cli.json('status');
    return status.queued === 1 && status;
  });
  const giveUpBy = Date.now() + 5000;
  await running.stop('SIGKILL');
  process.kill(pid, 'SIGKILL');
  await waitFor('its time to pass', () => !isAlive(pid) && Date.now() > giveUpBy);
  await cli.as('operator').succeeds('agent reactivate a1 --yes');
  await waitFor('it to leave the queue', async () => (await cli.json('status')).queued === 0);
  assert.deepEqual(await cli.json('tasks --all'), []);
});

test('a task put on an agent after its preemption was accepted outlasts a restart of the daemon', async (t) => {
  const { cli, killDaemon } = await startWorld(t);
  await cli.succeeds('accept a1 --name before -- sleep 600');
  await cli.succeeds('maintenance schedule a1 --in 1d --yes');
  await cli.row('preemptions', () => true);
  await cli.succeeds('preemptions accept a1');
  await cli.succeeds('wait before');
  await cli.succeeds('accept a1 --name after -- sleep 600');
  await killDaemon();
  await cli.row('preemptions', ({ task_names }) => task_names.includes('after'));
  assert.deepEqual(
    (await cli.json('tasks')).map(({ name, kill_pending }) => [name, kill_pending]),
    [['after', false]],
  );
});

test('the first listing after an absence is current, or says that it may not be', async (t) => {
  const { cli, operator } = await startWorld(t);
  await cli.succeeds('accept a1 -c', [`until [ -e ${cli.home}/go ]; do sleep 0.05; done`]);
  await cli.succeeds('stop');
  cli.file('go', '');
  await waitFor('the task to end', async () =>
    JSON.stringify(await operator.getJson('/tasks')).includes('TASK_FINISHED'),
  );
  assert.match((await cli.succeeds('tasks --read-only')).stderr, /out of date/);
  assert.deepEqual(await cli.json('tasks'), []);
});
