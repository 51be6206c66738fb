// Moving between clusters in one UI, and what it remembers of what was typed.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, test } from 'node:test';
import { startLocalCluster } from '../../src/local/cluster.js';
import { scratchCli } from '../support/cli.js';
import { KEYS } from '../support/terminal.js';
import { launch, openUi, press, seesSelected } from '../support/ui.js';

const RED = 1;
const cli = scratchCli();
const clusters = {};
const on = (name) => cli.with({ MESOS_MASTER: clusters[name].connection.master });

before(async () => {
  for (const name of ['dev', 'prod']) {
    clusters[name] = await startLocalCluster({ agents: 1, auth: false, allocationMs: 100 });
    await cli.succeeds(`context add ${name} -m`, [clusters[name].connection.master]);
    await launch(on(name), `on-${name}`);
  }
  await cli.succeeds('context add watch --read-only --colour blue -m', [clusters.prod.connection.master]);
  await cli.succeeds('context colour prod red');
  await cli.succeeds('context use dev');
});

after(async () => {
  for (const name of Object.keys(clusters)) {
    await on(name).run('stop');
    await clusters[name].close();
  }
  await cli.close();
});

test('a context has a colour, which must be one of the known', async () => {
  assert.deepEqual(
    (await cli.json('context')).map(({ colour }) => colour),
    [null, 'red', 'blue'],
  );
  await cli.fails(2, /pink/, 'context colour prod pink');
  await cli.fails(3, /no context 'prd'/, 'context colour prd red');
  await cli.succeeds('context colour watch none');
  assert.equal((await cli.json('context')).at(-1).colour, null);
});

test(':context leaves nothing of the old cluster, and keys typed ahead reach neither', async (t) => {
  const ui = await openUi(t, cli);
  ui.type('2');
  await seesSelected(ui, /on-dev/);
  ui.type(' ');
  await ui.sees(/^ dev [^]*1 marked/);
  ui.type(':context prod', KEYS.enter, 'xy');
  await ui.sees(/^ prod [^]*on-prod +running[^]*Switched to prod/);
  assert.doesNotMatch(ui.text, /on-dev|marked|Kill/);
  assert.equal(ui.cell(1, 0).getFgColor(), RED);
  ui.type('v');
  await ui.sees('Agents by rack');
  const heading = ui.lines.findIndex((line) => line.includes('Agents by rack'));
  assert.notEqual(ui.cell(2, heading).getFgColor(), RED, 'inside the frame, red means trouble');
  ui.type('2');
  await on('dev').row('tasks', ({ state, kill_pending }) => state === 'TASK_RUNNING' && !kill_pending);
  assert.equal(await cli.ok('context current'), 'dev');

  await press(ui, ':context prd', KEYS.enter);
  await ui.sees(/^ prod [^]*no context 'prd'/);
  ui.type(KEYS.ctrl('u'), 'context use watch', KEYS.enter);
  await ui.sees(/^ watch .*read-only[^]*on-prod[^]*Now using watch/);
  await press(ui, 'x');
  await ui.sees('Cannot kill: this UI is read-only');
  assert.equal(await cli.ok('context current'), 'watch');

  await press(ui, ':context use dev', KEYS.enter);
  await ui.sees(/^ dev [^]*on-dev +running[^]*Now using dev/);
  await press(ui, ':cancel on-prod', KEYS.enter);
  await ui.sees(/✗.*on-prod/);
  ui.type(KEYS.ctrl('c'), KEYS.ctrl('c'));
  await ui.exited();
  assert.match(ui.text, /prod: 1 task keeps running[^]*dev: 1 task keeps running/);
});

test('--read-only holds in every context that the UI moves to', async (t) => {
  const ui = await openUi(t, cli, { args: ['--read-only'] });
  ui.type(':context pr', KEYS.tab, KEYS.enter);
  await ui.sees(/^ prod .*read-only/);
});

test('the next UI recalls commands and filters, but for those typed after a space', async (t) => {
  const first = await openUi(t, cli);
  first.type('2/state:running', KEYS.enter, ':view agents', KEYS.enter, ': view jobs', KEYS.enter);
  await first.sees(/━ Jobs/);
  await first.close();
  assert.doesNotMatch(readFileSync(join(cli.home, 'ui-history.json'), 'utf8'), /jobs/);

  const ui = await openUi(t, cli);
  ui.type(':half', KEYS.up);
  await ui.sees(':view agents');
  ui.type(KEYS.down);
  await ui.sees(':half');
  ui.type(KEYS.ctrl('c'), '2/', KEYS.up, KEYS.enter);
  await ui.sees(/Tasks 1 \/state:running/);
});

test('a damaged history is named, and left as it is', async (t) => {
  const path = cli.file('ui-history.json', '{');
  const ui = await openUi(t, cli, { columns: 160 });
  await ui.sees(/no history.*damaged/);
  ui.type(':view agents', KEYS.enter, KEYS.ctrl('c'));
  assert.equal(await ui.exited(), 0);
  assert.match(ui.text, /the history was not saved/);
  assert.equal(readFileSync(path, 'utf8'), '{');
});

test('live tasks come first, a failed row is red, and renewed offers take one line', async (t) => {
  await on('dev').run('run --name broken -- false');
  await on('dev').succeeds('start --update --hold 1s');
  const ui = await openUi(t, cli);
  await ui.sees(/on-dev +running.*\n.*broken +failed/);
  const y = ui.lines.findIndex((line) => /broken +failed +a1/.test(line));
  assert.equal(ui.cell(ui.lines[y].lastIndexOf('a1'), y).getFgColor(), RED);
  assert.ok(ui.cell(ui.lines[y - 1].lastIndexOf('a1'), y - 1).isFgDefault(), 'a running task has no colour');
  await ui.sees(/offers renewed unchanged, from a1[^]*broken failed/);
  ui.type('3f');
  await ui.sees(/every offer[^]*offer O\d+ from a1.*\n.*offer O\d+ from a1/);
});
