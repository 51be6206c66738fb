// A terminal on the cluster: `run -t` and `attach`.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { useCli } from '../support/cli.js';
import { KEYS } from '../support/terminal.js';

const cli = useCli();

const DETACH = KEYS.ctrl('p') + KEYS.ctrl('q');
const SHELL = ['-e', 'PS1=ready> ', '--', 'sh'];

function open(t, args, options) {
  const terminal = cli.terminal(args, options);
  const close = terminal.close.bind(terminal);
  let closed;
  terminal.close = () => (closed ??= close());
  t.after(terminal.close);
  return terminal;
}

async function leaves(terminal, code) {
  assert.equal(await terminal.exited(), code, terminal.text);
  assert.ok(terminal.modesRestored);
}

test('run -it shows the first prompt once, follows the window, and exits with the code', async (t) => {
  const terminal = open(t, ['run', '-it', ...SHELL], { columns: 91, rows: 27 });
  await terminal.sees('ready>');
  terminal.type('stty size\r');
  await terminal.sees('27 91\nready>');
  assert.equal(terminal.text.trim(), 'ready> stty size\n27 91\nready>');
  terminal.resize(100, 30);
  terminal.type('until [ "$(stty size)" = "30 100" ]; do sleep 0.05; done; exit 7\r');
  await leaves(terminal, 7);
});

test('Ctrl-C reaches only the program, and Ctrl-Z does not end it', async (t) => {
  const line = 'n=0; trap "n=\\$((n+1))" INT; echo up; until read word; do echo "caught $n"; done; echo "$word $n"';
  const terminal = open(t, ['run', '-t', '-c', line]);
  await terminal.sees('up');
  terminal.type(KEYS.ctrl('c'));
  await terminal.sees('caught 1');
  terminal.type(KEYS.ctrl('z'), 'total\r');
  await leaves(terminal, 0);
  assert.match(terminal.text, /total 1/);
});

test('a task is left, joined again, and has one writer at a time', async (t) => {
  const first = open(t, ['run', '-t', '--name', 'shell', ...SHELL]);
  await first.sees('ready>');
  first.type('kept=$((6*7)); printf "\\033[?1049h\\033[?2004h"\r');
  await first.until('the alternate screen', () => first.emulator.buffer.active.type === 'alternate');
  const second = open(t, ['attach', 'shell'], { columns: 200 });
  await leaves(second, 125);
  assert.match(second.text, /Someone else is attached to shell/);
  first.type(DETACH);
  await leaves(first, 0);
  assert.match(first.text, /shell keeps running/);
  assert.deepEqual([first.emulator.buffer.active.type, first.emulator.modes.bracketedPasteMode], ['normal', false]);

  const rejoin = async () => {
    const terminal = open(t, ['attach', 'shell']);
    await terminal.sees('ready>');
    terminal.type('echo "kept $kept"\r');
    await terminal.sees('kept 42\nready>');
    return terminal;
  };
  const ended = await rejoin();
  process.kill(ended.pid, 'SIGTERM');
  await leaves(ended, 143);
  const hungUp = await rejoin();
  process.kill(hungUp.pid, 'SIGHUP');
  await leaves(hungUp, 129);
  await (await rejoin()).close();

  const last = await rejoin();
  last.type('exit 3\r');
  await leaves(last, 3);
  await cli.fails(125, /shell has ended/, 'attach shell');
});

test('run -t loses and repeats nothing of a task that is quick, or that writes while we attach', async () => {
  const quick = await cli.run('run -t -c', ['test -t 0 && echo yes; exit 4']);
  assert.deepEqual(quick, { code: 4, signal: null, stdout: 'yes\r\n', stderr: '' });
  const { stdout } = await cli.succeeds('run -t -c', ['for n in $(seq 300); do echo $n; sleep 0.004; done']);
  assert.equal(stdout, Array.from({ length: 300 }, (_, n) => `${n + 1}\r\n`).join(''));
});

test('attach says why a task cannot be joined', async () => {
  await cli.ok('run -d --name plain -- sleep 600');
  await cli.fails(125, /plain has no terminal/, 'attach plain');
  await cli.fails(1, /read-only/, 'attach plain --read-only');
});
