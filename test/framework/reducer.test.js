import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { jobHasEnded, MAX_UNFINISHED_INSTANCES, unfinishedOf } from '../../src/framework/state/jobs.js';
import { reduce } from '../../src/framework/state/reducer.js';
import { snapshot } from '../../src/framework/state/snapshot.js';
import { emptyState } from '../../src/framework/state/state.js';
import { exitCodeOf } from '../../src/cluster/task-record.js';
import { holds } from '../support/property.js';

const viaJson = (value) => JSON.parse(JSON.stringify(value));

/** A framework with one job, driven as the daemon would. */
function story(spec = {}) {
  const state = emptyState();
  let [at, uuids] = [0, 0];
  const record = (entry) => reduce(state, viaJson({ at: ++at, ...entry }));
  record({ kind: 'framework', id: 'F' });
  record({ kind: 'submit', key: 'j', spec: { id: 'job', instances: 1, ...spec } });
  const job = state.jobs.get('j');
  const launch = (id, index = 0) =>
    record({
      kind: 'task',
      id,
      name: `job-${index}`,
      agentId: `S${id}`,
      executor: 'command',
      resources: [],
      job: 'j',
      index,
    });
  const fromMaster = (id, name, reason, more) =>
    record({ kind: 'update', id, state: `TASK_${name}`, reason: reason && `REASON_${reason}`, ...more });
  const report = (id, name, more) => fromMaster(id, name, undefined, { uuid: `u${++uuids}`, ...more });
  return {
    state,
    job,
    record,
    launch,
    report,
    fromMaster,
    task: (id) => state.tasks.get(id),
    instance: job.instances[0],
    states: () => state.events.between(0).map((event) => event.state),
  };
}

test('a repeat, or an older update after a newer, is applied once, and an ended task never runs again', () => {
  const { launch, report, states, task } = story();
  launch('a');
  report('a', 'RUNNING', { uuid: 'same' });
  report('a', 'RUNNING', { uuid: 'same' });
  report('a', 'STARTING');
  report('a', 'FINISHED');
  report('a', 'RUNNING');
  assert.deepEqual(states(), ['TASK_RUNNING', 'TASK_FINISHED']);
  assert.ok(task('a').ended);
});

test("unreachable, lost and unknown are not ends, and a master's guess never overwrites one", () => {
  const { launch, report, fromMaster, states, task } = story();
  launch('a');
  report('a', 'RUNNING');
  fromMaster('a', 'UNREACHABLE', 'AGENT_REMOVED', { unreachableAt: 1 });
  fromMaster('a', 'UNKNOWN', 'RECONCILIATION');
  fromMaster('a', 'LOST', 'AGENT_REMOVED', { unreachableAt: 1 });
  fromMaster('a', 'RUNNING', 'AGENT_REREGISTERED');
  report('a', 'FAILED', { message: 'Command exited with status 3' });
  fromMaster('a', 'GONE', 'RECONCILIATION');
  assert.deepEqual(states(), ['TASK_RUNNING', 'TASK_UNREACHABLE', 'TASK_LOST', 'TASK_RUNNING', 'TASK_FAILED']);
  assert.equal(exitCodeOf(task('a')), 3);
});

test('an end that reconciliation told of first still gets its exit code', () => {
  const { launch, report, fromMaster, task } = story();
  launch('a');
  fromMaster('a', 'FAILED', 'RECONCILIATION');
  report('a', 'FAILED', { message: 'Command exited with status 9' });
  assert.equal(exitCodeOf(task('a')), 9);
});

test('a state from a newer master is shown as it came', () => {
  const { launch, report, states } = story();
  launch('a');
  report('a', 'PAUSED');
  report('a', 'RUNNING');
  assert.deepEqual(states(), ['TASK_PAUSED', 'TASK_RUNNING']);
});

test('what an end means for its instance', () => {
  const outcome = (heard, name, reason, spec) => {
    const { launch, report, fromMaster, instance } = story(spec);
    launch('a');
    if (heard) report('a', 'RUNNING');
    fromMaster('a', name, reason);
    return `${instance.status} ${instance.failures}`;
  };
  assert.equal(outcome(false, 'DROPPED', 'INVALID_OFFERS'), 'queued 0', 'its offer was rescinded');
  assert.equal(outcome(false, 'GONE', 'RECONCILIATION'), 'queued 0', 'it never ran');
  assert.equal(outcome(true, 'GONE', 'RECONCILIATION'), 'failed 0', 'it may have run');
  assert.equal(outcome(false, 'UNKNOWN', 'RECONCILIATION'), 'active 0', 'it may be running');
  assert.equal(
    outcome(false, 'DROPPED', 'EXECUTOR_TERMINATED', { retries: 3 }),
    'failed 0',
    'the agent lacks its user',
  );
  assert.equal(outcome(false, 'ERROR', 'TASK_INVALID', { retries: 3 }), 'failed 0');
  assert.equal(outcome(true, 'FAILED', undefined, { retries: 3 }), 'queued 1');
  assert.equal(outcome(true, 'KILLED', 'AGENT_DRAINING'), 'queued 0', 'preemption uses no retry');
  assert.equal(outcome(true, 'GONE', 'CONTAINER_PREEMPTED'), 'queued 0');
  assert.equal(outcome(true, 'LOST', 'AGENT_REMOVED'), 'queued 0', 'its agent was shut down');
});

test('retries back off, and run out', () => {
  const { launch, report, instance, task, job } = story({ retries: 3 });
  const waits = ['a', 'b', 'c', 'd'].map((id) => {
    launch(id);
    report(id, 'FAILED');
    return instance.notBefore - task(id).updatedAt;
  });
  assert.deepEqual(waits, [1000, 2000, 4000, NaN]);
  assert.ok(jobHasEnded(job));
});

function replaced(cause) {
  const told = story();
  told.launch('old');
  told.report('old', 'RUNNING');
  if (cause === 'lost') told.fromMaster('old', 'UNREACHABLE');
  told.record({ kind: 'replace', id: 'old', cause });
  return { ...told, killed: () => [...told.state.killing].map((task) => task.id) };
}

test('when a replaced task returns, the surplus one is killed', () => {
  const early = replaced('lost');
  early.fromMaster('old', 'RUNNING');
  assert.deepEqual([early.instance.taskId, early.job.queue.size, early.killed()], ['old', 0, []]);

  const late = replaced('lost');
  late.launch('new');
  late.fromMaster('old', 'RUNNING');
  assert.deepEqual(late.killed(), ['old']);

  const done = replaced('lost');
  done.launch('new');
  done.report('old', 'FINISHED');
  assert.deepEqual([done.instance.status, done.killed()], ['finished', ['new']]);
});

test('a task that is moved is killed only once its replacement runs', () => {
  const { launch, report, killed } = replaced('moved');
  launch('new');
  report('new', 'STARTING');
  assert.deepEqual(killed(), []);
  report('new', 'RUNNING');
  assert.deepEqual(killed(), ['old']);
});

test('a task has the cause of the first request for its end', () => {
  const causeAfter = (...requests) => {
    const { launch, record, report, task } = story();
    launch('a');
    requests.forEach(record);
    assert.equal(task('a').cause, undefined);
    report('a', 'KILLED');
    return task('a').cause;
  };
  const [kill, cancel] = [
    { kind: 'kill', ids: ['a'] },
    { kind: 'cancel', job: 'j' },
  ];
  assert.equal(causeAfter(kill, cancel), 'killed');
  assert.equal(causeAfter(cancel, kill), 'cancelled');
  assert.equal(causeAfter({ ...cancel, cause: 'replaced' }), 'replaced');
  assert.equal(causeAfter({ kind: 'scale', job: 'j', instances: 0 }, cancel), 'scaled_down');
});

test("a job's failure gives the cause in words", () => {
  const { launch, report, job } = story({ healthCheck: { maxConsecutiveFailures: 2 } });
  launch('a');
  report('a', 'KILLED', { healthy: false });
  assert.equal(job.failure, 'job-0 failed its health check twice');
});

test('attempts count from 1, and a withdrawn launch is none and leaves no trace', () => {
  const { launch, report, fromMaster, state, task, instance } = story({ retries: 1 });
  launch('a');
  report('a', 'FAILED');
  launch('refused');
  fromMaster('refused', 'DROPPED', 'INVALID_OFFERS', { withdrawn: true });
  assert.deepEqual([task('refused'), instance.status, instance.failures], [undefined, 'queued', 1]);
  launch('b');
  report('b', 'RUNNING');
  assert.deepEqual(
    state.events.between(0).map((event) => `${event.state} ${event.attempt}`),
    ['TASK_FAILED 1', 'TASK_RUNNING 2'],
  );
});

/** Submits a job, and cancels it at once. */
function pastJob(record, key, more) {
  record({ kind: 'submit', key, spec: { id: key, instances: 1 }, ...more });
  record({ kind: 'cancel', job: key });
}

test('the oldest ended jobs are forgotten, but none with a live task, and none for the sake of one-off tasks', () => {
  const { state, record, launch } = story();
  launch('dying');
  record({ kind: 'cancel', job: 'j' });
  for (let number = 0; number < 205; number++) pastJob(record, `job${number}`);
  for (let number = 0; number < 205; number++) pastJob(record, `run${number}`, { oneOff: true });
  assert.deepEqual([...state.jobsByName.keys()].slice(0, 2), ['job', 'job4']);
  assert.deepEqual([state.jobs.has('run3'), state.jobs.has('run4'), state.jobs.size], [false, true, 403]);
});

test('forgetting a job leaves a later one of its name', () => {
  const { state, record } = story();
  record({ kind: 'cancel', job: 'j' });
  record({ kind: 'submit', key: 'again', spec: { id: 'job', instances: 1 } });
  for (let number = 0; number < 201; number++) pastJob(record, `job${number}`);
  assert.deepEqual([state.jobs.has('j'), state.jobsByName.get('job').key], [false, 'again']);
});

test('ended jobs are forgotten sooner if they have too many instances between them', () => {
  const { state, record } = story();
  for (const key of ['a', 'b', 'c']) {
    pastJob(record, key);
    // Only the number matters, and real instances would take a second to make.
    state.jobs.get(key).instances.length = MAX_UNFINISHED_INSTANCES / 2;
  }
  pastJob(record, 'd');
  assert.deepEqual([...state.jobs.keys()], ['j', 'b', 'c', 'd']);
});

test('whatever happens, the indexes stay true and a snapshot gives the same state', () => {
  const names = fc.constantFrom(
    'STARTING',
    'RUNNING',
    'FINISHED',
    'FAILED',
    'KILLED',
    'DROPPED',
    'UNREACHABLE',
    'UNKNOWN',
    'GONE',
    'LOST',
  );
  const step = fc.record({
    kind: fc.constantFrom(
      'launch',
      'launch',
      'launch',
      'report',
      'report',
      'guess',
      'guess',
      'kill',
      'lost',
      'moved',
      'scale',
      'withdraw',
      'cancel',
    ),
    pick: fc.nat(),
    name: names,
    reason: fc.constantFrom('RECONCILIATION', 'INVALID_OFFERS', 'AGENT_DRAINING'),
  });
  holds(
    fc.property(fc.array(step, { maxLength: 60, size: 'max' }), (steps) => {
      const { state, job, record, launch, report, fromMaster } = story({ instances: 3, retries: 1 });
      steps.forEach(({ kind, pick, name, reason }, number) => {
        const id = [...state.tasks.keys()][pick % state.tasks.size] ?? 'none';
        if (kind === 'launch' && job.queue.size > 0) launch(`t${number}`, [...job.queue][0]);
        if (kind === 'report') report(id, name);
        if (kind === 'guess') fromMaster(id, name, reason);
        if (kind === 'kill') record({ kind, ids: [id] });
        if (kind === 'lost' || kind === 'moved') record({ kind: 'replace', id, cause: kind });
        if (kind === 'scale' && !job.cancelled) record({ kind, job: 'j', instances: pick % 5 });
        if (kind === 'cancel' && pick % 4 === 0) record({ kind, job: 'j' });
        const unheard = [...state.unheard].find((task) => !task.kill);
        if (kind === 'withdraw' && unheard) {
          fromMaster(unheard.id, 'DROPPED', 'INVALID_OFFERS', { withdrawn: true });
          assert.ok(!state.tasks.has(unheard.id));
        }
      });

      const live = [...state.tasks.values()].filter((task) => !task.ended);
      assert.deepEqual([state.liveCount, job.live.size], [live.length, live.length]);
      for (const [status, count] of Object.entries(job.counts))
        assert.equal(job.instances.filter((each) => each.status === status).length, count);
      for (const { status, taskId } of job.instances)
        if (status === 'active') assert.equal(state.tasks.get(taskId).ended, false);
      // No task may run on unwanted and unnoticed.
      for (const task of live) assert.ok(task.kill || task.replaced || job.instances[task.index]?.taskId === task.id);
      for (const task of state.tasks.values()) {
        assert.ok(task.attempt >= 1);
        if (!task.ended) assert.equal(task.cause, undefined);
        if (task.state === 'TASK_KILLED' && task.reason === undefined)
          assert.equal(task.cause, task.kill?.cause ?? 'killed');
      }
      for (const { status, taskId, attempts } of job.instances)
        if (status === 'active') assert.ok(state.tasks.get(taskId).attempt <= attempts);
      assert.equal(
        [...state.countsByState.values()].reduce((sum, count) => sum + count, 0),
        state.tasks.size,
      );
      const unfinished = unfinishedOf(job);
      assert.deepEqual([state.unfinishedInstances, state.idleJobs.has(job)], [unfinished, unfinished === 0]);

      const restored = emptyState();
      for (const entry of snapshot(state, 0)) reduce(restored, viaJson(entry));
      assert.deepEqual(viaJson([...snapshot(restored, 0)]), viaJson([...snapshot(state, 0)]));
      const indexes = (of) =>
        [of.unheard, of.doubtful, of.killing].map((tasks) => [...tasks].map((task) => task.id).sort());
      assert.deepEqual([indexes(restored), restored.countsByState], [indexes(state), state.countsByState]);
      assert.equal(restored.unfinishedInstances, unfinished);
    }),
    500,
  );
});

test("Mesos's words for a missing containerizer are replaced in the task and in its job's failure", () => {
  const { launch, report, task, job } = story({ container: { type: 'DOCKER', image: 'i' } });
  launch('a');
  report('a', 'FAILED', { message: 'Abnormal executor termination: unknown container' });
  assert.match(task('a').message, /^The agent lacks the docker containerizer/);
  assert.match(job.failure, /^job-0 failed: The agent lacks the docker containerizer/);
});
