// One seeded fault run: jobs run while everything that can fail does, and at the end nothing may be lost, doubled or leaked.
// The seed fixes the jobs and the faults. How they interleave with the processes is up to the machine.
import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { OperatorClient } from '../../src/client/operator-client.js';
import { startLocalCluster } from '../../src/local/cluster.js';
import { scratchCli } from '../support/cli.js';
import { Gateway } from '../support/gateway.js';
import { FaultyProxy } from '../support/proxy.js';
import { isAlive, waitFor } from '../support/wait.js';
import { FAULTS } from './faults.js';
import {
  checkAllHealthy,
  checkFinishedStayFinished,
  checkMinimum,
  checkRanAfter,
  checkRanOnce,
  readLedger,
} from './ledger.js';
import { batchJobs, CHANGES, nextVersion, service } from './work.js';

const SLOW_DISK = join(import.meta.dirname, 'slow-disk.cjs');

/** mulberry32. */
function seeded(seed) {
  let state = seed;
  const next = () => {
    state = (state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(state ^ (state >>> 15), state | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  };
  const below = (limit) => Math.floor(next() * limit);
  return { below, chance: (probability) => next() < probability, pick: (items) => items[below(items.length)] };
}

/** Each look starts several commands, and on a busy machine a rollout that faults have held up takes minutes. */
const SETTLING = { interval: 1000, timeout: 240_000 };

/** Waits until the assertions of `check` hold, and otherwise fails with the last of them. */
async function eventually(check) {
  await waitFor('the cluster to settle', async () => (await check()) ?? true, SETTLING).catch((error) => {
    throw error.cause ?? error;
  });
}

async function checkViews({ cli, operator, web, version }, { steady }) {
  const jobs = await cli.json('jobs');
  const states = Object.fromEntries(jobs.map(({ name, state, failure }) => [name, failure ?? state]));
  assert.deepEqual(states, {
    web: 'running',
    steady: 'running',
    quick: 'finished',
    spread: 'finished',
    flaky: 'finished',
    report: 'finished',
  });

  const ours = new Map((await cli.json('tasks --all')).map((task) => [task.id, task]));
  const {
    tasks = [],
    unreachable_tasks = [],
    completed_tasks = [],
  } = (await operator.call({ type: 'GET_TASKS' })).get_tasks;
  const line = (id, state) => `${id} ${state}`;
  const live = [...ours.values()].filter((task) => !task.ended);
  assert.deepEqual(
    live.map((task) => line(task.id, task.state)).sort(),
    [...tasks, ...unreachable_tasks].map((task) => line(task.task_id.value, task.state)).sort(),
    "our live tasks are the master's",
  );
  assert.deepEqual(
    live.map((task) => task.state),
    Array(steady.instances + web.instances).fill('TASK_RUNNING'),
  );
  assert.deepEqual(
    tasks.filter(({ name }) => name.startsWith('web-')).map(({ labels }) => labels.labels[0].value),
    Array(web.instances).fill(String(version)),
    'the service runs its last version',
  );
  for (const { task_id: id, state } of completed_tasks)
    assert.equal(ours.get(id.value)?.state, state, `the end of ${id.value}`);

  const { frameworks } = (await operator.call({ type: 'GET_FRAMEWORKS' })).get_frameworks;
  assert.deepEqual(
    frameworks.map((framework) => framework.offers ?? []),
    [[]],
    'one framework, and no offer is held',
  );
}

function checkLedger(world, { steady, quick, spread, flaky, report }) {
  checkRanOnce(world, [steady, quick, spread, report]);
  checkFinishedStayFinished(world);
  checkRanAfter(world, report, flaky);
  checkMinimum(world, world.web);
}

async function checkEvents({ cli, follower }) {
  const events = await cli.jsonLines('events');
  await waitFor('the follower to catch up', () => follower.stdout.includes(`"seq":${events.at(-1).seq},`));
  const followed = follower.stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  assert.deepEqual(followed.slice(0, events.length), events, 'a follower sees each event once');
  assert.deepEqual(
    events.map((event) => event.seq),
    events.map((_, index) => index + 1),
  );
}

async function checkNothingLeaks(world) {
  const { cli, operator } = world;
  await world.follower.stop();
  await cli.succeeds('cancel steady');
  await cli.succeeds('cancel web');
  const { pid } = await cli.json('status');
  await cli.succeeds('stop');
  await eventually(async () => {
    assert.deepEqual(
      [pid, ...readLedger(world).flatMap((line) => line.pid || [])].filter(isAlive),
      [],
      'no process is left',
    );
    assert.equal((await operator.call({ type: 'GET_FRAMEWORKS' })).get_frameworks.frameworks, undefined);
  });
  const folders = readdirSync(join(cli.home, 'frameworks')).map((name) =>
    join(cli.home, 'frameworks', name, 'daemon.log'),
  );
  assert.deepEqual(
    folders.filter(existsSync).map((log) => readFileSync(log, 'utf8')),
    [],
    'the daemon had no fault of its own',
  );
}

/** A fault may keep the command from getting through, but never make it a usage error. */
async function change(world) {
  const name = world.operatorRandom.pick(Object.keys(CHANGES));
  world.story.push(name);
  const { code, stderr } = await world.cli.run(...CHANGES[name](world), '--timeout 3s');
  assert.ok([0, 1, 4, 124].includes(code), stderr);
}

/** A rollout stands still just after the daemon has subscribed. This lets it move, so the next fault strikes mid-step. */
async function nextStepOfRollout(world) {
  const steps = () =>
    readLedger(world).filter(({ what, instance }) => what !== 'healthy' && instance.startsWith('web-'));
  const before = steps().length;
  await waitFor('a task of the service to start or stop', () => steps().length > before, { timeout: 4000 }).catch(
    () => {},
  );
}

async function play(world) {
  const { cli, random, proxy, outages, story } = world;
  const jobs = batchJobs(world);
  world.web = service(world);
  await cli.succeeds(...nextVersion(world), '--wait');
  checkAllHealthy(world, world.web);
  await cli.succeeds('submit', [cli.file('jobs.json', Object.values(jobs))]);
  await cli.succeeds(...nextVersion(world));
  world.daemon = (await cli.json('status')).pid;
  world.follower = cli.spawn('events --follow --json');

  for (let left = 8 + random.below(5); left > 0; left--) {
    const name = random.pick([...Object.keys(FAULTS), 'kill the daemon', 'kill the daemon']);
    story.push(name);
    await FAULTS[name](world);
    await (random.chance(0.4) ? nextStepOfRollout(world) : sleep(random.below(400)));
    if (world.operatorRandom.chance(0.35)) await change(world);
  }
  while (outages.size > 0) await Promise.all(outages.values());
  Object.assign(proxy, { onRequest: () => true, pieceSize: () => Infinity });

  await eventually(() => cli.succeeds(...CHANGES['submit the last good version'](world)));
  await eventually(async () => {
    await cli.succeeds('retry flaky');
    await checkViews(world, jobs);
  });
  checkLedger(world, jobs);
  await checkEvents(world);
  await checkNothingLeaks(world);
}

/** Resolves with the faults and the changes that were played. A failure names its seed. */
export async function runSeed(seed) {
  const cluster = await startLocalCluster({ auth: false, allocationMs: 100, heartbeatMs: 250, resendMs: 500 });
  const gateway = await Gateway.start(cluster.url);
  const proxy = await FaultyProxy.start(gateway.url);
  const scratch = scratchCli();
  const cli = scratch.with({ MESOS_MASTER: proxy.address, NODE_OPTIONS: `--require ${JSON.stringify(SLOW_DISK)}` });
  const operator = new OperatorClient(cluster.connection);
  const world = {
    cluster,
    gateway,
    proxy,
    cli,
    operator,
    random: seeded(seed),
    operatorRandom: seeded(-seed),
    version: 0,
    ledger: join(cli.home, 'ledger'),
    lost: new Set(),
    outages: new Map(),
    story: [],
  };
  try {
    await play(world);
    return world.story;
  } catch (cause) {
    const events = await cli.run('events --timeout 10s');
    const message = `Seed ${seed} failed after: ${world.story.join(', ')}. Repeat it with: npm run chaos -- --first ${seed} --seeds 1`;
    throw Object.assign(new Error(message, { cause }), { events: events.stdout });
  } finally {
    await Promise.all([...cli.shared.running].map((running) => running.stop('SIGKILL')));
    await cli.run('stop --timeout 20s');
    await Promise.all([operator.close(), proxy.close(), gateway.close(), cluster.close()]);
    await scratch.close();
  }
}
