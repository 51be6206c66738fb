import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { after, test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { findProcess } from '../../src/system/process-table.js';
import { testCluster } from '../support/cluster.js';
import { waitFor } from '../support/wait.js';
import {
  amount,
  askAgent,
  askMaster,
  callOf,
  echo,
  frameworkInfo,
  gist,
  id,
  scalar,
  Scheduler,
  small,
  taskInfo,
  underEcho,
} from './wire.js';

process.env.A_SECRET_OF_OURS = 'hidden';
const cluster = await testCluster({
  auth: false,
  agents: 1,
  revocable: 'cpus:2',
  resources: 'cpus:8;mem:65536;disk:1024',
});
const scheduler = await Scheduler.subscribe(cluster, frameworkInfo({ capabilities: ['REVOCABLE_RESOURCES'] }));

const folder = mkdtempSync(join(tmpdir(), 'mesos-ts-test-'));
writeFileSync(join(folder, 'packed.txt'), 'from a tar\n');
execFileSync('tar', ['-czf', 'a.tar.gz', 'packed.txt'], { cwd: folder });
const files = {
  '/a.tar.gz': readFileSync(join(folder, 'a.tar.gz')),
  '/b.txt.gz': gzipSync('from a gz\n'),
  '/tool': '#!/bin/sh\necho tool\n',
};
const server = createServer(({ url }, response) => {
  if (url === '/moved') response.writeHead(302, { Location: '/tool' }).end();
  else if (url !== '/stalls') response.writeHead(files[url] ? 200 : 404).end(files[url]);
});
await once(server.listen(0, '127.0.0.1'), 'listening');
const { port } = server.address();
after(() => {
  server.close().closeAllConnections();
  rmSync(folder, { recursive: true });
});

const uri = (path, more) => ({ value: `http://127.0.0.1:${port}${path}`, ...more });

async function run(name, value, more) {
  const offer = await scheduler.launch([[name, value, more]]);
  const status = await scheduler.update(name);
  return { status, read: (file) => scheduler.read(offer, name, file) };
}

test('a task has its own variables, our Node and its sandbox, and nothing of our environment', async () => {
  const environment = { variables: [{ name: 'GREETING', value: 'héllo' }] };
  const { read } = await run('env', '', { command: { value: 'env', environment } });
  const env = Object.fromEntries((await read()).split('\n').map((line) => line.split('=')));
  assert.equal(env.GREETING, 'héllo');
  assert.equal(env.PATH.split(':')[0], dirname(process.execPath));
  assert.equal(env.MESOS_SANDBOX, env.PWD);
  assert.deepEqual([env.A_SECRET_OF_OURS, env.HOME], [undefined, undefined]);
});

test('a program that is missing fails its task, and stderr says why', async () => {
  const { status, read } = await run('missing', '', { command: { shell: false, value: '/no/such' } });
  assert.equal(status.message, 'Command exited with status 1');
  assert.equal(await read('stderr'), "Failed to execute '/no/such': No such file or directory\n");
});

test('what a task leaves running ends with it', async () => {
  const { read } = await run('parent', 'sleep 600 & echo $!');
  const pid = Number(await read());
  assert.ok(pid > 0);
  await waitFor('the orphan to end', () => !findProcess(pid));
});

test('a kill heeds the grace period that the task was launched with', async () => {
  const kill_policy = { grace_period: { nanoseconds: 600_000_000_000n } };
  const { offer } = await scheduler.start(
    'tidy',
    'trap "sleep 3.5; exit 0" TERM; echo ready; while :; do sleep 0.1; done',
    { kill_policy },
  );
  await waitFor('its trap', () => scheduler.read(offer, 'tidy'));
  await scheduler.call('KILL', { task_id: id('tidy') });
  const { state, message } = await scheduler.update('tidy');
  assert.deepEqual([state, message], ['TASK_KILLED', 'Command exited with status 0']);
});

test('a max_completion_time of zero is no limit', async () => {
  const { status } = await run('unhurried', 'sleep 0.2', { max_completion_time: { nanoseconds: 0n } });
  assert.equal(status.state, 'TASK_FINISHED');
});

test('an unknown user drops the task', async () => {
  const { status } = await run('stranger', '', { command: { value: 'true', user: 'no-such-user' } });
  assert.equal(status.state, 'TASK_DROPPED');
  assert.match(status.message, /No such user 'no-such-user'/);
});

test('a container image is refused by name', async () => {
  for (const container of [
    { type: 'DOCKER', docker: { image: 'alpine' } },
    { type: 'MESOS', mesos: { image: { type: 'DOCKER', docker: { name: 'alpine' } } } },
  ]) {
    const { status } = await run('image', 'true', { container });
    assert.equal(status.state, 'TASK_ERROR');
    assert.match(status.message, /cannot run container images such as 'alpine'/);
  }
});

test('a malformed resource fails every task of its launch, and one that does not fit fails alone', async () => {
  await scheduler.launch([
    ['good', 'true'],
    ['negative', 'true', { resources: [scalar('cpus', -1)] }],
  ]);
  assert.equal((await scheduler.update('good')).state, 'TASK_ERROR');
  await scheduler.launch([
    ['greedy', 'true', { resources: [scalar('cpus', 99)] }],
    ['modest', 'true'],
  ]);
  assert.deepEqual(
    [(await scheduler.update('greedy')).state, (await scheduler.update('modest')).state],
    ['TASK_ERROR', 'TASK_FINISHED'],
  );
});

test('the fetcher follows redirects, copies files and unpacks archives', async () => {
  const uris = [
    uri('/a.tar.gz'),
    uri('/b.txt.gz'),
    uri('/moved', { executable: true }),
    { value: `file://${folder}/packed.txt`, output_file: 'sub/copy' },
  ];
  const { read } = await run('fetch', '', { command: { value: 'cat packed.txt b.txt sub/copy; ./moved', uris } });
  assert.equal(await read(), 'from a tar\nfrom a gz\nfrom a tar\ntool\n');
});

test('a fetch that fails, or would write outside the sandbox, fails the task and says why in stderr', async () => {
  for (const [name, bad, why] of [
    ['absent', uri('/absent'), /HTTP return code 404/],
    ['outside', uri('/tool', { output_file: '../tool' }), /not a path inside the sandbox/],
  ]) {
    const { status, read } = await run(name, '', { command: { value: 'true', uris: [bad] } });
    assert.equal(gist(status), 'TASK_FAILED SOURCE_AGENT REASON_CONTAINER_LAUNCH_FAILED');
    assert.match(await read('stderr'), why);
  }
});

test('a task can be killed while it is fetching', async () => {
  const asked = once(server, 'request');
  await scheduler.launch([['slow', '', { command: { value: 'true', uris: [uri('/stalls')] } }]]);
  await asked;
  await scheduler.call('KILL', { task_id: id('slow') });
  assert.equal(gist(await scheduler.update('slow')), 'TASK_KILLED SOURCE_AGENT REASON_TASK_KILLED_DURING_LAUNCH');
});

const timing = { delay_seconds: 0, interval_seconds: 0.05 };

test('HTTP and TCP health checks probe the port', async () => {
  const check = (more) => ({ health_check: { ...timing, grace_period_seconds: 0, consecutive_failures: 2, ...more } });
  await scheduler.launch([
    ['http', 'sleep 600', check({ type: 'HTTP', http: { port, path: '/tool' } })],
    ['tcp', 'sleep 600', check({ type: 'TCP', tcp: { port } })],
    ['sick', 'sleep 600', check({ type: 'HTTP', http: { port, path: '/absent' } })],
  ]);
  for (const name of ['http', 'tcp']) {
    await scheduler.stream.take(
      `${name} to be healthy`,
      ({ update }) => update?.status.task_id.value === name && update.status.healthy,
    );
    await scheduler.call('KILL', { task_id: id(name) });
  }
  const { state, healthy } = await scheduler.update('sick');
  assert.deepEqual([state, healthy], ['TASK_KILLED', false]);
});

test('a general check reports what it finds, and kills nothing', async () => {
  const checks = [
    [{ type: 'COMMAND', command: { command: { value: 'exit 5' } } }, { command: { exit_code: 5 } }],
    [{ type: 'HTTP', http: { port, path: '/absent' } }, { http: { status_code: 404 } }],
    [{ type: 'TCP', tcp: { port } }, { tcp: { succeeded: true } }],
  ];
  for (const [check, found] of checks) {
    await scheduler.start(check.type, 'sleep 600', { check: { ...timing, ...check } });
    assert.deepEqual((await scheduler.update(check.type, 'TASK_RUNNING')).check_status, { type: check.type, ...found });
    await scheduler.call('KILL', { task_id: id(check.type) });
  }
});

test('a custom executor gets messages and kills, and its exit is a wait status', async () => {
  const offer = await scheduler.launch([
    ['one', '', underEcho()],
    ['two', '', underEcho()],
  ]);
  await scheduler.update('two', 'TASK_RUNNING');
  assert.equal(await echo(scheduler, offer, 'hello'), 'hello');
  await scheduler.call('KILL', { task_id: id('one') });
  assert.equal(gist(await scheduler.update('one')), 'TASK_KILLED SOURCE_EXECUTOR');
  await scheduler.call('MESSAGE', { agent_id: offer.agent_id, executor_id: id('echo'), data: Buffer.from('exit 7') });
  assert.equal(gist(await scheduler.update('two')), 'TASK_FAILED SOURCE_AGENT REASON_EXECUTOR_TERMINATED');
  assert.equal((await scheduler.stream.take('FAILURE')).failure.status, 1792);
});

test('each task of a group has a sandbox under its executor, which exits after the last', async () => {
  const offer = await scheduler.offer((candidate) => amount(candidate, 'disk'));
  const executor = {
    type: 'DEFAULT',
    executor_id: id('pod'),
    framework_id: scheduler.id,
    resources: [...small(), scalar('disk', 1)],
  };
  await scheduler.accept(
    offer,
    callOf('LAUNCH_GROUP', { executor, task_group: { tasks: [taskInfo(offer, 'member', 'echo inside')] } }),
  );
  assert.equal((await scheduler.update('member')).state, 'TASK_FINISHED');
  assert.equal(await scheduler.read(offer, 'pod', 'tasks/member/stdout'), 'inside\n');
  assert.equal((await scheduler.stream.take('FAILURE')).failure.status, 0);
});

test('preempting an agent ends only what uses revocable resources', async () => {
  await scheduler.start('owner', 'sleep 600');
  const resources = [scalar('cpus', 2, { revocable: {} }), scalar('mem', 32)];
  const hasRevocable = (each) => each.resources.some(({ revocable }) => revocable);
  const offer = await scheduler.launch([['borrower', 'sleep 600', { resources }]], hasRevocable);
  await scheduler.update('borrower', 'TASK_RUNNING');
  await cluster.preempt('a1');
  assert.equal(gist(await scheduler.update('borrower')), 'TASK_GONE SOURCE_AGENT REASON_CONTAINER_PREEMPTED');
  const { launched_tasks } = (await askAgent(offer, 'GET_TASKS')).get_tasks;
  assert.ok(launched_tasks.some(({ name }) => name === 'owner'));
});

test('a kill after a drain has ended is an ordinary one', async () => {
  const agent_id = id(cluster.agents[0].id);
  await askMaster(cluster, 'DRAIN_AGENT', { agent_id });
  assert.equal((await scheduler.update('owner')).reason, 'REASON_AGENT_DRAINING');
  await waitFor(
    'the drain to end',
    async () => (await askMaster(cluster, 'REACTIVATE_AGENT', { agent_id })).status === 200,
  );
  await scheduler.start('later', 'sleep 600');
  await scheduler.call('KILL', { task_id: id('later') });
  assert.equal(gist(await scheduler.update('later')), 'TASK_KILLED SOURCE_EXECUTOR');
});

test('two hundred tasks of one launch all finish', async () => {
  const names = Array.from({ length: 200 }, (_, index) => `many-${index}`);
  await scheduler.launch(names.map((name) => [name, 'true']));
  for (const name of names) assert.equal((await scheduler.update(name)).state, 'TASK_FINISHED');
});
