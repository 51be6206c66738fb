import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { after, test } from 'node:test';
import { scratchCli } from '../support/cli.js';
import { isAlive, waitFor } from '../support/wait.js';

const cli = scratchCli();
after(() => cli.close());

test('local up gives its address, and is then the default, with a notice', async () => {
  await cli.fails(4, /not running/, 'local status');
  await cli.fails(2, /agents/, 'local up --agents 1000000');
  const up = await cli.json('local up --agents 2');
  assert.match(up.url, /^http:\/\/127\.0\.0\.1:\d+$/);
  assert.equal(await cli.ok('local up'), up.url);
  await cli.fails(2, /local down/, 'local up --agents 5');
  await cli.fails(2, /with node on its agents.*local down/, 'local up --bare');
  assert.ok(!JSON.stringify(up).includes(JSON.parse(readFileSync(up.credential_file, 'utf8')).secret));

  const { stdout, stderr } = await cli.succeeds('agents -q');
  assert.equal(stdout.trim().split('\n').length, 2);
  assert.match(stderr, /local/);
  await cli.fails(3, /a9/, 'local lose a9');
});

test('local down leaves no process behind, and the next cluster starts afresh', async () => {
  const running = cli.spawn('-m local run -c', ['sleep 600 & echo $$ $!; wait']);
  const [, ...tasks] = await running.prints(/(\d+) (\d+)\n/);
  await running.stop('SIGHUP');
  const pids = [...tasks.map(Number), (await cli.json('status')).pid, (await cli.json('local status')).pid];

  assert.equal((await cli.json('local down')).stopped, true);
  await waitFor('every process to end', () => !pids.some(isAlive));
  assert.deepEqual(await cli.json('-m local tasks --all'), []);
  assert.equal(await cli.ok('-m local run -- echo anew'), 'anew');
});

test('the tasks of a bare cluster find ordinary programs, and no node', async () => {
  await cli.ok('local down');
  assert.equal((await cli.json('local up --bare --agents 1')).bare, true);
  const script = 'for name in sh cat tar gzip node nodejs; do command -v $name >/dev/null && echo $name; done; true';
  assert.equal(await cli.ok('-m local run -c', [script]), 'sh\ncat\ntar\ngzip');
});
