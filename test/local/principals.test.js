import assert from 'node:assert/strict';
import { test } from 'node:test';
import { testCluster } from '../support/cluster.js';
import { callOf, frameworkInfo, id, post, scalar, Scheduler } from './wire.js';

const cluster = await testCluster({ agents: 1, allocationMs: 10 });
const { principal: ours, secret } = cluster.connection.credential;
const headers = { Authorization: `Basic ${btoa(`${ours}:${secret}`)}` };
const ask = (type, body) => post(`${cluster.url}/api/v1`, 'master', callOf(type, body), { headers });

const disk = (principal) => scalar('disk', 10, { reservations: [{ type: 'DYNAMIC', role: 'web', principal }] });
const volume = (name, principal) => ({
  ...disk(ours),
  disk: { persistence: { id: name, principal }, volume: { container_path: 'data', mode: 'RW' } },
});

test("an operator's reservation or volume must name the authenticated principal", async () => {
  const agent_id = id(cluster.agents[0].id);
  for (const [type, body] of [
    ['RESERVE_RESOURCES', (principal) => ({ agent_id, resources: [disk(principal)] })],
    ['CREATE_VOLUMES', (principal) => ({ agent_id, volumes: [volume('by-operator', principal)] })],
  ]) {
    const [missing, foreign] = [await ask(type, body(undefined)), await ask(type, body('other'))];
    assert.deepEqual([missing.status, foreign.status], [400, 400]);
    assert.match(missing.text, /with no principal set/);
    assert.match(foreign.text, /with principal 'other'/);
    assert.equal((await ask(type, body(ours))).status, 202);
  }
});

test('a framework that names no principal gets the authenticated one, and must name it from then on', async () => {
  const scheduler = await Scheduler.subscribe(cluster, frameworkInfo(), { headers });
  assert.equal((await ask('GET_FRAMEWORKS')).get_frameworks.frameworks[0].framework_info.principal, ours);

  const update = (principal) =>
    scheduler.call('UPDATE_FRAMEWORK', { framework_info: frameworkInfo({ id: scheduler.id, principal }) });
  const refused = await update(undefined);
  assert.equal(refused.status, 400);
  assert.match(refused.text, /Changing framework's principal is not allowed/);
  assert.equal((await update(ours)).status, 200);

  const operations = [undefined, 'other', ours].flatMap((principal) => [
    { ...callOf('RESERVE', { resources: [disk(principal)] }), id: id(`reserve-${principal}`) },
    { ...callOf('CREATE', { volumes: [volume('by-framework', principal)] }), id: id(`create-${principal}`) },
  ]);
  await scheduler.accept(await scheduler.offer(), ...operations);
  for (const { id: wanted } of operations) {
    const isIts = (event) => event.update_operation_status?.status.operation_id.value === wanted.value;
    const { state, message } = (await scheduler.stream.take(wanted.value, isIts)).update_operation_status.status;
    if (wanted.value.endsWith(ours)) assert.equal(state, 'OPERATION_FINISHED');
    else assert.match(`${state} ${message}`, /^OPERATION_ERROR .* attempted by principal/);
  }
});
