import assert from 'node:assert/strict';
import { test } from 'node:test';
import { causeOfEnd } from '../../src/mesos/causes.js';

const cause = (state, { reason, healthy, intent } = {}) =>
  causeOfEnd({ state: `TASK_${state}`, reason: reason && `REASON_${reason}`, healthy }, intent);

test("the cluster's reason comes before our own intent", () => {
  for (const [state, reason, expected] of [
    ['FAILED', 'CONTAINER_LIMITATION_MEMORY', 'memory_limit'],
    ['FAILED', 'CONTAINER_LIMITATION_DISK', 'disk_limit'],
    ['FAILED', 'MAX_COMPLETION_TIME_REACHED', 'timeout'],
    ['GONE', 'CONTAINER_PREEMPTED', 'preempted'],
    ['KILLED', 'AGENT_DRAINING', 'drained'],
    ['LOST', 'AGENT_REMOVED', 'agent_lost'],
    ['GONE_BY_OPERATOR', 'RECONCILIATION', 'agent_lost'],
  ]) {
    for (const intent of [undefined, 'cancelled']) assert.equal(cause(state, { reason, intent }), expected);
  }
});

test('a task that ended by itself has no cause, even with a kill on its way', () => {
  for (const state of ['FINISHED', 'FAILED', 'ERROR'])
    for (const intent of [undefined, 'cancelled']) assert.equal(cause(state, { intent }), undefined);
  assert.equal(cause('FAILED', { reason: 'EXECUTOR_TERMINATED' }), undefined);
});

test('a kill is put down to our intent, or else to a failed health check, or else to somebody', () => {
  assert.equal(cause('KILLED', { intent: 'scaled_down', healthy: false }), 'scaled_down');
  assert.equal(cause('FAILED', { intent: 'replaced', reason: 'EXECUTOR_TERMINATED' }), 'replaced');
  assert.equal(cause('KILLED', { healthy: false }), 'health_check');
  assert.equal(cause('KILLED', { healthy: true }), 'killed');
});
