// The viewer's decisions, on logs in memory.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { MemoryLog } from '../support/logs.js';
import { holds } from '../support/property.js';
import { KEYS } from '../support/terminal.js';
import { Stage, taskRow } from './stage.js';

async function viewing(t, ...logs) {
  t.mock.timers.reset();
  t.mock.timers.enable({ apis: ['setTimeout'] });
  const stage = new Stage(t.mock.timers);
  const viewer = {
    stage,
    /** Each key is followed by a frame, as on a terminal. */
    async press(...keys) {
      for (const key of keys) {
        if (key === KEYS.escape) stage.input.take([{ name: 'esc' }]);
        await stage.press(...(key === KEYS.escape ? [] : [key]));
        await viewer.draw();
      }
    },
    async draw() {
      assert.ok(stage.text);
      await stage.settle();
    },
    async write(log, text) {
      log.write(text);
      viewer.onChange();
      await stage.settle();
    },
    get rows() {
      assert.ok(stage.text);
      return stage.app.page.lines(97, 0).map((line) => line.map(({ text }) => text).join(''));
    },
    get numbers() {
      return viewer.rows.map((row) => Number(/\d+/.exec(row)));
    },
  };
  stage.app.host.followLogs = async (_target, _signal, onChange) => (
    (viewer.onChange = onChange),
    { logs, leftOut: 0 }
  );
  await stage.press('2');
  await viewer.press('l');
  return viewer;
}

test('any place in 10 GB is a few small reads away', async (t) => {
  const lines = (10 * 2 ** 30) / 64;
  const log = MemoryLog.counting(lines);
  const viewer = await viewing(t, log);
  assert.equal(viewer.numbers.at(-1), lines - 1);
  await viewer.press('g');
  assert.equal(viewer.numbers[0], 0);
  await viewer.press('%', '50\r', 'k');
  assert.equal(viewer.numbers[0], lines / 2 - 1);
  assert.match(viewer.stage.text, /paused.*49% of 10 GB/);
  assert.ok(log.bytesRead < 2 ** 19, `${log.bytesRead} bytes`);
});

test('moving skips and repeats no line', (t) => {
  const keys = fc.array(
    fc.tuple(fc.constantFrom('j', 'k', KEYS.pageUp, KEYS.pageDown, 'g', 'G'), fc.integer({ min: 1, max: 25 })),
  );
  const property = fc.asyncProperty(keys, async (presses) => {
    const viewer = await viewing(t, MemoryLog.counting(1500));
    const { length: height } = viewer.rows;
    const steps = { j: 1, k: -1, [KEYS.pageUp]: -height, [KEYS.pageDown]: height, g: -Infinity, G: Infinity };
    let top = 1500 - height;
    for (const [key, times] of presses) {
      for (let n = 0; n < times; n++) await viewer.stage.type(key);
      top = Math.max(0, Math.min(top + times * steps[key], 1500 - height));
      assert.deepEqual(
        viewer.numbers,
        Array.from({ length: height }, (_, n) => top + n),
      );
    }
  });
  return holds(property, 12);
});

test('keys act while a read hangs, and the lines come when it ends', async (t) => {
  const log = MemoryLog.counting(100_000);
  const viewer = await viewing(t, log);
  let release;
  const held = new Promise((resolve) => (release = resolve));
  log.before = () => held;
  const last = viewer.numbers.at(-1);
  await viewer.press('k');
  assert.equal(viewer.numbers.at(-1), last - 1);
  await viewer.press('g', 'j', 'j');
  release();
  await viewer.draw();
  assert.equal(viewer.numbers[0], 2);
});

test('a search reaches the whole log, with or without the lines between', async (t) => {
  const viewer = await viewing(t, MemoryLog.counting(60_000));
  const current = () => viewer.stage.app.page.lens.settings.current / 64;
  await viewer.press('/2345 \r');
  assert.deepEqual(viewer.numbers, [2345, 12345, 22345, 32345, 42345, 52345]);
  assert.match(viewer.stage.text, /\/2345 {2}· 6 of 60000 lines/);
  await viewer.press('N', 'N', 'f');
  assert.ok([42344, 42345, 42346].every((number) => viewer.numbers.includes(number)));
  for (const [key, line] of [
    ['N', 32345],
    ['n', 42345],
    ['n', 52345],
    ['n', 52345],
  ]) {
    await viewer.press(key);
    assert.ok(current() === line && viewer.numbers.includes(line), `${key} goes to ${line}`);
  }
  assert.match(viewer.stage.text, /No later line has '2345 '/);
  await viewer.press(KEYS.escape, '/line 7 \r');
  assert.equal(current(), 7);
});

test('following shows a line as it grows, and leaves the screen alone once it is paused', async (t) => {
  const log = new MemoryLog('1\n'.repeat(100));
  const viewer = await viewing(t, log);
  await viewer.write(log, 'half');
  assert.equal(viewer.rows.at(-1), 'half');
  await viewer.write(log, ' and half\n');
  assert.deepEqual(viewer.rows.slice(-2), ['1', 'half and half']);

  await viewer.press('k');
  const { rows } = viewer;
  await viewer.write(log, '2\n'.repeat(5000));
  assert.deepEqual(viewer.rows, rows);

  await viewer.press('G', '/needle\r');
  for (const piece of ['nee', 'dle\nhay\n']) await viewer.write(log, piece);
  assert.deepEqual(viewer.rows, ['needle']);
});

test('several logs are labelled, and new lines come in the order in which they came', async (t) => {
  const [a, b] = ['a', 'b'].map((name) => new MemoryLog(`${name} was\n`, { task: taskRow(name) }));
  const viewer = await viewing(t, a, b);
  for (const [log, text] of [
    [b, 'one'],
    [a, 'two\n'],
    [b, ' more\nthree\n'],
  ])
    await viewer.write(log, text);
  assert.deepEqual(viewer.rows, ['a │ a was', 'b │ b was', 'b │ one more', 'a │ two', 'b │ three']);
});

test('a long line wraps, or scrolls sideways to its end and to a match', async (t) => {
  const viewer = await viewing(t, new MemoryLog(`${'x'.repeat(300)}needle\n`));
  assert.equal(viewer.rows.length, 4);
  await viewer.press('W');
  assert.deepEqual(viewer.rows, [`${'x'.repeat(97)}…`]);
  await viewer.press(KEYS.right.repeat(20));
  assert.match(viewer.rows[0], /^x+needle$/);
  assert.match(viewer.stage.text, /column 241/);
  await viewer.press(KEYS.left.repeat(20), '/needle\r', 'n');
  assert.match(viewer.rows[0], /needle$/);
});

test('lines that cannot be read are said to be missing, also to a search', async (t) => {
  const log = MemoryLog.counting(100_000);
  const viewer = await viewing(t, log);
  log.before = () => Promise.reject(new Error('The agent a1 does not answer.'));
  await viewer.press('/line 5 \r');
  assert.deepEqual(viewer.rows, ['Lines are missing here. The agent a1 does not answer.']);
  log.before = () => {};
  await viewer.press('G');
  assert.deepEqual(viewer.numbers, [5]);
});
