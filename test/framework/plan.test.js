import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { AVOID_MS, STREAK } from '../../src/framework/jobs/avoidance.js';
import { brokenDependency, checkDependencies } from '../../src/framework/jobs/dependencies.js';
import { boundsOf, STABLE_MS, TRIAL_MS } from '../../src/framework/jobs/plan.js';
import { Delays } from '../../src/framework/state/delays.js';
import { rangesOf } from '../../src/mesos/resources.js';
import { holds } from '../support/property.js';
import { CHECKED, simulation } from './simulation.js';

const SERVICE = { restart: 'always', ...CHECKED };
const kinds = (reasons) => reasons.map(({ kind }) => kind);
const versions = (tasks) => tasks.map(({ name, revision, kill }) => `${name}@${revision}${kill ? ' dying' : ''}`);
const portOf = ({ resources }) => resources.filter(({ name }) => name === 'ports').flatMap(rangesOf)[0][0];

function upAndRunning(t, spec, ...cluster) {
  const world = simulation(t, ...cluster);
  const job = world.submit({ ...SERVICE, ...spec });
  world.rounds(7);
  assert.equal(job.up, job.instances.length);
  return { ...world, job, change: (more) => world.submit({ ...SERVICE, ...spec, ...more }) };
}

test("a service's backoff grows to its limit, shows as a crash loop, and starts afresh after a stable run", (t) => {
  const world = upAndRunning(t, { backoffSeconds: 2, backoffFactor: 3, maxLaunchDelaySeconds: 20 }, ['r1']);
  const { job, live, report, tick, rounds } = world;
  const crash = (end = 'FAILED') => {
    report(live()[0], end);
    const [ms, shown] = [job.instances[0].notBefore - Date.now(), kinds(world.holds())];
    tick(ms);
    rounds();
    return `${ms} ${shown.join()}`;
  };
  assert.deepEqual(
    [crash(), crash('FINISHED'), crash(), crash()],
    ['2000 backoff', '6000 backoff', '18000 crash_loop', '20000 crash_loop'],
  );
  assert.match(world.holds()[0].message, /^1 instance is in a crash loop, after 4 restarts\. job-0 failed\.$/);
  tick(STABLE_MS);
  assert.deepEqual([world.holds(), crash(), job.restarts], [[], '2000 backoff', 5]);
});

test('a service that exits with 0 is told why that is a crash', (t) => {
  const { job, live, report } = upAndRunning(t, {});
  report(live()[0], 'FINISHED');
  assert.equal(job.lastCrash.failure, 'job-0 exited with status 0, but a service must keep running');
});

test('a service that is down gets the next room before a queue of batch work', (t) => {
  const { job, submit, offer, report, live } = upAndRunning(t, {}, ['r1']);
  submit({ id: 'queue', instances: 100 });
  offer();
  report(live()[0], 'GONE');
  offer();
  assert.equal(job.live.size, 1);
});

test('with no health check, an old task goes only once the new one has run for a few seconds', (t) => {
  const { change, offer, run, live, tick, reconciler } = upAndRunning(t, { healthCheck: undefined });
  change({ mem: 64 });
  offer();
  run(live()[1]);
  tick(TRIAL_MS - 1);
  assert.deepEqual(versions(live()), ['job-0@1', 'job-0@2']);
  reconciler.unanswered.add(live()[1]);
  tick(60_000);
  assert.deepEqual(versions(live()), ['job-0@1', 'job-0@2'], 'the clock alone proves nothing after an absence');
  reconciler.unanswered.clear();
  tick(0);
  assert.deepEqual(versions(live()), ['job-0@1 dying', 'job-0@2']);
});

test("an old task goes only once the new one's sidecars pass their checks too", (t) => {
  const sidecars = [{ name: 'proxy', cmd: 'true', ...CHECKED }];
  const { change, offer, run, report, live, tick } = upAndRunning(t, { sidecars }, ['r1'], 'cpus:8;mem:4096;disk:999');
  change({ mem: 64 });
  offer();
  const [main, proxy] = live().filter(({ revision }) => revision === 2);
  run(main);
  report(proxy, 'RUNNING');
  tick(60_000);
  assert.deepEqual(
    live().filter(({ kill }) => kill),
    [],
  );
  run(proxy);
  tick();
  assert.deepEqual(versions(live().filter(({ kill }) => kill)), ['job-0@1 dying']);
});

test("the bounds are Marathon's", () => {
  const bounds = (length, minimumHealthCapacity, maximumOverCapacity) => {
    const spec = { restart: 'always', upgradeStrategy: { minimumHealthCapacity, maximumOverCapacity } };
    return Object.values(boundsOf({ spec, instances: { length }, rollout: { from: 1 } })).join();
  };
  assert.deepEqual(
    [bounds(4), bounds(3, 0.5, 0), bounds(4, 1, 0), bounds(10, 0, 0.25), bounds(100, 0.07, 0.29)],
    ['4,8', '2,3', '4,5', '0,12', '7,129'],
  );
});

test('after a rollout has stopped, an instance that lost its old task starts from the old version', (t) => {
  const upgradeStrategy = { minimumHealthCapacity: 0.5, maximumOverCapacity: 0 };
  const {
    change,
    live,
    tick,
    report,
    offer,
    rounds,
    job,
    holds: held,
  } = upAndRunning(t, { instances: 2, upgradeStrategy });
  change({ cmd: 'false' });
  tick();
  assert.deepEqual(versions(live()), ['job-0@1 dying', 'job-1@1']);
  report(live()[0], 'KILLED');
  offer();
  assert.deepEqual(versions(live()), ['job-1@1', 'job-0@2']);
  assert.match(held()[1].message, /maximumOverCapacity 0 allows 2 tasks at once/);
  report(live()[1], 'FAILED');
  rounds(3);
  assert.deepEqual([versions(live()), job.up], [['job-1@1', 'job-0@1'], 2]);
  assert.match(held()[0].message, /^The rollout has stopped.*job-0 failed/);
});

test('a service that has never worked has no old version to go back to', (t) => {
  const { submit, rounds, offer, report, live, tick } = simulation(t);
  submit({ ...SERVICE, cpus: 100 });
  rounds(3);
  const job = submit(SERVICE);
  offer();
  report(live()[0], 'FAILED');
  tick();
  rounds(3);
  assert.deepEqual([versions(live()), job.up, job.rollout], [['job-0@2'], 1, undefined]);
});

test('a running job that becomes a service rolls, and one with an ended instance starts over', (t) => {
  const { submit, rounds, report, live } = simulation(t);
  const job = submit({ instances: 2 });
  rounds(2);
  assert.equal(submit({ instances: 2, ...SERVICE }), job);
  rounds(3, () => assert.equal(job.up, 2));
  assert.deepEqual([versions(live()), job.rollout], [['job-0@2', 'job-1@2'], undefined]);

  const other = submit({ id: 'other', instances: 2 });
  rounds(2);
  report([...other.live][0], 'FINISHED');
  assert.notEqual(submit({ id: 'other', instances: 2, ...SERVICE }), other);
});

test('a rollout outlasts as many failures as `retries` allows, and the loss of an agent', (t) => {
  const { change, live, report, offer, tick, job } = upAndRunning(t, { retries: 1 });
  change({ mem: 64 });
  const stopsAfter = (...end) => {
    tick(10_000);
    offer();
    report(live()[1], ...end);
    return job.rollout.stoppedBy !== undefined;
  };
  assert.deepEqual([stopsAfter('GONE_BY_OPERATOR'), stopsAfter('FAILED'), stopsAfter('FAILED')], [false, false, true]);
});

for (const [what, spec, resources] of [
  ['a fixed port', { ports: [{ port: 80 }] }],
  ['a full agent', { cpus: 5 }],
  ['a constraint', { constraints: ['rack:UNIQUE'] }],
  ['a volume', { volumes: [{ id: 'data', containerPath: 'data' }] }, { persistence: { id: 'data' } }],
]) {
  test(`with ${what} in the way, the old task goes first only if the minimum allows`, (t) => {
    const world = simulation(t, ['r1']);
    const volume = { name: 'disk', type: 'SCALAR', scalar: { value: 10 }, disk: resources };
    if (resources) world.agents.get('S-a1').resources.push(volume);
    const submit = (more) => {
      world.submit({ ...SERVICE, ...spec, ...more });
      world.rounds(6);
      return versions(world.live());
    };
    submit({});
    assert.deepEqual(submit({ mem: 64 }), ['job-0@1']);
    assert.match(world.holds()[0].message, /cannot start beside the old ones, and minimumHealthCapacity 1/);
    assert.deepEqual(submit({ mem: 64, upgradeStrategy: { minimumHealthCapacity: 0 } }), ['job-0@2']);
  });
}

test('no old task goes for a new one that would fit nowhere anyway', (t) => {
  const { change, rounds, live } = upAndRunning(t, { upgradeStrategy: { minimumHealthCapacity: 0 } });
  change({ cpus: 100 });
  rounds(30);
  assert.deepEqual(versions(live()), ['job-0@1']);
});

test('a rollout that adds a constraint ends with it met', (t) => {
  const { change, rounds, hosts } = upAndRunning(t, { instances: 3 });
  assert.deepEqual(hosts(), ['a1', 'a1', 'a1']);
  change({ constraints: ['rack:UNIQUE'], upgradeStrategy: { minimumHealthCapacity: 0.5 } });
  rounds(15);
  assert.deepEqual(hosts(), ['a1', 'a2', 'a3']);
});

test('a rollout waits for a job that it runs after, and the old version is kept up meanwhile', (t) => {
  const { submit, change, rounds, live, report, holds: held } = upAndRunning(t, {});
  submit({ id: 'migrate' });
  change({ mem: 64, after: ['migrate'] });
  report(live()[0], 'FAILED');
  rounds(3);
  assert.deepEqual([versions(live()), kinds(held())], [['migrate-0@1', 'job-0@1'], ['dependency']]);
  report(live()[0], 'FINISHED');
  rounds(4);
  assert.deepEqual(versions(live()), ['job-0@2']);
});

test('a failure is found through a chain of jobs, and a job that is waited for is not forgotten', (t) => {
  const { submit, rounds, live, report, state, store } = simulation(t);
  submit({ id: 'first' });
  submit({ id: 'second', after: ['first'] });
  const last = submit({ id: 'third', after: ['second'] });
  rounds();
  assert.equal(brokenDependency(last, state.jobsByName), undefined);
  report(live()[0], 'FAILED');
  for (let number = 0; number < 205; number++) store.record({ kind: 'cancel', job: submit({ id: `j${number}` }).key });
  assert.deepEqual(brokenDependency(last, state.jobsByName), { name: 'first', state: 'failed' });
});

test('a cycle is found also through jobs that are there already, and a long chain is none', () => {
  const known = new Map([['b', { spec: { id: 'b', after: ['a'] } }]]);
  assert.throws(() => checkDependencies([{ id: 'a', after: ['b'] }], known), /a after b after a/);
  const chain = Array.from({ length: 20_000 }, (_, at) => ({ id: `j${at}`, after: at < 19_999 ? [`j${at + 1}`] : [] }));
  assert.doesNotThrow(() => checkDependencies(chain, new Map()));
});

test('a retry waits a moment for an agent that has not failed it, and then takes what there is', (t) => {
  const { submit, offer, live, report, tick, hosts } = simulation(t);
  submit({ retries: 5 });
  const retryOn = (...offers) => {
    report(live()[0], 'FAILED');
    tick(60_000);
    return offers.map((hostnames) => {
      offer(...hostnames);
      tick(4000);
      return hosts().join();
    });
  };
  offer('a1');
  assert.deepEqual(retryOn(['a1'], ['a1', 'a2']), ['', 'a2']);
  assert.deepEqual(retryOn(['a1'], ['a1']), ['', 'a1']);
  assert.deepEqual(retryOn(['a3']), ['a3']);
  assert.deepEqual(retryOn(['a1']), ['a1'], 'with no other choice, it does not wait');
});

test('an agent that fails many tasks in a row gets none for a while, unless the job runs nowhere else', (t) => {
  const world = simulation(t, ['r1', 'r2'], `cpus:${STREAK};mem:4096`);
  const { submit, offer, live, report, tick, hosts } = world;
  const failOn = (host) => live().forEach((task) => task.hostname === host && report(task, 'FAILED'));
  submit({ instances: 100 });
  offer();
  failOn('a1');
  offer();
  tick(60_000);
  offer();
  assert.deepEqual(new Set(hosts()), new Set(['a2']));
  const message = `a1 failed ${STREAK} or more of its tasks in a row, and is avoided for 1m more.`;
  assert.deepEqual(world.holds(), [{ kind: 'avoided', message, agents: 1 }]);
  tick(AVOID_MS);
  offer();
  assert.deepEqual(new Set(hosts()), new Set(['a1', 'a2']));

  failOn('a1');
  failOn('a2');
  offer();
  assert.equal(live().length, 2 * STREAK, 'a job that fails everywhere still comes to its end');
});

test('a task that its executor lets run past the time limit is killed, and that uses a retry', (t) => {
  const { submit, offer, run, live, report, tick } = simulation(t);
  const job = submit({ timeoutSeconds: 10, retries: 1 });
  offer();
  const [task] = live();
  tick(60_000);
  run(task);
  tick(14_000);
  assert.equal(task.kill, undefined, 'the time counts from its start');
  tick();
  report(task, 'KILLED');
  assert.deepEqual([task.cause, job.counts.queued, job.instances[0].failures], ['timeout', 1, 1]);
});

test('a port that was just given back is taken last, and then the one that has rested longest', (t) => {
  const { submit, offer, live, report, tick } = simulation(t, ['r1']);
  submit({ instances: 9, maxParallel: 1, ports: [{}] });
  const next = (ms = 1000) => {
    tick(ms);
    offer();
    const [task] = live();
    report(task, 'FINISHED');
    return portOf(task);
  };
  assert.deepEqual([next(), next(), next(), next(), next(), next(), next(60_000)], [80, 81, 82, 83, 80, 81, 80]);
});

test('a fixed port or a GPU is taken on an agent where it has rested', (t) => {
  const { submit, offer, live, report } = simulation(t, ['r1', 'r2'], 'cpus:8;mem:4096;gpus:1;ports:[80-80]');
  for (const wants of [{ ports: [{ port: 80 }] }, { gpus: 1 }]) {
    submit({ instances: 2, maxParallel: 1, ...wants });
    const hosts = [0, 1].map(() => {
      offer();
      const [task] = live();
      report(task, 'FINISHED');
      return task.hostname;
    });
    assert.deepEqual(hosts, ['a1', 'a2']);
  }
});

test('scaling down moves what it leaves uneven, and the old task goes only once the new one runs', (t) => {
  const { submit, offer, rounds, scale, hosts, tick } = simulation(t, ['r1', 'r2']);
  submit({ instances: 2, constraints: ['rack:GROUP_BY'] });
  offer('a1');
  tick(5000);
  offer('a1');
  scale(4);
  rounds();
  assert.deepEqual(hosts(), ['a1', 'a1', 'a2', 'a2']);
  scale(2);
  offer();
  assert.deepEqual(hosts(), ['a1', 'a1', 'a2', 'a2', 'a2']);
  rounds(2);
  assert.deepEqual(hosts(), ['a1', 'a2']);
});

test('delays are counted as a plain list would count them', () => {
  holds(
    fc.property(fc.array(fc.tuple(fc.nat(5), fc.nat(20), fc.boolean())), (steps) => {
      const delays = new Delays();
      const times = [];
      let now = 0;
      for (const [passed, ms, removes] of steps) {
        now += passed;
        if (removes && times.length > 0) delays.remove(times.splice(ms % times.length, 1)[0], now);
        else delays.add(times[times.push(now + ms) - 1], now);
        times.sort((a, b) => a - b);
        const ahead = times.filter((time) => time > now);
        assert.deepEqual(delays.after(now), { count: ahead.length, next: ahead[0] });
      }
    }),
  );
});
