import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { countInRanges, intersectRanges, normalizeRanges, subtractRanges } from '../../src/mesos/ranges.js';
import { cutResources } from '../../src/mesos/resource-cut.js';
import { formatResources, summarizeResources } from '../../src/mesos/resource-summary.js';
import { parseResources } from '../../src/mesos/resource-text.js';
import { addResources, containsResources, subtractResources } from '../../src/mesos/resources.js';
import { holds } from '../support/property.js';

const summary = (text) => summarizeResources(parseResources(text));
const range = fc.tuple(fc.nat(40), fc.nat(8)).map(([begin, length]) => [begin, begin + length]);
const members = (ranges) =>
  [...new Set(ranges.flatMap(([begin, end]) => Array.from({ length: end - begin + 1 }, (_, i) => begin + i)))].sort(
    (a, b) => a - b,
  );
const scalars = fc
  .array(fc.tuple(fc.constantFrom('cpus', 'mem'), fc.constantFrom('*', 'web', 'db'), fc.integer({ min: 1, max: 9000 })))
  .map((entries) =>
    parseResources(entries.map(([name, role, amount]) => `${name}(${role}):${amount / 1000}`).join(';')),
  );

test('ranges behave as the sets of their members', () => {
  holds(
    fc.property(fc.array(range), fc.array(range), (a, b) => {
      assert.deepEqual(
        members(subtractRanges(a, b)),
        members(a).filter((n) => !members(b).includes(n)),
      );
      assert.deepEqual(
        members(intersectRanges(a, b)),
        members(a).filter((n) => members(b).includes(n)),
      );
      assert.equal(countInRanges(normalizeRanges(a)), members(a).length);
    }),
  );
});

test('what is added can be subtracted again, exactly', () => {
  holds(
    fc.property(scalars, scalars, (a, b) => {
      const sum = addResources(a, b);
      assert.ok(containsResources(sum, a) && containsResources(sum, b));
      assert.deepEqual(subtractResources(sum, b), a);
    }),
  );
});

test('a cut and its rest add up to the offer', () => {
  holds(
    fc.property(scalars, scalars, (offered, resources) => {
      const cut = cutResources(offered, { resources });
      if (!cut.fits) return assert.ok(!containsResources(offered, resources));
      assert.deepEqual(summarizeResources(cut.taken), summarizeResources(resources));
      assert.deepEqual(summarizeResources([...cut.taken, ...cut.rest]), summarizeResources(offered));
      assert.ok(containsResources(offered, cut.taken));
    }),
  );
});

test('resources read in the forms that people write', () => {
  assert.deepEqual(summary('cpus(*):2; mem(*):3500;'), { cpus: 2, mem: 3500 });
  assert.equal(formatResources(parseResources('cpus(web):1;cpus:2.5;mem:2GB')), 'cpus(web) 1, cpus 2.5, mem 2 GB');
  assert.deepEqual(summary('ports:[ 9000 - 9001, 80-80 , 81-82 ]'), {
    ports: [
      [80, 82],
      [9000, 9001],
    ],
  });
  assert.deepEqual(summary('disks:{sda, sdb}'), { disks: ['sda', 'sdb'] });
  assert.deepEqual(summary('[{"name":"cpus","type":"SCALAR","scalar":{"value":0.5}}]'), { cpus: 0.5 });
});

test('malformed resources are told what is wrong', () => {
  const cases = {
    'cpus:1,mem:128': /separate resources with ';'/,
    'ports:[1-2],cpus:1': /separate resources with ';'/,
    cpus: /NAME:AMOUNT/,
    'cpus:-1': /must be a number/,
    'cpus:1e99': /must be a number/,
    'ports:[9-1]': /ends before it begins/,
    'mem:12x': /not a size/,
    '[{"name":"cpus","type":"SCALAR","scaler":{}}]': /Did you mean 'scalar'/,
    '[oops': /not valid JSON/,
  };
  for (const [text, message] of Object.entries(cases))
    assert.throws(() => parseResources(text), { code: 'invalid', message });
});

test('any text gives sound resources or one line of error', () => {
  const piece = fc.constantFrom(
    'cpus',
    'mem',
    '__proto__',
    ':',
    ';',
    ',',
    '(',
    ')',
    '[',
    ']',
    '{',
    '}',
    '-',
    '1',
    '0.5',
    ' ',
    '*',
    '\n',
    '\x1b',
  );
  holds(
    fc.property(fc.string({ unit: piece }), (text) => {
      let resources;
      try {
        resources = parseResources(text);
      } catch (error) {
        assert.equal(error.code, 'invalid');
        return assert.doesNotMatch(error.message, /[\n\x1b]/);
      }
      assert.ok(resources.every(({ scalar }) => !scalar || scalar.value > 0));
    }),
    3000,
  );
});
