// One seeded fault run: jobs run while everything that can fail does, and at the end nothing may be lost, doubled or leaked.
// The seed fixes the jobs and the faults. How they interleave with the processes is up to the machine.
import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { OperatorClient } from '../../src/client/operator-client.js';
import { startLocalCluster } from '../../src/local/cluster.js';
import { shellQuote } from '../../src/util/text.js';
import { scratchCli } from '../support/cli.js';
import { Gateway } from '../support/gateway.js';
import { FaultyProxy } from '../support/proxy.js';
import { isAlive, waitFor } from '../support/wait.js';
import { FAULTS } from './faults.js';

const SLOW_DISK = join(import.meta.dirname, 'slow-disk.cjs');
const SERVICES = 3;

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

/** Each task signs a ledger, which is the one account of what ran that does not go through the product. */
function jobsFor({ random, ledger }) {
  const sign = `echo "$MESOS_TS_JOB-$MESOS_TS_INDEX $HOST $$" >> ${shellQuote(ledger)}`;
  const common = { cpus: 1, mem: 32, replaceAfterSeconds: 1, killGraceSeconds: 1 };
  return [
    { ...common, id: 'service', instances: SERVICES, cpus: 0.1, cmd: `${sign}; exec sleep 600` },
    { ...common, id: 'quick', instances: 20 + random.below(20), cmd: `${sign}; sleep 0.${1 + random.below(4)}` },
    { ...common, id: 'spread', instances: 6, constraints: [['rack', 'GROUP_BY']], cmd: `${sign}; sleep 1` },
  ];
}

const readLedger = ({ ledger }) =>
  readFileSync(ledger, 'utf8')
    .trim()
    .split('\n')
    .map((line) => line.split(' '));

/** Waits until the assertions of `check` hold, and otherwise fails with the last of them. */
async function eventually(check) {
  await waitFor('the cluster to settle', async () => (await check()) ?? true, { interval: 250 }).catch((error) => {
    throw error.cause ?? error;
  });
}

async function checkViews({ cli, operator }) {
  const jobs = await cli.json('jobs');
  const states = Object.fromEntries(jobs.map(({ name, state, failure }) => [name, failure ?? state]));
  assert.deepEqual(states, { service: 'running', quick: 'finished', spread: 'finished' });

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
    Array(SERVICES).fill('TASK_RUNNING'),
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

function checkLedger(world, jobs) {
  const runs = readLedger(world);
  for (const name of jobs.flatMap(({ id, instances }) =>
    Array.from({ length: instances }, (_, index) => `${id}-${index}`),
  )) {
    const hosts = runs.filter(([instance]) => instance === name).map(([, host]) => host);
    assert.ok(hosts.length > 0, `${name} never ran`);
    assert.ok(
      hosts.filter((host) => !world.lost.has(host)).length <= 1,
      `${name} ran on ${hosts.join(' and ')}, none of them lost`,
    );
  }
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
  await cli.succeeds('cancel service');
  const { pid } = await cli.json('status');
  await cli.succeeds('stop');
  await eventually(async () => {
    assert.deepEqual(
      [pid, ...readLedger(world).map(([, , task]) => Number(task))].filter(isAlive),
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

async function play(world) {
  const { cli, random, proxy, outages, story } = world;
  const jobs = jobsFor(world);
  await cli.succeeds('submit', [cli.file('jobs.json', jobs)]);
  world.daemon = (await cli.json('status')).pid;
  world.follower = cli.spawn('events --follow --json');

  for (let left = 8 + random.below(5); left > 0; left--) {
    const name = random.pick([...Object.keys(FAULTS), 'kill the daemon', 'kill the daemon']);
    story.push(name);
    await FAULTS[name](world);
    await sleep(random.below(400));
  }
  while (outages.size > 0) await Promise.all(outages.values());
  Object.assign(proxy, { onRequest: () => true, pieceSize: () => Infinity });

  await eventually(() => checkViews(world));
  checkLedger(world, jobs);
  await checkEvents(world);
  await checkNothingLeaks(world);
}

/** Resolves with the faults that were played. A failure names its seed. */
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
