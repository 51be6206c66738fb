import assert from 'node:assert/strict';
import { connect } from 'node:net';
import { test } from 'node:test';
import { startLocalCluster } from '../../src/local/cluster.js';
import { testCluster } from '../support/cluster.js';
import { readRecording } from '../support/recordings.js';
import { waitFor } from '../support/wait.js';
import { agentUrl, askMaster, callOf, frameworkInfo, get, id, post, Scheduler, send } from './wire.js';

const open = await testCluster({ auth: false });
const guarded = await testCluster({ operatorApi: false });
const { principal, secret } = guarded.connection.credential;
const basic = (text) => ({ Authorization: `Basic ${Buffer.from(text).toString('base64')}` });
const headers = basic(`${principal}:${secret}`);
const JSON_TYPE = { 'Content-Type': 'application/json' };

async function statusOf(url, sent, body, method = 'POST') {
  const response = await send(url, {
    method,
    headers: sent,
    body: typeof body === 'object' ? JSON.stringify(body) : body,
  });
  response.destroy();
  return response.statusCode;
}

test('a bad scheduler call gets the status that Mesos gives it', async () => {
  const scheduler = await Scheduler.subscribe(open);
  const stream = { ...JSON_TYPE, ...scheduler.options.headers };
  const join = callOf('SUBSCRIBE', { framework_info: frameworkInfo() });
  const revive = { type: 'REVIVE', framework_id: scheduler.id };
  for (const [expected, ...request] of [
    [405, {}, undefined, 'GET'],
    [400, {}, join],
    [415, { 'Content-Type': 'application/json; charset=utf-8' }, join],
    [400, JSON_TYPE, '{'],
    [400, { 'Content-Type': 'application/x-protobuf' }, '\xff\xff'],
    [406, { ...JSON_TYPE, Accept: 'text/html' }, join],
    [400, stream, join],
    [400, JSON_TYPE, revive],
    [400, stream, { ...revive, type: 'KILL' }],
    [400, stream, { ...revive, type: 'DANCE' }],
    [202, stream, revive],
  ]) {
    assert.equal(await statusOf(scheduler.url, ...request), expected, JSON.stringify(request));
  }
  scheduler.stream.close();
  await waitFor('403', async () => (await statusOf(scheduler.url, stream, revive)) === 403);
});

test('a capability from a newer Mesos is ignored, in both encodings', async () => {
  const { stream } = await askMaster(open, 'SUBSCRIBE');
  const scheduler = await Scheduler.subscribe(open, frameworkInfo({ name: 'newer', capabilities: ['TIME_TRAVEL'] }), {
    encoding: 'json',
  });
  const { framework_added } = await stream.take('FRAMEWORK_ADDED');
  assert.deepEqual(framework_added.framework.framework_info.capabilities.at(-1), {});
  await scheduler.call('TEARDOWN');
});

test('pipelined calls take effect in order, however their sizes differ', async () => {
  const scheduler = await Scheduler.subscribe(open, frameworkInfo({ roles: [] }));
  const names = Array.from({ length: 30 }, (_, index) => `task-${index}`);
  const requests = names.map((name, index) => {
    const body = JSON.stringify({ framework_id: scheduler.id, ...callOf('KILL', { task_id: id(name) }) }).padEnd(
      index % 2 ? 0 : 100_000,
    );
    const head = { Host: 'localhost', ...JSON_TYPE, ...scheduler.options.headers, 'Content-Length': body.length };
    return `POST /api/v1/scheduler HTTP/1.1\r\n${Object.entries(head)
      .map((pair) => `${pair.join(': ')}\r\n`)
      .join('')}\r\n${body}`;
  });
  const socket = connect(new URL(open.url).port, '127.0.0.1').resume();
  socket.write(requests.join(''));
  const answered = () => scheduler.stream.events.flatMap(({ update }) => update?.status.task_id.value ?? []);
  await waitFor('every answer', () => answered().length === names.length);
  socket.destroy();
  assert.deepEqual(answered(), names);
});

test('what a web page could send is refused by the master and by agents', async () => {
  const { agents } = (await askMaster(open, 'GET_AGENTS')).get_agents;
  for (const base of [open.url, `http://${agents[0].pid.split('@')[1]}`]) {
    const status = (more) => statusOf(`${base}/api/v1`, { ...JSON_TYPE, ...more }, { type: 'GET_VERSION' });
    assert.equal(await status({}), 200);
    for (const more of [
      { Origin: 'http://page.test' },
      { Origin: 'null' },
      { Host: 'page.test' },
      { Host: '127.0.0.1.page.test' },
      { 'Sec-Fetch-Site': 'cross-site' },
    ]) {
      assert.equal(await status(more), 403, JSON.stringify(more));
    }
  }
});

test('the master and agents ask for the credential, and a framework gets its principal', async () => {
  const subscribe = (sent, info) =>
    post(`${guarded.url}/api/v1/scheduler`, 'scheduler', callOf('SUBSCRIBE', { framework_info: frameworkInfo(info) }), {
      headers: sent,
    });
  assert.equal((await subscribe({})).headers['www-authenticate'], 'Basic realm="mesos-master-scheduler"');
  assert.equal((await subscribe(basic(`${principal}:wrong`))).status, 401);
  assert.match((await subscribe(headers, { principal: 'other' })).text, /does not match principal 'other'/);

  const scheduler = await Scheduler.subscribe(guarded, frameworkInfo(), { headers });
  const agent = agentUrl(await scheduler.offer());
  assert.equal(await statusOf(`${agent}/api/v1`, JSON_TYPE, { type: 'GET_HEALTH' }), 401);
  assert.equal(await statusOf(`${agent}/api/v1`, { ...JSON_TYPE, ...headers }, { type: 'GET_HEALTH' }), 200);
  for (const url of [`${agent}/files/download?path=/`, `${guarded.url}/state`])
    assert.equal((await get(url)).status, 401);
  assert.equal((await get(`${guarded.url}/health`)).status, 200);
  assert.equal((await get(`${guarded.url}/frameworks`, headers)).json().frameworks[0].principal, principal);
  await scheduler.call('TEARDOWN');
});

test('with the operator API closed, the read-only endpoints still tell of agents and tasks', async () => {
  assert.equal(await statusOf(`${guarded.url}/api/v1`, { ...JSON_TYPE, ...headers }, { type: 'GET_VERSION' }), 401);
  const scheduler = await Scheduler.subscribe(guarded, frameworkInfo(), { headers });
  const { offer } = await scheduler.start('seen', 'sleep 600');
  const read = async (path) => (await get(guarded.url + path, headers)).json();

  const [task] = (await read('/tasks')).tasks;
  assert.deepEqual(
    [task.id, task.state, task.slave_id, task.resources.mem],
    ['seen', 'TASK_RUNNING', offer.agent_id.value, 32],
  );
  assert.deepEqual((await read('/master/state')).frameworks[0].tasks, [task]);

  const note = readRecording('faults/agent-restart').find(({ text }) => text?.startsWith('GET /slaves'));
  const [recorded] = JSON.parse(note.text.slice(note.text.indexOf('{'))).slaves;
  const { slaves } = await read(`/slaves?slave_id=${offer.agent_id.value}`);
  assert.deepEqual(slaves.map(Object.keys), [Object.keys(recorded)]);
  for (const key of ['attributes', 'resources', 'capabilities', 'unreserved_resources_full'])
    assert.deepEqual(slaves[0][key], recorded[key]);
});

test('bad options are refused in words', async () => {
  await assert.rejects(startLocalCluster({ agents: 1.5 }), /number of agents must be a whole number from 0 to 200/);
  await assert.rejects(startLocalCluster({ port: Number(new URL(open.url).port) }), /it is in use/);
  await assert.rejects(startLocalCluster({ signal: AbortSignal.abort() }), { code: 'aborted' });
});
