import assert from 'node:assert/strict';
import { createHash, randomBytes } from 'node:crypto';
import { truncateSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { test } from 'node:test';
import { localOnly, useCli } from '../support/cli.js';

const cli = useCli({ up: ['--bare'] });

/** Answers each line with what it prints as a shell line. */
const SHELL = 'while IFS= read -r line; do eval "$line"; done';

async function launch(name, ...task) {
  await cli.ok(`run --detach --name ${name}`, ...task);
  await cli.ok(`wait ${name} --state running`);
}

test('a message comes back whole, in any number of chunks', async () => {
  await launch('echo', '-i -- cat');
  for (const text of ['é日本😀', '', 'x'.repeat(4096), 'y'.repeat(100_000)]) {
    assert.equal(await cli.ok('message echo --reply --chunk-size 1024', [text]), text);
  }
  const delivery = await cli.json('message echo unanswered');
  assert.deepEqual([delivery.confirmed, delivery.reply], [true, null]);
  const texts = ['one', 'two', 'three'];
  assert.deepEqual(await Promise.all(texts.map((text) => cli.ok(`message echo ${text} --reply`))), texts);
  await cli.ok('kill echo');
});

test('--as saves a file, or standard input, in the sandbox and nowhere else', async () => {
  await launch('shell', '-i -c', [SHELL]);
  const bytes = randomBytes(3 * 2 ** 20);
  await cli.ok('message shell --as one.bin --file', [cli.file('random.bin', bytes)]);
  assert.equal((await cli.feed(bytes, 'message shell --as two.bin --file -')).code, 0);
  for (const name of ['one.bin', 'two.bin']) {
    const sum = await cli.ok('message shell --reply', [`cat ${name} | (sha256sum || shasum -a 256) 2>/dev/null`]);
    assert.equal(sum.slice(0, 64), createHash('sha256').update(bytes).digest('hex'));
  }
  for (const name of ['../out', `${cli.home}/out`]) await cli.fails(2, /sandbox/, `message shell text --as ${name}`);
});

test('bytes that are not text show as hex, and as base64 in JSON', async () => {
  const ask = ["printf '\\377\\001\\n'"];
  assert.equal(await cli.ok('message shell --reply', ask), 'ff01');
  assert.deepEqual((await cli.json('message shell --reply', ask)).reply, { size: 2, text: null, base64: '/wE=' });
});

test('a reply that does not come, and a message that is too large, are errors', async () => {
  await cli.fails(124, /Timed out/, 'message shell true --reply --timeout 1s');
  truncateSync(cli.file('huge.bin', ''), 256 * 2 ** 20 + 1);
  await cli.fails(2, /256 MiB/, 'message shell --file huge.bin');
  await cli.ok('kill shell');
  await cli.fails(1, /ended|killed/, 'message shell hello');
});

test('a task that cannot hear messages says so', async () => {
  await launch('deaf', '-- sleep 600');
  await cli.fails(1, /-i/, 'message deaf hello');
  await cli.ok('kill deaf');
});

test('a broadcast reaches every task of a job, and the replies are combined', async () => {
  await cli.ok('submit', [cli.file('team.json', { id: 'team', instances: 3, interactive: true, cmd: SHELL })]);
  await cli.row('jobs', (job) => job.running === 3);
  const reduce = (op, line) => cli.ok(`broadcast team --reduce ${op}`, [line]);
  assert.equal(await reduce('sum', 'echo $((MESOS_TS_INDEX + 1))'), '6');
  assert.equal(await reduce('max', 'echo "[$MESOS_TS_INDEX, $((5 - MESOS_TS_INDEX))]"'), '[2,5]');
  assert.equal(await reduce('concat', 'echo $MESOS_TS_INDEX'), '012');
  assert.deepEqual(JSON.parse(await reduce('collect', 'echo n$MESOS_TS_INDEX')), ['n0', 'n1', 'n2']);
  await cli.fails(1, /needs numbers/, 'broadcast team --reduce min', ['echo word']);
  await cli.ok('broadcast team 14 --as seed');
  assert.equal(await reduce('sum', 'cat seed; echo'), '42');
});

test('tasks that did not answer a broadcast are named, and no partial result is printed', async () => {
  const silent = (await cli.json('tasks')).find((task) => task.index === 1);
  const line = '[ $MESOS_TS_INDEX = 1 ] || echo 1';
  const complaint = await cli.fails(1, /1 of 3 tasks did not answer/, 'broadcast team --reduce sum --timeout 3s', [
    line,
  ]);
  assert.ok(complaint.startsWith(`${silent.name}: `), complaint);
  await cli.ok('cancel team');
});

test("an executor of one's own gets its data and the plain bytes, and is shut down", localOnly, async () => {
  const executor = `exec "${process.execPath}" "${fileURLToPath(new URL('plain-executor.js', import.meta.url))}"`;
  cli.file('greeting', 'hello ');
  await cli.ok('accept a1 --name mine --executor-id own --data greeting --executor-command', [executor]);
  assert.equal(await cli.ok('message mine task --reply'), 'hello task');
  assert.equal(await cli.ok('message --agent a1 --executor own executor --reply'), 'hello executor');
  assert.match((await cli.succeeds('message mine unheard')).stderr, /unconfirmed/i);
  await cli.row('executors', ({ id, hostname, tasks }) => id === 'own' && hostname === 'a1' && tasks === 1);

  await cli.ok('shutdown own');
  await cli.ok('wait mine');
  const following = cli.spawn('events --follow --json --type executor_lost');
  assert.equal(JSON.parse(await following.prints(/.*"executor_id":"own".*\n/)).exit_code, 7);
  await following.stop();
});

test("the task's PATH and NODE_OPTIONS are its own, and the runtime leaves its sandbox", localOnly, async () => {
  const task = 'command -v node; echo "$NODE_OPTIONS" .mesos-ts-r* mesos-ts-r*';
  assert.equal(await cli.ok('run -i -e NODE_OPTIONS=--bad -c', [task]), '--bad .mesos-ts-r* mesos-ts-r*');
});

test('where no runtime fits, the error names the setting', localOnly, async () => {
  const other = cli.as('no-runtime');
  await other.fails(2, /\.tar\.gz/, 'start --executor-runtime node.exe');
  await other.fails(2, /no file/, 'start --executor-runtime node.tar.gz');
  await other.ok('start --executor-runtime none');
  const { code, stderr } = await other.run('run -i -- true');
  assert.equal(code, 125);
  assert.match(stderr, /--executor-runtime https:\S+\.tar\.gz\n.*stderr says why/);
});

test('each task of a group gets the uploads', async () => {
  const upload = [cli.file('note.txt', 'hello')];
  const job = { id: 'pod', upload, cmd: 'test -s note.txt', sidecars: [{ name: 'side', cmd: 'test -s note.txt' }] };
  await cli.ok('submit --wait', [cli.file('pod.json', job)]);
});
