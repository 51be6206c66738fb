// Top, roles and quotas, by keys.
import assert from 'node:assert/strict';
import { before, test } from 'node:test';
import { localOnly, useCli } from '../support/cli.js';
import { KEYS } from '../support/terminal.js';
import { confirm, launch, openUi, press, seesSelected } from '../support/ui.js';

const cli = useCli();
const wide = { columns: 140, rows: 40 };
before(() => launch(cli, 'nap'));

test('T shows what tasks use and keeps it current, and b sums it up', localOnly, async (t) => {
  const ui = await openUi(t, cli, { ...wide, args: ['--read-only'] });
  ui.type('T');
  await seesSelected(ui, /nap .* \d\.\d\d\/[\d.]+ .* \d+ MB\//);
  await launch(cli, 'late');
  await ui.sees(/late .* \d\.\d\d\//);
  await press(ui, 'b');
  await ui.sees('summed by agent');
  await press(ui, 'b');
  await seesSelected(ui, /mesos-ts .*2 /);
});

test("a role's quota is set and removed, and the list follows what others do", localOnly, async (t) => {
  await cli.succeeds('quota set batch mem:1G --yes');
  const ui = await openUi(t, cli, wide);
  ui.type(':view roles', KEYS.enter);
  await ui.sees('0 MB/1 GB');
  ui.type('/', 'batch', KEYS.enter);
  await seesSelected(ui, /batch/);
  await press(ui, 'n');
  await ui.sees('Quota of batch');
  await press(ui, 'cpus:3', KEYS.enter);
  await confirm(ui, /After: +a limit of 3 cpus, 1 GB/);
  await seesSelected(ui, /0\/3 cpus, 0 MB\/1 GB/);

  const config = { role: 'batch', limits: { cpus: { value: 7 } } };
  await cli
    .as('other')
    .ok('call operator --yes', [JSON.stringify({ type: 'UPDATE_QUOTA', update_quota: { quota_configs: [config] } })]);
  await seesSelected(ui, /0\/7 cpus/);

  await press(ui, 'x');
  await confirm(ui, 'Remove the quota of batch?');
  await ui.sees('now has no quota');
  assert.deepEqual((await cli.json('roles --filter batch'))[0].limits, {});
});
