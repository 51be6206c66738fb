import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { test } from 'node:test';
import { promisify } from 'node:util';
import { atLeast, atMost, compared, figure, percentile } from '../../bench/figures.js';

const MAIN = join(import.meta.dirname, '../../bench/main.ts');
const TINY = ['--scale', '0.001', '--runs', '1', '--json'];
const onLinux = { skip: process.platform !== 'linux' };

async function bench(args, env = process.env) {
  const { stdout } = await promisify(execFile)(process.execPath, ['--import=tsx', MAIN, ...args], { env });
  return stdout.trim().split('\n').map(JSON.parse);
}

test('at a tiny size, every row gives its figures', onLinux, async () => {
  const lines = await bench(TINY);
  const rows =
    'decode placement updates memory heap operator million message run commands screen lists idle offers why keys views';
  assert.deepEqual([...new Set(lines.map(({ row }) => row))], rows.split(' '));
  for (const line of lines) {
    assert.ok(Number.isFinite(line.value), JSON.stringify(line));
    assert.doesNotMatch(JSON.stringify(line), /NaN|undefined|Infinity|∞/);
    assert.equal('verdict' in line, 'target' in line);
  }
});

test('without mesos-go, the comparison is skipped and says why', onLinux, async () => {
  const [line] = await bench(['decode', ...TINY], { ...process.env, GOPATH: import.meta.dirname });
  assert.equal(line.verdict, 'skipped');
  assert.match(line.against, /golang-github-mesos-mesos-go-dev/);
  assert.ok(line.value > 0);
});

test('an unknown row is refused, with the names of the rows', async () => {
  await assert.rejects(bench(['decod']), { code: 2, stderr: /no row 'decod'.*The rows are decode, placement/s });
});

test('verdicts follow the medians', () => {
  assert.equal(percentile([4, 1, 3, 2], 0.5), 2.5);
  assert.equal(figure('size', [310, 200, 301], 'MB', atMost(300)).verdict, 'MISSED');
  const line = compared('rate', [1, 40, 41], 'a second', ['peer', [20, 19, 900]], atLeast(2));
  assert.deepEqual([line.ours, line.ratio, line.verdict], ['40 a second (1–41)', '2.00×', 'met']);
});
