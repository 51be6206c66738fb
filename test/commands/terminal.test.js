// What a person at a terminal gets, and what a pipe gets instead.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import stringWidth from 'string-width';
import { useCli } from '../support/cli.js';
import { KEYS } from '../support/terminal.js';

const cli = useCli();

const HOSTILE = '\x1b[2J\x1b]0;owned\x07\tred\x9b';

async function shown(args, options) {
  const terminal = cli.terminal(args, options);
  assert.equal(await terminal.exited(), 0, terminal.text);
  await terminal.close();
  return terminal;
}

test('a table is aligned by display width, coloured, and no wider than the terminal', async () => {
  for (const name of ['日本語😀', 'plain'])
    await cli.ok(`wait ${await cli.ok(`run -d --name ${name} -i -- cat`)} --state running`);
  for (const columns of [50, 80, 200]) {
    const terminal = await shown(['tasks'], { columns });
    const lines = terminal.output
      .replace(/^[^]*\x1b\[K/, '')
      .replaceAll(/\x1b\[[?\d]*\w|\r/g, '')
      .trimEnd()
      .split('\n')
      .slice(-3);
    assert.ok(lines.every((line) => stringWidth(line) <= columns));
    const starts = lines.map((line) => stringWidth(line.slice(0, line.search(/STATE|running/))));
    assert.deepEqual(starts, [starts[0], starts[0], starts[0]]);
    assert.ok(terminal.output.includes('\x1b[32mrunning'));
  }
  const colourless = await shown(['tasks'], { env: { ...cli.env, NO_COLOR: '1' } });
  assert.doesNotMatch(colourless.output, /\x1b\[\d*m/);
});

test('a pipe gets tab-separated rows with whole ids and no heading', async () => {
  const rows = (await cli.ok('tasks --sort name')).split('\n').map((line) => line.split('\t'));
  const tasks = await cli.json('tasks --sort name');
  assert.deepEqual(
    rows.map((row) => row.slice(0, 4)),
    tasks.map((task) => [task.id, task.name, task.state, task.hostname]),
  );
  assert.equal(await cli.ok('tasks --filter no-such-thing'), '');
});

test('escape sequences from a task are shown as text', async () => {
  const reply = await shown(['message', 'plain', HOSTILE, '--reply']);
  assert.ok(reply.text.includes('\\x1b[2J\\x1b]0;owned\\x07\\tred\\x9b'), reply.text);
  for (const args of [['events'], ['events', '--json']]) {
    const { output } = await shown(args);
    assert.match(output, /owned/);
    assert.doesNotMatch(output, /\x1b\[2J|\x07|\x9b/);
  }
  assert.ok((await cli.ok('events')).split('\n').every((line) => line.split('\t').length === 4));
  assert.equal((await cli.jsonLines('events --type message')).at(-1).text, HOSTILE);
});

test('global options work before and after the command', async () => {
  const nameless = cli.with({ MESOS_MASTER: undefined, MESOS_TS_FRAMEWORK: undefined });
  const [master, framework] = [`-m ${cli.env.MESOS_MASTER}`, `-F ${cli.env.MESOS_TS_FRAMEWORK}`];
  const ids = await cli.ok('tasks -q');
  assert.equal(await nameless.ok(`${master} ${framework} -q tasks`), ids);
  assert.equal(await nameless.ok(`-F overruled tasks -aq ${master} ${framework}`), ids);
  assert.equal(await nameless.ok(`-qm ${cli.env.MESOS_MASTER} tasks ${framework}`), ids);
});

test('output into a pipe that closes ends quietly', async () => {
  const running = cli.spawn('events --follow');
  running.child.stdout.destroy();
  const { code, stderr } = await running.ended;
  assert.deepEqual([code, stderr], [0, '']);
});

test('status and inspect load nothing heavy', async () => {
  const record = cli.file('loaded.json', '');
  const probe = cli.file(
    'probe.cjs',
    `process.on('exit', () => require('fs').writeFileSync(${JSON.stringify(record)},
      JSON.stringify({ builtIn: process.moduleLoadList, files: Object.keys(require.cache) })));`,
  );
  for (const line of ['status', 'inspect plain']) {
    await cli.with({ NODE_OPTIONS: `--require ${probe}` }).ok(line);
    const { builtIn, files } = JSON.parse(readFileSync(record, 'utf8'));
    assert.deepEqual(
      builtIn.filter((name) => /^NativeModule (crypto|http|tls)$/.test(name)),
      [],
    );
    assert.ok(files.reduce((bytes, file) => bytes + readFileSync(file).length, 0) < 200_000);
  }
});

test('a question shows what is at stake, and only y goes ahead', async () => {
  for (const [keys, code, left] of [
    [KEYS.enter, 1, 2],
    [KEYS.ctrl('c'), 130, 2],
    [`y${KEYS.enter}`, 0, 0],
  ]) {
    const terminal = cli.terminal(['kill', '--all']);
    await terminal.sees(/plain[^]*Kill 2 tasks\? \[y\/N\]/);
    terminal.type(keys);
    assert.equal(await terminal.exited(), code);
    await terminal.close();
    assert.equal((await cli.json('tasks')).length, left);
  }
});

test('long work shows progress, and leaves none of it behind', async () => {
  const terminal = await shown(['submit', '--wait', cli.file('nap.json', { id: 'nap', cmd: 'sleep 1', instances: 2 })]);
  assert.match(terminal.output, /░ 0\/2/);
  assert.doesNotMatch(terminal.text, /░|█/);
  assert.match(terminal.text, /nap: 2 finished/);
});

test('Ctrl-C ends a command that waits for standard input', async () => {
  const running = cli.spawn('submit -');
  // More than a pipe holds, so once it is written the command is reading.
  await new Promise((resolve) => running.child.stdin.write(' '.repeat(2 ** 21), resolve));
  assert.equal((await running.stop('SIGINT')).signal, 'SIGINT');
});

test('closing the terminal of a run leaves its task running', async () => {
  const terminal = cli.terminal(['run', '--name', 'orphan', '-c', 'while echo tick; do sleep 0.05; done']);
  await terminal.sees('tick');
  await terminal.close();
  await cli.fails(124, /Timed out/, 'wait orphan --timeout 1s');
  await cli.ok('kill orphan');
});
