import assert from 'node:assert/strict';
import { test } from 'node:test';
import { findProcess } from '../../src/system/process-table.js';
import { hold, testCluster } from '../support/cluster.js';
import { waitFor } from '../support/wait.js';
import { agentUrl, askAgent, askMaster, echo, frameworkInfo, get, gist, id, Scheduler, underEcho } from './wire.js';

async function start(info, options) {
  const cluster = await testCluster({ auth: false, agents: 1, ...options });
  return { cluster, scheduler: await Scheduler.subscribe(cluster, frameworkInfo(info)) };
}

const pidOf = ({ status }) => status.container_status.executor_pid;
const gauge = async ({ url }, name) => (await get(`${url}/metrics/snapshot`)).json()[`master/${name}`];

test('a restart shows only in the gauges; executors return, and a kill that was missed is sent again', async () => {
  const { cluster, scheduler } = await start();
  await scheduler.start('command', 'sleep 600');
  const { offer } = await scheduler.start('custom', '', underEcho());
  await waitFor('a held offer', () => scheduler.offers.length > 0);

  const release = hold((outage) => cluster.restart('a1', outage));
  await waitFor('its rescinding', () => scheduler.offers.length === 0);
  assert.deepEqual([await gauge(cluster, 'slaves_disconnected'), await gauge(cluster, 'slaves_active')], [1, 0]);
  assert.equal((await get(`${cluster.url}/slaves?slave_id=${offer.agent_id.value}`)).json().slaves[0].active, false);
  await assert.rejects(get(`${agentUrl(offer)}/health`));
  await scheduler.call('KILL', { task_id: id('command') });
  await scheduler.call('MESSAGE', { agent_id: offer.agent_id, executor_id: id('echo'), data: Buffer.from('lost') });
  await release();

  assert.equal(await gauge(cluster, 'slaves_disconnected'), 0);
  assert.equal((await scheduler.update('command')).state, 'TASK_KILLED');
  assert.equal(await echo(scheduler, offer, 'heard'), 'heard');
  assert.ok(!scheduler.stream.events.some(({ type }) => type === 'FAILURE'));
});

test('a restart loses the tasks of a framework that does not checkpoint', async () => {
  const { cluster, scheduler } = await start({ checkpoint: false });
  const task = await scheduler.start('fragile', 'sleep 600');
  await cluster.restart('a1', { ms: 0 });
  assert.equal(gist(await scheduler.update('fragile')), 'TASK_LOST SOURCE_MASTER REASON_AGENT_DISCONNECTED');
  await waitFor('its process to end', () => !findProcess(pidOf(task)));
});

test('an executor that does not return after a restart is ended', async () => {
  const { cluster, scheduler } = await start({}, { executorReturnMs: 100 });
  const { offer } = await scheduler.start('deserted', '', underEcho());
  await echo(scheduler, offer, 'desert');
  await cluster.restart('a1', { ms: 0 });
  assert.equal(
    gist(await scheduler.update('deserted')),
    'TASK_GONE SOURCE_AGENT REASON_EXECUTOR_REREGISTRATION_TIMEOUT',
  );
});

test('a lost agent answers nobody, and tells on its return what ended meanwhile', async () => {
  const { cluster, scheduler } = await start();
  const task = await scheduler.start('cut-off', 'sleep 600');
  await cluster.lose('a1');
  await scheduler.update('cut-off', 'TASK_UNREACHABLE');
  let answered = false;
  const question = askAgent(task.offer, 'GET_HEALTH').then(() => (answered = true));
  process.kill(pidOf(task), 'SIGKILL');
  await scheduler.call('RECONCILE', { tasks: [{ task_id: id('cut-off'), agent_id: task.offer.agent_id }] });
  assert.equal(gist(await scheduler.update('cut-off')), 'TASK_UNREACHABLE SOURCE_MASTER REASON_RECONCILIATION');
  assert.deepEqual([answered, await gauge(cluster, 'slaves_unreachable')], [false, 1]);
  await cluster.restore('a1');
  await question;
  assert.equal((await scheduler.update('cut-off', 'TASK_FAILED')).message, 'Command terminated with signal Killed');
});

test('an agent that returns ends the tasks of a framework that was removed meanwhile', async () => {
  const { cluster, scheduler } = await start();
  const task = await scheduler.start('orphan', 'sleep 600');
  await cluster.lose('a1');
  await scheduler.call('TEARDOWN');
  assert.ok(findProcess(pidOf(task)));
  await cluster.restore('a1');
  await waitFor('its process to end', () => !findProcess(pidOf(task)));
});

test('a failover cuts streams, redirects to the dead leader, has no leader, and then recovers what agents know', async () => {
  const { cluster, scheduler } = await start();
  await scheduler.start('lives', 'sleep 600');
  const ends = await scheduler.start('ends', 'sleep 600');

  const release = hold((outage) => cluster.failover(outage));
  const redirect = await askMaster(cluster, 'GET_MASTER');
  assert.equal(redirect.status, 307);
  assert.match(redirect.headers.location, /^\/\/127\.0\.0\.1:\d+\/master\/api\/v1$/);
  await assert.rejects(get(`http:${redirect.headers.location}`));
  await waitFor('the stream to end', () => scheduler.stream.ended);
  process.kill(pidOf(ends), 'SIGKILL');
  await waitFor('no leader', async () => (await askMaster(cluster, 'GET_MASTER')).text === 'No leader elected');
  await release();

  const [{ recovered, connected }] = (await askMaster(cluster, 'GET_FRAMEWORKS')).get_frameworks.frameworks;
  assert.deepEqual([recovered, connected], [true, false]);
  const again = await Scheduler.subscribe(cluster, frameworkInfo({ id: scheduler.id }));
  assert.notEqual(again.first.subscribed.master_info.id, scheduler.first.subscribed.master_info.id);
  assert.equal(gist(await again.update('ends')), 'TASK_FAILED SOURCE_EXECUTOR');
  await again.call('RECONCILE', { tasks: [{ task_id: id('lives') }] });
  assert.equal(gist(await again.update('lives', 'TASK_RUNNING')), 'TASK_RUNNING SOURCE_MASTER REASON_RECONCILIATION');
});

test('a new master keeps silent on unknown tasks while an agent has yet to return', async () => {
  const { cluster, scheduler } = await start();
  await scheduler.start('hidden', 'sleep 600');
  const release = hold((outage) => cluster.restart('a1', outage));
  await cluster.failover({ ms: 0 });
  const again = await Scheduler.subscribe(cluster, frameworkInfo({ id: scheduler.id }));
  await again.call('RECONCILE', { tasks: [{ task_id: id('hidden') }] });
  assert.equal((await askMaster(cluster, 'GET_AGENTS')).get_agents.recovered_agents.length, 1);
  await release();
  await again.call('RECONCILE', {});
  const { update } = await again.stream.take('UPDATE');
  assert.equal(update.status.state, 'TASK_RUNNING');
});

test('closing in the middle of faults ends them, and every process', async () => {
  const { cluster, scheduler } = await start();
  const task = await scheduler.start('stubborn', 'trap "" TERM; sleep 600');
  const faults = [cluster.restart('a1', { ms: 600_000 }), cluster.failover({ ms: 600_000 })];
  await cluster.close();
  await Promise.all(faults);
  assert.equal(findProcess(pidOf(task)), undefined);
  await assert.rejects(cluster.lose('a1'), /is closed/);
});

test('an agent is named by hostname or by an end of its id', async () => {
  const cluster = await testCluster({ agents: 11 });
  await cluster.lose('S10');
  assert.deepEqual(
    cluster.agents.filter(({ state }) => state === 'unreachable').map(({ hostname }) => hostname),
    ['a11'],
  );
  await assert.rejects(cluster.lose('0'), { code: 'ambiguous' });
  await assert.rejects(cluster.lose('a12'), { code: 'not_found' });
});

test('a new master gives up on an agent that stays away, and tells frameworks of the agent but of no task', async () => {
  const { cluster, scheduler } = await start({}, { agentReturnMs: 1500 });
  const { offer } = await scheduler.start('hidden', 'sleep 600');
  const release = hold((outage) => cluster.restart('a1', outage));
  await cluster.failover({ ms: 0 });
  const gauges = async () => {
    const metrics = (await get(`${cluster.url}/metrics/snapshot`)).json();
    return ['connected', 'disconnected', 'inactive', 'unreachable'].map((name) => metrics[`master/slaves_${name}`]);
  };
  const [before, { stream }, again] = await Promise.all([
    gauges(),
    askMaster(cluster, 'SUBSCRIBE'),
    Scheduler.subscribe(cluster, frameworkInfo({ id: scheduler.id })),
  ]);
  assert.deepEqual(before, [0, 0, 0, 0]);

  assert.deepEqual((await again.stream.take('FAILURE')).failure.agent_id, offer.agent_id);
  assert.deepEqual([await gauges(), await gauge(cluster, 'recovery_slave_removals')], [[0, 0, 0, 1], 1]);
  assert.equal((await askMaster(cluster, 'GET_AGENTS')).get_agents.recovered_agents, undefined);
  assert.ok(![...again.stream.events, ...stream.events].some(({ type }) => /^(UPDATE|TASK|AGENT)/.test(type)));
  await again.call('RECONCILE', { tasks: [{ task_id: id('hidden'), agent_id: offer.agent_id }] });
  assert.ok((await again.update('hidden', 'TASK_UNREACHABLE')).unreachable_time);
  await release();
  assert.equal((await again.update('hidden', 'TASK_RUNNING')).reason, 'REASON_AGENT_REREGISTERED');
});
