// Searching logs, earlier attempts, the logs of servers, and gathering a job's files.
import assert from 'node:assert/strict';
import { mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import fc from 'fast-check';
import { inOrder } from '../../src/commands/sandbox/in-order.js';
import { nameTest } from '../../src/commands/sandbox/patterns.js';
import { localOnly, useCli } from '../support/cli.js';
import { holds } from '../support/property.js';

const cli = useCli();
const watcher = cli.as('watcher');

const submit = (job) => cli.run('submit --wait', [cli.file('job.json', { cpus: 0.1, mem: 32, ...job })]);

const filesIn = (folder) =>
  readdirSync(join(cli.home, folder), { recursive: true, withFileTypes: true })
    .filter((entry) => !entry.isDirectory())
    .map(({ parentPath, name }) => join(parentPath, name).slice(join(cli.home, folder).length + 1))
    .sort();

test('a job with three instances, of which one needed a second attempt', localOnly, async (t) => {
  const cmd = String.raw`i=$MESOS_TS_INDEX; mkdir -p out/sub; echo $i > out/part.csv; touch out/sub/deep.csv out/.hidden.csv out/note;
    ln -s ${cli.home} out/away; [ $i = 2 ] || touch 'odd[1]'; printf 'start %s\r\n\033[31mWarn\033[0m: slow\n' $i;
    if [ $i = 1 ] && mkdir ${cli.home}/once; then echo ERROR; exit 3; fi; echo done`;
  assert.equal((await submit({ id: 'shards', instances: 3, retries: 1, cmd })).code, 0);

  await t.test('--grep takes a regular expression, and sees past colours and CRLF', async () => {
    assert.equal(
      await cli.ok('logs shards --grep', [String.raw`^start [02]$`]),
      'shards-0\tstart 0\r\nshards-2\tstart 2\r',
    );
    assert.equal(await cli.ok('logs shards-0 -i --grep', ['warn: s']), '\x1b[31mWarn\x1b[0m: slow');
    assert.equal(await cli.ok('logs shards-0 --grep start --lines 1'), '');
    await cli.fails(2, /not valid RE2/, 'logs shards --grep (');
    await cli.fails(2, /needs --grep/, 'logs shards -i');
  });

  await t.test('--previous shows the attempt before, and names the tasks that had none', async () => {
    const { stdout, stderr } = await cli.succeeds('logs shards --previous --lines 1');
    assert.equal(stdout, 'shards-1\tERROR\n');
    assert.match(stderr, /No earlier attempt of shards-0, shards-2/);
    await cli.fails(3, /No earlier attempt of shards-0/, 'logs shards-0 --previous');
    assert.equal(await watcher.ok('--read-only logs shards-1 -p -n 1'), 'ERROR');
  });

  await t.test("--filter covers another framework's ended tasks", async () => {
    const rows = await watcher.jsonLines('--read-only logs --grep ERROR|done --filter name:shards*');
    assert.deepEqual(
      rows.map(({ name, line }) => `${name} ${line}`),
      ['shards-0 done', 'shards-1 ERROR', 'shards-1 done', 'shards-2 done'],
    );
    assert.equal(await cli.ok('logs --filter state:failed -n 1'), 'shards-1\tERROR');
    assert.equal(await cli.ok('logs shards --filter attempt:2 -n 1'), 'shards-1\tdone');
    await cli.fails(3, /No task passes/, 'logs --filter name:nothing');
    await cli.fails(3, /No live task passes/, 'logs -f --filter name:shards*');
    await cli.fails(2, /Name a task/, 'logs');
  });

  await t.test('download gathers into a folder for each, and replaces nothing unasked', async () => {
    const { files, missing } = await cli.json('--read-only download shards out/*.csv -o got');
    assert.deepEqual([files, missing], [[0, 1, 2].map((n) => `got/shards-${n}/part.csv`), []]);
    assert.equal(readFileSync(join(cli.home, 'got/shards-2/part.csv'), 'utf8'), '2\n');
    await cli.fails(2, /exists.*--force/, 'download shards out/*.csv -o got');
    await cli.succeeds('download shards-0 **/*.csv odd[1] -o deep');
    assert.deepEqual(filesIn('deep'), ['odd[1]', 'out/part.csv', 'out/sub/deep.csv']);
  });

  await t.test('an instance that lacks the file fails the command, after the others are saved', async () => {
    assert.match(await cli.fails(1, /shards-2 are missing/, 'download shards odd* -o some'), /Saved 2 files/);
    assert.deepEqual(filesIn('some'), ['shards-0/odd[1]', 'shards-1/odd[1]']);
    await cli.fails(3, /Nothing was saved/, 'download shards *.none');
  });

  await t.test('no link is followed, out of the sandbox or out of the target folder', async () => {
    assert.match((await cli.succeeds('download shards-0 out -o whole')).stderr, /'out\/away' is a link.*skipped/);
    for (const folder of ['target', 'outside']) mkdirSync(join(cli.home, folder));
    symlinkSync('../outside', join(cli.home, 'target/shards-1'));
    await cli.fails(2, /in the way/, 'download shards out/*.csv -o target --force');
    assert.deepEqual([filesIn('outside'), readdirSync(join(cli.home, 'target'))], [[], ['shards-1']]);
  });
});

test('a name that fits a task and a job is the task, and a job of one stands for its task', async () => {
  await submit({ id: 'twin', cmd: 'echo job > who' });
  assert.deepEqual((await cli.json('download twin who -o one')).files, ['one/who']);
  assert.deepEqual((await cli.json('download twin wh? -o one')).files, ['one/twin-0/who']);
  await submit({ id: 'twin-0', instances: 2, cmd: 'echo other > who' });
  assert.equal(await cli.ok('download twin-0 who -o -'), 'job');
});

test("a master's and an agent's own logs, through a failover", localOnly, async () => {
  const id = await cli.ok('run --detach --host a1 -- true');
  const [{ hostname, line }] = await watcher.jsonLines('--read-only agent logs a1 --grep', [id]);
  assert.ok(hostname === 'a1' && line.includes(id));
  assert.equal((await cli.ok('master logs --lines 2')).split('\n').length, 2);
  await cli.fails(3, /no agent 'a9'/, 'agent logs a9');

  const before = await watcher.json('--read-only master info');
  const following = watcher.spawn('--read-only master logs -f -n 1');
  await following.prints(/\n/);
  await cli.succeeds('local failover');
  const later = await cli.ok('run --detach -- true');
  await following.prints(new RegExp(later));
  await following.stop();
  const after = await watcher.json('--read-only master info');
  assert.ok(after.id !== before.id && after.elected_at > before.elected_at && after.uptime_seconds >= 0);
});

test('a name matches a pattern as in a shell', () => {
  const matching = (pattern) => ['a.csv', 'b.csv', 'ab.csv', '.a.csv', 'a+csv', '日.csv'].filter(nameTest(pattern));
  assert.deepEqual(matching('?.csv'), ['a.csv', 'b.csv', '日.csv']);
  assert.deepEqual(matching('[!b-z]*.csv'), ['a.csv', 'ab.csv', '日.csv']);
  assert.deepEqual(matching('.*'), ['.a.csv']);
  assert.throws(() => nameTest('[9-0]'), /backwards/);
  const plain = fc.string({ unit: fc.constantFrom(...'ab.+^$(){}|\\]- \n'.split('')) });
  holds(fc.property(plain, plain, plain, (a, b, c) => nameTest(`x${a}*${c}`)(`x${a}${b}${c}`)));
});

test('logs that are read at once are printed in order', () => {
  const logs = fc.array(fc.array(fc.constantFrom(1, 200_000), { maxLength: 4 }), { maxLength: 20, size: 'max' });
  const property = fc.asyncProperty(fc.scheduler(), logs, async (scheduler, sizes) => {
    const printed = [];
    const print = async ([log, pieces], write) => {
      for (const length of pieces) await scheduler.schedule(Promise.resolve()).then(() => write({ log, length }));
    };
    await scheduler.waitFor(inOrder([...sizes.entries()], print, async ({ log }) => void printed.push(log)));
    assert.deepEqual(
      printed,
      sizes.flatMap((pieces, log) => pieces.map(() => log)),
    );
  });
  return holds(property, 30);
});
