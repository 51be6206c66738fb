// The one pass through the real command, daemon and local cluster that the quick tier has room for.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { useCli } from './support/cli.js';

const cli = useCli();

test("a task's output and exit code come back, and it stays on record", async () => {
  const { code, stdout } = await cli.run('run --name smoke -c', ['echo hello; exit 7']);
  assert.deepEqual([code, stdout], [7, 'hello\n']);
  const [task] = await cli.json('tasks --all');
  assert.deepEqual([task.name, task.state, task.exit_code], ['smoke', 'TASK_FAILED', 7]);
});
