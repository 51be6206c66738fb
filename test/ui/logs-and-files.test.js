// The log viewer and the sandbox browser, on a terminal.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { localOnly, useCli } from '../support/cli.js';
import { KEYS } from '../support/terminal.js';
import { launch, openUi, press, select } from '../support/ui.js';

const cli = useCli();
const saved = (path) => readFileSync(join(cli.home, path), 'utf8');

test("a job's logs: colours, both streams, the attempt before, every task, and saving", localOnly, async (t) => {
  const cmd = String.raw`i=$MESOS_TS_INDEX; if [ $i = 1 ] && mkdir ${cli.home}/once 2>&-; then echo crashed; exit 3; fi
    printf '\033[38;5;160mred\033[0m %s\n' $i; echo "I20261225 11:56:15.769083  7653 exec.cpp:164] Version" >&2; echo moan $i >&2; sleep 600`;
  await cli.succeeds('submit', [
    cli.file('pair.json', { id: 'pair', instances: 2, retries: 1, cpus: 0.1, mem: 32, cmd }),
  ]);
  await cli.row('tasks', ({ attempt, state }) => attempt === 2 && state === 'TASK_RUNNING');
  const ui = await openUi(t, cli, { columns: 100 });
  await select(ui, '2', 'attempt:2', /pair-1 +running/);

  ui.type('l');
  await ui.sees(/Logs of pair-1 stdout · following .*\n +red 1/);
  assert.equal(ui.cell(2, ui.lines.indexOf('  red 1')).getFgColor(), 160);
  ui.type('O');
  await ui.sees(/stdout\+stderr.*\n +out │ red 1\n +err │ moan 1\n\n/);
  ui.type('E');
  await ui.sees(/\+executor[^]*err │ I2026.*Version/);
  ui.type('EOP');
  await ui.sees(/stdout · previous attempt \(1\) · ended.*\n +crashed/);
  ui.type('P');
  await ui.sees(/red 1[^]*first known attempt/);
  ui.type('A');
  await ui.sees(/Logs of pair stdout · 2 tasks.*\n +pair-0 │ red 0\n +pair-1 │ red 1/);

  await press(ui, 'o/moan 1\r');
  await press(ui, 's');
  await press(ui, KEYS.enter);
  await ui.sees('Saved 1 line in pair.stderr.log.');
  assert.equal(saved('pair.stderr.log'), 'pair-1\tmoan 1\n');
  await press(ui, 's');
  await press(ui, KEYS.enter);
  await ui.sees('pair.stderr.log exists.');
  ui.type(KEYS.escape);
  await ui.seesNo('Save to a file');

  await select(ui, '6', 'pair', /pair/);
  ui.type('l');
  await ui.sees('2 tasks');
  await cli.succeeds('scale pair 3');
  await ui.sees('pair-2 │ red 2');
});

test(
  "a read-only UI walks another framework's sandbox, views and downloads, and shows servers' logs",
  localOnly,
  async (t) => {
    const id = await launch(cli, 'maker', '--host a1 -c', [
      String.raw`mkdir -p out/sub; seq 1000 > out/data; echo old > out/data.1; touch "out/$(printf 'a\033[2Jb')"; echo made; sleep 600`,
    ]);
    const ui = await openUi(t, cli.as('watcher'), { args: ['--read-only'] });
    await select(ui, '2', 'maker', /maker +running/);
    ui.type('b');
    await ui.sees(/Sandbox of maker \/ [^]*▸ out\//);
    ui.type(KEYS.enter);
    await ui.sees(/\/out · 4 items[^]*▸ sub\/.*\n +a\\x1b\[2Jb/);
    ui.type('/data\r', KEYS.enter);
    await ui.sees(/out\/data of maker.*\n +1\n +2\n/);
    ui.type(KEYS.escape);
    await ui.sees(/▸ data /);
    ui.type(KEYS.left);
    await ui.sees('▸ out/');
    await press(ui, 'd');
    await press(ui, 'got', KEYS.enter);
    await ui.sees('Saved 3 files');
    assert.equal(saved('got/out/data.1'), 'old\n');
    await press(ui, 'd');
    await press(ui, 'got', KEYS.enter);
    await ui.sees(/exists\. Turn Replace on/);
    ui.type(KEYS.escape);
    await ui.seesNo('Into the folder');

    await select(ui, '4', 'a1', /a1/);
    ui.type('l', `/${id}\r`);
    await ui.sees(/Log of agent a1.*\n +I\d+ /);
    ui.type('4', 'm');
    await ui.sees(/Log of the master · following[^]* I\d+ /);
  },
);
