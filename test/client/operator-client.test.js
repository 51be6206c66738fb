import assert from 'node:assert/strict';
import { test } from 'node:test';
import { OperatorClient } from '../../src/client/operator-client.js';
import { fakeMaster } from '../support/fake-master.js';
import { waitFor } from '../support/wait.js';

function operator(t, options) {
  const client = new OperatorClient(options);
  t.after(() => client.close());
  return client;
}

for (const contentType of ['protobuf', 'json']) {
  test(`a large cluster comes in small parts, and then its events (${contentType})`, async (t) => {
    const id = (value) => ({ value: String(value) });
    const tasks = Array.from({ length: 2500 }, (_, n) => ({
      name: 't',
      task_id: id(n),
      framework_id: id('f'),
      agent_id: id('a'),
      state: 'TASK_RUNNING',
    }));
    const agents = [{ agent_info: { hostname: 'a' }, active: true, version: '1' }];
    const get_state = { get_tasks: { tasks }, get_agents: { agents } };
    const greet = (stream) => stream.send({ type: 'SUBSCRIBED', subscribed: { get_state } }, { type: 'HEARTBEAT' });
    const master = await fakeMaster(t, { greet });
    const parts = [];
    for await (const part of operator(t, { master: master.address, contentType }).subscribeInParts()) {
      parts.push(part);
      if (part.events) break;
    }
    assert.deepEqual(parts.splice(-2), [{ state: {}, last: true }, { events: [{ type: 'HEARTBEAT' }] }]);
    assert.deepEqual(parts.pop(), { state: { get_agents: { agents } }, last: false });
    const lists = parts.map(({ state }) => state.get_tasks.tasks);
    assert.deepEqual(lists.flat(), tasks);
    assert.equal(Math.max(...lists.map((list) => list.length)), 100);
  });
}

test('fifty reconnections leave no stream open, however each one ends', async (t) => {
  const master = await fakeMaster(t);
  const client = operator(t, { master: master.address });
  for (let round = 0; round < 50; round++) {
    const controller = new AbortController();
    const follow = async () => {
      for await (const event of client.subscribe({ signal: controller.signal })) {
        assert.equal(event.type, 'SUBSCRIBED');
        if (round % 3 === 0) return 'left';
        if (round % 3 === 1) controller.abort();
        else master.streams.at(-1).response.end();
      }
    };
    assert.equal(await follow().catch(({ code }) => code), ['left', 'aborted', 'unreachable'][round % 3]);
    await waitFor('the stream to close', () => master.openStreams().length === 0, { interval: 1 });
  }
  assert.equal(master.streams.length, 50);
});

test('the stream throws when heartbeats stop, and when the client is closed', async (t) => {
  const master = await fakeMaster(t, { heartbeatSeconds: 0.1 });
  const client = operator(t, { master: master.address });
  const silent = client.subscribe();
  await silent.next();
  await assert.rejects(silent.next(), { code: 'unreachable', message: /sent nothing/ });
  const closed = client.subscribe();
  await closed.next();
  await Promise.all([assert.rejects(closed.next(), { code: 'unreachable' }), client.close()]);
  await waitFor('the streams to close', () => master.openStreams().length === 0);
});

test("metrics are the leader's, though a follower gives its own", async (t) => {
  const json = (response, value) =>
    response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(value));
  const leader = await fakeMaster(t, { intercept: (_request, response) => json(response, { 'master/elected': 1 }) });
  const follower = await fakeMaster(t, {
    intercept: ({ path }, response) =>
      path === '/metrics/snapshot'
        ? json(response, { 'master/elected': 0 })
        : response.writeHead(307, { location: `//${leader.address}/master${path}` }).end(),
  });
  assert.deepEqual(await operator(t, { master: follower.address }).getJson('/metrics/snapshot'), {
    'master/elected': 1,
  });
  assert.equal(leader.requests.at(-1).path, '/metrics/snapshot');
});
