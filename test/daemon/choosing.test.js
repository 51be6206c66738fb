// What a harmful action takes its words to mean.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { startWorld } from './world.js';

test('a misspelt field after ! is refused, where it would choose everything', async (t) => {
  const { cli } = await startWorld(t);
  await cli.succeeds('accept a2 -- sleep 600');
  await cli.fails(2, /field 'rakc'/, 'agent drain --filter !rakc:r2 --yes');
  await cli.fails(2, /field 'stat'/, 'kill --filter !stat:running --yes');
  assert.equal((await cli.json('agent deactivate --filter !rack:r2 --yes')).agent_ids.length, 2);
  assert.equal((await cli.json('tasks')).length, 1);
});

test("kill --force means another framework's live task, not our old one of that name", async (t) => {
  const { cli } = await startWorld(t);
  await cli.succeeds('run --name web -- true');
  const theirs = await cli.as('marathon').ok('accept a2 --name web -- sleep 600');
  await cli.row('tasks -A', ({ id, state }) => id === theirs && state === 'TASK_RUNNING');
  await cli.succeeds('kill web');
  assert.equal((await cli.json('tasks -A')).length, 1);
  assert.equal(await cli.ok('kill web --force --yes -q'), theirs);
});
