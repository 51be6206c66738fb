import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import protobuf from 'protobufjs/minimal.js';
import { FirstEventReader } from '../../src/client/first-event.js';
import { frameRecord, MAX_RECORD_BYTES, RecordDecoder } from '../../src/client/recordio.js';
import { master_Event, master_Response_GetTasks } from '../../src/generated/codecs.js';
import { holds } from '../support/property.js';
import { readRecording } from '../support/recordings.js';

const recorded = Buffer.from(
  readRecording('protobuf/operator-api').find(({ message }) => message?.subscribed?.get_state).protobuf,
  'base64',
);
const HEARTBEAT = master_Event.encode({ type: 'HEARTBEAT' });

const id = (value) => ({ value });
const taskNamed = (name) => ({ name, task_id: id(name), framework_id: id('f'), agent_id: id('a'), state: 'TASK_LOST' });
const tasks = fc.array(fc.string({ unit: 'binary', maxLength: 90 }).map(taskNamed), { maxLength: 250, size: 'max' });
const events = fc.oneof(
  { arbitrary: fc.constant(recorded), weight: 3 },
  fc.record({ tasks, completed_tasks: tasks }, { requiredKeys: [] }).map((get_tasks) => {
    const get_state = { ...master_Event.decode(recorded).subscribed.get_state, get_tasks, get_executors: {} };
    return master_Event.encode({ type: 'SUBSCRIBED', subscribed: { get_state, heartbeat_interval_seconds: 15 } });
  }),
);

/** The lengths are used in turn, over and over. */
function* cut(bytes, lengths) {
  for (let at = 0, turn = 0; at < bytes.length; turn++)
    yield bytes.subarray(at, (at += lengths[turn % lengths.length]));
}
const cuts = fc.array(fc.oneof(fc.integer({ min: 1, max: 4 }), fc.integer({ min: 1, max: 20_000 })), { minLength: 1 });

function read(chunks) {
  const [decoder, reader] = [new RecordDecoder(MAX_RECORD_BYTES, true), new FirstEventReader()];
  const found = { parts: [], event: undefined, later: [] };
  for (const record of [...chunks].flatMap((chunk) => decoder.push(chunk))) {
    if (found.event) found.later.push(record);
    else if (record.length === 0) found.event = reader.end();
    else found.parts.push(...reader.push(record));
  }
  return { ...found, atBoundary: decoder.atBoundary };
}

function merged(parts) {
  const state = {};
  for (const [section, lists] of parts.flatMap(Object.entries)) {
    for (const [name, items] of Object.entries(lists)) {
      for (const { offers: _offers, ...item } of items) (state[`${section}.${name}`] ??= []).push(item);
    }
  }
  return state;
}

test('however the bytes are cut, the parts add up to the first event, and the next record follows', () => {
  holds(
    fc.property(events, cuts, (bytes, lengths) => {
      const { parts, ...rest } = read(cut(Buffer.concat([bytes, HEARTBEAT].map(frameRecord)), lengths));
      assert.equal(merged(parts)['get_agents.agents'].length, 3);
      assert.deepEqual(merged(parts), merged([master_Event.decodeLean(bytes).subscribed.get_state]));
      const event = { type: 'SUBSCRIBED', subscribed: { heartbeat_interval_seconds: 15 } };
      assert.deepEqual(rest, { event, later: [HEARTBEAT], atBoundary: true });
    }),
    100,
  );
});

test('a stream that ends anywhere in the first event never passes for a whole one', () => {
  const stream = frameRecord(recorded);
  holds(
    fc.property(fc.integer({ min: 1, max: stream.length - 1 }), cuts, (length, lengths) => {
      const { event, atBoundary } = read(cut(stream.subarray(0, length), lengths));
      assert.deepEqual([event, atBoundary], [undefined, false]);
    }),
  );
  assert.throws(() => read([frameRecord(recorded.subarray(0, 100))]), { code: 'protocol', message: /cut short/ });
});

test('damaged bytes give parts or a protocol error, nothing else', () => {
  holds(
    fc.property(fc.oneof(fc.nat(20), fc.nat(recorded.length - 1)), fc.nat(255), cuts, (at, byte, lengths) => {
      const bytes = Buffer.from(recorded).fill(byte, at, at + 1);
      try {
        assert.ok(read(cut(frameRecord(bytes), lengths)).event);
      } catch (error) {
        assert.equal(error.code, 'protocol');
      }
    }),
  );
});

test('the first tasks of an event of 5 GiB are given at once, but no one task may pass 512 MiB', () => {
  const size = 5 * 2 ** 30;
  const header = (field, length) =>
    protobuf.Writer.create()
      .uint32((field << 3) | 2)
      .uint64(length)
      .finish();
  const start = [Buffer.from(`${size}\n`), header(2, size - 6), header(1, size - 12), header(1, size - 18)];
  const get_tasks = { tasks: [taskNamed('first')] };
  assert.deepEqual(read([...start, master_Response_GetTasks.encode(get_tasks)]).parts, [{ get_tasks }]);
  assert.throws(() => read([...start, header(2, 2 ** 30)]), /one item of more than 512 MiB/);
});
