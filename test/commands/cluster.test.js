// The whole cluster: other frameworks' tasks, and looking without touching.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { localOnly, useCli } from '../support/cli.js';

const cli = useCli();
const other = cli.as('other');
const watcher = cli.as('watcher');

const names = async (line) => (await cli.json(line)).map((row) => row.name ?? row.hostname);

test("another framework's tasks are seen as they come and go", localOnly, async () => {
  await cli.ok('status');
  const following = cli.spawn('events -A --follow --json --type task_update');
  await other.ok('accept a1 --name big --cpus 2 --mem 1G --label tier=gold -- sleep 600');
  await other.ok('accept a2 --name small -- sleep 600');
  await other.run('run --name flop --host a1 -- false');
  await cli.ok('accept a3 --name ours -- sleep 600');
  await following.prints(/"flop".*TASK_FAILED/);
  await following.stop();

  assert.deepEqual(await names('tasks'), ['ours']);
  assert.deepEqual(await names('tasks -A --sort name'), ['big', 'ours', 'small']);
  assert.equal((await cli.json('inspect big')).name, 'big');
  const framework = await cli.row('frameworks', ({ name }) => name === 'other');
  assert.deepEqual([framework.connected, framework.roles, framework.tasks, framework.ours], [true, ['*'], 2, false]);
  const [agent] = await cli.json('agents --filter rack:r1');
  assert.deepEqual(
    [agent.hostname, agent.state, agent.resources, agent.used, agent.attributes, agent.lost_at],
    [
      'a1',
      'active',
      { cpus: 4, mem: 4096, disk: 10240, ports: [[31000, 32000]] },
      { cpus: 2, mem: 1024 },
      { rack: 'r1' },
      null,
    ],
  );
});

test('lists are filtered by field, sorted and cut short', localOnly, async () => {
  const filtered = async (filter) =>
    (await cli.json('tasks -A --all --sort name --filter', [filter])).map((task) => task.name);
  assert.deepEqual(await filtered('state:failed agent:a1'), ['flop']);
  assert.deepEqual(await filtered('framework:other !state:failed'), ['big', 'small']);
  assert.deepEqual(await filtered('agent:a2,a3'), ['ours', 'small']);
  assert.deepEqual(await filtered('tier:gold'), ['big']);
  assert.deepEqual(await filtered('rack:r2'), ['small']);
  assert.deepEqual(await filtered('name:s*'), ['small']);
  assert.deepEqual(await names('tasks -A --sort mem --reverse --limit 1'), ['big']);
  assert.deepEqual(await names('agents --sort host --reverse'), ['a3', 'a2', 'a1']);
});

test('a read-only client is refused every change, by a daemon that others may use', localOnly, async () => {
  cli.file('job.json', { id: 'job', cmd: 'true' });
  const changes = `start; stop; teardown; suppress; revive; reconcile; decline --all; kill ours; kill big --force;
    accept a1 -- true; run -- true; run --ephemeral -- true; submit job.json; message ours hi; exec ours -- true;
    agent drain a1; maintenance schedule a1 --in 1h; reserve a1 cpus:1 --role web; call scheduler REVIVE;
    volume create a1 v --size 1 --role web; local lose a1; local down`.split(/;\s+/);
  for (const line of changes) await cli.fails(1, /read-only/, `--read-only --yes ${line}`);
  assert.deepEqual(await names('--read-only tasks -A --sort name'), ['big', 'ours', 'small']);
  assert.equal((await cli.json('--read-only call operator GET_HEALTH')).get_health.healthy, true);
  assert.match(await cli.ok('--read-only agent drain a1 --dry-run'), /big/);
});

test('opened after a loss, a read-only client shows it and registers nothing', localOnly, async () => {
  const { id: agentId } = await cli.row('agents', ({ hostname }) => hostname === 'a2');
  await cli.ok('local lose a2');
  const task = await watcher.row('--read-only tasks -A', ({ state }) => state === 'TASK_UNREACHABLE');
  assert.deepEqual([task.name, task.agent_id], ['small', agentId]);
  await watcher.row('--read-only agents', ({ id, state }) => id === agentId && state === 'unreachable');
  const [loss] = await watcher.json('--read-only losses');
  assert.deepEqual([loss.tasks[0].name, loss.tasks[0].framework, typeof loss.note], ['small', 'other', 'string']);

  await cli.ok('local restore a2');
  await watcher.row('--read-only agents', ({ hostname, state }) => hostname === 'a2' && state === 'active');
  assert.deepEqual(await watcher.json('--read-only offers'), []);
  assert.deepEqual(await names('frameworks --sort name'), ['mesos-ts', 'other']);
});

test('a read-only client sees a loss as it happens, even of an empty agent', localOnly, async () => {
  await cli.ok('kill ours');
  const following = watcher.spawn('--read-only events -A --follow --type agent_lost');
  await cli.ok('local lose a3');
  await following.prints(/agent a3 lost/);
  await following.stop();
  await cli.ok('local restore a3');
});

test("another framework's task is killed only with --force, after it is named", localOnly, async () => {
  await cli.fails(1, /other.*--force/, 'kill big');
  assert.match(await cli.fails(2, /--yes/, 'kill big --force'), /big/);
  assert.deepEqual(
    (await cli.json('kill big --force --dry-run')).tasks.map((task) => [task.name, task.framework]),
    [['big', 'other']],
  );
  await cli.ok('kill big --force --yes');
  assert.equal(await other.ok('wait big'), 'TASK_FAILED');
});

test('kill --filter and --all ask, and touch only our own tasks', localOnly, async () => {
  await cli.ok('accept a2 --name left -- sleep 600');
  await cli.ok('accept a1 --name right -- sleep 600');
  assert.doesNotMatch(await cli.fails(2, /left.*--yes/, 'kill --filter agent:a2'), /right|small/);
  await cli.ok('kill --filter agent:a2 --yes');
  assert.deepEqual(await names('tasks'), ['right']);
  await cli.ok('kill --all --yes');
  await cli.row('tasks -A', (task, _, all) => all.length === 1 && task.name === 'small');
});
