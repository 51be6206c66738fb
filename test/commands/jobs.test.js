import assert from 'node:assert/strict';
import { test } from 'node:test';
import { localOnly, useCli } from '../support/cli.js';

const cli = useCli();

const submit = (job, options = []) => ['submit', [cli.file(`${job.id}.json`, job)], options];
const tasksOf = (job, options = []) => cli.json(`tasks --filter job:${job}`, options);
const running = (name, instances) => cli.row('jobs', (job) => job.name === name && job.running === instances);

test('each task of a job knows its index and the size of the job', async () => {
  cli.file('count.yaml', 'id: count\ninstances: 3\ncmd: echo $MESOS_TS_INDEX/$MESOS_TS_INSTANCES\n');
  const [job] = await cli.json('submit count.yaml --wait');
  assert.deepEqual([job.name, job.state, job.instances, job.finished], ['count', 'finished', 3, 3]);
  const lines = await Promise.all((await tasksOf('count', '--all')).map(({ id }) => cli.ok(`logs ${id}`)));
  assert.deepEqual(lines.sort(), ['0/3', '1/3', '2/3']);
});

test('a failing job is retried, and then --wait exits 1 with the reason', async () => {
  await cli.fails(1, /flop failed.*status 4/, ...submit({ id: 'flop', cmd: 'exit 4', retries: 1 }, '--wait'));
  assert.deepEqual(
    (await tasksOf('flop', '--all')).map((task) => task.exit_code),
    [4, 4],
  );
});

test('a filter for an end lists ended tasks, and a misspelt state is an error', async () => {
  for (const filter of ['state:failed', 'exit_code:4'])
    assert.equal((await cli.json(`tasks --filter ${filter}`)).length, 2);
  for (const line of ['tasks --filter state:faild', 'jobs --filter state:faild', 'kill --yes --filter !state:faild'])
    await cli.fails(2, /Did you mean 'failed'/, line);
  await cli.fails(2, /Did you mean 'failed'/, 'wait flop-0 --state faild');
  await cli.fails(2, /Did you mean 'active'/, 'agents --filter state:activ');
});

test('submitting again changes nothing, and a changed file needs --replace', async () => {
  const job = { id: 'web', cmd: 'sleep 600', instances: 2 };
  await cli.ok(...submit(job));
  await running('web', 2);
  const ids = await cli.ok('tasks -q');
  await cli.ok(...submit(job));
  await cli.fails(2, /--replace/, ...submit({ ...job, mem: 32 }));
  assert.equal(await cli.ok('tasks -q'), ids);

  await cli.ok(...submit({ ...job, mem: 32 }, '--replace'));
  await cli.row('tasks', (_, __, all) => all.length === 2 && all.every((task) => task.resources.mem === 32));
  await cli.ok('cancel web');
});

test('a job is scaled up and down, and cancelled', async () => {
  await cli.ok(...submit({ id: 'pool', cmd: 'sleep 600' }));
  await cli.ok('scale pool 3');
  await running('pool', 3);
  await cli.ok('scale pool 1');
  await cli.row('tasks', (task, _, all) => all.length === 1 && task.index === 0);
  await cli.fails(2, /100,?000/, 'scale pool 100001');
  assert.equal((await cli.json('cancel pool')).state, 'cancelled');
  assert.deepEqual(await cli.json('tasks'), []);
});

test('a job that cannot be placed says why in numbers', localOnly, async () => {
  await cli.ok(...submit({ id: 'giant', cmd: 'true', cpus: 8 }));
  await cli.ok(...submit({ id: 'picky', cmd: 'true', constraints: [['rack', 'LIKE', 'r9.*']] }));
  await cli.row(
    'jobs',
    (job) => job.state === 'waiting' && /needs 8 cpus; the largest offer has 4/.test(job.waiting_for),
  );
  await cli.row('jobs', (job) => /3 agents fail rack LIKE r9\.\*/.test(job.waiting_for));
  await cli.ok('cancel giant');
  await cli.ok('cancel picky');
});

test('--dry-run shows the tasks that it would launch, and launches none', localOnly, async () => {
  const job = { id: 'spread', cmd: 'true', instances: 4, constraints: [['hostname', 'UNIQUE', '']] };
  const { tasks, unplaced } = await cli.json(...submit(job, '--dry-run'));
  assert.deepEqual(tasks.map((task) => task.hostname).sort(), ['a1', 'a2', 'a3']);
  assert.deepEqual([unplaced[0].job, unplaced[0].instances], ['spread', 1]);
  assert.match(unplaced[0].waiting_for, /UNIQUE/);
  assert.deepEqual(await cli.json('jobs --filter spread'), []);
});

test('GROUP_BY spreads a job evenly', localOnly, async () => {
  await cli.ok(...submit({ id: 'even', cmd: 'sleep 600', instances: 6, constraints: [['rack', 'GROUP_BY', '3']] }));
  await running('even', 6);
  assert.deepEqual((await tasksOf('even')).map((task) => task.hostname).sort(), ['a1', 'a1', 'a2', 'a2', 'a3', 'a3']);
  await cli.ok('cancel even');
});

test('a Marathon app saved on Windows runs, with one warning for what we do not act on', async () => {
  const app = {
    id: '/shop/web',
    cmd: 'echo $PORT_HTTP $N',
    cpus: '0.1',
    mem: 64,
    env: { N: 5 },
    portDefinitions: [{ port: 0, name: 'http' }],
    backoffFactor: 1.15,
    upgradeStrategy: { minimumHealthCapacity: 1 },
  };
  const bytes = Buffer.from(`\ufeff${JSON.stringify(app, null, 2).replaceAll('\n', '\r\n')}`, 'utf16le');
  const { code, stdout, stderr } = await cli.feed(bytes, 'submit - --wait -q');
  assert.deepEqual([code, stdout], [0, 'shop_web\n']);
  assert.match(stderr, /^Warning: .*upgradeStrategy.*\n$/);
  const [task] = await tasksOf('shop_web', '--all');
  assert.equal(await cli.ok(`logs ${task.id}`), `${task.resources.ports[0][0]} 5`);
});

test("a job's input is its stdin", async () => {
  await cli.ok(...submit({ id: 'fed', cmd: 'tr a-z A-Z', input: 'quiet\n' }, '--wait'));
  assert.equal(await cli.ok('logs fed'), 'QUIET');
});

test('health is shown, and a task that stays unhealthy is killed', async () => {
  await cli.ok('run --detach --name fit --health-check true -- sleep 600');
  await cli.row('tasks', (task) => task.name === 'fit' && task.healthy === true);
  await cli.ok('kill fit');
  const check = { protocol: 'COMMAND', command: { value: 'false' }, gracePeriodSeconds: 0, intervalSeconds: 1 };
  const job = {
    id: 'sick',
    cmd: 'sleep 600',
    healthChecks: [{ ...check, delaySeconds: 0, maxConsecutiveFailures: 1 }],
  };
  await cli.fails(1, /sick failed/, ...submit(job, '--wait'));
});

test('a task and its sidecar are one group, and fail together', async () => {
  const job = { id: 'pod', cmd: 'sleep 600', sidecars: [{ name: 'helper', cmd: 'sleep 1; exit 2' }] };
  await cli.fails(1, /pod failed/, ...submit(job, '--wait'));
  const tasks = await tasksOf('pod', '--all');
  assert.deepEqual(tasks.map((task) => task.state).sort(), ['TASK_FAILED', 'TASK_KILLED']);
  assert.equal(tasks[0].executor_id, tasks[1].executor_id);
});

test('a task on a lost agent is replaced, and the surplus one is killed when it returns', localOnly, async () => {
  await cli.ok(...submit({ id: 'hardy', cmd: 'sleep 600', replaceAfterSeconds: 1 }));
  const old = await cli.row('tasks', (task) => task.job === 'hardy' && task.state === 'TASK_RUNNING');
  await cli.ok(`local lose ${old.hostname}`);
  await cli.row('tasks', (task) => task.job === 'hardy' && task.id !== old.id && task.state === 'TASK_RUNNING');
  await cli.ok(`local restore ${old.hostname}`);
  await cli.row('tasks --all --filter job:hardy', (task) => task.state === 'TASK_KILLED');
  assert.deepEqual(
    (await tasksOf('hardy')).map((task) => task.state),
    ['TASK_RUNNING'],
  );
  assert.equal((await running('hardy', 1)).failed, 0);
  await cli.ok('cancel hardy');
});
