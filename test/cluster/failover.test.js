// The view of a cluster whose master has failed over, and knows its agents only from its registry.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { clusterState, loadState } from '../support/cluster-state.js';

const info = (name) => ({ id: { value: name }, hostname: name });
const registered = (name) => ({ agent_info: info(name), active: true, version: '1.11.0' });
const framework = {
  framework_info: { id: { value: 'F' }, name: 'marathon', user: 'u' },
  connected: true,
  active: true,
};
const taskOn = (name) => ({
  name: `on-${name}`,
  task_id: { value: `on-${name}` },
  framework_id: { value: 'F' },
  agent_id: { value: name },
  state: 'TASK_RUNNING',
});

/** A view that saw a1, a2 and a3 with a task each, and then at time 0 a new master that has heard from none. */
async function afterFailover() {
  const names = ['a1', 'a2', 'a3'];
  const announced = [];
  const cluster = clusterState((change, agent) => announced.push(`${change} ${agent.id} ${agent.state}`));
  const load = (state, at) => loadState(cluster, state, at);
  const get_tasks = { tasks: names.map(taskOn) };
  await load(
    { get_agents: { agents: names.map(registered) }, get_frameworks: { frameworks: [framework] }, get_tasks },
    -1,
  );
  await load({ get_agents: { recovered_agents: names.map(info) } }, 0);
  return {
    cluster,
    announced,
    load,
    comeBack(name, at, tasks = [taskOn(name)]) {
      for (const task of tasks) cluster.apply({ task_added: { task } }, at);
      cluster.apply({ agent_added: { agent: registered(name) } }, at);
    },
    tasks: () => Object.fromEntries(cluster.allTasks().map(({ agentId, state }) => [agentId, state])),
    losses: () => cluster.agents.losses.rows(cluster.frameworkName, 0),
  };
}

test('agents that keep coming back raise no alarm, however long the last one waits', async () => {
  const { cluster, announced, comeBack, tasks, losses } = await afterFailover();
  assert.deepEqual([cluster.agents.byId.get('a1').state, cluster.agents.disconnected.size], ['disconnected', 0]);
  for (const [index, name] of ['a1', 'a2', 'a3'].entries()) {
    const now = (index + 1) * 8000;
    assert.equal(cluster.agents.reportOverdue(now), false);
    assert.deepEqual(Object.values(tasks()), Array(3).fill('TASK_RUNNING'));
    comeBack(name, now);
  }
  assert.equal(cluster.agents.reportOverdue(60_000), false);
  assert.deepEqual([announced, losses(), cluster.agents.byId.get('a3').lostAt], [[], [], undefined]);
});

test('an agent that stays away is a loss, and its tasks are unreachable until it is back', async () => {
  const { cluster, announced, comeBack, tasks, losses } = await afterFailover();
  comeBack('a1', 1000);
  assert.equal(cluster.agents.reportOverdue(11_000), true);
  assert.deepEqual(tasks(), { a1: 'TASK_RUNNING', a2: 'TASK_UNREACHABLE', a3: 'TASK_UNREACHABLE' });
  const [loss] = losses();
  assert.deepEqual([loss.state, loss.count, loss.tasks[0].framework], ['disconnected', 2, 'marathon']);

  comeBack('a2', 20_000);
  comeBack('a3', 20_000, []);
  assert.deepEqual(tasks(), { a1: 'TASK_RUNNING', a2: 'TASK_RUNNING' });
  assert.equal(losses()[0].state, 'back');
  assert.deepEqual(
    announced,
    ['a2 disconnected', 'a3 disconnected', 'a2 active', 'a3 active'].map((change) => `agent_changed ${change}`),
  );
});

test('the tasks of an agent that the master gives up stay listed, until it is gone or their framework is', async () => {
  const { cluster, announced, load, tasks } = await afterFailover();
  for (const at of [1000, 2000]) await load({}, at);
  assert.equal(announced[0], 'agent_lost a1 unreachable');
  assert.deepEqual(Object.values(tasks()), Array(3).fill('TASK_UNREACHABLE'));
  cluster.agents.markLost('a1', 'gone', 3000);
  assert.deepEqual(Object.keys(tasks()), ['a2', 'a3']);
  await load({ get_frameworks: { completed_frameworks: [framework] } }, 4000);
  assert.deepEqual(tasks(), {});
});

test('a first look counts from the election, so it tells an old failover from one that is under way', async () => {
  const lossesAt = async (now) => {
    const cluster = clusterState();
    await loadState(cluster, { get_agents: { recovered_agents: [info('a1')] } }, now, 0);
    return cluster.agents.losses.rows(String, 0);
  };
  assert.deepEqual(await lossesAt(2000), []);
  const [loss] = await lossesAt(60_000);
  assert.deepEqual([loss.state, loss.lost_at], ['disconnected', new Date(0).toISOString()]);
  assert.match(loss.note, /failed over.*unknown/);
});
