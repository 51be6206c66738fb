// Each call to the file system fails in turn, under the journal and under the private files.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, test } from 'node:test';

const root = fs.mkdtempSync(join(tmpdir(), 'mesos-ts-test-'));
after(() => fs.rmSync(root, { recursive: true }));

/** The calls numbered `from` to `to` fail. */
let fault;
let syncedFolder = false;

function fails() {
  if (!fault) return undefined;
  const number = fault.calls++;
  const due = number >= fault.from && number <= fault.to;
  return due ? Object.assign(new Error('i/o error'), { code: 'EIO' }) : undefined;
}

const CALLS = 'open close writeFile fsync fdatasync fstat ftruncate rename rm copyFile'.split(' ');
let depth = 0;
for (const name of CALLS.map((call) => `${call}Sync`)) {
  const real = fs[name];
  fs[name] = (...args) => {
    const error = depth === 0 ? fails() : undefined;
    depth++;
    try {
      if (error && name === 'writeFileSync') real(args[0], args[1].slice(0, 20));
      if (error) throw error;
      if (name === 'renameSync' || name === 'fsyncSync') syncedFolder = name === 'fsyncSync';
      return real(...args);
    } finally {
      depth--;
    }
  };
}
fs.fdatasync = (_descriptor, done) => setImmediate(done, fails());
syncBuiltinESMExports();

// The journal takes its own copy of `fdatasync` as it loads.
const { FileJournal } = await import('../../src/daemon/journal.js');
const { Changes } = await import('../../src/util/changes.js');
const { Store } = await import('../../src/framework/store.js');
const { readVersionedJson, writeVersionedJson } = await import('../../src/system/private-files.js');

/** Gives `attempt` a way to start a fault at the first call, then at the second, until one is never reached. */
async function atEveryCall(t, attempt) {
  const { setTimeout } = globalThis;
  t.mock.method(globalThis, 'setTimeout', (retry) => setTimeout(retry, 0));
  for (const length of [1, 3]) {
    for (let from = 0, reached = true; reached; from++) {
      await attempt(async (work) => {
        fault = { calls: 0, from, to: from + length - 1 };
        try {
          return await work();
        } finally {
          reached = fault.calls > from;
          fault = undefined;
          assert.ok(reached || from > 2);
        }
      });
    }
  }
}

function open(folder = fs.mkdtempSync(join(root, 'journal-'))) {
  const journal = new FileJournal(folder);
  return { folder, journal, store: new Store(journal.state, journal, new Changes()) };
}

function add(store, id) {
  store.record({ kind: 'task', id, name: id, agentId: 'S0', executor: 'command', resources: [] });
  store.note({ type: 'error', message: id });
  return store.stored();
}

const contents = ({ state }) => [[...state.tasks.keys()], [...state.events.between(0)]];

const HISTORIES = {
  'the first write': async () => {},
  'an append': (store) => add(store, 'old'),
  async 'a compaction'(store) {
    await add(store, 'old');
    for (let index = 0; index < 6000; index++) store.record({ kind: 'paused', paused: index % 2 === 0 });
    await store.stored();
  },
};

for (const [name, prepare] of Object.entries(HISTORIES)) {
  test(`wherever ${name} fails, what is confirmed is on disk once, and so is what follows`, (t) =>
    atEveryCall(t, async (faulty) => {
      const { folder, journal, store } = open();
      await prepare(store);
      await faulty(() => add(store, 'during'));
      assert.ok(syncedFolder);
      assert.deepEqual(contents(open(folder).journal), contents(journal));
      await add(store, 'later');
      assert.deepEqual(contents(open(folder).journal), contents(journal));
      assert.equal(journal.failure, undefined);
    }));
}

test('wherever setting the state aside fails, the copy is whole before anything more is confirmed', (t) =>
  atEveryCall(t, async (faulty) => {
    const { journal, store } = open();
    await add(store, 'stored');
    void add(store, 'unstored');
    const expected = contents(journal);
    const copy = await faulty(async () => {
      const path = journal.setAside();
      await add(store, 'later');
      return path;
    });
    const folder = fs.mkdtempSync(join(root, 'copy-'));
    fs.copyFileSync(copy, join(folder, 'journal.jsonl'));
    assert.deepEqual(contents(open(folder).journal), expected);
  }));

test('a journal that is deleted under the daemon is written again', async () => {
  const { folder, journal, store } = open();
  await add(store, 'old');
  fs.rmSync(join(folder, 'journal.jsonl'));
  await add(store, 'later');
  assert.deepEqual(contents(open(folder).journal), contents(journal));
});

test('wherever writing a private file fails, it is whole, and the error says which version it holds', (t) =>
  atEveryCall(t, async (faulty) => {
    const path = join(fs.mkdtempSync(join(root, 'private-')), 'file.json');
    writeVersionedJson(path, 1, { is: 'old' });
    const error = await faulty(() => writeVersionedJson(path, 1, { is: 'new' })).catch((thrown) => thrown);
    const { is } = readVersionedJson(path, 1);
    if (!error) return assert.equal(is, 'new');
    assert.ok(error.code === 'failed' && error.message.includes(path));
    assert.match(error.message, is === 'old' ? /i\/o error\. The file is unchanged/ : /was written, but/);
  }));
