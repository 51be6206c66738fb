import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { decodeJob, encodeJob } from '../../src/job/encoding.js';
import { checkJob, parseConstraint } from '../../src/job/check.js';
import { JOB } from '../../src/job/shape.js';
import { holds } from '../support/property.js';
import { FULL_JOBS } from './every-field.js';

const base = { id: 'job', cmd: 'true', instances: 1, cpus: 0.1, mem: 64 };

test('a job that could not run is refused, naming the field', () => {
  for (const [fields, message] of [
    [{ id: 'a/b' }, /^id 'a\/b' contains a slash/],
    [{ id: 'é'.repeat(65) }, /longer than 128 bytes/],
    [{ cmd: undefined }, /^cmd is missing/],
    [{ args: ['ls'] }, /^args cannot go with cmd/],
    [{ cmd: 'a\0b' }, /^cmd holds a NUL/],
    [{ cmd: '\ud83d' }, /half of a Unicode character/],
    [{ instances: 100_001 }, /^instances must be a whole number from 0 to 100,000/],
    [{ cpus: NaN }, /^cpus must be a number/],
    [{ cpus: 0.0001 }, /less than 0.001/],
    [{ cpus: 0, mem: 0 }, /uses nothing/],
    [{ gpus: 0.5 }, /^gpus must be a whole/],
    [{ instanses: 2 }, /Did you mean 'instances'/],
    [{ resources: 'cpus:1,mem:2' }, /^resources .*with ';'/],
    [{ env: { 'A=B': 'c' } }, /^env\.A=B has '='/],
    [{ ports: [{ name: 'a' }, { name: 'A' }] }, /^ports\[1\] has the same name/],
    [{ constraints: [{ field: 'rack', operator: 'MAX_PER' }] }, /^constraints\[0\] needs a whole number/],
    [{ fetch: [{ uri: 'x', destPath: '../x' }] }, /^fetch\[0\]\.destPath must be a path inside/],
    [{ upload: ['/a/x', '/b/x'] }, /same file name/],
    [{ healthCheck: { protocol: 'HTTP' } }, /no such port/],
    [{ container: { type: 'DOCKER' } }, /^container\.image is missing/],
    [{ interactive: true, executor: { command: 'x' } }, /^interactive .*executor of your own/],
    [{ interactive: true, sidecars: [{ name: 's', cmd: 'x' }] }, /^sidecars .*cannot go with interactive/],
    [{ sidecars: [{ name: 's' }] }, /^sidecars\[0\]\.cmd is missing/],
    [{ onPreemption: 'mov' }, /Did you mean 'move'/],
  ]) {
    assert.throws(() => checkJob(Object.assign({}, base, fields)), { code: 'invalid', message });
  }
});

test('any value in any field either passes and survives encoding, or gets a one-line error', () =>
  holds(
    fc.property(fc.constantFrom(...Object.keys(JOB.fields)), fc.jsonValue(), (name, value) => {
      const job = JSON.parse(JSON.stringify({ ...base, [name]: value }));
      try {
        checkJob(job);
      } catch (error) {
        return error.code === 'invalid' && !error.message.includes('\n');
      }
      assert.deepEqual(decodeJob(encodeJob(job)), job);
    }),
    2000,
  ));

test('constraints read as on the command line', () => {
  assert.deepEqual(parseConstraint('rack:like:(?:r1|r2).*'), { field: 'rack', operator: 'LIKE', value: '(?:r1|r2).*' });
  assert.deepEqual(parseConstraint('hostname:UNIQUE:'), { field: 'hostname', operator: 'UNIQUE' });
  assert.throws(() => parseConstraint('rack'), /FIELD:OPERATOR/);
  assert.throws(() => parseConstraint('rack:GROUPBY'), /Did you mean 'GROUP_BY'/);
  assert.throws(() => parseConstraint('rack:IS'), /needs a value/);
});

test('every field survives encoding, also empty lists and awkward names', () => {
  const jobs = [...FULL_JOBS, { ...base, stdin: true }];
  assert.deepEqual(new Set(jobs.flatMap(Object.keys)), new Set(Object.keys(JOB.fields)));
  const empty = {
    ...base,
    args: [],
    env: {},
    container: { type: 'MESOS', mounts: [] },
    sidecars: [{ name: 's', cmd: 'x', env: {} }],
  };
  const awkward = { ...base, input: '\ufeffmark', labels: JSON.parse('{"__proto__": "x", "2": "y"}') };
  for (const job of [...jobs, empty, awkward]) assert.deepEqual(decodeJob(encodeJob(job)), job);
});

test('equal jobs have equal bytes, which stay readable', () => {
  const bytes = encodeJob({ ...base, env: { A: '1', B: '2' } });
  assert.deepEqual(encodeJob({ env: { B: '2', A: '1' }, user: undefined, ...base }), bytes);
  const version1 =
    'DU1UU0oQARofCgNqb2ISBHRydWUgASmamZmZmZm5PzEAAAAAAABQQCIgK0a5cPDer48DVRL6eC3wmB7n4CXjrEqCVZsPbdhryzQ=';
  assert.deepEqual(decodeJob(Buffer.from(version1, 'base64')), base);
});

test('foreign, cut and damaged bytes are refused', () => {
  const bytes = encodeJob(FULL_JOBS[1]);
  for (let at = 0; at < bytes.length; at++) {
    assert.throws(() => decodeJob(bytes.subarray(0, at)), { code: 'invalid' });
    for (const bit of [1, 8, 128]) assert.throws(() => decodeJob(bytes.with(at, bytes[at] ^ bit)), { code: 'invalid' });
  }
  assert.throws(() => decodeJob(Buffer.from('{"cmd": "true"}')), /not a mesos-ts job/);
  assert.throws(() => decodeJob(bytes.with(6, 2)), /has version 2/);
});
