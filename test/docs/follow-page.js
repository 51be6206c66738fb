// Follows a page of the manual as its reader would: at a terminal, in a new home that has `examples/` in it.
//
//   ```console              Each line that starts with `$ ` is run by sh, and must print the lines below it.
//   ```console eventually   The same, but each command is repeated until it does. For lists of work in progress.
//   ```yaml file=NAME       The block is saved under that name.
//
// Other blocks are not run. `export` lines hold for the rest of the page. A command must exit 0, unless the next one
// is `echo $?`. A line of `…` in the output stands for any number of lines.
import assert from 'node:assert/strict';
import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { BIN, scratchCli } from '../support/cli.js';
import { Terminal } from '../support/terminal.js';
import { waitFor } from '../support/wait.js';
import { codeBlocks, readPage, ROOT } from './markdown.js';

/** Tables drop columns to fit, so the pages show what a terminal of this width does. */
const SCREEN = { columns: 110, rows: 100 };

/** What differs from run to run, and what it is compared as. */
const UNSTABLE = [
  [/\.[\da-f]{10}\b/g, '.TASK'],
  [/\b[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}\b/g, 'UUID'],
  [/\bO\d+\b/g, 'OFFER'],
  [/127\.0\.0\.1:\d+/g, 'ADDRESS'],
  [/\b\d{4}-\d\d-\d\dT[\d:.]+Z|\b\d\d:\d\d:\d\d\b/g, 'TIME'],
  [/<?\b\d+[sm]\b/g, 'DURATION'],
  [/\S*\/config\.yaml/g, 'CONFIG'],
  [/[█░]{5} +[\d.]+( MB)?\//g, 'USED/'],
  [/ +/g, ' '],
];

const masked = (text) => UNSTABLE.reduce((rest, [pattern, name]) => rest.replaceAll(pattern, name), text).trim();

export function isAsShown(printed, shown) {
  const lines = masked(shown)
    .split('\n')
    .map((line) => (line === '…' ? '(.*\\n)*' : `${line.replaceAll(/[\\^$.*+?()[\]{}|]/g, '\\$&')}\\n`));
  return new RegExp(`^${lines.join('')}$`).test(`${masked(printed)}\n`);
}

/** The files to save, as `{ file, body }`, and the commands to run, as `{ command, shown, eventually }`. */
export function stepsOf(text) {
  return codeBlocks(text).flatMap(({ words, body }) => {
    const file = words.find((word) => word.startsWith('file='))?.slice('file='.length);
    if (file) return [{ file, body }];
    if (words[0] !== 'console') return [];
    const [before, ...entries] = body.split(/^\$ /m);
    assert.equal(before, '', 'A console block starts with a command.');
    return entries.map((entry) => {
      const [command, ...shown] = entry.split('\n');
      return { command, shown: shown.join('\n'), eventually: words.includes('eventually') };
    });
  });
}

/** A shell that keeps its exports and its last exit code, and gives each command a clear screen. */
class Shell {
  #exports = [];
  #code = 0;

  constructor(cli) {
    const bin = join(cli.home, 'bin');
    mkdirSync(bin);
    symlinkSync(BIN, join(bin, 'mesos-ts'));
    symlinkSync(process.execPath, join(bin, 'node'));
    symlinkSync(join(ROOT, 'examples'), join(cli.home, 'examples'));
    this.options = { ...SCREEN, cwd: cli.home, env: { ...cli.env, PATH: `${bin}:${cli.env.PATH}` } };
  }

  async run(command) {
    const script = [...this.#exports, `(exit ${this.#code})`, command].join('\n');
    const terminal = new Terminal(['sh', '-c', script], this.options);
    try {
      this.#code = await terminal.exited();
      if (command.startsWith('export ')) this.#exports.push(command);
      return { code: this.#code, printed: terminal.text.trimEnd() };
    } finally {
      await terminal.close();
    }
  }
}

/** `text` is the page, or a part of it that stands alone. Whatever it started is stopped when the test `t` ends. */
export async function follow(t, text) {
  const steps = stepsOf(text);
  assert.ok(
    steps.some((step) => step.command),
    'There is no command to run.',
  );
  const cli = scratchCli();
  t.after(() => cli.close());
  const shell = new Shell(cli);

  for (const [index, { file, body, command, shown, eventually }] of steps.entries()) {
    if (file) {
      cli.file(file, body);
      continue;
    }
    const check = async () => {
      const { code, printed } = await shell.run(command);
      const story = `$ ${command}\nexited ${code}, and printed:\n${printed}\n\nThe page shows:\n${shown}`;
      assert.ok(code === 0 || steps[index + 1]?.command === 'echo $?', story);
      assert.ok(isAsShown(printed, shown), story);
      return true;
    };
    await (eventually ? waitFor(`'${command}' to print what is shown`, check, { interval: 200 }) : check());
  }
}

/** `page` counts from the root of the project, as `docs/tutorial.md` does. */
export const followPage = (t, page) => follow(t, readPage(page));
