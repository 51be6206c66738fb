import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { promisify } from 'node:util';
import { Link } from '../../src/rpc/link.js';
import { connectToOwner } from '../../src/system/instance-lock.js';
import { BIN } from '../support/cli.js';
import { isAlive, waitFor } from '../support/wait.js';
import { startWorld } from './world.js';

const logs = (daemon, pattern) => waitFor(`the log to show ${pattern}`, () => pattern.test(daemon.stderr));

async function inForeground(cli, flags = []) {
  const daemon = cli.spawn('start --foreground', flags);
  await logs(daemon, /Z connected to \S+ as framework/);
  return daemon;
}

test('it is the daemon itself, logs what matters, never idles out, and ends well on SIGTERM', async (t) => {
  const world = await startWorld(t);
  const cli = world.cli.with({ MESOS_TS_IDLE_TIMEOUT: '1ms' });
  const daemon = await inForeground(cli, '--update --role batch');
  const status = await cli.json('status');
  assert.deepEqual([status.pid, status.roles], [daemon.child.pid, ['batch']]);
  await cli.run('run --name broken -- false');
  await cli.succeeds('accept a1 --name web -- sleep 600');
  await world.cluster.lose('a3');
  await logs(daemon, /agent a3 lost/);

  const { code, stdout, stderr } = await daemon.stop();
  assert.deepEqual([code, stdout], [0, '']);
  assert.match(stderr, /broken failed on a\d.*status 1\n[^]*stopped, and left 1 task running\n$/);
  assert.doesNotMatch(stderr, /offer|web/);
  assert.equal(await connectToOwner(world.folder()), undefined);

  const next = await inForeground(cli);
  assert.equal((await cli.json('status')).tasks.TASK_RUNNING, 1);
  await cli.succeeds('stop');
  assert.equal((await next.ended).code, 0);
});

test('it takes over from a daemon in the background, with its clients, and refuses a second in the foreground', async (t) => {
  const { cli } = await startWorld(t);
  await cli.succeeds('accept a1 --name web -- sleep 600');
  const before = await cli.json('status');
  const follower = cli.spawn('events --follow');
  await follower.prints(/web running/);
  await cli.fails(2, /--update/, 'start --foreground --role other');
  await cli.fails(1, /read-only/, 'start --foreground --read-only');
  assert.equal((await cli.json('status')).pid, before.pid);

  const daemon = await inForeground(cli);
  assert.match(daemon.stderr, new RegExp(`taking over .* process ${before.pid}`));
  await waitFor('the old daemon to end', () => !isAlive(before.pid));
  const after = await cli.json('status');
  assert.deepEqual([after.pid, after.framework_id, after.tasks], [daemon.child.pid, before.framework_id, before.tasks]);
  await follower.prints(/web running[^]*connected to/);
  await cli.fails(1, new RegExp(`already runs in the foreground, as process ${after.pid}`), 'start --foreground');
});

test('it does not take over where the gap would cost the tasks', async (t) => {
  const { cli } = await startWorld(t);
  await cli.succeeds('start --failover-timeout 0');
  await cli.succeeds('accept a1 --name web -- sleep 600');
  await cli.fails(1, /failover timeout is so short/, 'start --foreground');
  assert.deepEqual((await cli.json('status')).tasks, { TASK_RUNNING: 1 });
});

test('a command of another build does not replace it', async (t) => {
  const world = await startWorld(t);
  const { cli } = world;
  const daemon = await inForeground(cli);
  const build = readFileSync(join(BIN, '../../dist/build-id'), 'utf8').trim();
  const copy = join(cli.home, 'upgraded');
  for (const part of ['bin', 'dist']) cpSync(join(BIN, '../..', part), join(copy, part), { recursive: true });
  for (const name of readdirSync(join(copy, 'dist')).filter((each) => each.endsWith('.cjs'))) {
    const path = join(copy, 'dist', name);
    writeFileSync(path, readFileSync(path, 'utf8').replaceAll(build, 'another'));
  }
  const upgraded = promisify(execFile)(process.execPath, [join(copy, 'bin/mesos-ts.js'), 'status'], { env: cli.env });
  await assert.rejects(upgraded, /another build.*in the foreground/);
  // The first release does not know of the foreground, and simply asks.
  const link = new Link(await connectToOwner(world.folder()));
  await assert.rejects(link.request('handOver', null), /in the foreground/);
  link.close();
  assert.equal((await cli.json('status')).pid, daemon.child.pid);
});

test('it rides out a failover, and fails when it is evicted or cannot subscribe', async (t) => {
  const { cli, cluster } = await startWorld(t);
  const daemon = await inForeground(cli);
  await cluster.failover({ until: logs(daemon, /disconnected/) });
  await logs(daemon, /disconnected[^]*connected to/);

  const { framework_id } = await cli.json('status');
  await cli.as('rival').succeeds('start --force --yes --framework-id', framework_id);
  const { code, stderr } = await daemon.ended;
  assert.equal(code, 1);
  assert.match(stderr, /mesos-ts: Another scheduler took the framework over.*\n$/);
  await cli.fails(1, /still connected/, 'start --foreground');
  await cli.fails(1, /refused the framework/, '-F other start --foreground --role ..');
});

test('under another spelling of the address, it becomes the daemon of the same framework', async (t) => {
  const { cli, cluster } = await startWorld(t);
  await cli.succeeds('accept a1 --name web -- sleep 600');
  const { framework_id } = await cli.json('status');
  const daemon = await inForeground(cli, ['--master', cluster.url.replace('127.0.0.1', 'localhost')]);
  const status = await cli.json('status');
  assert.deepEqual([status.pid, status.framework_id], [daemon.child.pid, framework_id]);
});
