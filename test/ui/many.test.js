// More rows than fit, and more agents than one.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { localOnly, useCli } from '../support/cli.js';
import { KEYS } from '../support/terminal.js';
import { openUi, seesSelected } from '../support/ui.js';

const cli = useCli({ up: ['--agents', '30'] });

test('a long list is paged, sorted and filtered by keys typed in one burst', localOnly, async (t) => {
  const ui = await openUi(t, cli);
  ui.type('4');
  await ui.sees('Agents 30');
  ui.type('G');
  await seesSelected(ui, / a30 /);
  ui.type('g', 'j'.repeat(26), 'k');
  await seesSelected(ui, / a26 /);
  ui.type(KEYS.pageUp);
  await seesSelected(ui, / a8 /);

  ui.type('ssS');
  await ui.sees(/HOST↓[^]* a9 .*\n▸.* a8 /);
  ui.type('/rack:r1 !agent:a28', KEYS.enter);
  await ui.sees('Agents 9 ');
  await seesSelected(ui, / a25 /);
  ui.type(KEYS.escape);
  await ui.sees('Agents 30');
});

test('a rack that goes at once is one notice, and one line of the timeline', localOnly, async (t) => {
  const ui = await openUi(t, cli);
  await Promise.all(['a1', 'a4', 'a7'].map((agent) => cli.ok('local lose', [agent])));
  await ui.sees(/AGENT LOST 3 agents of rack:r1 unreachable since/);
  assert.equal(ui.text.match(/AGENT LOST/g).length, 1);
  ui.type('9');
  await ui.sees('Losses 1');
  ui.type(KEYS.enter);
  await ui.sees(/Agents +a[147] .*\n +a[147] .*\n +a[147] /);
});
