// Roles, quotas, reservations, every framework's offers, ports and top.
import assert from 'node:assert/strict';
import { after, before, test } from 'node:test';
import { SchedulerDriver } from '../../src/client/scheduler/driver.js';
import { startLocalCluster } from '../../src/local/cluster.js';
import { scratchCli } from '../support/cli.js';
import { KEYS } from '../support/terminal.js';
import { waitFor } from '../support/wait.js';

let cluster;
let cli;
before(async () => {
  cluster = await startLocalCluster({ auth: false, allocationMs: 100, executorReturnMs: 30_000 });
  cli = scratchCli().with({ MESOS_MASTER: cluster.url });
  await cli.succeeds('start --role web');
  await cli.succeeds('reserve a1 cpus:1;mem:512 --role web');
  await cli.ok('run -d --name burn --host a1 --cpus 0.5 --mem 128 --ports 2 -c', ['while :; do :; done']);
  const task = { cmd: 'sleep 600', cpus: 0.2, mem: 48 };
  cli.file('pod.json', {
    id: 'pod',
    constraints: [['hostname', 'IS', 'a2']],
    ...task,
    sidecars: [{ name: 'side', ...task }],
  });
  await cli.ok('submit pod.json');
  await waitFor('three tasks to run', async () => (await cli.json('tasks --filter state:running')).length === 3);
});
after(async () => {
  await cli.run('stop --timeout 30s');
  await cluster.close();
  await cli.close();
});

const roleNamed = async (name) => (await cli.json('--read-only roles')).find((role) => role.name === name);

test('top gives what is really used, one row for each container, and sums it up', async () => {
  const [burn, pod, ...rest] = await cli.json('--read-only top');
  assert.deepEqual([burn.name, burn.cpus, burn.mem, rest], ['burn', 0.5, 128, []]);
  assert.ok(burn.cpus_used > pod.cpus_used && burn.mem_used > 0, JSON.stringify([burn, pod]));
  assert.deepEqual([pod.tasks, pod.cpus, pod.job, pod.hostname], [2, 0.4, 'pod', 'a2']);

  const [side, frameworks, jobs, agents] = await Promise.all([
    cli.json('top --filter side'),
    cli.json('top --by framework'),
    cli.json('top --by job --sort name'),
    cli.succeeds('top --by agent --filter rack:r2'),
  ]);
  assert.deepEqual(
    side.map(({ id, tasks }) => [id, tasks]),
    [[pod.id, 2]],
  );
  assert.deepEqual(
    frameworks.map(({ name, tasks, cpus, hostname }) => [name, tasks, cpus, hostname]),
    [['mesos-ts', 3, 0.9, null]],
  );
  assert.deepEqual(
    jobs.map(({ name }) => name),
    ['burn', 'pod'],
  );
  assert.match(agents.stdout, /^\S+\ta2\ta2\tmesos-ts\t2\t[\d.]+\/0\.4\t[\d.]+\/96\t\S*\n$/);
  assert.match(agents.stderr, /covers 1 of 1 agent/);
});

test('on a terminal, top refreshes until q', async (t) => {
  const top = cli.terminal('top');
  t.after(() => top.close());
  await top.sees(/CPUS +MEM[^]*burn/);
  await cli.ok('run -d --name late -- sleep 600');
  await top.sees('late');
  assert.equal(top.text.match(/CPUS/g).length, 1);
  top.type('q');
  assert.equal(await top.exited(), 0);
  await cli.ok('kill late');
});

test('top has nulls for an agent that gives no figures, and says which', async () => {
  await cluster.lose('a2');
  await cli.row('agents', ({ state }) => state === 'unreachable');
  const { stdout, stderr } = await cli.succeeds('top --json --filter name:pod*');
  assert.match(stderr, /covers 0 of 1 agent.*No figures came from a2\. It is unreachable/);
  assert.deepEqual(
    JSON.parse(stdout).map((row) => [row.cpus_used, row.mem_used]),
    [[null, null]],
  );
  await cluster.restore('a2');
  await cli.ok('cancel pod');
});

test("a task's ports are listed with its host, last in a pipe", async () => {
  const [{ ports }] = await cli.json('tasks --filter burn');
  assert.equal(ports.length, 2);
  const line = await cli.ok(`tasks --filter ports:${ports[1]}`);
  assert.equal(line.split('\t').at(-1), `a1:${ports[0]},a1:${ports[1]}`);
});

test('reservations and roles say what is reserved, and how much of it is in use', async () => {
  const [{ hostname, role, type, resources, used }, ...rest] = await cli.json('--read-only reservations');
  assert.deepEqual([hostname, role, type, rest], ['a1', 'web', 'dynamic', []]);
  assert.deepEqual(
    [resources, used],
    [
      { cpus: 1, mem: 512 },
      { cpus: 0.5, mem: 128 },
    ],
  );
  const web = await cli.row('roles', ({ name, allocated }) => name === 'web' && allocated.cpus === 0.5);
  assert.deepEqual([web.weight, web.reserved.cpus, web.consumed.cpus, web.frameworks], [1, 1, 1, ['mesos-ts']]);
  assert.equal((await cli.json('tasks --filter allocation_role:web')).length, 1);
});

test('offers -A shows who sits on what, and an agent is used, offered or free', async (t) => {
  const spark = new SchedulerDriver(cluster.connection, { framework: { name: 'spark', roles: ['batch/etl'] } });
  t.after(() => spark.teardown());
  spark.on('offers', () => {});
  await spark.start();
  const a1 = await cli.row('--read-only agents', ({ hostname, offered }) => hostname === 'a1' && offered.cpus === 3);
  assert.deepEqual(
    [a1.used.cpus, a1.free.cpus, a1.reserved, a1.reserved_by_role.web.cpus],
    [0.5, 0.5, { cpus: 1, mem: 512 }, 1],
  );

  const [offer] = await cli.json('--read-only offers -A --filter', ['framework:spark host:a1']);
  assert.deepEqual([offer.role, offer.resources.cpus, offer.expires_at], ['batch/etl', 3, null]);
  assert.equal((await cli.json('offers -A --filter a1'))[0].first_seen_at, offer.first_seen_at);
  assert.match(await cli.ok('inspect', [offer.id]), /spark/);
  assert.ok((await roleNamed('batch')).offered.cpus >= 3);
});

test('quota set keeps what it does not name, and remove takes some or all', async () => {
  await cli.succeeds('quota set db cpus:4;gpus:0 --guarantee mem:1G --yes');
  const { stderr } = await cli.succeeds('quota set db cpus:6;mem:2G --yes');
  assert.match(
    stderr,
    /Before: a limit of 4 cpus, 0 gpus and a guarantee of 1 GB\n +After: +a limit of 6 cpus, 2 GB, 0 gpus and/,
  );
  const { limits, guarantees } = await roleNamed('db');
  assert.deepEqual([limits, guarantees], [{ cpus: 6, mem: 2048, gpus: 0 }, { mem: 1024 }]);

  assert.deepEqual((await cli.json('quota remove db mem --yes')).after, {
    limits: { cpus: 6, gpus: 0 },
    guarantees: {},
  });
  await cli.fails(3, /does not name 'mem', only cpus, gpus/, 'quota remove db mem --yes');
  await cli.succeeds('quota remove db --yes');
  await cli.fails(3, /has no quota/, 'quota remove db --yes');
});

test('a quota that is wrong, unconfirmed or refused changes nothing', async () => {
  await Promise.all([
    cli.fails(2, /Add --yes/, 'quota set web cpus:9'),
    cli.fails(1, /read-only/, '--read-only quota set web cpus:9 --yes'),
    cli.fails(2, /only a name and a number/, 'quota set web ports:[1-2] --yes'),
    cli.fails(2, /named twice/, 'quota set web cpus:1;cpus:2 --yes'),
    cli.fails(2, /cannot go with a limit of 2 cpus/, 'quota set web cpus:2 --guarantee cpus:3 --yes'),
    cli.fails(1, /already has 1 cpu.*--force/, 'quota set web cpus:0.5 --yes'),
    cli.fails(1, /exceed cluster capacity.*Add --force/, 'quota set web --guarantee cpus:100 --yes'),
    cli.fails(1, /within another/, 'quota set web/front cpus:1 --yes'),
    cli.fails(1, /crashes a master/, 'call operator --yes {"type":"REMOVE_QUOTA","remove_quota":{"role":"none"}}'),
  ]);
  assert.match(await cli.ok('quota set web cpu:9 --dry-run'), /No agent has an amount of 'cpu'.*Did you mean 'cpus'/);
  assert.deepEqual((await roleNamed('web')).limits, {});
  assert.deepEqual((await cli.json('quota set web cpus:0.5 --force --yes')).after.limits, { cpus: 0.5 });
  await cli.succeeds('quota remove web --yes');
});

test('a quota that changes while the question is open is not overwritten', async (t) => {
  const asking = cli.terminal('quota set ml cpus:2');
  t.after(() => asking.close());
  await asking.sees('[y/N]');
  await cli.succeeds('quota set ml mem:64 --yes');
  asking.type('y', KEYS.enter);
  assert.equal(await asking.exited(), 1);
  assert.deepEqual((await roleNamed('ml')).limits, { mem: 64 });
});

test('a filter warns of a field that nothing has, but not of one that is only empty', async () => {
  const warning = async (line) => (await cli.succeeds(line)).stderr;
  const [stat, negated, top, offers, ...quiet] = await Promise.all(
    [
      'tasks --filter stat:running',
      'agents --filter !rak:r1',
      'top --json --filter tier:db',
      'offers --filter rak:r1',
      'tasks --filter health:healthy',
      'tasks --filter rack:r9',
      'roles --filter framework:none',
      'reservations --filter agent:a9',
    ].map(warning),
  );
  assert.match(stat, /Nothing here has a field, label or attribute 'stat'\. Did you mean 'state'\?/);
  assert.match(negated, /'rak'\. Did you mean 'rack'\?/);
  assert.match(top, /'tier'/);
  assert.match(offers, /'rak'/);
  assert.deepEqual(quiet, ['', '', '', '']);
});
