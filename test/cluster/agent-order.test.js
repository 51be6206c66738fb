import assert from 'node:assert/strict';
import { test } from 'node:test';
import { hiddenReservations } from '../../src/cluster/reservations.js';
import { parseResources } from '../../src/mesos/resource-text.js';
import { clusterState } from '../support/cluster-state.js';

const info = (id, hostname, resources = 'cpus:4') => ({
  id: { value: id },
  hostname,
  resources: parseResources(resources),
});
const listed = (...fields) => ({ agent_info: info(...fields), active: true, pid: 'slave(1)@127.0.0.1:5051' });

test('the order of the agents is worked out once, and again after each way in which one comes or gets its name', async () => {
  const { agents } = clusterState();
  const order = async () => (await agents.byHostname()).map(({ id }) => id).join(' ');
  agents.put(listed('A', 'node10'), 0);
  agents.put(listed('B', 'node2'), 0);
  assert.equal(await order(), 'B A');
  const kept = agents.byHostname();
  agents.ensure('A');
  agents.sawOffer({ agent_id: { value: 'B' }, hostname: 'node2' }, true, 0);
  assert.equal(agents.byHostname(), kept);

  agents.ensure('C');
  assert.equal(await order(), 'B A C');
  agents.sawOffer({ agent_id: { value: 'C' }, hostname: 'node1', resources: [] }, true, 0);
  assert.equal(await order(), 'C B A');
  agents.put(listed('A', 'node0'), 0);
  assert.equal(await order(), 'A C B');
  agents.putRecovered(info('B', 'a-node'), 0);
  assert.equal(await order(), 'B A C');
});

test('the sums that show hidden reservations follow an agent that grows or is lost', async () => {
  const { agents } = clusterState();
  const hidden = (connected, cpus) =>
    hiddenReservations(
      new Map([
        ['master/slaves_connected', connected],
        ['master/slaves_disconnected', 0],
        ['master/cpus_total', cpus],
      ]),
      agents,
    );
  agents.put(listed('A', 'a'), 0);
  agents.put(listed('B', 'b'), 0);
  assert.deepEqual(await hidden(2, 11), { cpus: 3 });
  agents.put(listed('B', 'b', 'cpus:7'), 0);
  assert.deepEqual(await hidden(2, 11), {});
  agents.markLost('B', 'unreachable', 0);
  assert.deepEqual(await hidden(1, 5), { cpus: 1 });
});
