import assert from 'node:assert/strict';
import { once } from 'node:events';
import { describe, test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { frameRecord } from '../../src/client/recordio.js';
import { scheduler_Event } from '../../src/generated/codecs.js';
import { deferred } from '../../src/util/async.js';
import { fakeMaster, taskStatus, update, watchedDriver } from '../support/fake-master.js';
import { readRecording } from '../support/recordings.js';
import { waitFor } from '../support/wait.js';

async function subscribed(t, { master: masterOptions, contentType, ...options } = {}) {
  const master = await fakeMaster(t, masterOptions);
  const { driver, seen } = watchedDriver(t, { master: master.address, contentType }, options);
  await driver.start();
  return { master, driver, seen, stream: master.streams[0] };
}

const task = (id) => ({ name: id, task_id: { value: id }, agent_id: { value: 'agent' } });
const acknowledged = (master) => master.calls('ACKNOWLEDGE').map((call) => call.acknowledge.task_id.value);
const refusal = (message) => ({ type: 'ERROR', error: { message } });

describe('events', { concurrency: true }, () => {
  async function replay(t, recording) {
    const events = readRecording(recording).filter(({ who, kind }) => who === 'scheduler' && kind === 'event');
    const bytes = Buffer.concat(events.map(({ protobuf }) => frameRecord(Buffer.from(protobuf, 'base64'))));
    const greet = (stream) => {
      stream.response.write(bytes);
      stream.send(update('last'));
    };
    const result = await subscribed(t, { master: { greet } });
    await waitFor('the last event', () => acknowledged(result.master).includes('last'));
    return { ...result, events: events.map(({ message }) => message) };
  }

  test("a real master's stream gives its offers, updates, messages and executor exits", async (t) => {
    const { seen, events, driver } = await replay(t, 'protobuf/custom-executor');
    assert.deepEqual(seen.registered, [events[0].subscribed.framework_id.value]);
    assert.equal(driver.frameworkId, seen.registered[0]);
    assert.deepEqual(
      seen.offers.flat().map(({ id }) => id),
      events.flatMap(({ offers }) => offers?.offers ?? []).map(({ id }) => id),
    );
    assert.deepEqual(
      seen.statusUpdate.slice(0, -1).map(({ state }) => state),
      events.flatMap((event) => event.update?.status.state ?? []),
    );
    assert.deepEqual(
      seen.frameworkMessage.map(({ data }) => Buffer.from(data).toString('base64')),
      events.flatMap(({ message }) => message?.data ?? []),
    );
    assert.ok(seen.executorLost.some(({ status }) => status === 1792));
    assert.deepEqual(seen.agentLost, []);
  });

  test("a real master's stream gives a lost agent, and inverse offers", async (t) => {
    assert.equal((await replay(t, 'protobuf/agent-gone')).seen.agentLost.length, 1);
    assert.ok((await replay(t, 'protobuf/maintenance')).seen.inverseOffers.flat()[0].unavailability);
  });

  for (const contentType of ['protobuf', 'json']) {
    test(`a ${contentType} stream that arrives a byte at a time gives the same events`, async (t) => {
      const { seen, stream } = await subscribed(t, { contentType });
      const event = update('é日本😀');
      for (const byte of frameRecord(stream.encoding.encode(scheduler_Event, event))) {
        await new Promise((resolve) => stream.response.write(Buffer.from([byte]), resolve));
      }
      await waitFor('the update', () => seen.statusUpdate.length > 0);
      assert.equal(seen.statusUpdate[0].task_id.value, 'é日本😀');
    });
  }

  test('an update with no uuid is not acknowledged', async (t) => {
    const { master, stream, driver } = await subscribed(t);
    await driver.acknowledge(taskStatus('by hand', 'TASK_RUNNING', { uuid: undefined }));
    stream.send(update('reconciled', 'TASK_RUNNING', { uuid: undefined }), update('real'));
    await waitFor('an acknowledgement', () => acknowledged(master).length > 0);
    assert.deepEqual(acknowledged(master), ['real']);
  });

  test('an update is acknowledged only when its handler has finished, and never if that throws', async (t) => {
    const { master, stream, driver, seen } = await subscribed(t);
    const stored = deferred();
    driver.on('statusUpdate', () => stored.promise);
    stream.send(update('a'));
    await waitFor('the update', () => seen.statusUpdate.length > 0);
    await driver.revive();
    stored.reject(new Error('disk full'));
    const { status, error } = await driver.join();
    assert.deepEqual([status, error.message, acknowledged(master)], ['aborted', 'disk full', []]);
  });

  test('with manual acknowledgement, the driver sends none', async (t) => {
    const { master, stream, driver, seen } = await subscribed(t, { acknowledge: 'manual' });
    stream.send(update('a'), update('b'));
    await waitFor('the updates', () => seen.statusUpdate.length === 2);
    await driver.acknowledge(seen.statusUpdate[1]);
    assert.deepEqual(acknowledged(master), ['b']);
  });

  test('10,000 updates to a slow handler wait at the master, trip no heartbeat watch, and are all acknowledged', async (t) => {
    const { master, stream, driver, seen } = await subscribed(t, { master: { heartbeatSeconds: 0.5 } });
    const gate = deferred();
    driver.on('statusUpdate', (status) => {
      status.data = undefined;
      return gate.promise;
    });
    const ids = Array.from({ length: 10_000 }, (_, index) => `task-${index}`);
    let sent = 0;
    const sending = (async () => {
      for (const id of ids) {
        stream.send(update(id, 'TASK_RUNNING', { data: Buffer.alloc(8192) }));
        sent++;
        if (stream.response.writableNeedDrain) await once(stream.response, 'drain');
      }
    })();
    await sleep(2500);
    assert.ok(sent < ids.length / 2, `the driver took ${sent} updates while its handler was busy`);
    gate.resolve();
    await sending;
    await waitFor('all acknowledgements', () => {
      stream.send({ type: 'HEARTBEAT' });
      return acknowledged(master).length === ids.length;
    });
    assert.deepEqual(acknowledged(master), ids);
    assert.deepEqual(seen.disconnected, []);
  });

  test("a newer master's events and fields are skipped, and its states come through", async (t) => {
    const binary = await subscribed(t);
    binary.stream.response.write(frameRecord(Buffer.from([0x08, 99, 0x9a, 0x06, 1, 0])));
    binary.stream.send(update('a', 'UNKNOWN_77'));
    const json = await subscribed(t, { contentType: 'json' });
    const status = { task_id: { value: 'a' }, state: 'TASK_DREAMING', reason: 'REASON_NEW', mood: 1 };
    for (const event of [
      { type: 'NEWS', news: {} },
      { type: 'UPDATE', update: { status } },
    ]) {
      json.stream.response.write(frameRecord(Buffer.from(JSON.stringify(event))));
    }
    await waitFor('both updates', () => binary.seen.statusUpdate.length + json.seen.statusUpdate.length === 2);
    assert.deepEqual(
      [binary.seen.statusUpdate[0].state, json.seen.statusUpdate[0].state],
      ['UNKNOWN_77', 'TASK_DREAMING'],
    );
    assert.deepEqual([...binary.seen.disconnected, ...json.seen.disconnected], []);
  });
});

describe('calls', { concurrency: true }, () => {
  for (const contentType of ['protobuf', 'json']) {
    test(`every call reaches the master in ${contentType}, in order, with the framework's and the stream's id`, async (t) => {
      const { master, driver } = await subscribed(t, { contentType });
      const executor = { agentId: 'agent', executorId: 'executor' };
      await Promise.all([
        driver.launch(['o1'], [task('a')], { refuseMs: 1500 }),
        driver.decline(['o2']),
        driver.acceptInverseOffers(['i1']),
        driver.declineInverseOffers(['i2']),
        driver.kill('a', { agentId: 'agent', graceMs: 2000 }),
        driver.acknowledge(taskStatus('a')),
        driver.acknowledgeOperation({ operation_id: { value: 'op' }, uuid: { value: Buffer.from('u') } }),
        driver.reconcile([{ taskId: 'a' }]),
        driver.reconcileOperations([{ operationId: 'op' }]),
        driver.message({ ...executor, data: Buffer.from([0, 255]) }),
        driver.shutdown(executor),
        driver.suppress(),
        driver.revive(),
        driver.request([{ agent_id: { value: 'agent' } }]),
        driver.updateFramework({ framework: { roles: ['dev'] } }),
        driver.teardown(),
      ]);
      const requests = master.requests.slice(1);
      assert.equal(
        requests.map(({ call }) => call.type).join(' '),
        'ACCEPT DECLINE ACCEPT_INVERSE_OFFERS DECLINE_INVERSE_OFFERS KILL ACKNOWLEDGE ACKNOWLEDGE_OPERATION_STATUS ' +
          'RECONCILE RECONCILE_OPERATIONS MESSAGE SHUTDOWN SUPPRESS REVIVE REQUEST UPDATE_FRAMEWORK TEARDOWN',
      );
      for (const { call, headers } of requests) {
        assert.deepEqual([call.framework_id.value, headers['mesos-stream-id']], ['framework', 'stream-0']);
      }
      assert.equal(master.calls('ACCEPT')[0].accept.filters.refuse_seconds, 1.5);
      assert.equal(master.calls('KILL')[0].kill.kill_policy.grace_period.nanoseconds, 2_000_000_000n);
      assert.deepEqual([...master.calls('MESSAGE')[0].message.data], [0, 255]);
      assert.deepEqual(await driver.join(), { status: 'stopped' });
    });
  }

  test('64 calls are under way at once', async (t) => {
    const { master, driver } = await subscribed(t);
    const held = [];
    master.intercept = (_request, response) => held.push(response);
    const calls = Array.from({ length: 64 }, (_, index) => driver.decline([`o${index}`]));
    await waitFor('all calls', () => held.length === 64);
    for (const response of held) response.writeHead(202).end();
    await Promise.all(calls);
    assert.equal(master.calls('DECLINE').length, 64);
  });

  test('calls behind a reply with `Connection: close`, which no server acts on, go out on a new connection', async (t) => {
    const { master, driver, seen } = await subscribed(t);
    let closing;
    const taken = [];
    master.intercept = ({ call }, response) => {
      if (response.req.socket === closing) return true;
      taken.push(call.decline.offer_ids[0].value);
      if (taken.length !== 2) return false;
      closing = response.req.socket;
      return response.writeHead(202, { connection: 'close' }).end();
    };
    await Promise.all(['a', 'b', 'c', 'd'].map((id) => driver.decline([id])));
    assert.deepEqual([taken, seen.disconnected], [['a', 'b', 'c', 'd'], []]);
  });

  test("a refused call rejects with the master's words, and the subscription stays", async (t) => {
    const { master, driver, stream } = await subscribed(t);
    master.intercept = ({ call }, response) => call.update_framework && response.writeHead(400).end('Not valid');
    const change = { framework: { roles: ['bad'] }, offerConstraints: { role_constraints: { '*': {} } } };
    await assert.rejects(driver.updateFramework(change), {
      code: 'refused',
      message: /refused UPDATE_FRAMEWORK \(HTTP 400\): Not valid/,
      status: 400,
    });
    assert.ok(driver.connected);
    stream.cut();
    const [, again] = await waitFor(
      'a second subscription',
      () => master.calls('SUBSCRIBE')[1] && master.calls('SUBSCRIBE'),
    );
    assert.deepEqual(again.subscribe.framework_info.roles, ['*']);
    assert.equal(again.subscribe.offer_constraints, undefined);
  });

  test('stop sends the calls already made, acknowledges the update in hand, and tears nothing down', async (t) => {
    const { master, driver, stream } = await subscribed(t);
    driver.on('statusUpdate', () => {
      void driver.decline(['o']);
      void driver.stop();
    });
    stream.send(update('a'), update('never handled'));
    assert.deepEqual(await driver.join(), { status: 'stopped' });
    assert.deepEqual(
      master.requests.map(({ call }) => call.type),
      ['SUBSCRIBE', 'DECLINE', 'ACKNOWLEDGE'],
    );
    await waitFor('the stream to close', () => !stream.open);
    await assert.rejects(driver.revive(), { code: 'unreachable' });
  });

  test('a signal aborts the driver', async (t) => {
    const controller = new AbortController();
    const { driver, stream } = await subscribed(t, { signal: controller.signal });
    controller.abort();
    assert.equal((await driver.join()).error.code, 'aborted');
    await waitFor('the stream to close', () => !stream.open);
  });

  test('a teardown whose stream ends before its reply does not subscribe again', async (t) => {
    const { master, driver, stream, seen } = await subscribed(t);
    master.intercept = (_request, response) => {
      stream.response.end();
      return setTimeout(() => response.writeHead(202).end(), 500);
    };
    await driver.teardown();
    assert.deepEqual([master.streams.length, seen.disconnected], [1, []]);
  });
});

describe('the subscription', { concurrency: true }, () => {
  test('is dropped and made again when heartbeats stop, and later calls carry the new stream id', async (t) => {
    const { master, driver, seen, stream } = await subscribed(t, { master: { heartbeatSeconds: 0.3 } });
    master.greet = (next) => next.send({ type: 'SUBSCRIBED', subscribed: { framework_id: { value: 'framework' } } });
    await waitFor('a second subscription', () => seen.reregistered.length > 0 && !stream.open);
    assert.match(seen.disconnected[0].message, /has sent nothing for 1s/);
    assert.equal(master.calls('SUBSCRIBE')[1].subscribe.framework_info.id.value, 'framework');
    await driver.revive();
    assert.equal(master.requests.at(-1).headers['mesos-stream-id'], 'stream-1');
  });

  test('outlasts refused connections and 503s, and is then the only one', async (t) => {
    const { master, driver, seen } = await subscribed(t);
    master.close();
    await waitFor('a refused attempt', () => seen.disconnected.some(({ message }) => /refused/.test(message)));
    await assert.rejects(driver.revive(), { code: 'unreachable' });
    const intercept = (_request, response) => response.writeHead(503).end('No leader elected');
    const next = await fakeMaster(t, { port: master.port, intercept });
    await waitFor('a 503', () => seen.disconnected.some(({ message }) => /No leader elected/.test(message)));
    next.intercept = undefined;
    await waitFor('the subscription', () => driver.connected);
    assert.deepEqual([next.streams.length, seen.reregistered], [1, ['framework']]);
  });

  test('ends when garbage comes, after the events before it, and is made again', async (t) => {
    const { seen, stream } = await subscribed(t);
    const event = frameRecord(stream.encoding.encode(scheduler_Event, update('a')));
    stream.response.write(Buffer.concat([event, Buffer.from('9'.repeat(100))]));
    await waitFor('a second subscription', () => seen.reregistered.length > 0);
    assert.match(seen.disconnected[0].message, /limit of 512 MiB/);
    assert.equal(seen.statusUpdate.length, 1);
  });

  test('accepts whose fate is unknown are reconciled until answered, and never sent again', async (t) => {
    const { master, driver } = await subscribed(t);
    master.intercept = ({ call }, response) => {
      if (master.calls('ACCEPT').length === 3 && call.accept) response.req.socket.destroy();
      return call.accept;
    };
    const results = await Promise.allSettled(['a', 'b', 'c'].map((id) => driver.launch([id], [task(id)])));
    assert.deepEqual(
      results.map(({ reason }) => reason.code),
      ['unreachable', 'unreachable', 'unreachable'],
    );
    const asked = () =>
      master
        .calls('RECONCILE')
        .map(({ reconcile }) => (reconcile.tasks ?? []).map((each) => each.task_id.value).join(''));
    await waitFor('reconciliation', () => asked().includes('abc') && asked().includes(''));
    master.streams[1].send(update('b', 'TASK_GONE', { uuid: undefined }));
    await waitFor('another round', () => asked().includes('ac'));
    assert.equal(master.calls('ACCEPT').length, 3);
  });

  test('suppression, constraints and roles are restated on each update and each resubscription', async (t) => {
    const { master, driver, seen, stream } = await subscribed(t, { framework: { name: 'test', roles: ['a', 'b'] } });
    const constraints = {
      groups: [{ attribute_constraints: [{ selector: { attribute_name: 'rack' }, predicate: { exists: {} } }] }],
    };
    await driver.updateFramework({ offerConstraints: { role_constraints: { a: constraints, b: constraints } } });
    await driver.suppress();
    await driver.updateFramework({ framework: { roles: ['a', 'c'] } });
    assert.deepEqual(master.calls('UPDATE_FRAMEWORK')[1].update_framework.suppressed_roles, ['a', 'c']);
    await driver.revive(['c']);
    stream.cut();
    await waitFor('a second subscription', () => seen.reregistered.length > 0);
    const { framework_info, suppressed_roles, offer_constraints } = master.calls('SUBSCRIBE')[1].subscribe;
    assert.deepEqual(
      [framework_info.roles, suppressed_roles, Object.keys(offer_constraints.role_constraints)],
      [['a', 'c'], ['a'], ['a']],
    );
  });

  test('a removed framework is refused once, with no retry', async (t) => {
    const master = await fakeMaster(t, { greet: (stream) => stream.send(refusal('Framework has been removed')) });
    const { driver, seen } = watchedDriver(
      t,
      { master: master.address },
      { framework: { name: 'x', id: { value: 'old' } } },
    );
    await assert.rejects(driver.start(), { code: 'refused', message: 'Framework has been removed' });
    assert.equal((await driver.join()).status, 'aborted');
    assert.deepEqual([seen.error.length, seen.disconnected, master.requests.length], [1, [], 1]);
  });

  test('a takeover stops the driver, even if a refused call tells of it first while a handler is busy', async (t) => {
    const { master, driver, seen, stream } = await subscribed(t);
    const { text } = readRecording('protobuf/takeover').find(({ status }) => status === 400);
    master.intercept = (_request, response) => response.writeHead(400).end(text);
    driver.on('statusUpdate', async () => {
      await assert.rejects(driver.revive(), { code: 'unreachable' });
      stream.send(refusal('Framework failed over'));
      await sleep(1500);
    });
    stream.send(update('a'));
    assert.equal((await driver.join()).error.message, 'Framework failed over');
    assert.deepEqual([master.calls('SUBSCRIBE').length, seen.disconnected], [1, []]);
  });
});

test('a first event that does not come in 20 s is waited for no longer', async (t) => {
  t.mock.timers.enable({ apis: ['setTimeout'] });
  const master = await fakeMaster(t, { greet: () => {} });
  const { driver, seen } = watchedDriver(t, { master: master.address });
  void driver.start();
  while (seen.disconnected.length === 0) {
    await new Promise(setImmediate);
    if (master.streams.length > 0) t.mock.timers.tick(100);
  }
  assert.match(seen.disconnected[0].message, /has sent nothing for 20s/);
});
