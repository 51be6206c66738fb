// Driving the UI by its keys, and reading it from the screen alone.
import { setTimeout as sleep } from 'node:timers/promises';
import { PAUSE_MS } from '../../src/ui/typing-guard.js';
import { KEYS } from './terminal.js';

/** Opens the UI, waits for its first screen, and closes it when the test ends. */
export async function openUi(t, cli, { args = [], ...options } = {}) {
  const ui = cli.terminal(args, options);
  t.after(() => ui.close());
  await ui.sees(/● (connected|watching)/);
  return ui;
}

/** The row that keys act on: the one with the pointer, in reverse video. */
export const selectedRow = (ui) => ui.lines.find((line, y) => line.startsWith('▸') && ui.cell(0, y).isInverse());

export const seesSelected = (ui, pattern) =>
  ui.until(`the selected row to match ${pattern}`, () => pattern.exec(selectedRow(ui) ?? ''));

/** Shows a view, and filters it down to the row that `pattern` matches. */
export async function select(ui, viewKey, filter, pattern) {
  ui.type(viewKey, '/', KEYS.ctrl('u'), filter, KEYS.enter);
  await ui.sees(new RegExp(`^━ \\w+ \\d+.* /${filter} `, 'm'));
  return seesSelected(ui, pattern);
}

/** Types after a pause, as one who means it. The UI takes keys that follow others closely for a word. */
export async function press(ui, ...keys) {
  await sleep(PAUSE_MS);
  ui.type(...keys);
}

/** Answers the question once it is on screen, as a person would. */
export async function confirm(ui, question) {
  await ui.sees(question);
  await ui.sees('y confirm');
  await press(ui, 'y');
  await ui.seesNo('y confirm');
}

/** Launches a task with a subcommand, and gives its id. */
export const launch = (cli, name, ...options) =>
  cli.ok('run --detach --name', [name], ...(options.length > 0 ? options : ['-- sleep 600']));
