// Finding out why, and running work again, by keys.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { localOnly, useCli } from '../support/cli.js';
import { KEYS } from '../support/terminal.js';
import { confirm, launch, openUi, press, select } from '../support/ui.js';

const cli = useCli();
const submit = (job) => cli.succeeds('submit', [cli.file('job.json', { cpus: 0.1, mem: 32, ...job })]);

test('w says why a job waits, and the accept form why a task fits nowhere', localOnly, async (t) => {
  await submit({ id: 'huge', cpus: 64, cmd: 'true' });
  const ui = await openUi(t, cli);
  await select(ui, '6', 'huge', /huge +waiting/);
  await ui.sees('w why');
  ui.type('w');
  await ui.sees(/Why huge[^]*huge waits[^]*3 +are too small/);
  await cli.succeeds('cancel huge');

  await select(ui, '1', 'a1', /a1/);
  await press(ui, 'a');
  await press(ui, 'true', KEYS.tab, KEYS.tab, KEYS.ctrl('u'), '9');
  await ui.sees(/Does not fit[^]*3 agents are too small/);
});

test("a job's detail has each instance's attempts, and r runs the failed one again", localOnly, async (t) => {
  await submit({ id: 'pair', instances: 2, cmd: `[ $MESOS_TS_INDEX = 0 ] || [ -e ${cli.home}/mended ] || exit 3` });
  const ui = await openUi(t, cli);
  await select(ui, '6', 'pair', /pair +failed/);
  cli.file('mended', '');
  await press(ui, 'r');
  await confirm(ui, /pair.*\?/);
  await cli.succeeds('wait pair');
  await ui.sees(/▸ pair +finished/);
  ui.type(KEYS.enter);
  await ui.sees(/pair-1 +#1 on a\d failed with exit code 3, #2 on a\d finished\n +pair-0 +#1 on a\d finished/);
});

test('R replaces the tasks of a service, whose address shows among the tasks', localOnly, async (t) => {
  await submit({ id: 'web', restart: 'always', ports: [{}], cmd: 'sleep 600' });
  const old = await cli.row('tasks', ({ job, state }) => job === 'web' && state === 'TASK_RUNNING');
  const ui = await openUi(t, cli);
  await ui.sees(new RegExp(`HOST +PORT[^]* ${old.hostname} +${old.ports[0]} `));
  ui.resize(200, 30);
  await ui.sees(`${old.hostname}:${old.ports[0]}`);
  assert.match(ui.lines[1], /v Overview +T Top +:maintenance/);
  await select(ui, '6', 'web', /web +running/);
  await press(ui, 'R');
  await confirm(ui, /web.*\?/);
  await cli.row('tasks', ({ job, id, state }) => job === 'web' && id !== old.id && state === 'TASK_RUNNING');
});

test(
  "another framework's offers and events show, also read-only, and its offers cannot be answered",
  localOnly,
  async (t) => {
    await launch(cli.as('other'), 'theirs');
    const holder = await openUi(t, cli.as('other'));
    await holder.sees(/[1-9] offers? held/);
    const ui = await openUi(t, cli.as('watcher'), { args: ['--read-only'], columns: 140, rows: 40 });
    await ui.sees(/Offers [1-9] · every framework[^]*O\d+ +a\d +other /);
    await launch(cli.as('other'), 'later');
    await ui.sees(/TIME +TYPE +EVENT[^]*later running/);
    assert.doesNotMatch(ui.text, /SEQ|x kill/);

    const rival = await openUi(t, cli, { columns: 140 });
    rival.type('A');
    await select(rival, '1', 'framework:other', /O\d+ +a\d +other /);
    await press(rival, 'a');
    await rival.sees('was made to other, which alone can answer it');
  },
);

test('the help starts with the keys of the page that it was opened on', localOnly, async (t) => {
  const ui = await openUi(t, cli);
  await select(ui, '2', 'pair-0', /pair-0/);
  ui.type('l');
  await ui.sees(/\/ search.*\? help +esc back$/);
  ui.type('?');
  await ui.sees(/Help.*\n +In a log\n/);
});
