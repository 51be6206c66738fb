import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import fc from 'fast-check';
import { loadSchema } from '../../scripts/codegen/schema.js';
import { ENCODINGS } from '../../src/client/encodings.js';
import * as codecs from '../../src/generated/codecs.js';
import { stringifyJson } from '../../src/mesos/json.js';
import { fromJson } from '../../src/mesos/schema-check.js';
import { holds } from '../support/property.js';
import { readRecording, recordingNames } from '../support/recordings.js';

const root = loadSchema(join(import.meta.dirname, '../../proto'));
// The recorder rounded nanoseconds to doubles in `message`, as JSON.parse does here.
const plain = (message) => JSON.parse(stringifyJson(message));

function typeOf({ who, kind }) {
  const api = { operator: 'master', agent: 'agent' }[who] ?? 'scheduler';
  if (api === 'agent' && kind === 'event') return codecs.agent_ProcessIO;
  return codecs[`${api}_${kind === 'event' ? 'Event' : 'Response'}`];
}

const recorded = recordingNames('protobuf')
  .flatMap(readRecording)
  .filter((line) => line.protobuf && line.kind !== 'call');

test("a real cluster's bytes decode to its messages", () => {
  assert.ok(recorded.length > 200);
  for (const line of recorded) {
    const type = typeOf(line);
    assert.deepEqual(
      plain(type.decode(Buffer.from(line.protobuf, 'base64'))),
      plain(fromJson(type.name, line.message)),
    );
  }
});

test("the generated codecs agree with protobufjs's reflection, both ways", () => {
  for (const line of recorded) {
    const type = typeOf(line);
    const reflected = root.lookupType(`mesos.v1.${type.name}`);
    const bytes = Buffer.from(line.protobuf, 'base64');
    const read = (source) =>
      reflected.toObject(reflected.decode(source), { enums: String, longs: String, bytes: String });
    assert.deepEqual(plain(type.decode(bytes)), plain(fromJson(type.name, read(bytes))));
    assert.deepEqual(read(type.encode(type.decode(bytes))), read(bytes));
  }
});

test('nanoseconds keep every digit in both encodings', () => {
  holds(
    fc.property(
      fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n),
      fc.constantFrom(...Object.values(ENCODINGS)),
      (nanoseconds, encoding) => {
        assert.deepEqual(encoding.decode(codecs.TimeInfo, encoding.encode(codecs.TimeInfo, { nanoseconds })), {
          nanoseconds,
        });
      },
    ),
  );
  assert.equal(stringifyJson({ nanoseconds: 1798200378365575201n }), '{"nanoseconds":1798200378365575201}');
});

test('any text survives the wire', () => {
  holds(
    fc.property(fc.string({ unit: 'binary', maxLength: 80 }), (value) => {
      assert.deepEqual(codecs.TaskID.decode(codecs.TaskID.encode({ value })), { value });
    }),
  );
});

test('an absent field is told from a default', () => {
  assert.deepEqual(codecs.Filters.decode(codecs.Filters.encode({})), {});
  assert.deepEqual(codecs.Filters.decode(codecs.Filters.encode({ refuse_seconds: 0 })), { refuse_seconds: 0 });
});

test('a state or field from a newer master is kept or skipped', () => {
  const status = { task_id: { value: 't' }, state: 'UNKNOWN_99' };
  const withNewField = Buffer.concat([codecs.TaskStatus.encode(status), Buffer.from([0xf8, 0x07, 1])]);
  assert.deepEqual(codecs.TaskStatus.decode(withNewField), status);
  const json = Buffer.from('{"task_id":{"value":"t"},"state":"TASK_NAPPING","mood":1}');
  assert.deepEqual(ENCODINGS.json.decode(codecs.TaskStatus, json), { ...status, state: 'TASK_NAPPING' });
});

test('damaged bytes give a message or a protocol error, nothing else', () => {
  holds(
    fc.property(fc.constantFrom(...recorded), fc.nat(), fc.nat(255), (line, at, byte) => {
      const bytes = Buffer.from(line.protobuf, 'base64');
      bytes[at % bytes.length] = byte;
      try {
        assert.equal(typeof typeOf(line).decode(bytes), 'object');
      } catch (error) {
        assert.equal(error.code, 'protocol');
      }
    }),
    1000,
  );
});

test("a person's JSON is told its misspelt field or enum value", () => {
  const check = (call) => () => fromJson('scheduler.Call', call, { strict: true });
  assert.throws(
    check({ type: 'KILL', kill: { taskId: { value: 'a' } } }),
    /kill has no field 'taskId'. Did you mean 'task_id'/,
  );
  assert.throws(check({ type: 'REVIV' }), /type cannot be 'REVIV'. Did you mean 'REVIVE'/);
  assert.throws(check({ type: 'KILL', kill: {} }), /kill lacks the required field 'task_id'/);
});
