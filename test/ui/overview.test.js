// The overview, as a command and in the UI, on a cluster that loses a rack.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { localOnly, useCli } from '../support/cli.js';
import { KEYS } from '../support/terminal.js';
import { launch, openUi } from '../support/ui.js';

const cli = useCli({ up: ['--agents', '6'] });

test("the command sums up every framework's use, read-only too", localOnly, async () => {
  await launch(cli, 'web', '--host a1 --cpus 1 --mem 64 -- sleep 600');
  await launch(cli.as('other'), 'big', '--host a3 --cpus 3.5 --mem 64 -- sleep 600');
  const seen = await cli.as('watcher').json('overview --read-only');
  assert.deepEqual([seen.agents, seen.tasks, seen.by, seen.resources.cpus.total], [6, 2, 'rack', 24]);
  assert.ok(seen.resources.cpus.allocated >= 4.5 && seen.resources.cpus.allocated < 5);
  assert.deepEqual(
    seen.frameworks.map(({ name, used }) => [name, used.cpus]),
    [
      ['other', 3.5],
      ['mesos-ts', 1],
    ],
  );
  assert.deepEqual(
    seen.groups[0].cells.map(({ name, tasks }) => [name, tasks]),
    [
      ['a1', 1],
      ['a4', 0],
    ],
  );
  assert.equal(seen.attention.summary, (await cli.json('why')).summary);

  assert.match(
    await cli.ok('overview'),
    /cpus +■+·+ +\d+% +4\.\d\/24 +other +■+[^]*Agents by rack[^]*r3 +\d+% ▇▇ a3 +· +a6/,
  );
  assert.equal(await cli.ok('overview -q --filter !rack:r2'), 'r1\nr3');
  await cli.fails(2, /No agent has the attribute 'rak'. Did you mean 'rack'/, 'overview --by rak');
  await cli.fails(2, /state cannot be 'x'/, 'overview --filter state:x');
});

test('the map shows a lost rack with no colour, and leads to its agents', localOnly, async (t) => {
  const ui = await openUi(t, cli.with({ NO_COLOR: '1' }), { args: ['--read-only'] });
  ui.type('v');
  await ui.sees(/Overview +6 agents[^]*Agents by rack[^]*r2 +0% · +a2 +· +a5/);
  await cli.ok('local lose a2');
  await cli.ok('local lose a5');
  await ui.sees(/r2 +LOST ✗ +a2 +✗ +a5[^]*▸ rack r2 +2 agents · 2 unreachable[^]*Needs attention[^]*(a2|r2)/);

  ui.type(KEYS.enter);
  await ui.sees(/Agents 2[^]*a2 +unreachable[^]*a5 +unreachable/);
  await cli.ok('local restore a5');
  await ui.sees(/a5 +active/);
  ui.type(KEYS.escape);
  await ui.sees(/r2 +0% ✗ +a2 +· +a5/);
  ui.type(KEYS.down, KEYS.right, KEYS.enter);
  await ui.sees(/a3 in rack r3[^]*Agents 1[^]*a3 +active/);

  ui.type('v');
  await ui.sees('Agents by rack');
  ui.type('b');
  await ui.sees(/Agents ─[^]*all +\d+%/);
  ui.type('/rack:r1', KEYS.enter);
  await ui.sees(/Overview +2 agents · 1 task \/rack:r1/);
  ui.type('2');
  await ui.sees(/Offers[^]*Tasks[^]*Events/);
});
