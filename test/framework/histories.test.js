// Random histories of one job, with what must hold after every step of them.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { reduce } from '../../src/framework/state/reducer.js';
import { snapshot } from '../../src/framework/state/snapshot.js';
import { emptyState } from '../../src/framework/state/state.js';
import { holds } from '../support/property.js';
import { CHECKED, simulation } from './simulation.js';

const RACKS = ['r1', 'r1', 'r2', 'r2', 'r3'];
const rackOf = ({ hostname }) => RACKS[hostname.slice(1) - 1];
const pickOf = (items, pick) => items[pick % items.length];
const viaJson = (value) => JSON.parse(JSON.stringify(value));

function countsBy(tasks, valueOf) {
  const counts = new Map();
  for (const task of tasks) counts.set(valueOf(task), (counts.get(valueOf(task)) ?? 0) + 1);
  return [...counts.values()];
}

const atMost = (limit, valueOf) => (tasks) => countsBy(tasks, valueOf).every((count) => count <= limit);

/** Each judges the tasks that hold a place, in a way of its own. */
const CONSTRAINTS = {
  'hostname:UNIQUE': atMost(1, ({ hostname }) => hostname),
  'rack:UNIQUE': atMost(1, rackOf),
  'rack:MAX_PER:2': atMost(2, rackOf),
  'rack:UNLIKE:r1': (tasks) => tasks.every((task) => rackOf(task) !== 'r1'),
  'rack:CLUSTER': (tasks) =>
    new Set(tasks.filter(({ kill, replaced }) => !kill && replaced !== 'moved').map(rackOf)).size <= 1,
};

const withTask = (act) => (world, pick) => {
  const task = pickOf(world.reachable(), pick);
  if (task) act(world, task);
};

const STEPS = {
  offer: (world, pick) => world.offer(`a${(pick % RACKS.length) + 1}`),
  round: (world) => world.rounds(),
  rounds: (world) => world.rounds(7),
  wait: (world, pick) => world.tick(pick % 20_000),
  run: withTask((world, task) => world.run(task)),
  sicken: withTask((world, task) => world.report(task, 'RUNNING', { healthy: false })),
  fail: withTask((world, task) => world.report(task, task.kill ? 'KILLED' : 'FAILED')),
  finish: withTask((world, task) => world.report(task, 'FINISHED')),
  kill: withTask(({ store }, { id }) => store.record({ kind: 'kill', ids: [id] })),
  scale: (world, pick) => world.scale(1 + (pick % 6)),
  retry: (world) => world.store.record({ kind: 'retry', job: world.job().key }),
  replace: (world, pick) =>
    world.submit({ ...world.spec, mem: 32 + (pick % 3), instances: world.job().instances.length }),
  restart: (world) => world.restart(),
  preempt: withTask(({ vacating, live, store }, { agentId }) => {
    vacating.add(agentId);
    for (const { id, kill, replaced } of live().filter((task) => task.agentId === agentId))
      if (!kill && !replaced) store.record({ kind: 'replace', id, cause: 'moved' });
  }),
  lose: withTask((world, { agentId }) => world.lose(world.agents.get(agentId))),
  giveUp({ state, store }) {
    for (const { id, kill, replaced } of state.doubtful)
      if (!kill && replaced !== 'lost') store.record({ kind: 'replace', id, cause: 'lost' });
  },
  restore(world) {
    world.vacating.clear();
    for (const agent of world.agents.values()) if (agent.state !== 'active') world.restore(agent);
  },
};

const share = fc.constantFrom(0, 0.34, 0.5, 1);
const specs = fc.oneof(
  fc.record({ retries: fc.nat(2), maxParallel: fc.constantFrom(1, 2, 100) }),
  fc.record({
    restart: fc.constant('always'),
    healthCheck: fc.constantFrom(CHECKED.healthCheck, undefined),
    upgradeStrategy: fc.record({ minimumHealthCapacity: share, maximumOverCapacity: share }),
  }),
);
const stepsOf = (names) => fc.array(fc.tuple(fc.constantFrom(...names), fc.nat()), { maxLength: 40, size: 'max' });

function start(t, spec, instances) {
  t.mock.reset();
  const world = simulation(t, RACKS, 'cpus:16;mem:4096');
  world.spec = viaJson(spec);
  world.submit({ ...world.spec, instances });
  return world;
}

const isServing = ({ state, kill, healthy, ready }, checked) =>
  state === 'TASK_RUNNING' && !kill && ready && (!checked || healthy);

/** Checks each change as it is recorded. */
function watch(world) {
  const { store, spec, live } = world;
  const { minimumHealthCapacity = 0, maximumOverCapacity } = spec.upgradeStrategy ?? {};
  const upNow = (job) =>
    new Set([...job.live].filter((task) => isServing(task, spec.healthCheck)).map(({ index }) => index)).size;
  const record = store.record.bind(store);
  // A task that was given up and has come back is killed at once, and cannot have been counted.
  const writtenOff = new Set();
  store.record = (change) => {
    const job = world.job();
    const [upBefore, statusBefore] = [upNow(job), job.instances[change.index]?.status];
    record(change);
    for (const task of live())
      if (task.doubtSince && (task.kill || task.replaced === 'lost')) writtenOff.add(task);
      else if (!task.kill) writtenOff.delete(task);
    const holding = live().filter((task) => !writtenOff.has(task));
    for (const text of spec.constraints) assert.ok(CONSTRAINTS[text](holding), `${text} after ${change.kind}`);

    const size = job.instances.length;
    const minimum = Math.ceil(size * minimumHealthCapacity);
    const isOurChoice = change.kind === 'kill' ? change.cause : ['ready', 'revise', 'release'].includes(change.kind);
    if (isOurChoice) assert.ok(upNow(job) >= Math.min(upBefore, minimum), `the minimum after ${change.kind}`);
    if (change.kind !== 'task') return;
    assert.equal(statusBefore, 'queued');
    const running = holding.filter((task) => task.job === job).length;
    if (spec.maxParallel) assert.ok(running <= spec.maxParallel);
    if (job.rollout && !job.rollout.stoppedBy)
      assert.ok(running <= Math.max(Math.floor(size * (1 + maximumOverCapacity)), minimum + 1), 'the capacity');
  };
}

function assertRestores({ state }) {
  const restored = emptyState();
  for (const entry of snapshot(state, 0)) reduce(restored, viaJson(entry));
  const indexes = ({ jobsByName }) => {
    const job = jobsByName.get('job');
    const sets = ['queue', 'covered', 'starting', 'proving', 'recovering', 'looping'];
    const { up, mainTasks, killing, delays } = job;
    return [up, mainTasks, killing.size, delays.after(Date.now()), sets.map((name) => [...job[name]].sort())];
  };
  assert.deepEqual(indexes(restored), indexes(state));
  assert.deepEqual(viaJson([...snapshot(restored, 0)]), viaJson([...snapshot(state, 0)]));
}

test('constraints, maxParallel and the bounds of a rollout hold through every change', (t) => {
  const constraints = fc.subarray(Object.keys(CONSTRAINTS), { maxLength: 2 });
  holds(
    fc.property(specs, constraints, fc.nat(4), stepsOf(Object.keys(STEPS)), (spec, chosen, more, steps) => {
      const world = start(t, { ...spec, constraints: chosen }, 1 + more);
      watch(world);
      for (const [name, pick] of steps) {
        const job = world.job();
        const finished = job.instances.filter(({ status }) => status === 'finished');
        STEPS[name](world, pick);
        for (const instance of finished) assert.ok(instance.status === 'finished' || !job.instances.includes(instance));
      }
      assertRestores(world);

      // Once nothing goes wrong any more, the job gets to where it should be.
      STEPS.restore(world);
      for (const task of world.live()) world.run(task);
      world.tick(300_000);
      world.rounds(60);
      const job = world.job();
      for (const { id, index } of world.live()) assert.ok(Object.values(job.instances[index]).includes(id));
      if (!spec.restart || chosen.length > 0) return;
      assert.deepEqual([job.up, job.live.size], [job.instances.length, job.instances.length]);
      assert.ok(
        job.rollout?.stoppedBy ?? (!job.rollout && world.live().every((task) => task.revision === job.revision)),
      );
    }),
    200,
  );
});

test('a service stays evenly spread through crashes, scaling and rollouts', (t) => {
  const services = specs.filter(({ restart }) => restart);
  const steps = stepsOf(['fail', 'kill', 'scale', 'replace', 'restart']).map((all) => all.slice(0, 8));
  holds(
    fc.property(services, fc.nat(5), steps, (spec, more, history) => {
      const world = start(t, { ...spec, constraints: ['rack:GROUP_BY'], backoffSeconds: 0 }, 1 + more);
      for (const [name, pick] of [['wait', 0], ...history]) {
        STEPS[name](world, pick);
        // Offers may come apart.
        STEPS.offer(world, pick);
        const job = world.job();
        for (let left = 100; job.rollout || job.live.size !== job.up || job.queue.size > 0; left--) {
          assert.ok(left > 0, 'it settles');
          world.rounds();
        }
        const counts = [...countsBy(world.live(), rackOf), 0, 0].slice(0, 3);
        assert.ok(Math.max(...counts) - Math.min(...counts) <= 1, `${counts.join()} after ${name}`);
      }
    }),
    50,
  );
});
