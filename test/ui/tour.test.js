// The main story, by keys.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { localOnly, scratchCli, useCli } from '../support/cli.js';
import { KEYS } from '../support/terminal.js';
import { confirm, launch, openUi, press, seesSelected, select } from '../support/ui.js';

const cli = useCli();
const OFFER = /^▸ (\S+) +(\S+) .*cpus/;

test('an operator accepts an offer, messages the task, kills it and declines another offer', async (t) => {
  const ui = await openUi(t, cli);
  await seesSelected(ui, OFFER);
  assert.match(ui.text, /━ Offers[^]*─ Tasks[^]*─ Events/);

  await press(ui, 'a', 'cat', KEYS.tab, 'echo', KEYS.up, KEYS.up);
  const [, box] = await ui.sees(/▸ Messages +\[(.)\]/);
  assert.equal(box, localOnly.skip ? ' ' : 'x');
  if (box === ' ') ui.type(' ');
  await ui.sees('✓ Fits');
  ui.type(KEYS.enter);
  await ui.sees(/echo +running/);
  assert.equal((await cli.row('tasks', (task) => task.name === 'echo')).state, 'TASK_RUNNING');

  ui.type('2', 'm');
  await ui.sees('Message to echo');
  await press(ui, 'hello', KEYS.enter);
  await ui.sees('from echo: hello');
  await ui.sees('echo replied: hello');
  ui.type('5');
  await ui.sees(/from +echo +hello\n.*to +echo +hello/);

  ui.type('2', 'x');
  await confirm(ui, /Kill .*\?/);
  await ui.sees(/echo +killed/);

  ui.type('1');
  // Moving the selection keeps it on this offer, whatever others come.
  await seesSelected(ui, OFFER);
  ui.type('g');
  const [, offer] = await seesSelected(ui, OFFER);
  await press(ui, 'd');
  await ui.sees(/✓ Declined/);
  await ui.seesNo(new RegExp(`^. ${offer} `, 'm'));

  ui.type('q');
  assert.equal(await ui.exited(), 0);
  assert.match(ui.text, /No tasks are running/);
});

test('a task that does not fit is refused, and the form keeps what was typed', async (t) => {
  const ui = await openUi(t, cli);
  await seesSelected(ui, OFFER);
  await press(ui, 'a', 'sleep 7', KEYS.tab, KEYS.tab, KEYS.ctrl('u'), '9999', KEYS.enter);
  await ui.sees(/✗ Does not fit: it needs cpus 9999(\.1)? of/);
  ui.type(KEYS.ctrl('u'), 'many', KEYS.enter);
  await ui.sees("✗ CPUs: 'many' is not a number");
  assert.match(ui.text, /Command +sleep 7/);
  assert.deepEqual(await cli.json('tasks --filter name:sleep'), []);
});

test('p pauses the taking of offers, and resumes it', async (t) => {
  const ui = await openUi(t, cli);
  ui.type('p');
  await ui.until('the daemon to pause', async () => (await cli.json('status')).paused);
  await ui.sees(/● connected · paused/);
  await press(ui, 'p');
  await ui.until('the daemon to resume', async () => !(await cli.json('status')).paused);
  await ui.seesNo('· paused');
});

test('a lost agent is announced with its tasks, and so is its return', localOnly, async (t) => {
  await launch(cli, 'stranded', '--host a2 -- sleep 600');
  const ui = await openUi(t, cli);
  await select(ui, '4', 'agent:a2', /a2 +active/);
  await press(ui, 'L');
  await ui.sees(/AGENT LOST a2 unreachable since \d\d:\d\d:\d\d, with 1 task: stranded/);
  ui.type('2');
  await ui.sees(/stranded +unreachable/);

  ui.type('9');
  await seesSelected(ui, /a2 +unreachable +1: stranded/);
  ui.type(':local restore a2', KEYS.enter);
  await ui.sees(/AGENT BACK a2 returned at \d\d:\d\d:\d\d/);
  ui.type(KEYS.escape);
  await ui.seesNo('AGENT BACK');

  await ui.sees('1 running');
  ui.type('q');
  await ui.exited();
  assert.match(ui.text, /1 task keeps running\.\n.*Mesos kills it after 7d/);
});

test('with no master named, the UI opens on the local cluster and its help gives the tour', async (t) => {
  const fresh = scratchCli();
  const ui = await openUi(t, fresh);
  t.after(() => fresh.close());
  assert.match(ui.lines[0], /local \(built in/);
  await ui.sees('No tasks yet. Press 1, then a');
  ui.type('?');
  await ui.sees(':local lose a1');
});
