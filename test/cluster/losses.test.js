import assert from 'node:assert/strict';
import { test } from 'node:test';
import { fromJson } from '../../src/mesos/schema-check.js';
import { clusterState, loadState } from '../support/cluster-state.js';
import { readRecording } from '../support/recordings.js';

/** Plays a real master's operator stream, and gives what was announced of agents. */
async function watchRecording(name) {
  const announced = [];
  const cluster = clusterState((change, agent) => announced.push(`${change} ${agent.state}`));
  for (const { who, kind, message, ms } of readRecording(name)) {
    if (who !== 'operator' || kind !== 'event') continue;
    const event = fromJson('master.Event', message);
    if (event.subscribed) await loadState(cluster, event.subscribed.get_state, 0);
    else cluster.apply(event, ms);
  }
  return { announced, losses: cluster.agents.losses.rows(String, 0) };
}

test("agent loss is worked out from a real master's operator stream, which does not announce it", async () => {
  const { announced, losses } = await watchRecording('faults/agent-partition');
  assert.deepEqual(announced, ['agent_lost unreachable', 'agent_back active']);
  assert.deepEqual(
    losses.map(({ state, agents, tasks }) => [state, agents[0].hostname, tasks.map((task) => task.name)]),
    [['back', '127.0.0.11', ['aware', 'unaware']]],
  );
  assert.deepEqual((await watchRecording('faults/agent-shutdown')).announced, ['agent_lost gone']);
});

test('a view that is opened after a loss shows its tasks, and says what it cannot know', async () => {
  const { message } = readRecording('faults/agent-partition').find((line) => line.message?.get_tasks);
  const cluster = clusterState();
  await loadState(cluster, fromJson('master.Response', message), 0);
  const [loss, unnamed] = cluster.agents.losses.rows(String, 2);
  assert.deepEqual(
    [loss.state, loss.lost_at, loss.agents[0].hostname, loss.task_count],
    ['unreachable', new Date(1798200378365).toISOString(), null, 2],
  );
  assert.match(loss.note, /before we looked/);
  assert.match(unnamed.note, /2 more unreachable agents/);
  assert.deepEqual(
    cluster.allTasks().map((task) => task.ended),
    [false, false],
  );
});
