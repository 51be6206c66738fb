// The compact forms in which tasks and agents are kept give back what went in.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { flatStates, packFlatStates, unpackStates, withState } from '../../src/cluster/past-states.js';
import { areSameResources, shareResources } from '../../src/cluster/sharing.js';
import { Resource } from '../../src/generated/codecs.js';
import { schemaJson } from '../../src/generated/schema.js';
import { rangesResource, scalarResource } from '../../src/mesos/resources.js';
import { TASK_STATES } from '../../src/mesos/task-states.js';
import { holds } from '../support/property.js';

const maybe = (...choices) => fc.oneof(fc.constant(undefined), ...choices);
const text = fc.oneof(fc.string({ unit: 'binary' }), fc.constantFrom('', 'a\nb', '],[', '"'));

test("a task's last 16 states come back as they went in, also through the journal", () => {
  const past = fc.record(
    {
      at: fc.oneof(fc.nat(9), fc.integer({ min: 0, max: 2 ** 42 })),
      state: fc.constantFrom(...TASK_STATES, 'UNKNOWN_17'),
      reason: maybe(fc.constant('REASON_RECONCILIATION')),
      message: maybe(fc.constant('Reconciliation: Latest task state'), text),
    },
    { noNullPrototype: true },
  );
  const check = (states) => {
    const packed = states.reduce((before, state) => withState(before, state), undefined);
    assert.deepEqual(unpackStates(packed), states.slice(-16));
    const { earlier } = JSON.parse(JSON.stringify({ earlier: flatStates(packed) }));
    assert.equal(packFlatStates(earlier), packed);
  };
  holds(fc.property(fc.array(past, { maxLength: 40, size: 'max' }), check));
  check(Array.from({ length: 17 }, () => ({ at: 0, state: 'TASK_STAGING', reason: undefined, message: undefined })));
});

test('resources that differ in any one field are not taken for the same', () => {
  const reservation = { type: 'DYNAMIC', role: 'a', principal: 'p' };
  const base = { ...scalarResource('disk', 1), reservations: [reservation] };
  const changes = [
    { name: 'mem' },
    { type: 'SET' },
    { scalar: { value: 1.0001 } },
    { ranges: { range: [{ begin: 1, end: 1 }] } },
    { set: { item: ['a'] } },
    { role: 'a' },
    { disk: { persistence: { id: 'v' } } },
    { reservation: { principal: 'p' } },
    { revocable: {} },
    { shared: {} },
    { allocation_info: { role: 'a' } },
    { provider_id: { value: 'p' } },
    ...[{ type: 'STATIC' }, { role: 'b' }, { principal: 'q' }, { labels: { labels: [{ key: 'k' }] } }].map(
      (change) => ({ reservations: [{ ...reservation, ...change }] }),
    ),
  ];
  assert.deepEqual(
    new Set(changes.flatMap(Object.keys)),
    new Set(Object.keys(JSON.parse(schemaJson).messages.Resource)),
  );
  for (const change of changes) {
    const other = { ...base, ...change };
    assert.equal(areSameResources([base], [other]), false, JSON.stringify(change));
    shareResources([base]);
    assert.deepEqual(shareResources([other]), [other]);
    assert.equal(shareResources([Resource.decode(Resource.encode(other))]), shareResources([other]));
  }
});

test('lists that differ only in a port share their other resources', () => {
  const [a, b] = [80, 81].map((port) =>
    shareResources([scalarResource('cpus', 1), rangesResource('ports', [[port, port]])]),
  );
  assert.equal(a[0], b[0]);
  assert.deepEqual(b[1], rangesResource('ports', [[81, 81]]));
});
