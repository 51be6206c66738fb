// Hurried hands, on a real terminal and a real daemon.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { SchedulerDriver } from '../../src/client/scheduler/driver.js';
import { useCli } from '../support/cli.js';
import { testCluster } from '../support/cluster.js';
import { KEYS } from '../support/terminal.js';
import { confirm, launch, openUi, press, seesSelected, select } from '../support/ui.js';

const cli = useCli();

async function typeSlowly(ui, word) {
  for (const key of word) {
    ui.type(key);
    await sleep(120);
  }
}

test('/proxy and /needle search a log, and proxy with no slash changes nothing', async (t) => {
  await launch(cli, 'searched', '-c', ['echo a proxy; echo a needle; echo hay; sleep 600']);
  const ui = await openUi(t, cli);
  await select(ui, '2', 'searched', /searched +running/);
  ui.type('l');
  for (const word of ['proxy', 'needle']) {
    await ui.sees(/a proxy\n +a needle\n +hay/);
    await typeSlowly(ui, `/${word}\r`);
    await ui.sees(new RegExp(`Logs of searched .* /${word} · 1 of 3 lines.*\n +a ${word}\n\n[^]*esc back`));
    assert.ok(ui.cell(4, 3).isInverse(), 'the match is marked');
    ui.type(KEYS.escape);
  }
  await ui.sees('hay');
  ui.type('proxy');
  await ui.sees("Ignored 'proxy'");
  const task = await cli.row('tasks --all', ({ name }) => name === 'searched');
  assert.deepEqual([task.state, task.kill_pending, (await cli.json('status')).paused], ['TASK_RUNNING', false, false]);
  assert.equal(ui.output.includes('\x1b[?1049l'), false, 'no shell was opened');
});

test('after e twice, or Ctrl-Z twice, each key counts once', async (t) => {
  await launch(cli, 'entered');
  const ui = await openUi(t, cli);
  await select(ui, '2', 'entered', /entered +running/);
  await press(ui, 'ee');
  await ui.until("the shell's prompt", () => ui.emulator.buffer.active.type === 'normal' && /[$#]$/m.test(ui.text));
  ui.type('exit', KEYS.enter);
  await ui.sees('Left the shell in entered');
  // No shell controls this job, so the system discards the stop, and the UI carries on as after `fg`.
  ui.type(KEYS.ctrl('z'), KEYS.ctrl('z'));
  await ui.until('the UI to come back twice', () => ui.output.split('\x1b[?1049h').length === 5);
  ui.type(':abc');
  await ui.sees(/^ :abc$/m);
});

test('an action goes to the row shown, though another framework has the same task id', async (t) => {
  const cluster = await testCluster({ agents: 1, auth: false });
  const own = cli.with({ MESOS_MASTER: cluster.url });
  const id = await launch(own, 'ours', '-c', ['echo from-ours; sleep 600']);
  const driver = new SchedulerDriver(cluster.connection, { framework: { name: 'other' } });
  t.after(() => driver.stop());
  const offered = new Promise((resolve) => driver.on('offers', resolve));
  await driver.start();
  const [{ id: offer, agent_id, resources }] = await offered;
  const command = { value: 'echo from-twin; sleep 600' };
  await driver.launch([offer.value], [{ name: 'twin', task_id: { value: id }, agent_id, resources, command }]);

  const ui = await openUi(t, own);
  ui.type('2A');
  await select(ui, '2', 'name:twin', /twin +running/);
  ui.type(KEYS.enter);
  await ui.sees(/Task twin[^]*Framework +other[^]*History/);
  ui.type('l');
  await ui.sees('from-twin');
  ui.type('x');
  await confirm(ui, /Kill twin/);
  await ui.sees('Killed twin');
  assert.equal((await own.row('tasks --all', ({ name }) => name === 'ours')).state, 'TASK_RUNNING');
  await own.ok('teardown --yes');
});

test('a selection that was never moved stays at the top', async (t) => {
  await launch(cli, 'early');
  const ui = await openUi(t, cli);
  ui.type('2');
  await seesSelected(ui, /early/);
  await launch(cli, 'late');
  await seesSelected(ui, /late/);
});

test('a framework that was taken over is torn down only once its name is typed', async (t) => {
  const first = cli.as('legacy');
  await launch(first, 'inherited');
  const { framework_id } = await first.json('status');
  await first.ok('stop');
  const heir = cli.as('heir');
  await heir.ok(`start --framework-id ${framework_id} --force --yes`);
  const ui = await openUi(t, heir);
  ui.type(':teardown', KEYS.enter);
  const [, name] = await ui.sees(/Type (legacy\S*) to confirm/);
  await press(ui, 'y', KEYS.enter);
  await ui.sees(`Type '${name}' exactly`);
  ui.type(KEYS.escape);
  await ui.sees('Nothing was done');

  ui.type(':teardown', KEYS.enter);
  await ui.sees('to confirm');
  // As a terminal that does not mark its pastes sends it.
  await press(ui, name, KEYS.enter);
  await ui.sees('press Enter by itself');
  await heir.row('tasks', (task) => task.name === 'inherited' && !task.ended);
  await press(ui, KEYS.enter);
  await ui.sees('Removed the framework');
});
