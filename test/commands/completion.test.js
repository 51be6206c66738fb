import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { chmodSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { BIN, useCli } from '../support/cli.js';
import { KEYS, Terminal } from '../support/terminal.js';

const cli = useCli();

const completions = async (line) => (await cli.ok('completion words --', line)).split('\n').filter(Boolean);

/** A name that would run a command, if a script expanded it. */
const TRAP = 'trap$(touch sprung)';

test('commands, options and fixed values are completed, and no daemon starts', async () => {
  assert.deepEqual(await completions('sta'), ['status', 'start']);
  assert.deepEqual(await completions('-F x agent d'), ['drain', 'deactivate']);
  assert.deepEqual(await completions('kill --f'), ['--filter', '--force', '--framework']);
  assert.deepEqual(await completions('wait x --state fi'), ['finished']);
  assert.deepEqual(await completions('broadcast x --reduce m'), ['min', 'max']);
  assert.deepEqual(await completions('tasks --sort st'), ['state']);
  assert.deepEqual(await completions('kill '), []);
  assert.deepEqual(await completions('no-such-command '), []);
  assert.ok(!existsSync(join(cli.home, 'frameworks')));
});

test('a running daemon gives live names and ids', async () => {
  const { id, hostname } = await cli.json('run --detach --name webserver -- sleep 600');
  await cli.ok('run --detach --name', [TRAP], '-- sleep 600');
  assert.deepEqual((await completions('kill ')).sort(), [TRAP, 'webserver']);
  assert.deepEqual(await completions(`kill webserver ${id.slice(0, -2)}`), [id]);
  assert.ok((await completions('run --host ')).includes(hostname));
  assert.deepEqual(await completions('-F nobody kill '), []);
});

const SHELLS = {
  bash: { args: ['--norc', '-i'], load: 'eval "$(mesos-ts completion bash)"' },
  zsh: { args: ['-f', '-i'], load: 'autoload -U compinit; compinit -u -D; eval "$(mesos-ts completion zsh)"' },
  fish: { args: ['--no-config', '-i'], load: 'set fish_autosuggestion_enabled 0; mesos-ts completion fish | source' },
};

for (const [shell, { args, load }] of Object.entries(SHELLS)) {
  const skip = spawnSync(shell, ['--version']).error ? `${shell} is not installed` : false;

  test(`Tab completes commands, names and files in ${shell}`, { skip }, async (t) => {
    chmodSync(cli.file('mesos-ts', `#!/bin/sh\nexec "${process.execPath}" "${BIN}" "$@"\n`), 0o755);
    cli.file('nightly.yaml', '');
    const env = { ...cli.env, PATH: `${cli.home}:${cli.env.PATH}` };
    const terminal = new Terminal([shell, ...args], { env, cwd: cli.home, columns: 160 });
    t.after(() => terminal.close());
    // A shell may ask the terminal what it is, and wait for the answer.
    terminal.emulator.onData((answer) => terminal.type(answer));
    terminal.type(`${load}; echo load''ed`, KEYS.enter);
    await terminal.sees('loaded');

    for (const [typed, completed] of [
      ['mesos-ts maint', 'mesos-ts maintenance'],
      ['mesos-ts kill webs', 'mesos-ts kill webserver'],
      ['mesos-ts submit nigh', 'mesos-ts submit nightly.yaml'],
      ['mesos-ts kill tra', 'mesos-ts kill trap\\$\\(touch\\ sprung\\)'],
    ]) {
      terminal.type(KEYS.ctrl('u'), typed, KEYS.tab);
      await terminal.sees(completed);
    }
    assert.ok(!existsSync(join(cli.home, 'sprung')));
  });
}
