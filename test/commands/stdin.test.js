import assert from 'node:assert/strict';
import { createHash, randomBytes } from 'node:crypto';
import { test } from 'node:test';
import { useCli } from '../support/cli.js';

const cli = useCli();

test('--stdin arrives byte for byte and ends, and the output is no message', async () => {
  const bytes = randomBytes(5 * 2 ** 20);
  const sum = await cli.feed(bytes, 'run --stdin -c', ['cat /dev/stdin | (sha256sum || shasum -a 256) 2>/dev/null']);
  assert.deepEqual([sum.code, sum.stdout.slice(0, 64)], [0, createHash('sha256').update(bytes).digest('hex')]);
  for (const text of ['', `${'a line\n'.repeat(50_000)}no newline`]) {
    const { code, stdout } = await cli.feed(text, 'run --stdin -- cat');
    assert.deepEqual([code, stdout], [0, text]);
  }
  assert.doesNotMatch(await cli.ok('events'), /\tmessage\t|flood/);
});

test('a task that ends before its input does gives its own exit code', async () => {
  const running = cli.spawn('run --stdin -c', ['head -n 1; exit 3']);
  running.child.stdin.write('one\ntwo\n');
  const { code, stdout, stderr } = await running.ended;
  assert.deepEqual([code, stdout, stderr], [3, 'one\n', '']);
});

test('a task that does not read holds up the writer, and takes no message', async () => {
  const running = cli.spawn('run --stdin --name slow -c', ['head -c 1 >/dev/null; echo ready; sleep 600']);
  let written = 0;
  const write = () => running.child.stdin.write(Buffer.alloc(2 ** 20), (error) => error || write(written++));
  write();
  await running.prints(/ready/);
  await cli.fails(1, /--stdin/, 'message slow hello');
  assert.ok(written < 10, `${written} MiB were taken`);
  assert.equal((await running.stop()).code, 143);
});

test('-i points to --stdin when its input is a pipe, and what cannot go with --stdin is refused', async () => {
  const { stderr } = await cli.feed('x', 'run -i -- true');
  assert.match(stderr, /^Warning: .*--stdin/);
  for (const other of ['-i', '-t', '--detach', '--executor-command x'])
    await cli.fails(2, /stdin/, `run --stdin ${other} -- cat`);
  await cli.fails(2, /--stdin needs a command/, 'run --stdin --image busybox');
  await cli.fails(2, /run --stdin/, 'submit', [cli.file('job.json', { id: 'job', cmd: 'cat', stdin: true })]);
});
