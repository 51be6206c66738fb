import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { localOnly, useCli } from '../support/cli.js';
import { waitFor } from '../support/wait.js';

const cli = useCli();

const stateOf = async (name) => (await cli.json('tasks --all')).find((task) => task.name === name)?.state;

async function attached(name, ...more) {
  const running = cli.spawn(`run --name ${name}`, more, '-c', ['echo ready; exec sleep 600']);
  await running.prints(/ready/);
  return running;
}

test("run gives the task's own stdout, stderr and exit code, and nothing else", async () => {
  const result = await cli.run('run -c', ['echo out é日本😀; printf err >&2; exit 7']);
  assert.deepEqual(result, { code: 7, signal: null, stdout: 'out é日本😀\n', stderr: 'err' });
});

test('run loses no line of a rotated log, and logs gives all of it afterwards', async () => {
  const line =
    'exec >/dev/null; seq 1 1000 >> stdout; sleep 2; seq 1001 3000 > new; mv stdout stdout.1; mv new stdout; sleep 1';
  const numbers = Array.from({ length: 3000 }, (_, n) => `${n + 1}\n`).join('');
  assert.deepEqual(await cli.run('run --name rotated -c', [line]), {
    code: 0,
    signal: null,
    stdout: numbers,
    stderr: '',
  });
  assert.equal((await cli.succeeds('logs rotated')).stdout, numbers);
});

test('run reads what is written just before a rotation, and warns of a truncation', localOnly, async () => {
  const until = (gate) => `until [ -e ${join(cli.home, gate)} ]; do sleep 0.05; done`;
  const rotate = 'echo b >> stdout; mv stdout stdout.2; echo c > stdout; cp stdout stdout.1; echo d > stdout';
  const running = cli.spawn('run --name cut -c', [
    `echo a; ${until('rotate')}; ${rotate}; ${until('truncate')}; echo e > stdout`,
  ]);
  await running.prints(/a/);
  cli.file('rotate', '');
  await running.prints(/d/);
  cli.file('truncate', '');
  const { code, stdout, stderr } = await running.ended;
  assert.deepEqual([code, stdout], [0, 'a\nb\nc\nd\ne\n']);
  assert.match(stderr, /^Warning: The stdout of cut was truncated.*missing here\.\n$/);
});

test('run, accept and submit refuse what would lose data, and warn of what has no effect', async () => {
  for (const command of ['run', 'accept a1']) {
    await cli.fails(2, /--volume is 'db\/files'.*such as 'files'/, `${command} --volume data:db/files -- true`);
    const { stderr } = await cli.run(`${command} --cpus 2 --resources cpus:0.1 --executor-uri http://x.test -- true`);
    assert.match(stderr, /^Warning: --cpus has no effect.*\nWarning: --executor-uri has no effect/);
  }
  const job = (container) => [cli.file('job.json', { id: 'job', cmd: 'true', container })];
  await cli.fails(2, /container\.network is NONE/, 'submit', job({ network: 'NONE' }));
  const { stderr } = await cli.succeeds('submit --wait', job({ privileged: true }));
  assert.match(stderr, /^Warning: .*container\.privileged of 'job' has no effect/);
});

test('a task that a signal ended gives 128 + N', async () => {
  assert.equal((await cli.run('run -c', ['kill -9 $$'])).code, 137);
});

test('what follows -- reaches the program as it is, even our own options', async () => {
  const words = ['$HOME; x', '--json', '-q', '', '--master', "it's"];
  assert.equal(await cli.ok('run -- printf [%s]', words), words.map((word) => `[${word}]`).join(''));
});

test('a task gets its environment, ports, resources and files', async () => {
  cli.file('note.txt', 'uploaded');
  const options = '-e A=x=y -e B= --ports 2 --cpus 0.5 --mem 0.25G --upload note.txt';
  const { stdout, stderr } = await cli.succeeds(`run --json ${options} -c`, [
    'echo "$A|$B|$PORT0|$PORT1|$(cat note.txt)"',
  ]);
  const [, first, second] = /^x=y\|\|(\d+)\|(\d+)\|uploaded\n$/.exec(stderr);
  const { resources } = JSON.parse(stdout);
  assert.deepEqual([resources.cpus, resources.mem], [0.5, 256]);
  assert.notEqual(first, second);
  for (const port of [first, second]) assert.ok(resources.ports.some(([from, to]) => from <= port && port <= to));
});

test('--host and --constraint choose the agent', localOnly, async () => {
  assert.equal((await cli.json('run --host a3 -- true')).hostname, 'a3');
  assert.equal((await cli.json('run --constraint rack:LIKE:r2.* -- true')).hostname, 'a2');
  await cli.fails(3, /nowhere/, 'run --host nowhere -- true');
});

test('with no offer that fits, it gives up and says why in numbers', localOnly, async () => {
  await cli.fails(125, /needs 8 cpus; the largest offer has 4/, 'run --give-up 2s --cpus 8 -- true');
  assert.equal((await cli.json('status')).queued, 0);
});

test('a task that the cluster refuses gives 125', localOnly, async () => {
  await cli.fails(125, /image/i, 'run --image alpine -- true');
  await cli.fails(125, /fetch/i, `run --fetch ${join(cli.home, 'missing.tgz')} -- true`);
});

for (const [signal, code] of [
  ['SIGINT', 130],
  ['SIGTERM', 143],
]) {
  test(`${signal} kills the task`, async () => {
    const running = await attached(signal);
    assert.deepEqual(await running.stop(signal), { code, signal: null, stdout: 'ready\n', stderr: '' });
    assert.equal(await stateOf(signal), 'TASK_KILLED');
  });
}

test('a hang-up leaves the task running', async () => {
  await (await attached('survivor')).stop('SIGHUP');
  await cli.fails(124, /Timed out/, 'wait survivor --timeout 1s');
  assert.equal(await stateOf('survivor'), 'TASK_RUNNING');
  await cli.ok('kill survivor');
});

test('--timeout kills a running task, and unqueues one that waits', async () => {
  await cli.fails(124, /Timed out after 3s/, 'run --name slow --timeout 3s -- sleep 600');
  assert.deepEqual(await cli.json('tasks'), []);
  await cli.fails(124, /Timed out/, 'run --cpus 9999 --timeout 1s -- true');
  assert.equal((await cli.json('status')).queued, 0);
});

test('a reader that leaves ends the run quietly, and the task with it', async () => {
  const running = cli.spawn('run --name chatty -c', ['while echo more; do sleep 0.1; done']);
  await running.prints(/more/);
  running.child.stdout.destroy();
  const { code, stderr } = await running.ended;
  assert.deepEqual([code, stderr], [0, '']);
  assert.equal(await stateOf('chatty'), 'TASK_KILLED');
});

test('output goes on with no gap or repeat when the daemon is killed', async () => {
  const running = cli.spawn('run -c', ['for i in $(seq 30); do echo $i; sleep 0.1; done']);
  await running.prints(/^2$/m);
  process.kill((await cli.json('status')).pid, 'SIGKILL');
  const { code, stdout } = await running.ended;
  assert.deepEqual([code, stdout], [0, Array.from({ length: 30 }, (_, at) => `${at + 1}\n`).join('')]);
});

test('--ephemeral leaves no daemon, state or framework behind', async () => {
  const once = cli.as('once').with({ TMPDIR: cli.home });
  assert.equal(await once.ok('run --ephemeral -- echo brief'), 'brief');
  assert.equal((await once.run('run --ephemeral -- false')).code, 1);
  const folders = [...readdirSync(cli.home), ...readdirSync(join(cli.home, 'frameworks'))];
  assert.deepEqual(
    folders.filter((name) => /^(once|mesos-ts-\w{6}$)/.test(name)),
    [],
  );
  await waitFor('its framework to go', async () => !(await cli.ok('frameworks')).includes('once'));
});

test('a task whose agent is lost gives 125, and does not outlive the run', localOnly, async () => {
  const running = await attached('cut-off', '--host', 'a1');
  await cli.ok('local lose a1');
  const { code, stderr } = await running.ended;
  assert.equal(code, 125);
  assert.match(stderr, /unreachable/);
  await cli.ok('local restore a1');
  assert.equal(await cli.ok('wait cut-off'), 'TASK_KILLED');
});
