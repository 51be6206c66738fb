// Reading any part of a log.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { CUT_BYTES } from '../../src/client/files/log-lines.js';
import { WholeLog } from '../../src/client/files/whole-log.js';
import { Folder, MemoryLog } from '../support/logs.js';
import { holds } from '../support/property.js';

const textOf = async (log, from = 0, to = Infinity) => (await log.read(from, to)).data.toString();

test('lines are the same wherever the reading begins, are bounded, and add up to the log', () => {
  const length = fc.oneof(fc.nat(40), fc.nat(3 * CUT_BYTES), fc.constantFrom(CUT_BYTES - 1, CUT_BYTES, 2 * CUT_BYTES));
  const part = fc.tuple(fc.constantFrom('x', 'é', '日', '😀'), length, fc.constantFrom('\n', '\n', ''));
  const shares = fc.array(fc.double({ min: 0, max: 1, noNaN: true }), { maxLength: 5 });
  const property = fc.asyncProperty(fc.array(part, { maxLength: 6 }), shares, fc.nat(4), async (parts, cuts, nudge) => {
    const text = parts.map(([letter, count, end]) => letter.repeat(count) + end).join('');
    const log = new MemoryLog(text);
    const whole = await log.lines(0, log.end);
    const ended = ({ text: line, isCut, openAt }) => (isCut || openAt ? line : `${line}\n`);
    assert.ok(whole.map(ended).join('') === text);
    assert.ok(whole.every((line) => Buffer.byteLength(line.text) <= 2 * CUT_BYTES + 3));

    const places = cuts.map((share) => Math.floor(share * log.end));
    const nearCuts = places.map((place) => place - (place % CUT_BYTES) + nudge);
    const edges = [0, ...places, ...nearCuts, Infinity].sort((a, b) => a - b);
    const pieces = await Promise.all(edges.slice(1).map((to, n) => log.lines(edges[n], to)));
    assert.deepEqual(pieces.flat(), whole);
  });
  return holds(property, 100);
});

test("a line knows what of it is the task's own", async () => {
  const glog = (source, words) => `I20261225 11:56:15.769083  7653 ${source}.cpp:164] ${words}\n`;
  const failedFetch = glog('fetcher', 'Failed to fetch').replace('I', 'E');
  const log = new MemoryLog(
    `Marked '/' as rslave\n${failedFetch}err${glog('exec', 'Version')}a\r\n` +
      `${glog('executor', 'Sent SIGTERM to the following process trees:')}[ \n-+- 1 sh\n]\n${glog('server', 'mine')}`,
  );
  const own = (await log.lines(0, log.end)).flatMap((line) => line.own ?? []);
  assert.deepEqual(own, [failedFetch.trim(), 'err', 'a', glog('server', 'mine').trim()]);
});

test('a byte keeps its offset through every kind of rotation', () => {
  const how = fc.constantFrom('rename', 'create', 'copytruncate', 'compress');
  const event = fc.oneof(fc.constantFrom('rotate', 'poll', 'read', 200), fc.integer({ min: 1, max: 9000 }));
  const property = fc.asyncProperty(how, fc.array(event, { maxLength: 14, size: 'max' }), async (kind, events) => {
    const folder = new Folder();
    const log = new WholeLog(folder, 'stdout');
    folder.count(9000);
    await log.poll();
    for (const each of events) {
      if (each === 'rotate') folder.rotate(kind);
      else if (each === 'poll') await log.poll();
      else if (each === 'read') assert.equal(await textOf(log, 800, 4000), folder.written.slice(800, 4000));
      else folder.count(each);
    }
    await log.poll();
    assert.ok((await textOf(log)) === folder.written);
    assert.equal(log.gap, undefined);
  });
  return holds(property, 40);
});

test('what was deleted or truncated is out of reach, and the rest stays where it was', async () => {
  const folder = new Folder();
  const log = new WholeLog(folder, 'stdout');
  for (let round = 0; round < 3; round++) {
    folder.rotate('create', 1);
    folder.count(10);
    await log.poll();
  }
  assert.deepEqual([log.start, log.end, await textOf(log)], [80, 240, folder.written.slice(80)]);

  folder.files = new Map([['stdout', Buffer.from('new\n')]]);
  await log.poll();
  assert.deepEqual([log.start, await textOf(log)], [240, 'new\n']);
  assert.match(log.gap, /truncated/);
});

test('a part that cannot be unpacked is named', async () => {
  const folder = new Folder();
  folder.write('packed', 'stdout.1.xz');
  folder.write('live\n');
  const log = new WholeLog(folder, 'stdout');
  await log.poll();
  assert.equal(await textOf(log), 'live\n');
  assert.match(log.gap, /stdout\.1\.xz/);
});
