// A whole state that is read over an earlier one.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { OperatorClient } from '../../src/client/operator-client.js';
import { frameRecord } from '../../src/client/recordio.js';
import { ClusterWatch } from '../../src/cluster/cluster-watch.js';
import { master_Event } from '../../src/generated/codecs.js';
import { Changes } from '../../src/util/changes.js';
import { clusterState, loadState } from '../support/cluster-state.js';
import { fakeMaster } from '../support/fake-master.js';
import { waitFor } from '../support/wait.js';

const id = (value) => ({ value });
const task = (name, agent, state = 'TASK_RUNNING') => ({
  name,
  task_id: id(name),
  framework_id: id('F'),
  agent_id: id(agent),
  state,
});
const stateOf = (agents, get_tasks) => ({
  get_tasks,
  get_frameworks: {
    frameworks: [
      { framework_info: { id: id('F'), name: 'f', user: 'u' }, active: true, connected: true, recovered: false },
    ],
  },
  get_agents: {
    agents: agents.map((name) => ({ agent_info: { id: id(name), hostname: name }, active: true, version: '1.11.0' })),
  },
});

const BEFORE = stateOf(['a1', 'a2'], { tasks: [task('stays', 'a1'), task('ends', 'a1'), task('goes', 'a2')] });
const AFTER = stateOf(['a1', 'a3'], {
  tasks: [task('stays', 'a1'), task('new', 'a3')],
  completed_tasks: [task('ends', 'a1', 'TASK_FINISHED')],
});

const shown = (cluster) => ({
  tasks: Object.fromEntries(cluster.allTasks().map(({ id: name, state }) => [name, state])),
  agents: [...cluster.agents.byId.values()].map((agent) => [agent.id, agent.state, agent.tasks.length].join(' ')),
});

test('a stream that breaks in its first event leaves the earlier state as it was, and marked as old', async (t) => {
  const [before, after] = [BEFORE, AFTER].map((get_state) =>
    frameRecord(master_Event.encode({ type: 'SUBSCRIBED', subscribed: { get_state } })),
  );
  const master = await fakeMaster(t, { greet: () => {} });
  const operator = new OperatorClient({ master: master.address });
  const announced = [];
  const cluster = clusterState((change, agent) => announced.push(`${change} ${agent.id}`));
  const watch = new ClusterWatch(operator, cluster, new Changes(), () => false);
  t.after(() => (watch.close(), operator.close()));
  const nextStream = async () => {
    // Asking ends the rest between two attempts.
    await waitFor('a subscription', () => (void watch.settled(true), master.streams.length > 0), { interval: 5 });
    return master.streams.shift().response;
  };

  let stream = await nextStream();
  stream.write(before);
  await waitFor('the first state', () => watch.phase === 'live');
  const earlier = shown(cluster);
  stream.destroy();
  stream = await nextStream();
  // Among the tasks, among the agents, and one byte from the end.
  for (const length of [after.indexOf('ends'), after.lastIndexOf('a3'), after.length - 1]) {
    stream.end(after.subarray(0, length));
    stream = await nextStream();
    assert.deepEqual([watch.phase, shown(cluster), announced], ['stale', earlier, []]);
    assert.match(watch.warning, /out of date.*hung up in mid-record/);
  }

  stream.write(after);
  await waitFor('the second state', () => watch.phase === 'live');
  assert.deepEqual(shown(cluster), {
    tasks: { stays: 'TASK_RUNNING', ends: 'TASK_FINISHED', new: 'TASK_RUNNING' },
    agents: ['a1 active 1', 'a2 unreachable 0', 'a3 active 1'],
  });
  assert.deepEqual(announced, ['agent_changed a3', 'agent_lost a2']);
});

test('a task that is listed unchanged keeps its record, and a used id goes to the task that runs', async () => {
  const cluster = clusterState();
  await loadState(cluster, BEFORE, 0);
  const record = cluster.task('F', 'stays');
  const tasks = [task('stays', 'a1'), task('ends', 'a2')];
  await loadState(cluster, stateOf(['a1', 'a2'], { ...AFTER.get_tasks, tasks }), 1);
  assert.equal(cluster.task('F', 'stays'), record);
  assert.deepEqual(shown(cluster), {
    tasks: { stays: 'TASK_RUNNING', ends: 'TASK_RUNNING' },
    agents: ['a1 active 1', 'a2 active 1'],
  });
});

test('only what changed between two states becomes an event', async () => {
  const cluster = clusterState();
  await loadState(cluster, BEFORE, 1);
  const completed_tasks = [...AFTER.get_tasks.completed_tasks, task('stays', 'a1', 'TASK_FAILED')];
  for (const at of [2, 3])
    await loadState(cluster, { ...AFTER, get_tasks: { ...AFTER.get_tasks, completed_tasks } }, at);
  assert.deepEqual(
    cluster.events.between(0).map(({ task_id, state }) => `${task_id} ${state}`),
    ['new TASK_RUNNING', 'ends TASK_FINISHED'],
  );
});
