import assert from 'node:assert/strict';
import { test } from 'node:test';
import { OperatorClient } from '../../src/client/operator-client.js';
import { ClusterWatch } from '../../src/cluster/cluster-watch.js';
import { master_Response } from '../../src/generated/codecs.js';
import { Changes } from '../../src/util/changes.js';
import { clusterState } from '../support/cluster-state.js';
import { fakeMaster } from '../support/fake-master.js';
import { waitFor } from '../support/wait.js';

async function watchFullMaster(t, { hidesFlags }) {
  const master = await fakeMaster(t, { subscribers: 2, agents: [] });
  master.intercept = ({ call }, response) => {
    if (call?.type === 'GET_FLAGS' && hidesFlags) return response.writeHead(403).end();
    const reply = {
      GET_FLAGS: { get_flags: { flags: [{ name: 'max_operator_event_stream_subscribers', value: '2' }] } },
      GET_METRICS: {
        get_metrics: { metrics: [{ name: 'master/operator_event_stream_subscribers', value: master.subscribers }] },
      },
      GET_STATE: { get_state: { get_agents: { agents: master.agents } } },
    }[call?.type];
    return reply && response.end(master_Response.encode({ type: call.type, ...reply }));
  };
  const operator = new OperatorClient({ master: master.address });
  const watch = new ClusterWatch(operator, clusterState(), new Changes(), () => false);
  t.after(() => (watch.close(), operator.close()));
  const drop = async (nth) => {
    await waitFor('a subscription', () => master.streams.length === nth && watch.phase === 'live');
    master.streams.at(-1).response.end();
  };
  return { master, watch, drop };
}

test('a dropped subscriber says so, polls, and comes back only when there is room', async (t) => {
  const { master, watch, drop } = await watchFullMaster(t, { hidesFlags: false });
  await drop(1);
  await waitFor('the polling', () => watch.phase === 'limited');
  assert.match(watch.warning, /too many operator subscribers/);

  master.agents = [{ agent_info: { id: { value: 'S0' }, hostname: 'a1' }, active: true, version: '1.11.0' }];
  await watch.settled(true);
  assert.equal(watch.state.agents.count, 1);
  assert.equal(master.streams.length, 1);

  master.subscribers = 1;
  await watch.settled(true);
  assert.equal(watch.phase, 'live');
  assert.equal(watch.warning, null);
});

test('where the limit is hidden, the second drop starts the polling', async (t) => {
  const { master, watch, drop } = await watchFullMaster(t, { hidesFlags: true });
  await drop(1);
  await drop(2);
  await waitFor('the polling', () => watch.phase === 'limited');
  assert.equal(master.streams.length, 2);
});
