import assert from 'node:assert/strict';
import { once } from 'node:events';
import { cpSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { execFile } from 'node:child_process';
import { connect } from 'node:net';
import { join } from 'node:path';
import { test } from 'node:test';
import { promisify } from 'node:util';
import { Link } from '../../src/rpc/link.js';
import { connectToOwner } from '../../src/system/instance-lock.js';
import { BIN } from '../support/cli.js';
import { isAlive, waitFor } from '../support/wait.js';
import { startWorld } from './world.js';

const BUILD = readFileSync(join(BIN, '../../dist/build-id'), 'utf8');

test('garbage on the socket ends that connection, never the daemon', async (t) => {
  const { cli, folder } = await startWorld(t);
  const { pid } = await cli.json('status');
  for (const garbage of ['not json\n', 'null\n', '{"id":"x"}\n', '{"id":1}\n', '\xff\0\n', 'x'.repeat(40 * 2 ** 20)]) {
    const socket = await connectToOwner(folder());
    await new Promise((resolve) => socket.on('close', resolve).resume().write(garbage));
  }
  const link = new Link(await connectToOwner(folder()));
  await assert.rejects(link.request('status', {}), /hello first/);
  await assert.rejects(link.request('hello', null));
  link.close();
  assert.equal((await cli.json('status')).pid, pid);
});

async function greeted(t, { folder, proxy }, readOnly) {
  const link = new Link(await connectToOwner(folder()));
  t.after(() => link.close());
  await link.request('hello', {
    build: BUILD,
    target: { cluster: proxy.address, framework: 'mesos-ts', connection: { master: proxy.address }, readOnly },
  });
  return link;
}

test('maintenance that is scheduled for several agents at once keeps every window', async (t) => {
  const world = await startWorld(t);
  await world.cli.succeeds('status');
  const link = await greeted(t, world, false);
  const schedule = (agent) => ({ operation: 'schedule', agents: [agent], inMs: 3_600_000 });
  await Promise.all(
    ['a1', 'a2', 'a3'].map((agent) =>
      link.request('act', { name: 'maintenance', input: schedule(agent), confirmed: true }),
    ),
  );
  assert.equal((await world.cli.json('maintenance list')).length, 3);
});

test('the daemon itself refuses a read-only client, and a dangerous action that was not confirmed', async (t) => {
  const world = await startWorld(t);
  const { cli, frameworks } = world;
  await cli.succeeds('status');
  const drain = { name: 'agent', input: { operation: 'drain', agents: ['a1'] } };
  const reader = await greeted(t, world, true);
  for (const action of [
    { ...drain, confirmed: true },
    { name: 'offers', input: {} },
    { name: 'call', input: { api: 'operator', json: '{"type":"TEARDOWN"}' }, confirmed: true },
  ]) {
    await assert.rejects(reader.request('act', action), /read-only/);
  }
  await assert.rejects((await greeted(t, world, false)).request('act', drain), /needs a confirmation/);
  assert.deepEqual(await frameworks(), []);
});

test('a client that has stopped reading holds nothing up', async (t) => {
  const { cli } = await startWorld(t);
  await cli.succeeds('start');
  const follower = cli.spawn('events --follow --json');
  await follower.prints(/connected/);
  follower.child.kill('SIGSTOP');
  await cli.succeeds('submit --wait', [
    cli.file('job.json', { id: 'flood', instances: 8, interactive: true, cmd: 'seq 5000' }),
  ]);
  assert.match(await cli.ok('events --type error'), /flood-\d sends a flood of messages/);
  follower.child.kill('SIGCONT');
  await follower.prints(/events went by before they could be read[^]*TASK_FINISHED/);
});

test('two spellings of one cluster share one daemon and one framework', async (t) => {
  const { cli, cluster, frameworks } = await startWorld(t);
  await cli.succeeds('accept a1 --name web -- sleep 600');
  const direct = cli.with({ MESOS_MASTER: cluster.url });
  assert.deepEqual(
    (await direct.json('tasks')).map((task) => task.name),
    ['web'],
  );
  assert.equal((await direct.json('status')).pid, (await cli.json('status')).pid);
  await direct.succeeds('start');
  assert.equal((await frameworks()).length, 1);
});

test('a command of another build replaces the daemon, and the tasks run on', async (t) => {
  const { cli } = await startWorld(t);
  await cli.succeeds('accept a1 --name web -- sleep 600');
  const before = await cli.json('status');
  const copy = join(cli.home, 'upgraded');
  for (const part of ['bin', 'dist']) cpSync(join(BIN, '../..', part), join(copy, part), { recursive: true });
  for (const file of readdirSync(join(copy, 'dist')).filter((name) => name.endsWith('.cjs'))) {
    writeFileSync(
      join(copy, 'dist', file),
      readFileSync(join(copy, 'dist', file), 'utf8').replaceAll(BUILD, 'another'),
    );
  }
  const upgraded = (...words) =>
    promisify(execFile)(process.execPath, [join(copy, 'bin/mesos-ts.js'), ...words], { env: cli.env });
  // A read-only command would not subscribe again.
  await assert.rejects(upgraded('status', '--read-only'), /another build.*--read-only/);
  assert.equal((await cli.json('status')).pid, before.pid);
  const { stdout } = await upgraded('status', '--json');
  const after = JSON.parse(stdout);
  assert.notEqual(after.pid, before.pid);
  assert.deepEqual([after.framework_id, after.tasks], [before.framework_id, { TASK_RUNNING: 1 }]);
});

test('an idle daemon ends and removes its empty framework, but not while a task lives', async (t) => {
  const world = await startWorld(t);
  const cli = world.cli.with({ MESOS_TS_IDLE_TIMEOUT: '500ms' });
  const socket = async () => (await connectToOwner(world.folder()))?.destroy();
  await cli.succeeds('accept a1 --name brief -- sleep 3');
  const { pid } = await cli.json('status');
  await waitFor('the daemon to end', () => !isAlive(pid));
  assert.deepEqual([await world.frameworks(), await socket()], [[], undefined]);
  assert.deepEqual(
    (await cli.json('tasks --all')).map((task) => task.state),
    ['TASK_FINISHED'],
  );
});

test('a command that comes while an idle daemon removes its framework gets a new one', async (t) => {
  const world = await startWorld(t);
  const cli = world.cli.with({ MESOS_TS_IDLE_TIMEOUT: '500ms' });
  let release;
  world.onCall = (type) => {
    if (type === 'TEARDOWN' && !release) world.proxy.stall(new Promise((resolve) => (release = resolve)));
  };
  await cli.succeeds('reconcile --content-type json');
  const old = (await world.frameworks())[0].framework_info.id.value;
  await waitFor('the removal to begin', () => release);
  const started = greeted(t, world, false).then((link) => link.request('act', { name: 'start', input: {} }));
  setTimeout(() => release(), 500);
  assert.notEqual((await started).framework_id, old);
});

test("state is the user's alone, and holds no secret but in the file for the connection", async (t) => {
  const { cli, folder, cluster } = await startWorld(t, { auth: true });
  const { principal, secret } = cluster.connection.credential;
  await cli.succeeds('start --credential', [
    cli.file('credential', `${principal} ${secret}`),
    '--header',
    'X-Token: hush-hush',
  ]);
  const outputs = [await cli.ok('run -i -- echo hi'), await cli.ok('status --json'), await cli.ok('events --json')];
  const { pid } = await cli.json('status');
  outputs.push((await promisify(execFile)('ps', ['-o', 'args=', '-p', String(pid)])).stdout);
  const basic = Buffer.from(`${principal}:${secret}`).toString('base64');
  for (const path of [folder(), ...readdirSync(folder()).map((name) => join(folder(), name))]) {
    assert.equal(statSync(path).mode & 0o077, 0, path);
    const text = statSync(path).isFile() ? readFileSync(path, 'utf8') : '';
    outputs.push(path.endsWith('connection.json') ? text.replace('hush-hush', '') : text);
  }
  for (const hidden of [secret, basic, 'hush-hush']) assert.ok(!outputs.join().includes(hidden));
});

test('files are served under an unguessable path, and only while a launch needs them', async (t) => {
  const { cli, operator } = await startWorld(t);
  await cli.succeeds('accept a1 -i -- cat');
  const [{ executor_info: executor }] = (await operator.call({ type: 'GET_EXECUTORS' })).get_executors.executors;
  const url = new URL(executor.command.uris[0].value);
  assert.match(url.href, /^http:\/\/127\.0\.0\.1:\d+\/[\da-f]{32}\//);
  const [error] = await once(connect(Number(url.port), url.hostname), 'error');
  assert.equal(error.code, 'ECONNREFUSED');
});

test('a daemon that was started by name does not idle out', async (t) => {
  const world = await startWorld(t);
  const cli = world.cli.with({ MESOS_TS_IDLE_TIMEOUT: '200ms' });
  await cli.succeeds('start');
  const { pid } = await cli.json('status');
  const { pid: onDemand } = await cli.as('other').json('status');
  await waitFor('the daemon that started later, on demand, to end', () => !isAlive(onDemand));
  assert.ok(isAlive(pid));
});
