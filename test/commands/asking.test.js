// What kills tasks that it does not name: --dry-run lists them, and a context made with --ask asks first.
import assert from 'node:assert/strict';
import { before, test } from 'node:test';
import { localOnly, useCli } from '../support/cli.js';
import { KEYS } from '../support/terminal.js';

const cli = useCli();

const WEB = { id: 'web', cmd: 'sleep 600', instances: 2 };
const liveIds = async () => (await cli.ok('tasks -q --sort name')).split('\n');
const allRunning = (number) =>
  cli.row('tasks', (_, __, all) => all.length === number && all.every((task) => task.state === 'TASK_RUNNING'));

before(async () => {
  await cli.ok(`context add careful --ask -m ${cli.env.MESOS_MASTER}`);
  cli.file('web.json', WEB);
  cli.file('changed.json', { ...WEB, mem: 32 });
});

test('--dry-run lists what would die, and kills nothing', async () => {
  await cli.ok('submit web.json');
  await allRunning(2);
  const ids = await liveIds();
  const listed = async (line) => (await cli.json(line, '--dry-run')).tasks.map((task) => task.id).sort();
  assert.deepEqual(await listed('cancel web'), ids);
  assert.deepEqual(await listed('scale web 5'), []);
  assert.deepEqual(await listed('shutdown web-0'), [ids[0]]);
  const { stdout, stderr } = await cli.succeeds('scale web 1 --dry-run --read-only');
  assert.deepEqual(stdout.split('\t').slice(0, 2), [ids[1], 'web-1']);
  assert.match(stderr, /nothing was done. It would kill 1 task/);

  const { killed, tasks } = await cli.json('submit changed.json --replace --dry-run');
  assert.deepEqual([killed.map((task) => task.id).sort(), tasks.length], [ids, 2]);
  assert.match((await cli.succeeds('submit changed.json --replace --dry-run')).stderr, /would kill web-1/);
  assert.match((await cli.succeeds('submit changed.json --dry-run')).stderr, /Add --replace/);
  const same = await cli.json('submit web.json --replace --dry-run');
  assert.deepEqual([same.killed, same.tasks], [[], []]);
  assert.deepEqual(await liveIds(), ids);
});

test('a replacement may use what the replaced tasks hold', localOnly, async () => {
  cli.file('big.json', { ...WEB, instances: 3, cpus: 4 });
  assert.equal((await cli.json('submit big.json --replace --dry-run')).tasks.length, 3);
  const { stderr } = await cli.succeeds('submit big.json --dry-run');
  assert.match(stderr, /Add --replace.* This dry run is as with --replace\./);
});

test('with no terminal, a context that asks refuses whatever would kill, and names --yes', async () => {
  const ids = await liveIds();
  const lines = ['cancel web', 'scale web 0', 'submit changed.json --replace', 'shutdown web-0', 'kill web-0 web-1'];
  for (const line of lines) assert.match(await cli.fails(2, /Add --yes/, '--context careful', line), /\(web-[01]/);
  assert.deepEqual(await liveIds(), ids);
});

test('it does not ask when nothing would die, or only the one task that was named', async () => {
  await cli.ok('--context careful submit web.json --replace');
  await cli.ok('--context careful scale web 4');
  await allRunning(4);
  await cli.ok('--context careful kill web-3');
  await cli.ok('--context careful scale web 2 --yes');
  await allRunning(2);
});

test('at a terminal it asks, and only y goes ahead', async () => {
  for (const [keys, code, left] of [
    [KEYS.enter, 1, 2],
    [`y${KEYS.enter}`, 0, 1],
  ]) {
    const terminal = cli.terminal('--context careful scale web 1');
    await terminal.sees(/web-1[^]*Scale web from 2 to 1 instance, and kill 1 task\? \[y\/N\]/);
    terminal.type(keys);
    assert.equal(await terminal.exited(), code);
    await terminal.close();
    assert.equal((await liveIds()).length, left);
  }
});

test("the UI's command line asks in any context, and elsewhere a terminal is not asked", async () => {
  const ui = cli.terminal('ui', { columns: 120, rows: 30 });
  try {
    await ui.sees('web-0');
    ui.type(':');
    ui.type('cancel web');
    await ui.sees(':cancel web');
    ui.type(KEYS.enter);
    await ui.sees('Cancel web, and kill its 1 task?');
  } finally {
    await ui.close();
  }
  await allRunning(1);
  const terminal = cli.terminal('cancel web');
  assert.equal(await terminal.exited(), 0);
  await terminal.close();
  assert.deepEqual(await cli.json('tasks'), []);
});

test('killing a task with a sidecar asks', async () => {
  await cli.ok('submit', [
    cli.file('pod.json', { ...WEB, id: 'pod', instances: 1, sidecars: [{ name: 'helper', cmd: 'sleep 600' }] }),
  ]);
  await allRunning(2);
  assert.match(await cli.fails(2, /Add --yes/, '--context careful kill pod-0'), /pod-0-helper/);
  await cli.ok('cancel pod');
});

test('Ctrl-C kills the task of a run without a question', async () => {
  const running = cli.spawn('--context careful run -c', ['echo up; sleep 600']);
  await running.prints(/up/);
  assert.equal((await running.stop('SIGINT')).code, 130);
  assert.deepEqual(await cli.json('tasks'), []);
});

test('accepting a preemption asks', localOnly, async () => {
  const id = await cli.ok('run -d --host a1 -- sleep 600');
  await cli.ok('maintenance schedule a1 --in 1h --yes');
  await cli.row('preemptions', (row) => row.kind === 'negotiable');
  assert.equal(await cli.ok('preemptions accept a1 --dry-run -q'), id);
  await cli.fails(2, /Leave a1.*Add --yes/, '--context careful preemptions accept a1');
  await cli.ok('--context careful preemptions decline a1');
});
