import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { UNREAD_FIELDS } from '../../scripts/codegen/lean.js';
import { master_Event, Offer, scheduler_Event } from '../../src/generated/codecs.js';
import { scalarResource } from '../../src/mesos/resources.js';
import { holds } from '../support/property.js';
import { readRecording, recordingNames } from '../support/recordings.js';

const events = recordingNames('protobuf')
  .flatMap(readRecording)
  .filter(({ protobuf, kind, who }) => protobuf && kind === 'event' && who !== 'agent')
  .map(({ protobuf, who }) => [who === 'operator' ? master_Event : scheduler_Event, Buffer.from(protobuf, 'base64')]);

const unread = new Set([...UNREAD_FIELDS].map((field) => field.split('.').at(-1)));

function withoutUnread(value) {
  if (Array.isArray(value)) return value.map(withoutUnread);
  if (typeof value !== 'object' || value instanceof Uint8Array) return value;
  const kept = Object.entries(value).filter(([name]) => !unread.has(name));
  return Object.fromEntries(kept.map(([name, field]) => [name, withoutUnread(field)]));
}

const offerOf = (resources) => {
  const id = { value: 'x' };
  return Offer.encode({ id, framework_id: id, agent_id: id, hostname: 'a1', resources });
};

test("lean decoding agrees with plain decoding on a real cluster's events, but for the unread fields", () => {
  assert.ok(events.length > 200);
  for (const [type, bytes] of events)
    assert.deepEqual(withoutUnread(type.decodeLean(bytes)), withoutUnread(type.decode(bytes)));
});

test('lean decoding agrees on any list of resources, also when other fields interrupt it', () => {
  const resource = fc
    .tuple(fc.string({ unit: 'binary', maxLength: 300 }), fc.nat(3))
    .map((args) => scalarResource(...args));
  holds(
    fc.property(fc.array(fc.array(resource), { minLength: 1, maxLength: 3 }), (lists) => {
      const bytes = Buffer.concat(lists.map(offerOf));
      assert.deepEqual(Offer.decodeLean(bytes), Offer.decode(bytes));
    }),
  );
});

test('equal resources are shared by lean decoding alone, wherever they lie in a message', () => {
  const cpus = scalarResource('cpus', 1);
  const [a, b] = [offerOf([cpus]), offerOf([scalarResource('mem', 2), cpus])];
  Offer.decodeLean(a);
  assert.equal(Offer.decodeLean(a).resources[0], Offer.decodeLean(b).resources[1]);
  assert.notEqual(Offer.decode(a).resources[0], Offer.decode(b).resources[1]);
});

test('lean decoding stays right when there is more to share than it can remember', () => {
  const bytes = offerOf(
    Array.from({ length: 60_000 }, (_, index) => scalarResource('a-long-name-'.repeat(4), Math.floor(index / 3))),
  );
  assert.equal(JSON.stringify(Offer.decodeLean(bytes)), JSON.stringify(Offer.decode(bytes)));
});

test('damaged bytes give lean decoding a message or a protocol error, nothing else', () => {
  holds(
    fc.property(fc.constantFrom(...events), fc.nat(), fc.nat(255), ([type, sound], at, byte) => {
      const bytes = Buffer.from(sound);
      bytes[at % bytes.length] = byte;
      try {
        assert.equal(typeof type.decodeLean(bytes), 'object');
      } catch (error) {
        assert.equal(error.code, 'protocol');
      }
    }),
    1000,
  );
});
