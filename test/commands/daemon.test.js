// The daemon, as the commands see it come and go.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { localOnly, useCli } from '../support/cli.js';
import { isAlive, waitFor } from '../support/wait.js';

const cli = useCli();

const frameworksNamed = async ({ env }) =>
  (await cli.json('frameworks')).filter(({ name }) => name === env.MESOS_TS_FRAMEWORK);

async function launch(client, name) {
  const id = await client.ok(`run --detach --name ${name} -- sleep 600`);
  await client.ok(`wait ${id} --state running`);
  return id;
}

test('ten commands started at once get one daemon and one framework', async () => {
  const crowd = cli.as('crowd');
  const results = await Promise.all(Array.from({ length: 10 }, (_, at) => crowd.json(at % 2 ? 'status' : 'start')));
  assert.equal(new Set(results.flatMap(({ pid }) => pid ?? [])).size, 1);
  assert.equal(new Set(results.flatMap(({ framework_id }) => framework_id ?? [])).size, 1);
  await waitFor('the framework to be listed', async () => (await frameworksNamed(crowd)).length === 1);

  assert.equal((await crowd.json('stop')).framework_removed, true);
  await waitFor('the framework to go', async () => (await frameworksNamed(crowd)).length === 0);
});

test('looking at the cluster registers no framework', async () => {
  for (const line of ['status', 'agents', 'tasks -A', 'executors -A', 'events', 'maintenance list']) await cli.ok(line);
  assert.deepEqual(await frameworksNamed(cli), []);
});

test('live tasks and their framework survive stop and start, and attached clients wait', async () => {
  const ours = cli.as('lasting');
  const id = await launch(ours, 'keeper');
  const before = await ours.json('status');
  const following = ours.spawn('events --follow --json');
  await following.prints(/TASK_RUNNING/);

  const { stderr } = await ours.succeeds('stop');
  assert.match(stderr, /1 task.*(7d|week|\d{4}-\d\d-\d\d)/);
  await waitFor('the daemon to end', () => !isAlive(before.pid));
  assert.match((await ours.succeeds('stop')).stderr, /not running/);

  assert.equal(await ours.ok('start -q'), before.framework_id);
  assert.deepEqual(
    (await ours.json('tasks')).map((task) => [task.id, task.state]),
    [[id, 'TASK_RUNNING']],
  );
  await ours.ok('kill keeper');
  await following.prints(/TASK_KILLED.*\n/);
  const { stdout } = await following.stop();
  const seqs = stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line).seq);
  assert.deepEqual(
    seqs,
    [...new Set(seqs)].sort((a, b) => a - b),
  );
});

test('a task that ends while the daemon is dead is accounted for', async () => {
  const ours = cli.as('crashing');
  await ours.ok('run --detach --name brief -c', ['sleep 1; exit 5']);
  process.kill((await ours.json('status')).pid, 'SIGKILL');
  await cli.row('tasks -A --all', (task) => task.name === 'brief' && task.state === 'TASK_FAILED');
  assert.equal((await ours.json('wait brief')).exit_code, 5);
  assert.equal((await ours.json('tasks --all')).length, 1);
});

test('a framework keeps its settings, refuses others, and changes them when told to', async () => {
  const ours = cli.as('settled');
  await ours.ok('start --role batch --max-offers 1 --hold 20s');
  await launch(ours, 'anchor');
  await ours.ok('stop');
  assert.deepEqual(
    (await ours.json('offers')).map((offer) => offer.role),
    ['batch'],
  );
  await ours.fails(2, /batch.*--update/, 'start --role web');
  await ours.fails(2, /--update/, 'status --content-type json');

  await ours.ok('start --update --role batch --role web');
  await cli.row('frameworks', ({ roles }) => roles.join() === 'batch,web');
  assert.equal((await ours.json('tasks'))[0].state, 'TASK_RUNNING');
  await ours.ok('kill anchor');
  await ours.ok('stop');
});

test('a role that Mesos refuses is not kept', async () => {
  const ours = cli.as('miscast');
  const { code, stderr } = await ours.run('start --role', ['no spaces']);
  assert.ok([1, 2].includes(code), stderr);
  assert.match(stderr, /role/i);
  await ours.ok('start');
  await ours.ok('stop');
});

test('JSON on the wire works too', async () => {
  assert.equal(await cli.as('textual').ok('--content-type json run -- echo plain'), 'plain');
});

test('teardown asks, then kills every task and removes the framework', async () => {
  const ours = cli.as('leaving');
  await launch(ours, 'victim');
  assert.match(await ours.fails(2, /--yes/, 'teardown'), /victim/);
  assert.equal((await ours.json('teardown --yes')).killed, 1);
  assert.deepEqual(await ours.json('tasks'), []);
  await waitFor('the framework to go', async () => (await frameworksNamed(ours)).length === 0);
  assert.equal(await ours.ok('run -- echo again'), 'again');
});

test('an orphaned framework is taken over with its tasks and roles, and torn down only by name', async () => {
  const [owner, rescuer] = [cli.as('marathon'), cli.as('rescuer')];
  const name = owner.env.MESOS_TS_FRAMEWORK;
  const frameworkId = await owner.ok('start --role web --failover-timeout 1h -q');
  const id = await launch(owner, 'precious');

  await rescuer.fails(1, /connected.*--force/, `start --framework-id ${frameworkId} --yes`);
  await owner.ok('stop');
  await rescuer.row('frameworks', (row) => row.id === frameworkId && !row.connected);
  await rescuer.fails(2, /--yes/, `start --framework-id ${frameworkId}`);
  await rescuer.ok(`start --framework-id ${frameworkId} --yes`);
  await rescuer.row('tasks', (task) => task.id === id && task.name === 'precious' && task.state === 'TASK_RUNNING');
  const status = await rescuer.json('status');
  assert.deepEqual([status.framework_id, status.roles, status.failover_timeout_seconds], [frameworkId, ['web'], 3600]);

  await rescuer.fails(2, new RegExp(`--confirm ${name}`), 'teardown --yes');
  await rescuer.fails(2, /nothing was done/, 'teardown --confirm rescuer');
  await rescuer.fails(2, /./, 'call scheduler TEARDOWN --yes');
  assert.equal((await rescuer.json('tasks')).length, 1);
  assert.equal((await rescuer.json(`teardown --confirm ${name}`)).killed, 1);
});

test('a scheduler that was evicted with --force says so, and does not fight back', async () => {
  const [first, second] = [cli.as('first'), cli.as('second')];
  const frameworkId = await first.ok('start -q');
  await second.ok(`start --framework-id ${frameworkId} --force --yes`);
  await waitFor('the eviction', async () => (await first.json('status')).subscription === 'evicted');
  await first.fails(1, /another scheduler/i, 'offers');
  await first.ok('stop');
  assert.equal(await second.ok('run -- echo mine'), 'mine');
  await second.ok('teardown --confirm', [first.env.MESOS_TS_FRAMEWORK]);
});

test('a master failover and an agent restart cost nothing', localOnly, async () => {
  const ours = cli.as('unshaken');
  await ours.ok('accept a1 -i --name echo -- cat');
  const { framework_id } = await ours.json('status');
  await cli.ok('local failover');
  assert.equal(await ours.ok('run -- echo after'), 'after');
  await cli.ok('local restart a1');
  assert.equal(await ours.ok('message echo still --reply --timeout 1m'), 'still');
  assert.equal((await ours.json('status')).framework_id, framework_id);
});
