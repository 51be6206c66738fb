import assert from 'node:assert/strict';
import { buffer } from 'node:stream/consumers';
import { test } from 'node:test';
import fc from 'fast-check';
import { stringifyJson } from '../../src/mesos/json.js';
import { testCluster } from '../support/cluster.js';
import { holds } from '../support/property.js';
import { askMaster, callOf, id, scalar, Scheduler, send, small, taskInfo } from './wire.js';

const ODD_VALUES = [undefined, '', '..', 'a\0b', 'NO_SUCH_NAME', '__proto__', -1, 0, 1e300, true, [], {}];

const pathsIn = (value) =>
  typeof value === 'object'
    ? Object.entries(value).flatMap(([key, inner]) => [[key], ...pathsIn(inner).map((path) => [key, ...path])])
    : [];

function spoil(call, choice, value) {
  const spoilt = JSON.parse(stringifyJson(call));
  const paths = pathsIn(spoilt.accept.operations);
  const path = paths[choice % paths.length];
  path.slice(0, -1).reduce((inner, key) => inner[key], spoilt.accept.operations)[path.at(-1)] = value;
  return JSON.stringify(spoilt);
}

function operationsOn(offer, name) {
  const disk = scalar('disk', 1, { reservations: [{ type: 'DYNAMIC', role: 'web' }] });
  const volume = { ...disk, disk: { persistence: { id: name }, volume: { container_path: 'data', mode: 'RW' } } };
  const task = taskInfo(offer, name, 'true', {
    resources: [...small(), volume],
    command: { value: 'true', environment: { variables: [{ name: 'A', value: 'b' }] } },
    kill_policy: { grace_period: { nanoseconds: 1 } },
    health_check: { type: 'COMMAND', command: { value: 'true' }, delay_seconds: 0, timeout_seconds: 1 },
    check: { type: 'COMMAND', command: { command: { value: 'true' } }, delay_seconds: 0, timeout_seconds: 1 },
  });
  const executor = {
    type: 'DEFAULT',
    executor_id: id(`${name}-pod`),
    framework_id: offer.framework_id,
    resources: [...small(), scalar('disk', 1)],
  };
  return [
    callOf('RESERVE', { resources: [disk] }),
    callOf('CREATE', { volumes: [volume] }),
    callOf('LAUNCH', { task_infos: [task] }),
    callOf('LAUNCH_GROUP', { executor, task_group: { tasks: [taskInfo(offer, `${name}-member`, 'true')] } }),
  ];
}

test('an accept with any one field spoilt is taken or refused, and the cluster goes on', async () => {
  const cluster = await testCluster({ auth: false, allocationMs: 1, resources: 'cpus:100;mem:100000;disk:100000' });
  const scheduler = await Scheduler.subscribe(cluster);
  const headers = { 'Content-Type': 'application/json', ...scheduler.options.headers };
  let serial = 0;
  const property = fc.asyncProperty(fc.noBias(fc.nat()), fc.constantFrom(...ODD_VALUES), async (choice, value) => {
    const offer = await scheduler.offer();
    const accept = {
      offer_ids: [offer.id],
      operations: operationsOn(offer, `t${serial++}`),
      filters: { refuse_seconds: 0 },
    };
    const body = spoil({ framework_id: scheduler.id, ...callOf('ACCEPT', accept) }, choice, value);
    const response = await send(scheduler.url, { method: 'POST', headers, body });
    assert.ok([202, 400].includes(response.statusCode), String(await buffer(response)));
    if (response.statusCode === 400) scheduler.offers.push(offer);
  });
  await holds(property, 150);
  assert.equal((await askMaster(cluster, 'GET_STATE')).get_state.get_agents.agents.length, 3);
  await scheduler.launch([['sound', 'true']], ({ resources }) => resources.some(({ name }) => name === 'cpus'));
  assert.equal((await scheduler.update('sound')).state, 'TASK_FINISHED');
});
