import assert from 'node:assert/strict';
import { test } from 'node:test';
import { localOnly, useCli } from '../support/cli.js';
import { waitFor } from '../support/wait.js';

const cli = useCli({ up: ['--agents', '7'] });

test('more agents than may fetch Node.js at once all get their task', localOnly, async () => {
  const job = { id: 'wide', instances: 7, input: '', cmd: 'sleep 600', constraints: [['hostname', 'UNIQUE']] };
  await cli.ok('submit', [cli.file('wide.json', job)]);
  await waitFor('every task to run', async () => (await cli.json('tasks --filter state:running')).length === 7);
  assert.equal((await cli.json('tasks --all')).length, 7);
});
