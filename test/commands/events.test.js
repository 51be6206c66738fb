import assert from 'node:assert/strict';
import { test } from 'node:test';
import { clock } from '../../src/util/time.js';
import { startWorld } from '../daemon/world.js';
import { followPage } from '../docs/follow-page.js';
import { askMaster, frameworkInfo, Scheduler } from '../local/wire.js';
import { openUi } from '../support/ui.js';
import { waitFor } from '../support/wait.js';

const story = (events) =>
  events.map(({ rebuilt, name, state, type }) => [rebuilt && 'rebuilt', name ?? type, state].filter(Boolean).join(' '));

const onA1 = ({ hostname, resources }) => hostname === 'a1' && resources.some(({ name }) => name === 'disk');

async function withSpark(t, options) {
  const world = await startWorld(t, options);
  const spark = await Scheduler.subscribe(world.cluster, frameworkInfo({ name: 'spark' }));
  t.after(() => spark.stream.close());
  const run = async (name, command, state, where = onA1) => {
    await spark.launch([[name, command]], where);
    await spark.update(name, state);
  };
  return { ...world, spark, run };
}

test('-A with a time begins with what the master still knows, in order and once', async (t) => {
  const { cli, cluster, spark, run } = await withSpark(t);
  await run('broken', 'exit 3', 'TASK_FAILED');
  await run('long', 'sleep 600', 'TASK_RUNNING');
  await run('cut-off', 'sleep 600', 'TASK_RUNNING', ({ hostname }) => hostname === 'a2');
  await cluster.lose('a2');
  const follower = cli.spawn('--read-only --json events -A --since 1h --follow');
  await follower.prints(/TASK_UNREACHABLE/);
  await spark.call('KILL', { task_id: { value: 'long' } });
  await follower.prints(/TASK_KILLED.*\n/);

  const { stdout, stderr } = await cli.succeeds('--read-only --json events -A --since 1h');
  assert.equal(stdout, follower.stdout);
  assert.match(stderr, /watched the cluster since [\d: -]+\.\nEarlier events are rebuilt .* back to [\d: -]+\.\n$/);
  const { time: first } = JSON.parse(stdout.split('\n')[0]);
  assert.ok(stderr.includes(`${clock(first)}.\n`), `${stderr} does not name the time of the first event, ${first}.`);
  const events = stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  const lived = (name, ...ends) => ['STARTING', 'RUNNING', ...ends].map((state) => `rebuilt ${name} TASK_${state}`);
  assert.deepEqual(story(events), [
    ...lived('broken', 'FAILED'),
    ...lived('long'),
    ...lived('cut-off'),
    'rebuilt agent_lost unreachable',
    'rebuilt cut-off TASK_UNREACHABLE',
    'long TASK_KILLED',
  ]);
  assert.deepEqual(
    events.filter((event) => 'seq' in event),
    events.slice(-1),
  );
  assert.deepEqual(
    [events[1].exit_code, events[1].ended, events[2].exit_code, events[2].hostname],
    [null, false, 3, 'a1'],
  );

  const from = (flags) => cli.jsonLines('--read-only events -A', flags).then(story);
  assert.deepEqual(await from(`--since ${events.at(-1).time}`), ['long TASK_KILLED']);
  assert.deepEqual(await from(['--since', '1h', '--filter', 'framework:spark rack:r1 ended:true']), [
    'rebuilt broken TASK_FAILED',
    'long TASK_KILLED',
  ]);
  assert.deepEqual(await from('--since now'), []);
  assert.deepEqual(await from([]), ['long TASK_KILLED']);
  assert.match(await cli.ok('events -A --since 1h --filter state:failed'), /^rebuilt\t\S+\ttask_update\tbroken failed/);
  assert.equal(await cli.ok('-q events -A --since 1h'), String(events.at(-1).seq));
  assert.deepEqual((await askMaster(cluster, 'GET_FRAMEWORKS')).get_frameworks.frameworks.length, 1);

  await cluster.restore('a2');
  await follower.prints(/agent_back/);
  assert.deepEqual(await from('--since 1h --filter name:cut-off'), [...lived('cut-off'), 'cut-off TASK_RUNNING']);
});

test("our own events take a time and a filter, and name their job among the cluster's", async (t) => {
  const { cli } = await startWorld(t);
  assert.match((await cli.succeeds('events --since 1h')).stderr, /no events yet/);
  await cli.succeeds('submit', [cli.file('web.json', { id: 'web', cmd: 'sleep 600' })]);
  await cli.succeeds('wait web-0 --state running');
  const running = (flags) => cli.jsonLines('events --filter', ['job:web state:running'], flags);
  const [own] = await running('--since 1h');
  assert.deepEqual(await running(`--since ${own.time}`), [own]);
  assert.deepEqual(await running(`--since ${new Date(Date.parse(own.time) + 1).toISOString()}`), []);
  assert.deepEqual(await running(`--since ${own.seq}`), []);
  assert.match(
    (await cli.succeeds('events --since 1h')).stderr,
    /begin at [\d: -]+\. Our framework has no earlier ones/,
  );
  await waitFor("the cluster's event", async () => story(await running('-A')).join() === 'web-0 TASK_RUNNING');
  await cli.succeeds('stop');
  assert.deepEqual(story(await running('--read-only -A --since 1h')), ['rebuilt web-0 TASK_RUNNING']);

  await cli.fails(2, /--since: .*no seq, duration or time/, 'events --since yesterday');
  await cli.fails(2, /state cannot be/, 'events --since 1h --filter state:faild');
});

test('a script that polls -A by seq is told of whatever it may have missed', async (t) => {
  const { cli, run } = await withSpark(t);
  let seq = 0;
  const poll = async () => {
    const events = await cli.jsonLines(`--read-only events -A --filter state:finished --since ${seq}`);
    seq = events.at(-1)?.seq ?? seq;
    return events.map(({ missed, name }) => (missed ? 'missed' : name));
  };
  assert.deepEqual(await poll(), ['missed']);
  await run('first', 'true', 'TASK_FINISHED');
  assert.deepEqual([await poll(), await poll()], [['first'], []]);

  await cli.succeeds('stop');
  await run('unseen', 'true', 'TASK_FINISHED');
  assert.deepEqual([await poll(), await poll()], [['missed'], []]);

  // As from a daemon whose clock was ahead.
  seq += 1e12;
  assert.deepEqual([await poll(), await poll()], [['missed'], []]);
});

test('a follower of -A that has printed nothing yet is told of a new daemon', async (t) => {
  const { cli } = await startWorld(t);
  const follower = cli.spawn('--debug events -A --follow --type agent_lost');
  await waitFor('its request', () => / events\b/.test(follower.stderr));
  process.kill((await cli.json('status')).pid, 'SIGKILL');
  await follower.prints(/went by before they could be read/);
});

test("a break in the master's stream is marked, whatever the filter", async (t) => {
  const { cli, cluster } = await startWorld(t);
  const [{ seq }] = await cli.jsonLines('events -A --since 0');
  await cluster.failover({ ms: 0 });
  const events = await cli.jsonLines(`events -A --since ${seq} --type task_update`);
  assert.deepEqual(
    events.map(({ type, missed }) => [type, missed]),
    [['error', true]],
  );
});

test('where the cluster can only be polled, what changed between two looks is an event', async (t) => {
  const { cli, run } = await withSpark(t, { operatorApi: false });
  await run('before', 'true', 'TASK_FINISHED');
  assert.match((await cli.succeeds('events -A')).stderr, /Warning: The operator API is closed/);
  await run('between', 'exit 1', 'TASK_FAILED');
  assert.deepEqual(story(await cli.jsonLines('events -A')), ['between TASK_FAILED']);
  assert.deepEqual(story(await cli.jsonLines('events -A --since 1h --filter name:between')), [
    'rebuilt between TASK_STARTING',
    'rebuilt between TASK_RUNNING',
    'between TASK_FAILED',
  ]);
});

test('a poll learns of the loss of an agent that had no tasks', async (t) => {
  const { cli, cluster } = await startWorld(t);
  const [{ seq }] = await cli.jsonLines('events -A --since 0');
  await cluster.lose('a3');
  const [lost] = await cli.jsonLines(`events -A --since ${seq}`);
  assert.deepEqual([lost.type, lost.hostname], ['agent_lost', 'a3']);
});

test('the example of docs/events.md prints what it shows', (t) => followPage(t, 'docs/events.md'));

test("the UI's events of every framework begin with the rebuilt ones", async (t) => {
  const { cli, run } = await withSpark(t);
  await run('broken', 'exit 3', 'TASK_FAILED');
  const ui = await openUi(t, cli, { args: ['--read-only'] });
  await waitFor('the rebuilt failure', () => /broken failed on a1[^]*broken running/.test(ui.text));
});
