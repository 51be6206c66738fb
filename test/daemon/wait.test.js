import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { wait } from '../../src/daemon/api/queries/wait.js';
import { emptyState } from '../../src/framework/state/state.js';
import { Store } from '../../src/framework/store.js';
import { taskRow } from '../../src/framework/tasks/row.js';
import { Changes } from '../../src/util/changes.js';

test("an end that the master names first is told with the exit code from the agent's update", async () => {
  const [state, changes] = [emptyState(), new Changes()];
  const store = new Store(state, { append() {}, afterStored: (callback) => callback() }, changes);
  const update = (more) => store.record({ kind: 'update', id: 't', state: 'TASK_FAILED', ...more });
  store.record({ kind: 'task', id: 't', name: 't', agentId: 'S0', executor: 'command', resources: [] });
  update({ reason: 'REASON_RECONCILIATION', message: 'Reconciliation: Latest task state' });

  const framework = { store, changes, taskRow, cluster: { loaded: true } };
  const waiting = wait({ framework, names: { task: (id) => state.tasks.get(id) } }, { task: 't' });
  await nextTurn();
  update({ uuid: 'u', message: 'Command exited with status 3' });
  assert.equal((await waiting).task.exit_code, 3);
});
