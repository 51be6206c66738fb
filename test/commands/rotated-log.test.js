import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { wholeFile } from '../../src/client/files/remote-file.js';
import { RotatedLog } from '../../src/client/files/rotated-log.js';
import { Folder } from '../support/logs.js';
import { holds } from '../support/property.js';

function reading(folder, { lines, sleep = async () => {} } = {}) {
  const reader = { text: '', gaps: [] };
  const log = new RotatedLog(folder, 'stdout', { lines, sleep, onGap: (what) => reader.gaps.push(what) });
  for (const how of ['read', 'poll']) {
    reader[how] = async () => {
      for await (const { data } of log[how]()) reader.text += data;
      return reader.text;
    };
  }
  return reader;
}

const history = fc.record({
  how: fc.constantFrom('rename', 'create', 'copytruncate', 'compress'),
  /** So many lines, or a rotation. Files of one size look alike in a listing. */
  events: fc.array(fc.option(fc.oneof(fc.constant(200), fc.integer({ min: 1, max: 600 })), { freq: 3 }), {
    maxLength: 25,
    size: 'max',
  }),
  /** How many steps pass before each request. */
  pace: fc.array(fc.constantFrom(0, 0, 0, 0, 1, 1, 2, 9), { minLength: 1, maxLength: 30 }),
});

async function follow({ how, events, pace }, keep) {
  const folder = new Folder();
  let inRotation = false;
  const steps = (function* () {
    for (const lines of events) {
      inRotation = lines === null;
      if (inRotation) yield* folder.rotation(how, keep);
      else folder.count(lines);
      inRotation = false;
      yield;
    }
  })();
  let [requests, done] = [0, false];
  const step = () => (done ||= steps.next().done);
  const sleep = async () => {
    while (inRotation) step();
  };
  const reader = reading(folder, { sleep });
  folder.count(1);
  await reader.poll();
  folder.meanwhile = () => Array.from({ length: pace[requests++ % pace.length] }, step);
  while (!step()) await reader.poll();
  await reader.read();
  return { ...reader, written: folder.written };
}

test('whenever a log is written and rotated, each byte that is kept is read once, in order', () =>
  holds(
    fc.asyncProperty(history, async (given) => {
      const { text, written, gaps } = await follow(given);
      assert.deepEqual(gaps, []);
      assert.ok(text === written);
    }),
    200,
  ));

test('where rotated files are deleted, nothing is repeated, and no line is missed without a warning', () =>
  holds(
    fc.asyncProperty(history, fc.nat(2), async (given, keep) => {
      const { text, written, gaps } = await follow(given, keep);
      if (gaps.length === 0) assert.ok(text === written);
      const numbers = text.match(/^ *\d+$/gm).filter((line) => line.length === 7);
      assert.ok(numbers.every((line, at) => at === 0 || Number(line) > Number(numbers[at - 1])));
    }),
    200,
  ));

test('files whose bytes repeat are told apart', async () => {
  const folder = new Folder();
  const reader = reading(folder);
  for (const lines of [1000, 1000, 3000, 10, 1000]) {
    folder.rotate('rename');
    folder.write('ok\n'.repeat(lines));
    assert.equal((await reader.read()).length, folder.written.length);
  }
  assert.deepEqual(reader.gaps, []);
});

test('a writer that still has the renamed file open is followed there', async () => {
  const folder = new Folder();
  const reader = reading(folder);
  folder.write('a\n');
  await reader.poll();
  folder.rotate('create');
  await reader.poll();
  folder.write('b\n', 'stdout.1');
  assert.equal(await reader.poll(), 'a\nb\n');
  folder.write('c\n');
  assert.equal(await reader.poll(), 'a\nb\nc\n');
});

test('the last lines are counted across rotated files', () =>
  holds(
    fc.asyncProperty(fc.array(fc.nat(300), { minLength: 1, maxLength: 4 }), fc.nat(900), async (sizes, lines) => {
      const folder = new Folder();
      for (const size of sizes) {
        folder.rotate('compress');
        folder.count(size);
      }
      const reader = reading(folder, { lines });
      const start = Math.max(0, folder.written.length - lines * 8);
      assert.equal(await reader.read(), folder.written.slice(start));
      folder.count(2);
      assert.equal(await reader.read(), folder.written.slice(start));
    }),
    60,
  ));

test('dated files are read in order, and what cannot be had is named', async () => {
  const folder = new Folder();
  for (const name of ['stdout-20260102', 'stdout-20260101', 'stdout-20260103.xz', 'stdout', 'stdout.bak'])
    folder.write(`${name}\n`, name);
  folder.write('', 'stdout.logrotate.state');
  const reader = reading(folder);
  assert.equal(await reader.read(), 'stdout-20260101\nstdout-20260102\nstdout\n');
  assert.match(reader.gaps.join('\n'), /^.*first lines may be gone\.\n.*stdout-20260103\.xz.*download.*$/);
});

test('a quiet log, or one in a crowded folder, is polled without listing the folder', async () => {
  const folder = new Folder();
  for (let number = 0; number < 2000; number++) folder.write('', `file${number}`);
  const reader = reading(folder);
  folder.count(1);
  await reader.poll();
  const { listings } = folder;
  await reader.poll();
  folder.count(1000);
  assert.equal(await reader.poll(), folder.written);
  assert.equal(folder.listings, listings);
});

test('a download is never spliced from two files, or cut short', async () => {
  for (const lines of [0, 5000]) {
    const folder = new Folder();
    folder.count(5000);
    const pieces = wholeFile(folder, 'stdout');
    await pieces.next();
    folder.rotate('create');
    folder.count(lines);
    await assert.rejects(pieces.next(), { code: 'failed', message: /'stdout' was replaced/ });
  }
});
