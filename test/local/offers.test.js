import assert from 'node:assert/strict';
import { test } from 'node:test';
import { testCluster } from '../support/cluster.js';
import { waitFor } from '../support/wait.js';
import { amount, askMaster, callOf, frameworkInfo, gist, id, scalar, Scheduler, small, taskInfo } from './wire.js';

const start = (options) => testCluster({ auth: false, ...options });
const hostnames = ({ offers }) => offers.map(({ hostname }) => hostname).toSorted();
const outstanding = async (cluster) =>
  (await askMaster(cluster, 'GET_FRAMEWORKS')).get_frameworks.frameworks.flatMap(({ offers = [] }) => offers);

test('a declined agent is not offered again until a revive', async () => {
  const cluster = await start({ agents: 2 });
  const scheduler = await Scheduler.subscribe(cluster);
  const decline = async (host, refuse_seconds) => {
    const offer = await scheduler.offer(({ hostname }) => hostname === host);
    await scheduler.call('DECLINE', { offer_ids: [offer.id], filters: { refuse_seconds } });
  };
  await decline('a1', 3600);
  await decline('a2', 0.2);
  await waitFor('the short filter to pass', () => scheduler.offers.length > 0);
  assert.deepEqual(hostnames(scheduler), ['a2']);
  await scheduler.call('REVIVE');
  await scheduler.offer(({ hostname }) => hostname === 'a1');
});

test('agents are shared between roles, and a suppressed role gets none', async () => {
  const cluster = await start({ agents: 4 });
  const scheduler = await Scheduler.subscribe(cluster, frameworkInfo({ roles: ['a', 'b', 'c'] }), {
    suppressed_roles: ['c'],
  });
  await waitFor('four offers', () => scheduler.offers.length === 4);
  assert.deepEqual(scheduler.offers.map(({ allocation_info }) => allocation_info.role).toSorted(), [
    'a',
    'a',
    'b',
    'b',
  ]);
});

test('offer constraints choose agents', async () => {
  const cluster = await start();
  const rack = (predicate) => ({ selector: { attribute_name: 'rack' }, predicate });
  const wishes = (...groups) => ({
    offer_constraints: {
      role_constraints: { web: { groups: groups.map((attribute_constraints) => ({ attribute_constraints })) } },
    },
  });
  for (const [constraints, expected] of [
    [wishes([rack({ text_matches: { regex: 'r[12]' } }), rack({ text_not_equals: { value: 'r1' } })]), ['a2']],
    [wishes([rack({ text_equals: { value: 'r1' } })], [rack({ text_not_matches: { regex: 'r1|r2' } })]), ['a1', 'a3']],
    [wishes([{ selector: { pseudoattribute_type: 'ZONE' }, predicate: { not_exists: {} } }]), ['a1', 'a2', 'a3']],
  ]) {
    const scheduler = await Scheduler.subscribe(cluster, frameworkInfo(), constraints);
    await scheduler.stream.take('OFFERS');
    assert.deepEqual(hostnames(scheduler), expected);
    await scheduler.call('TEARDOWN');
  }
  const { first } = await Scheduler.subscribe(
    cluster,
    frameworkInfo(),
    wishes([rack({ text_matches: { regex: '(' } })]),
  );
  assert.match(first.error.message, /Failed to construct regex/);
});

test('an old framework gets and gives reservations in the old form', async () => {
  const cluster = await start({ agents: 1, resources: 'cpus(web):1;cpus(db):1;mem:64' });
  const { user } = frameworkInfo();
  const scheduler = await Scheduler.subscribe(cluster, { user, name: 'old', role: 'web' });
  const offer = await scheduler.offer();
  assert.deepEqual(
    offer.resources.map(({ name, role, reservations }) => [name, role, reservations]),
    [
      ['cpus', 'web', undefined],
      ['mem', '*', undefined],
    ],
  );
  const task = {
    name: 'old',
    task_id: id('old'),
    agent_id: offer.agent_id,
    resources: offer.resources,
    command: { value: 'true' },
  };
  await scheduler.accept(offer, callOf('LAUNCH', { task_infos: [task] }));
  assert.equal((await scheduler.update('old')).state, 'TASK_FINISHED');
});

test('a quota limit caps what a role is offered', async () => {
  const cluster = await start();
  const quota_configs = [{ role: 'web', limits: { cpus: { value: 5 } } }];
  assert.equal((await askMaster(cluster, 'UPDATE_QUOTA', { quota_configs })).status, 200);
  const scheduler = await Scheduler.subscribe(cluster);
  await scheduler.stream.take('OFFERS');
  assert.deepEqual(
    scheduler.offers.map((offer) => amount(offer, 'cpus')),
    [4, 1, undefined],
  );
  assert.deepEqual((await askMaster(cluster, 'GET_QUOTA')).get_quota.status.configs, quota_configs);
  await askMaster(cluster, 'UPDATE_WEIGHTS', { weight_infos: [{ role: 'web', weight: 2 }] });
  assert.deepEqual((await askMaster(cluster, 'GET_ROLES')).get_roles.roles, [
    { name: 'web', weight: 2, frameworks: [scheduler.id] },
  ]);
});

test('an operator reserves, makes a volume, resizes it and undoes it all', async () => {
  const cluster = await start({ agents: 1 });
  const agent_id = id(cluster.agents[0].id);
  const scheduler = await Scheduler.subscribe(cluster);
  const disk = (size) => scalar('disk', size, { reservations: [{ type: 'DYNAMIC', role: 'web' }] });
  const volume = (size) => ({
    ...disk(size),
    disk: { persistence: { id: 'v' }, volume: { container_path: 'data', mode: 'RW' } },
  });
  const status = async (type, body) => (await askMaster(cluster, type, { agent_id, ...body })).status;

  await scheduler.stream.take('OFFERS');
  assert.equal(await status('RESERVE_RESOURCES', { resources: [disk(1e6)] }), 409);
  assert.equal(await status('RESERVE_RESOURCES', { resources: [disk(100)] }), 202);
  assert.equal(await status('CREATE_VOLUMES', { volumes: [volume(60)] }), 202);
  assert.equal(await status('CREATE_VOLUMES', { volumes: [volume(10)] }), 400);
  assert.equal(await status('GROW_VOLUME', { volume: volume(60), addition: disk(40) }), 202);
  assert.equal(await status('SHRINK_VOLUME', { volume: volume(100), subtract: { value: 50 } }), 202);

  await scheduler.launch([['user', 'sleep 600', { resources: [...small(), volume(50)] }]], ({ resources }) =>
    resources.some((r) => r.disk && r.scalar.value === 50),
  );
  await scheduler.update('user', 'TASK_RUNNING');
  assert.equal(
    (await askMaster(cluster, 'DESTROY_VOLUMES', { agent_id, volumes: [volume(50)] })).text,
    'Persistent volumes in use',
  );
  await scheduler.call('KILL', { task_id: id('user') });
  await scheduler.update('user');
  assert.equal(await status('DESTROY_VOLUMES', { volumes: [volume(50)] }), 202);
  assert.equal(await status('UNRESERVE_RESOURCES', { resources: [disk(100)] }), 202);
  await scheduler.offer((offer) => amount(offer, 'disk') === 10240);
});

test('an operation is reported until it is acknowledged, and an invalid one as an error', async () => {
  const cluster = await start({ agents: 1, resendMs: 50 });
  const scheduler = await Scheduler.subscribe(cluster);
  const reserve = (name, role) => ({
    id: id(name),
    ...callOf('RESERVE', { resources: [scalar('cpus', 1, { reservations: [{ type: 'DYNAMIC', role }] })] }),
  });
  const next = async (state) =>
    (await scheduler.stream.take(state, (event) => event.update_operation_status?.status.state === state))
      .update_operation_status.status;
  await scheduler.accept(await scheduler.offer(), reserve('ours', 'web'), reserve('theirs', 'db'));
  assert.match((await next('OPERATION_ERROR')).message, /with role 'db'/);
  const status = await next('OPERATION_FINISHED');
  assert.deepEqual(await next('OPERATION_FINISHED'), status);
  await scheduler.call('ACKNOWLEDGE_OPERATION_STATUS', { ...status, uuid: status.uuid.value });
  await scheduler.call('RECONCILE_OPERATIONS', { operations: [{ operation_id: id('ours') }] });
  assert.deepEqual((await next('OPERATION_UNKNOWN')).operation_id, id('ours'));
});

test('a deactivated agent is not offered until it is reactivated', async () => {
  const cluster = await start({ agents: 1 });
  const agent_id = id(cluster.agents[0].id);
  const scheduler = await Scheduler.subscribe(cluster);
  await scheduler.stream.take('OFFERS');
  await askMaster(cluster, 'DEACTIVATE_AGENT', { agent_id });
  await scheduler.stream.take('RESCIND');
  await scheduler.call('REVIVE');
  assert.deepEqual([await outstanding(cluster), cluster.agents[0].state], [[], 'deactivated']);
  await askMaster(cluster, 'REACTIVATE_AGENT', { agent_id });
  await scheduler.stream.take('OFFERS');
});

test('a machine goes down with its tasks, and comes up as a new agent', async () => {
  const cluster = await start({ agents: 1 });
  const scheduler = await Scheduler.subscribe(cluster);
  const { offer } = await scheduler.start('tenant', 'sleep 600');
  const machines = [{ hostname: 'a1', ip: '127.0.0.1' }];
  assert.match(
    (await askMaster(cluster, 'START_MAINTENANCE', { machines })).text,
    /is not part of a maintenance schedule/,
  );
  await askMaster(cluster, 'UPDATE_MAINTENANCE_SCHEDULE', {
    schedule: { windows: [{ machine_ids: machines, unavailability: { start: { nanoseconds: 0n } } }] },
  });
  await askMaster(cluster, 'START_MAINTENANCE', { machines });
  assert.equal(gist(await scheduler.update('tenant')), 'TASK_LOST SOURCE_MASTER REASON_AGENT_REMOVED');
  assert.deepEqual((await askMaster(cluster, 'GET_MAINTENANCE_STATUS')).get_maintenance_status.status, {
    down_machines: machines,
  });
  await assert.rejects(cluster.restore('a1'), /down for maintenance/);
  await askMaster(cluster, 'STOP_MAINTENANCE', { machines });
  const again = await scheduler.offer(({ agent_id }) => agent_id.value !== offer.agent_id.value);
  assert.deepEqual([again.hostname, again.unavailability, amount(again, 'cpus')], ['a1', undefined, 4]);
});

test('a volume at a nested or absolute path is not mounted, and its task runs all the same', async () => {
  const cluster = await start({ agents: 1 });
  const scheduler = await Scheduler.subscribe(cluster);
  const disk = scalar('disk', 10, { reservations: [{ type: 'DYNAMIC', role: 'web' }] });
  const volumes = ['data', 'db/files', '/files'].map((container_path, index) => ({
    ...disk,
    disk: { persistence: { id: `v${index}` }, volume: { container_path, mode: 'RW' } },
  }));
  const offer = await scheduler.offer();
  await scheduler.accept(
    offer,
    callOf('RESERVE', { resources: [disk, disk, disk] }),
    callOf('CREATE', { volumes }),
    callOf('LAUNCH', { task_infos: [taskInfo(offer, 'lister', 'ls', { resources: [...small(), ...volumes] })] }),
  );
  assert.equal((await scheduler.update('lister')).state, 'TASK_FINISHED');
  assert.equal(await scheduler.read(offer, 'lister'), 'data\nstderr\nstdout\n');
});
