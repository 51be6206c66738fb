import assert from 'node:assert/strict';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';
import { ExecutorDriver } from '../../src/client/executor/driver.js';
import { waitFor } from '../support/wait.js';
import { FakeAgent, recordedEvents } from './agent.js';

const EVENTS = 'registered reregistered disconnected launch launchGroup kill frameworkMessage shutdown error'.split(
  ' ',
);

const taskInfo = (id) => ({ name: id, task_id: { value: id }, agent_id: { value: 'agent' } });
const launch = (id) => ({ type: 'LAUNCH', launch: { task: taskInfo(id) } });

async function setUp(t, { env, socketPath, ...options } = {}) {
  const agent = await new FakeAgent().start(socketPath);
  const driver = new ExecutorDriver({ env: { ...agent.env, ...env }, ...options });
  const seen = [];
  for (const name of EVENTS) driver.on(name, (...args) => void seen.push([name, ...args]));
  t.after(() => Promise.all([driver.abort(), agent.stop()]));
  const event = (name) => waitFor(name, () => seen.find(([found]) => found === name)?.slice(1));
  return { agent, driver, event, names: () => seen.map(([name]) => name) };
}

for (const contentType of ['protobuf', 'json']) {
  test(`a real agent's events reach their handlers, and calls have the recorded shape (${contentType})`, async (t) => {
    const { agent, driver, event, names } = await setUp(t, { contentType });
    driver.on('shutdown', () => driver.update('custom', 'TASK_KILLED'));
    assert.equal(driver.status, 'not_started');
    assert.deepEqual(await driver.start(), { status: 'running' });
    agent.send({ type: 'HEARTBEAT' });
    agent.send({ type: 'UNKNOWN_77' });
    for (const recorded of recordedEvents('agent-restart')) if (!recorded.subscribed) agent.send(recorded);

    assert.deepEqual(await driver.join(), { status: 'stopped' });
    assert.deepEqual(names(), ['registered', 'launch', 'frameworkMessage', 'shutdown']);
    assert.equal(String((await event('frameworkMessage'))[0]), 'report');
    const { framework_id, executor_id, update } = agent.calls.at(-1);
    const { uuid, timestamp, ...status } = update.status;
    assert.deepEqual([framework_id.value, executor_id.value, uuid.length], ['framework', 'executor', 16]);
    assert.ok(Math.abs(timestamp - Date.now() / 1000) < 600);
    assert.deepEqual(status, {
      task_id: { value: 'custom' },
      state: 'TASK_KILLED',
      executor_id,
      source: 'SOURCE_EXECUTOR',
    });
  });
}

test('a kill reaches the executor while its launch handler still runs', async (t) => {
  const { agent, driver, event } = await setUp(t);
  driver.on('launchGroup', () => new Promise(() => {}));
  await driver.start();
  agent.send({ type: 'LAUNCH_GROUP', launch_group: { task_group: { tasks: [taskInfo('a'), taskInfo('b')] } } });
  agent.send({
    type: 'KILL',
    kill: { task_id: { value: 'a' }, kill_policy: { grace_period: { nanoseconds: 1_500_000_000n } } },
  });
  assert.deepEqual(await event('kill'), ['a', { graceMs: 1500 }]);
  assert.deepEqual(await event('launchGroup'), [[taskInfo('a'), taskInfo('b')]]);
});

test('after an agent restart it sends what was not acknowledged again, in order, and stop waits for that', async (t) => {
  const { agent, driver, event, names } = await setUp(t);
  await driver.start();
  agent.send(launch('known'));
  agent.send(launch('new'));
  await event('launch');
  await driver.update('known', 'TASK_STARTING');
  agent.acknowledges = false;
  driver.update('known', 'TASK_RUNNING');
  const running = await agent.update('TASK_RUNNING');

  await agent.stop();
  await event('disconnected');
  await assert.rejects(driver.message('lost'), { code: 'unreachable' });
  driver.update('known', 'TASK_FINISHED');
  const stopped = driver.stop();
  let recovering = 2;
  agent.refuse = () => recovering-- > 0 && 503;
  await agent.start();
  await event('reregistered');

  const { unacknowledged_tasks, unacknowledged_updates } = agent.calls.at(-1).subscribe;
  assert.deepEqual(unacknowledged_tasks, [taskInfo('new')]);
  assert.deepEqual(
    unacknowledged_updates.map(({ status }) => status.state),
    ['TASK_RUNNING', 'TASK_FINISHED'],
  );
  assert.deepEqual(unacknowledged_updates[0].status, running);
  assert.equal(driver.status, 'running');
  for (const { status } of unacknowledged_updates) agent.acknowledge(status);
  assert.deepEqual(await stopped, { status: 'stopped' });
  assert.deepEqual(names(), ['registered', 'launch', 'launch', 'disconnected', 'reregistered']);
});

test('an update that the agent could not take is sent again before the next', async (t) => {
  const { agent, driver } = await setUp(t);
  await driver.start();
  let failures = 1;
  agent.refuse = () => failures-- > 0 && 503;
  await Promise.all([driver.update('a', 'TASK_RUNNING'), driver.update('a', 'TASK_FINISHED')]);
  assert.deepEqual(
    agent.updates.map(({ state }) => state),
    ['TASK_RUNNING', 'TASK_FINISHED'],
  );
});

for (const [env, message] of [
  [{ MESOS_CHECKPOINT: '0' }, /does not checkpoint/],
  [{ MESOS_RECOVERY_TIMEOUT: '200ms' }, /did not return in time/],
]) {
  test(`it shuts down when the agent is gone for good (${Object.keys(env)})`, async (t) => {
    const { agent, driver, names } = await setUp(t, { env });
    await driver.start();
    await agent.stop();
    const { status, error } = await driver.join();
    assert.deepEqual([status, names()], ['aborted', ['registered', 'disconnected', 'shutdown']]);
    assert.match(error.message, message);
  });
}

test('a handler that throws or rejects aborts the driver, and join says why', async (t) => {
  const error = new Error('Broken.');
  for (const handler of [() => assert.fail(error), () => Promise.reject(error)]) {
    const { agent, driver } = await setUp(t);
    await driver.on('launch', handler).start();
    agent.send(launch('a'));
    assert.deepEqual(await driver.join(), { status: 'aborted', error });
    await assert.rejects(driver.update('a', 'TASK_FAILED'), /has aborted\. Broken\./);
    assert.deepEqual(await driver.stop(), { status: 'aborted', error });
  }
});

test('an error event, a refused update and a signal each abort it', async (t) => {
  const control = new AbortController();
  for (const [act, message] of [
    [({ agent }) => agent.send({ type: 'ERROR', error: { message: 'Unknown executor' } }), /^Unknown executor$/],
    [
      ({ agent, driver }) => [(agent.refuse = () => 400), driver.update('a', 'TASK_RUNNING')],
      /answered 400 to UPDATE\. Not now/,
    ],
    [() => control.abort(), /Cancelled/],
  ]) {
    const context = await setUp(t, { signal: control.signal });
    await context.driver.start();
    act(context);
    assert.match((await context.driver.join()).error.message, message);
  }
});

test('it uses the domain socket and the token, and gives up on a refusal', async (t) => {
  const folder = mkdtempSync(join(tmpdir(), 'agent-'));
  t.after(() => rmSync(folder, { recursive: true }));
  const env = { MESOS_EXECUTOR_AUTHENTICATION_TOKEN: 'abc' };
  const { agent, driver, names } = await setUp(t, { env, socketPath: join(folder, 'socket') });
  agent.refuse = () => 401;
  await assert.rejects(driver.start(), { code: 'unauthorized' });
  assert.deepEqual([agent.calls.map(({ headers }) => headers.authorization), names()], [['Bearer abc'], ['error']]);
});

test('in an image, where the domain socket is named but not mounted, it uses the port', async (t) => {
  const { driver } = await setUp(t, { env: { MESOS_DOMAIN_SOCKET: join(tmpdir(), 'no-such-folder', 'socket') } });
  assert.deepEqual(await driver.start(), { status: 'running' });
});

test('outside an agent it says so', () => {
  assert.throws(() => new ExecutorDriver({ env: {} }), /MESOS_AGENT_ENDPOINT is not set.*started by a Mesos agent/);
});
