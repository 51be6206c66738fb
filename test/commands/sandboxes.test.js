import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { localOnly, useCli } from '../support/cli.js';

const cli = useCli();

const start = (name, line, ...more) => cli.ok(`run --detach --name ${name}`, ...more, '-c', [line]);

async function finished(name, line) {
  await start(name, line);
  await cli.run('wait', name);
}

const numbers = (from, to) => Array.from({ length: to - from + 1 }, (_, n) => `${from + n}\n`).join('');

/** Prints 1 and 2, and then each further number once the test has made the file of that name. */
const counter = (gate, last) =>
  `seq 2; for n in $(seq 3 ${last}); do until [ -e ${gate}$n ]; do sleep 0.05; done; echo $n; done`;

test("logs gives an ended task's whole file, its last lines, or its stderr", async () => {
  await finished('many', 'seq 100000; echo oops >&2');
  assert.equal((await cli.succeeds('logs many')).stdout, numbers(1, 100_000));
  assert.equal((await cli.succeeds('logs many -f --lines 2')).stdout, numbers(99_999, 100_000));
  assert.equal((await cli.succeeds('logs many --lines 30000')).stdout, numbers(70_001, 100_000));
  assert.equal(await cli.ok('logs many --lines 0'), '');
  assert.match(await cli.ok('logs many --stderr'), /oops/);
  assert.equal((await cli.jsonLines('logs many -n 1'))[0].line, '100000');
  await cli.fails(3, /nothing/, 'logs nothing');
});

test('a pipe gets the bytes, and a terminal gets harmless text', localOnly, async () => {
  const bytes = randomBytes(3_000_000);
  await finished('binary', `cat ${cli.file('random', bytes)}`);
  const reading = cli.spawn('logs binary');
  const chunks = [];
  reading.child.stdout.setEncoding('latin1').on('data', (chunk) => chunks.push(chunk));
  assert.equal((await reading.ended).code, 0);
  assert.ok(Buffer.from(chunks.join(''), 'latin1').equals(bytes));

  await finished('rude', String.raw`printf 'é日本\033[2Jafter\n'`);
  const terminal = cli.terminal('logs rude');
  await terminal.sees(String.raw`é日本\x1b[2Jafter`);
  await terminal.close();
});

test("a job's lines carry their tasks' names", async () => {
  await cli.ok('submit --wait', [
    cli.file('pair.json', { id: 'pair', instances: 2, cmd: 'echo a; printf $MESOS_TS_INDEX' }),
  ]);
  const lines = (await cli.ok('logs pair')).split('\n').map((line) => line.split('\t'));
  assert.deepEqual(
    lines.map(([, text]) => text),
    ['a', '0', 'a', '1'],
  );
  assert.equal(new Set(lines.map(([name]) => name)).size, 2);
  await cli.fails(3, /has 2 tasks/, 'ls pair');
});

test("logs -f has no gap and no repeat through the daemon's death and the agent's restart", localOnly, async () => {
  await start('counter', counter(join(cli.home, 'gate'), 5), '--host a1');
  const following = cli.spawn('logs -f counter');
  await following.prints(/^2$/m);
  process.kill((await cli.json('status')).pid, 'SIGKILL');
  cli.file('gate3', '');
  await following.prints(/^3$/m);
  const restart = cli.succeeds('local restart a1');
  await cli.row('agents', ({ hostname, state }) => hostname === 'a1' && state === 'disconnected');
  cli.file('gate4', '');
  await restart;
  cli.file('gate5', '');
  const { code, stdout, stderr } = await following.ended;
  assert.deepEqual([code, stdout], [0, numbers(1, 5)]);
  assert.match(stderr, /^Warning: .*Waiting for a1\.\n$/);
});

test('a silent agent costs a warning, and the other logs are shown', localOnly, async () => {
  await start('here', 'echo here; sleep 300', '--host a2');
  await start('away', 'echo away; sleep 300', '--host a3');
  await cli.succeeds('local lose a3');
  const [both] = await Promise.all([cli.succeeds('logs away here'), cli.fails(4, /a3/, 'logs away')]);
  assert.equal(both.stdout, 'here\there\n');
  assert.match(both.stderr, /^Warning: No logs of away\..*a3/);
  await cli.succeeds('local restore a3');
});

test('ls and download', async (t) => {
  await finished(
    'files',
    String.raw`mkdir -p out/empty; seq 50000 > out/data; printf x > "out/é a"; chmod +x out/data`,
  );

  await t.test('ls lists a folder or a file', async () => {
    assert.equal(await cli.ok('ls files -q'), 'out\nstderr\nstdout');
    const entries = await cli.json('ls files ./out/');
    assert.deepEqual(
      entries.map(({ path, type }) => `${path} ${type}`),
      ['out/data file', 'out/empty folder', 'out/é a file'],
    );
    assert.equal((await cli.json('ls files out/data'))[0].size, numbers(1, 50_000).length);
    await cli.fails(3, /has no 'out\/nope'/, 'ls files out/nope');
    await cli.fails(2, /leaves the sandbox/, 'ls files ../..');
  });

  await t.test('download saves a tree, and replaces nothing unasked', async () => {
    await cli.succeeds('download files out -o saved');
    const saved = join(cli.home, 'saved/out');
    assert.deepEqual(readdirSync(saved).sort(), ['data', 'empty', 'é a']);
    assert.equal(readFileSync(join(saved, 'data'), 'utf8'), numbers(1, 50_000));
    assert.ok(statSync(join(saved, 'data')).mode & 0o100);
    cli.file('saved/out/data', 'mine');
    await cli.fails(2, /exists.*--force/, 'download files out -o saved');
    assert.equal(readFileSync(join(saved, 'data'), 'utf8'), 'mine');
    await cli.succeeds('download files out -o saved --force');
    assert.equal(
      (await cli.succeeds('download files out/data -o -')).stdout,
      readFileSync(join(saved, 'data'), 'utf8'),
    );
  });

  await t.test('download writes through no link in the target folder', async () => {
    for (const folder of ['target', 'outside']) mkdirSync(join(cli.home, folder));
    symlinkSync('../outside', join(cli.home, 'target/out'));
    symlinkSync('../outside/data', join(cli.home, 'target/data'));
    await cli.fails(2, /in the way/, 'download files out -o target --force');
    await cli.succeeds('download files out/data -o target --force');
    assert.deepEqual(readdirSync(join(cli.home, 'outside')), []);
  });
});

test('logs says when a sandbox has been collected', localOnly, async () => {
  await finished('old', 'pwd');
  const folder = await cli.ok('logs old');
  assert.ok(folder.startsWith(cli.home) && existsSync(folder));
  rmSync(folder, { recursive: true });
  await cli.fails(3, /has collected it/, 'logs old');
});

test('exec', async (t) => {
  await start('host', 'echo mark > marker; echo ready; sleep 300');
  const following = cli.spawn('logs -f host');
  await following.prints(/ready/);
  await following.stop();

  await t.test("runs in the task's sandbox, keeps the streams apart, and exits with the command's code", async () => {
    const { code, stdout, stderr } = await cli.run('exec host -- sh -c', ['cat marker -; echo err >&2; exit 4']);
    assert.deepEqual([code, stdout, stderr], [4, 'mark\n', 'err\n']);
    assert.equal((await cli.run('exec host -- sh -c', ['kill -TERM $$'])).code, 143);
    assert.equal(await cli.ok('exec host -- printf %s', ['$HOME; `x`']), '$HOME; `x`');
  });

  await t.test('-i passes all of stdin on, and a command that reads none still ends', async () => {
    const input = numbers(1, 300_000);
    assert.equal((await cli.feed(input, 'exec -i host -- cat')).stdout, input);
    assert.equal((await cli.spawn('exec -i host -- true').ended).code, 0);
  });

  await t.test('-it gives a terminal of our size, where Ctrl-C goes to the command', async () => {
    const terminal = cli.terminal(
      [
        'exec',
        '-it',
        'host',
        '--',
        'sh',
        '-c',
        'trap "exit 9" INT; echo ready; read x; stty size; echo "got $x"; sleep 60',
      ],
      { columns: 90, rows: 30 },
    );
    await terminal.sees('ready');
    terminal.type('abc\r');
    await terminal.sees('30 90');
    await terminal.sees('got abc');
    terminal.type('\x03');
    assert.equal(await terminal.exited(), 9);
  });

  await t.test('is refused to a read-only client, and in a task that has ended', async () => {
    await cli.fails(1, /read-only/, '--read-only exec host -- true');
    await cli.succeeds('kill host');
    await cli.fails(125, /has ended/, 'exec host -- true');
  });
});
