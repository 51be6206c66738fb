import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach, test } from 'node:test';
import { ensureLocalCluster, findLocalCluster, localFault, stopLocalCluster } from '../../src/rpc/local-cluster.js';
import { findProcess } from '../../src/system/process-table.js';
import { waitFor } from '../support/wait.js';
import { frameworkInfo, get, Scheduler } from './wire.js';

beforeEach(() => (process.env.MESOS_TS_HOME = mkdtempSync(join(tmpdir(), 'mesos-ts-test-'))));
afterEach(async () => {
  await stopLocalCluster();
  rmSync(process.env.MESOS_TS_HOME, { recursive: true, force: true });
});

/** A daemon that has left its session, and a task that has cleared its environment. Returns their pids. */
async function startElusive(cluster) {
  const scheduler = await Scheduler.subscribe(cluster);
  const daemon = `node -e 'const c = child_process.spawn("sleep", ["600"], { detached: true, stdio: "ignore" }); c.unref(); console.log(c.pid)'`;
  const { offer } = await scheduler.start(
    'elusive',
    `trap "" TERM; ${daemon}; exec env -i /bin/sh -c 'echo $$; exec /bin/sleep 600'`,
  );
  const pids = await waitFor('two pids', async () => /^(\d+)\n(\d+)\n/.exec(await scheduler.read(offer, 'elusive')));
  return pids.slice(1).map(Number);
}

const living = (pids) => pids.filter((pid) => findProcess(pid));

test('several callers at once get one cluster, whose credential is in a private file', async () => {
  assert.equal(await findLocalCluster(), undefined);
  const all = await Promise.all(Array.from({ length: 5 }, () => ensureLocalCluster()));
  assert.equal(new Set(all.map(({ pid }) => pid)).size, 1);
  const starters = () => execFileSync('pgrep', ['-f', process.env.MESOS_TS_HOME], { encoding: 'utf8' }).trim();
  await waitFor('the other processes to leave', () => starters() === String(all[0].pid));
  const { url, connection, agents } = await findLocalCluster();
  assert.deepEqual(
    agents.map(({ hostname, state }) => `${hostname} ${state}`),
    ['a1 active', 'a2 active', 'a3 active'],
  );
  assert.equal(statSync(connection.credential.file).mode & 0o777, 0o600);
  const { principal, secret } = JSON.parse(readFileSync(connection.credential.file));
  assert.equal((await get(`${url}/state`)).status, 401);
  assert.equal((await get(`${url}/state`, { Authorization: `Basic ${btoa(`${principal}:${secret}`)}` })).status, 200);
});

test('options that are bad, or that the running cluster does not meet, are refused', async () => {
  await assert.rejects(ensureLocalCluster({ agents: -1 }), { code: 'invalid' });
  await ensureLocalCluster({ agents: 1 });
  await assert.rejects(
    ensureLocalCluster({ agents: 2, auth: false }),
    /is already running, with 1 agent and with authentication/,
  );
});

test('faults are caused, and told in words', async () => {
  await assert.rejects(localFault('lose', 'a1'), /is not running/);
  await ensureLocalCluster();
  assert.match(await localFault('lose', 'a2'), /^Agent a2 is unreachable/);
  assert.equal((await findLocalCluster()).agents[1].state, 'unreachable');
  assert.equal(await localFault('restore', 'a2'), 'Agent a2 is back.');
  assert.equal(await localFault('restore', 'a2'), 'Agent a2 was not lost.');
  await assert.rejects(localFault('lose', 'a9'), { code: 'not_found', message: /It has a1, a2/ });
});

test('stopping leaves no process behind', async () => {
  const cluster = await ensureLocalCluster({ auth: false });
  const pids = await startElusive(cluster);
  assert.equal(await stopLocalCluster(), true);
  assert.deepEqual(living(pids), []);
  await waitFor('the cluster to end', () => !findProcess(cluster.pid));
  assert.equal(await stopLocalCluster(), false);
});

test('nor does stopping after the cluster was killed', async () => {
  const cluster = await ensureLocalCluster({ auth: false });
  const pids = await startElusive(cluster);
  process.kill(cluster.pid, 'SIGKILL');
  await waitFor('the cluster to end', () => !findProcess(cluster.pid));
  assert.deepEqual(living(pids), pids);
  await stopLocalCluster();
  assert.deepEqual(living(pids), []);
});

test('the cluster ends, with its tasks, when its folder is removed', async () => {
  const cluster = await ensureLocalCluster({ auth: false });
  const pids = await startElusive(cluster);
  rmSync(process.env.MESOS_TS_HOME, { recursive: true });
  await waitFor('everything to end', () => living([cluster.pid, ...pids]).length === 0);
});

test('the next cluster tells a framework of the last one that it was removed', async () => {
  const { id } = await Scheduler.subscribe(await ensureLocalCluster({ auth: false }));
  await stopLocalCluster();
  const { first } = await Scheduler.subscribe(await ensureLocalCluster({ auth: false }), frameworkInfo({ id }));
  assert.equal(first.error.message, 'Framework has been removed');
});
