// How the UI treats the terminal, its keys and other people's text.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { SchedulerDriver } from '../../src/client/scheduler/driver.js';
import { useCli } from '../support/cli.js';
import { testCluster } from '../support/cluster.js';
import { KEYS } from '../support/terminal.js';
import { launch, openUi, press, seesSelected, select, selectedRow } from '../support/ui.js';

const cli = useCli();

const cells = (ui) => ui.lines.flatMap((_, y) => Array.from({ length: ui.emulator.cols }, (_, x) => ui.cell(x, y)));

function assertRestored(ui) {
  assert.equal(ui.emulator.buffer.active.type, 'normal');
  assert.ok(ui.output.lastIndexOf('\x1b[?25h') > ui.output.lastIndexOf('\x1b[?25l'), 'the cursor shows');
  assert.equal(ui.emulator.modes.bracketedPasteMode, false);
  assert.equal(ui.emulator.modes.wraparoundMode, true);
  assert.ok(ui.modesRestored, 'echo and line editing are back');
}

test("the bundle holds only React's production build", () => {
  const bundle = readFileSync('dist/ui.cjs', 'utf8');
  assert.match(bundle, /Minified React error/);
  assert.doesNotMatch(bundle, /react(-reconciler)?\.development|process\.env\.NODE_ENV/);
});

test('without a terminal it points to the subcommands', async () => {
  await cli.fails(2, /terminal.*(--help|subcommand)/);
});

test('with CI=true it draws, in colour', async (t) => {
  const ui = await openUi(t, cli.with({ CI: 'true', NODE_ENV: 'development' }));
  await seesSelected(ui, /cpus/);
  assert.ok(cells(ui).some((cell) => cell.isFgPalette()));
  assert.ok(cells(ui).every((cell) => cell.isBgDefault() && !cell.isFgRGB() && cell.getFgColor() < 16));
});

test('with NO_COLOR the focus and the selection still show', async (t) => {
  const ui = await openUi(t, cli.with({ NO_COLOR: '1' }));
  await seesSelected(ui, /cpus/);
  assert.ok(cells(ui).every((cell) => cell.isFgDefault() && cell.isBgDefault()));
  ui.type(KEYS.tab);
  await ui.sees(/^─ Offers[^]*^━ Tasks/m);
});

test('it fills the terminal through resizes, wraps no row, and leaves the scrollback alone', async (t) => {
  await launch(cli, `wide-${'日本語😀'.repeat(9)}`);
  const ui = await openUi(t, cli, { before: 'seq 1 40' });
  for (const [columns, rows] of [
    [200, 50],
    [60, 16],
    [80, 24],
  ]) {
    ui.resize(columns, rows);
    await ui.until(`a frame of ${columns}x${rows}`, () => {
      const ruled = ui.lines.filter((line) => /^[━─] \w+.*[━─]$/.test(line) && line.length === columns);
      return ruled.length === 3 && ui.lines.at(-1).endsWith('q quit') && /wide-日本語.* running/.test(ui.text);
    });
    assert.ok(ui.lines.every((_, y) => !ui.emulator.buffer.active.getLine(y).isWrapped));
  }
  assert.doesNotMatch(ui.output, /\x1b\[[23]J|\x1bc/, 'the screen is never cleared, so it never flickers');

  ui.resize(20, 5);
  await ui.sees(/too\s+small/);
  ui.resize(80, 24);
  await ui.sees('q quit');
  ui.type('q');
  await ui.exited();
  const { normal } = ui.emulator.buffer;
  const history = Array.from({ length: normal.length }, (_, y) => normal.getLine(y).translateToString(true));
  assert.deepEqual(
    history.slice(0, 20),
    Array.from({ length: 20 }, (_, index) => String(index + 1)),
  );
  assert.doesNotMatch(history.join('\n'), /Offers/);
});

test('escape sequences, line breaks and tabs from a task show as text', async (t) => {
  await launch(cli, 'loud', '-i -c', ['printf "\\033]0;title\\007\\033[31mred\\tcell\\n"; exec cat']);
  const ui = await openUi(t, cli, { columns: 120 });
  await ui.sees(String.raw`from loud: \x1b]0;title\x07\x1b[31mred\tcell`);
  await select(ui, '2', 'loud', /loud/);
  ui.type('l');
  await ui.sees(/Logs of loud[^]*\\x1b\]0;title\\x07red +cell/);
  assert.ok(!ui.output.includes('\x1b]0;') && !ui.output.includes('\x1b[2J'));
});

test("escape sequences, line breaks and tabs in another framework's names show as text", async (t) => {
  const name = 'a\x1b[2Jb\nc\td';
  const cluster = await testCluster({ agents: 1, auth: false });
  const driver = new SchedulerDriver(cluster.connection, { framework: { name: `f${name}` } });
  t.after(() => driver.stop());
  const offered = new Promise((resolve) => driver.on('offers', resolve));
  await driver.start();
  const [{ id, agent_id, resources }] = await offered;
  const command = { value: 'sleep 600' };
  await driver.launch([id.value], [{ name, task_id: { value: 'odd' }, agent_id, resources, command }]);
  const ui = await openUi(t, cli, { args: ['--read-only', '--master', cluster.url], columns: 120 });
  await seesSelected(ui, /a\\x1b\[2Jb\\nc\\td +running +a1 .* fa\\x1b\[2Jb\\nc\\td/);
  ui.type(KEYS.enter);
  await ui.sees(String.raw`Task a\x1b[2Jb\nc\td`);
  assert.ok(!ui.output.includes('\x1b[2J'));
  await cli.ok('stop --master', [cluster.url]);
});

test('pasted text goes into a field or nowhere, and never confirms', async (t) => {
  await launch(cli, 'survivor');
  const ui = await openUi(t, cli);
  await select(ui, '2', 'survivor', /survivor +running/);
  ui.paste('x\ny\nq\n');
  await ui.sees('Pasted text goes only into a field');

  ui.type('x');
  await ui.sees('y confirm');
  ui.paste('y');
  ui.paste('y\n');
  // As a terminal that does not mark its pastes sends them.
  ui.type('xy\ry\r', 'n');
  await ui.sees('Nothing was done');

  await press(ui, ':');
  ui.paste('kill survivor\ny\n');
  await ui.sees(String.raw`:kill survivor\ny`);
  const task = await cli.row('tasks --all', ({ name }) => name === 'survivor');
  assert.deepEqual([task.state, task.kill_pending], ['TASK_RUNNING', false]);
});

test('a field is edited as in a shell, however fast the keys come', async (t) => {
  const ui = await openUi(t, cli, { columns: 200 });
  await seesSelected(ui, /cpus/);
  const { home, end, left, backspace, ctrl } = KEYS;
  const long = '0123456789'.repeat(12);
  await press(
    ui,
    'a',
    'Xcho 日本😀',
    backspace,
    ' oops',
    ctrl('w'),
    home,
    KEYS.delete,
    'e',
    end,
    'ac',
    left,
    'b',
    end,
    long,
  );
  await ui.sees(new RegExp(`Command +echo 日本 abc${long} `));
});

test('keys typed ahead of the daemon act on the rows that they asked for', async (t) => {
  for (const name of ['meant', 'newer']) await launch(cli, name);
  const ui = await openUi(t, cli);
  ui.type('2/meant', KEYS.enter, KEYS.enter);
  await ui.sees('Task meant');
});

test('the selection follows its row when rows are added above it', async (t) => {
  await launch(cli, 'chosen');
  const ui = await openUi(t, cli);
  ui.type('2');
  await seesSelected(ui, /chosen/);
  ui.type('jk');
  await launch(cli, 'intruder');
  await ui.sees(/intruder +running.*\n.*chosen/);
  assert.match(selectedRow(ui), /chosen/);

  ui.type('g4');
  await launch(cli, 'unseen');
  ui.type('2');
  await ui.sees(/unseen +running/);
  assert.match(selectedRow(ui), /intruder/);
});

test('out of sight of the offers none is held, and nothing is written while nothing changes', async (t) => {
  await cli.ok('decline --all --yes');
  const idle = cli.as('idle');
  await idle.ok('start --hold 2s');
  const ui = await openUi(t, idle);
  await seesSelected(ui, /cpus/);
  // The header can trail the list, and its first count is 0 too.
  await ui.sees(/[1-9] offers? held/);
  ui.type('?');
  await ui.sees('━ Help');
  await ui.until('the held offers to expire', async () => (await idle.json('status')).offers === 0);
  await ui.sees('0 offers held');
  const written = ui.output.length;
  await sleep(2500);
  assert.equal(ui.output.slice(written), '');
});

const ENDINGS = {
  q: [0, (ui) => ui.type('q')],
  'Ctrl-C': [0, (ui) => ui.type(KEYS.ctrl('c'))],
  SIGTERM: [143, (ui) => process.kill(ui.pid, 'SIGTERM')],
  SIGHUP: [129, (ui) => process.kill(ui.pid, 'SIGHUP')],
  'a crash': [1, (ui) => process.kill(ui.pid, 'SIGUSR2')],
};

for (const [ending, [code, end]] of Object.entries(ENDINGS)) {
  test(`after ${ending} the terminal is as it was, and tasks run on`, async (t) => {
    const crash = cli.file('crash.cjs', "process.on('SIGUSR2', () => { throw new Error('on purpose'); });");
    const before = await cli.json('tasks');
    const ui = await openUi(t, cli.with({ NODE_OPTIONS: `--require ${crash}` }));
    end(ui);
    assert.equal(await ui.exited(), code);
    assertRestored(ui);
    if (code === 1) assert.match(ui.output.slice(ui.output.lastIndexOf('\x1b[?1049l')), /on purpose/);
    assert.deepEqual(await cli.json('tasks'), before);
  });
}
