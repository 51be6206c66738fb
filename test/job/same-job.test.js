import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { sameJob } from '../../src/job/same-job.js';
import { read } from './read.js';

/** Each line has a file, and the jobs that release 0.1.0 read from it. */
const RECORDED = readFileSync(join(import.meta.dirname, 'fixtures/read-by-0.1.0.jsonl'), 'utf8')
  .trimEnd()
  .split('\n')
  .map((line) => JSON.parse(line));

test('a file that 0.1.0 submitted is unchanged, until it is edited or made a service', () => {
  for (const { file, jobs } of RECORDED) {
    const [[stored], today] = [jobs, read(file).jobs];
    assert.ok(today.length === 1 && sameJob(stored, today[0]), JSON.stringify(file));
    for (const edit of [{ mem: 65 }, { restart: 'always' }, { ports: [{}, {}, {}] }])
      assert.ok(!sameJob(stored, { ...today[0], ...edit }));
  }
});

test('what 0.1.0 did not keep is a change to a job that was submitted since', () => {
  const app = { id: '/web', cmd: 'serve' };
  const [stored] = read(app).jobs;
  assert.ok(sameJob(stored, read(app).jobs[0]));
  for (const edit of [{ acceptedResourceRoles: ['*'] }, { portDefinitions: [] }, { id: 'web' }]) {
    assert.ok(!sameJob(stored, read({ ...app, ...edit }).jobs[0]));
  }
});
