// Jobs, other frameworks, preemption, read-only and faults, by keys.
import assert from 'node:assert/strict';
import { before, test } from 'node:test';
import { localOnly, useCli } from '../support/cli.js';
import { KEYS } from '../support/terminal.js';
import { confirm, launch, openUi, press, seesSelected, select } from '../support/ui.js';

const cli = useCli();
// Offers that one UI was shown would otherwise keep the next test's framework waiting.
before(() => cli.ok('start --hold 2s'));
const wide = { columns: 140, rows: 40 };

test('a job is submitted from the : line, scaled, messaged and cancelled', async (t) => {
  cli.file('job.json', { id: 'herd', cmd: 'cat', instances: 1, interactive: true });
  const ui = await openUi(t, cli, wide);
  ui.type(':subm', KEYS.tab, 'job.json', KEYS.enter);
  await cli.row('jobs', (job) => job.name === 'herd');
  await select(ui, '6', 'herd', /herd +running/);
  ui.type('n');
  await ui.sees('Scale herd');
  await press(ui, '2', KEYS.enter);
  await seesSelected(ui, /herd +running +2 +0 +2/);

  ui.type(KEYS.enter);
  await ui.sees(/Job herd[^]*━ Tasks 2[^]*running[^]*running/);
  ui.type('  ');
  await ui.sees('2 marked');
  ui.type('m');
  await ui.sees('Message to herd');
  await press(ui, 'moo', KEYS.enter);
  await ui.sees('Sent to 2 of 2 tasks');
  ui.type('5');
  await ui.sees(/from +herd\S* +moo[^]*from +herd\S* +moo/);

  ui.type('6', 'n');
  await ui.sees('Scale herd');
  await press(ui, '1', KEYS.enter);
  await confirm(ui, /Confirm[^]*herd/);
  await seesSelected(ui, /herd +running +1 /);

  ui.type('x');
  await confirm(ui, /Cancel .*\?/);
  await seesSelected(ui, /herd +cancelled/);
});

test('the : line shows output, asks its questions and keeps a mistyped line', async (t) => {
  await launch(cli, 'listed');
  const ui = await openUi(t, cli, wide);
  ui.type(':tasks', KEYS.enter);
  await ui.sees(/━ :tasks[^]*listed +running/);
  ui.type(':kill nobody', KEYS.enter);
  await ui.sees(/✗ .*nobody.*\n :kill nobody/);
  ui.type(KEYS.ctrl('w'), '--filter name:listed', KEYS.enter);
  await confirm(ui, /Kill .*\?/);
  await cli.row('tasks --all', (task) => task.name === 'listed' && task.state === 'TASK_KILLED');
});

test('a task has a detail with history and use, logs, a shell and an id to copy', async (t) => {
  const id = await launch(cli, 'talker', '-c', ['echo to-out; echo to-err >&2; sleep 600']);
  const ui = await openUi(t, cli, wide);
  await select(ui, '2', 'name:talker', /talker +running/);
  ui.type(KEYS.enter);
  await ui.sees(/Cpu use .*[▁-█]{2}\n +Memory use .*[▁-█]{2}[^]*History[^]*running/);

  ui.type('c');
  await ui.sees(`Copied ${id}`);
  assert.ok(ui.output.includes(`\x1b]52;c;${Buffer.from(id).toString('base64')}\x07`));

  ui.type('l');
  await ui.sees(/Logs of talker stdout[^]*to-out/);
  ui.type('o');
  await ui.sees(/Logs of talker stderr[^]*to-err/);

  await press(ui, 'e');
  await ui.until("the shell's prompt", () => ui.emulator.buffer.active.type === 'normal' && /[$#]$/m.test(ui.text));
  ui.type('echo $((6 * 7))', KEYS.enter);
  await ui.sees(/^42$/m);
  ui.type('exit', KEYS.enter);
  await ui.sees('Left the shell in talker');
});

test(
  "frameworks and agents lead to their tasks, and another's task is killed after a question",
  localOnly,
  async (t) => {
    await launch(cli.as('neighbour'), 'foreign', '--host a3 --cpus 2 -- sleep 600');
    const ui = await openUi(t, cli, wide);
    await select(ui, '4', 'agent:a3', /a3 +active +■{6,}·+ 2/);
    ui.type(KEYS.enter);
    await ui.sees(/Agent a3[^]*foreign +running +a3 +neighbour/);

    await select(ui, '7', 'neighbour', /neighbour +connected/);
    ui.type(KEYS.enter);
    await ui.sees(/Framework neighbour[^]*━ Tasks 1 /);
    ui.type('x');
    await confirm(ui, /Confirm[^]*foreign/);
    await seesSelected(ui, /foreign +(killed|failed)/);
  },
);

test('a read-only UI shows every framework and lost agents, and changes nothing', localOnly, async (t) => {
  await launch(cli, 'watched', '--host a2 -- sleep 600');
  const ui = await openUi(t, cli.as('onlooker'), { args: ['--read-only'], ...wide });
  assert.match(ui.lines[0], /read-only/);
  await select(ui, '2', 'watched', /watched +running/);
  assert.doesNotMatch(ui.lines.at(-1), /kill|message/);
  ui.type('x');
  await ui.sees('Cannot kill: this UI is read-only');
  ui.type(':kill --force --yes watched', KEYS.enter);
  await ui.sees(/✗ (?!Cannot kill: this UI).*read-only/i);

  await cli.ok('local lose a2');
  await ui.sees(/AGENT LOST a2 .*watched/);
  await cli.ok('local restore a2');
  await cli.row('tasks', (task) => task.name === 'watched' && task.state === 'TASK_RUNNING');
  assert.ok(!(await cli.json('frameworks')).some((framework) => framework.name === 'onlooker'));
});

test('a preemption counts down, and is declined or accepted by key', localOnly, async (t) => {
  const own = cli.as('preempted');
  await launch(own, 'stays', '--host a1 -- sleep 600');
  await launch(own, 'leaves', '--host a3 -- sleep 600');
  const ui = await openUi(t, own, wide);
  await select(ui, '4', 'agent:a1', /a1/);
  ui.type('M');
  await ui.sees('Maintenance of a1');
  await press(ui, KEYS.enter);
  await confirm(ui, /Confirm[^]*stays/);
  await ui.sees(/PREEMPTION The cluster asks us to stop stays on a1/);
  await own.ok('maintenance schedule a3 --in 10m --for 1h --yes');

  await select(ui, '8', 'agent:a1', /negotiable +a1 .*stays.* needed/);
  await press(ui, 'd');
  await seesSelected(ui, /a1 .*declined/);

  const [, left] = await select(ui, '8', 'agent:a3', /negotiable +a3 .*leaves.* (\d+m\S*) +needed/);
  await ui.seesNo(new RegExp(` ${left} +needed`));
  ui.type('a');
  await confirm(ui, /Confirm[^]*leaves/);
  await own.row('tasks --all', (task) => task.name === 'leaves' && task.hostname === 'a3' && task.ended);
  await own.row('tasks', (task) => task.name === 'stays' && task.state === 'TASK_RUNNING');
  await own.ok('maintenance cancel a1 a3 --yes');
});

test('an agent is deactivated and reactivated by key', localOnly, async (t) => {
  const ui = await openUi(t, cli, wide);
  await select(ui, '4', 'agent:a2', /a2 +active/);
  for (const state of ['deactivated', 'active']) {
    ui.type('O');
    await confirm(ui, /activate .*\?/);
    await seesSelected(ui, new RegExp(`a2 +${state}`));
  }
});

test('the UI says since when it is stale, and comes back by itself', localOnly, async (t) => {
  const own = cli.as('shaken');
  await launch(own, 'steady');
  const ui = await openUi(t, own, wide);
  await ui.sees(/steady +running/);

  await own.ok('stop');
  await ui.sees(/STALE since \d\d:\d\d:\d\d +The daemon was stopped/);
  assert.match(ui.text, /steady +running/);
  ui.type(':start', KEYS.enter);
  await ui.seesNo('STALE');

  const { pid } = await own.json('status');
  process.kill(pid, 'SIGKILL');
  await launch(own, 'after-kill');
  await ui.sees(/after-kill +running/);

  const written = ui.output.length;
  await own.ok('local failover');
  await ui.until('word of the failover', () => ui.output.includes('STALE since', written));
  await ui.sees('● connected');
  await ui.seesNo('STALE');
});
