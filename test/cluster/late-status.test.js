import assert from 'node:assert/strict';
import { test } from 'node:test';
import { clusterState } from '../support/cluster-state.js';

const id = (value) => ({ value });

test('an end whose state runs ahead of its status is one event, which the status then explains', () => {
  const cluster = clusterState();
  const task = { name: 'etl', task_id: id('etl'), framework_id: id('F'), agent_id: id('a2'), state: 'TASK_STAGING' };
  const update = (status) =>
    cluster.apply(
      { task_updated: { framework_id: id('F'), state: 'TASK_FAILED', status: { task_id: id('etl'), ...status } } },
      2000,
    );
  const ends = () =>
    cluster.events
      .between(0)
      .filter(({ ended }) => ended)
      .map(({ reason, message, exit_code, cause }) => [reason, message, exit_code, cause]);
  cluster.apply({ task_added: { task } }, 1000);
  update({ state: 'TASK_STARTING' });
  update({ state: 'TASK_RUNNING' });
  assert.deepEqual(ends(), [[null, null, null, null]]);
  const [reason, message] = ['REASON_COMMAND_EXECUTOR_FAILED', 'Command exited with status 3'];
  update({ state: 'TASK_FAILED', reason, message });
  assert.deepEqual(ends(), [[reason, message, 3, cluster.task('F', 'etl').cause ?? null]]);
});
