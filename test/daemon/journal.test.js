import assert from 'node:assert/strict';
import { appendFileSync, copyFileSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, test } from 'node:test';
import fc from 'fast-check';
import { FileJournal } from '../../src/daemon/journal.js';
import { Changes } from '../../src/util/changes.js';
import { snapshot } from '../../src/framework/state/snapshot.js';
import { Store } from '../../src/framework/store.js';
import { holds } from '../support/property.js';

const root = mkdtempSync(join(tmpdir(), 'mesos-ts-test-'));
after(() => rmSync(root, { recursive: true }));

function open(folder = mkdtempSync(join(root, 'journal-'))) {
  const journal = new FileJournal(folder);
  return {
    folder,
    path: join(folder, 'journal.jsonl'),
    state: journal.state,
    store: new Store(journal.state, journal, new Changes()),
  };
}

const task = (id) => ({ kind: 'task', id, name: `é日本😀 ${id}`, agentId: 'S0', executor: 'command', resources: [] });

async function withTasks(count) {
  const opened = open();
  for (let index = 0; index < count; index++) {
    opened.store.record(task(`t${index}`));
    await opened.store.stored();
  }
  return opened;
}

test('a journal cut off at any byte opens with every whole record, and can be appended to', async () => {
  const whole = readFileSync((await withTasks(5)).path);
  await holds(
    fc.asyncProperty(fc.nat(whole.length), async (length) => {
      const { folder, path } = open();
      const cut = whole.subarray(0, length);
      writeFileSync(path, cut);
      const { store, state } = open(folder);
      const kept = cut
        .toString()
        .split('\n')
        .slice(0, -1)
        .filter((line) => line.includes('"agentId"')).length;
      assert.equal(state.tasks.size, kept);
      store.record(task('later'));
      await store.stored();
      assert.equal(open(folder).state.tasks.size, kept + 1);
    }),
    60,
  );
});

test('a damaged byte gives a journal that opens, or an error that names the file and leaves it as it is', async () => {
  const whole = readFileSync((await withTasks(5)).path);
  holds(
    fc.property(fc.nat(whole.length - 1), fc.nat(255), (at, byte) => {
      const { folder, path } = open();
      const damaged = Buffer.from(whole).fill(byte, at, at + 1);
      writeFileSync(path, damaged);
      let opened;
      try {
        opened = open(folder);
      } catch (error) {
        assert.ok(error.code === 'invalid' && error.message.includes(path));
        return assert.ok(readFileSync(path).equals(damaged));
      }
      assert.ok(opened.state.tasks.size >= 3);
    }),
  );
});

test('the zeros that a power cut leaves at the end are cut away', async () => {
  const { folder, path } = await withTasks(2);
  appendFileSync(path, '\0\0\0\n\0\0');
  assert.equal(open(folder).state.tasks.size, 2);
  assert.ok(!readFileSync(path).includes(0));
});

test('a journal of a newer release is refused, untouched', () => {
  const { folder, path } = open();
  writeFileSync(path, '{"format":"mesos-ts journal","version":3}\nanything');
  assert.throws(() => open(folder), /written by a newer mesos-ts/);
  assert.match(readFileSync(path, 'utf8'), /anything$/);
});

test("the journal's size follows the live state, not its history", async () => {
  const { store, path, folder } = await withTasks(3);
  for (let round = 0; round < 50; round++) {
    for (let index = 0; index < 1000; index++) store.record({ kind: 'paused', paused: index % 2 === 1 });
    await store.stored();
  }
  assert.ok(statSync(path).size < 400_000, `it has ${statSync(path).size} bytes`);
  assert.equal(statSync(path).mode & 0o077, 0);
  const { state } = open(folder);
  assert.deepEqual([state.tasks.size, state.paused], [3, true]);
});

test('a journal of version 1 opens whole', () => {
  const { folder, path } = open();
  copyFileSync(join(import.meta.dirname, 'fixtures/journal-1.jsonl'), path);
  const { state } = open(folder);
  const job = state.jobsByName.get('batch');
  assert.deepEqual(job.counts, { queued: 1, active: 1, finished: 1, failed: 0 });
  assert.deepEqual(
    [...state.tasks.values()].map(({ name, state: is, kill }) => [name, is, Boolean(kill)]),
    [
      ['batch-0', 'TASK_FINISHED', false],
      ['batch-1', 'TASK_UNREACHABLE', false],
      ['batch-1', 'TASK_RUNNING', false],
      ['batch-2', 'TASK_RUNNING', true],
    ],
  );
  assert.deepEqual(
    [state.frameworkId, state.settings.roles, state.answers.get('P1').answer, state.events.seq],
    ['F-0001', ['web'], 'declined', 46],
  );
});

test('a journal of version 1 stays as it is until the first change, which rewrites it whole as version 2', async () => {
  const { folder, path } = open();
  copyFileSync(join(import.meta.dirname, 'fixtures/journal-1.jsonl'), path);
  const versionOf = () => JSON.parse(readFileSync(path, 'utf8').split('\n')[0]).version;
  const { store, state } = open(folder);
  assert.equal(versionOf(), 1);
  store.record({ kind: 'submit', key: 'web', spec: { id: 'web', instances: 1, restart: 'always' } });
  await store.stored();
  assert.equal(versionOf(), 2, 'so that an older daemon refuses it');
  const asStored = (of) => JSON.parse(JSON.stringify([...snapshot(of, 0)]));
  assert.deepEqual(asStored(open(folder).state), asStored(state));
  assert.equal(state.tasks.size, 4);
});
