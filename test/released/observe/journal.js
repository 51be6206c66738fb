// What a daemon makes of a restored journal: what it tells, and what it goes on to do.
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { appendFileSync, readFileSync, statSync } from 'node:fs';
import { anonymous } from '../support/home.js';

const STORED_STATUS = 'framework framework_id roles seq paused tasks queued failover_timeout_seconds'.split(' ');
/** The columns before the last, which is a sentence. */
const cellsOf = (text) => text.split('\n').map((line) => ({ ...line.split('\t').slice(0, -1) }));

/** Everything that the commands tell of the journal. They change nothing. */
export async function answersOf(home) {
  const { cli } = home;
  const json = (line) => cli.json('--read-only', line);
  const tasks = await json('tasks --all');
  const jobs = await json('jobs');
  const [status, events, ...inspected] = await Promise.all([
    json('status --since 0'),
    cli.jsonLines('--read-only events'),
    ...tasks.map(({ id }) => json(`inspect ${id} --kind task`)),
    ...jobs.map(({ name }) => json(`inspect ${name} --kind job`)),
  ]);
  const piped = (line) => cli.ok('--read-only', line).then(cellsOf);
  const answers = {
    status: [
      Object.fromEntries(STORED_STATUS.map((field) => [field, status[field]])),
      { launched: status.launched.map(({ id }) => id), completed: status.completed.map(({ id }) => id) },
    ],
    tasks,
    jobs,
    events,
    inspected,
    pipedTasks: await piped('tasks --all'),
    pipedJobs: await piped('jobs'),
    pipedEvents: (await piped('events')).slice(0, 3),
  };
  return JSON.parse(anonymous(JSON.stringify(answers), home));
}

/** Makes the daemon compact the journal, by swelling it with entries that change nothing and then writing another. */
export async function compact({ cli, places }) {
  const journal = places['journal.jsonl'];
  const paused = readFileSync(journal, 'utf8')
    .match(/^.*"kind":"paused".*\n/gm)
    .at(-1);
  appendFileSync(journal, paused.repeat(50_000));
  const swollen = statSync(journal).size;
  await cli.ok('cancel dropped');
  await cli.ok('stop');
  assert.ok(statSync(journal).size < swollen / 10, 'the journal was compacted');
}

const scalar = (name, value) => ({ name, type: 'SCALAR', scalar: { value } });

function offerOf(hostname, agent, framework) {
  const allocation_info = { role: '*' };
  const ports = { name: 'ports', type: 'RANGES', ranges: { range: [{ begin: 31000, end: 31000 }] } };
  return {
    id: { value: `offer-${hostname}` },
    framework_id: framework,
    agent_id: { value: agent },
    hostname,
    allocation_info,
    resources: [scalar('cpus', 4), scalar('mem', 4096), ports].map((each) => ({ ...each, allocation_info })),
  };
}

/** Lets the daemon subscribe, and gives it cause to use what the journal holds but no list shows. */
export async function conductOf({ cli, master }) {
  const live = await cli.json('--read-only tasks');
  const taskNamed = (wanted) => live.find(({ name }) => name === wanted);
  function report(name, state) {
    const { id, agent_id } = taskNamed(name);
    const uuid = Buffer.from(randomUUID().replaceAll('-', ''), 'hex').toString('base64');
    const status = { task_id: { value: id }, agent_id: { value: agent_id }, state, uuid, source: 'SOURCE_EXECUTOR' };
    master.send({ type: 'UPDATE', update: { status } });
  }
  const jobAfter = async (name, hasChanged) => {
    const { state, queued, running, failed } = await cli.row('jobs', (job) => job.name === name && hasChanged(job));
    return { name, state, queued, running, failed };
  };

  master.takesSchedulers = true;
  const resubmitted = await cli.json('submit jobs.yaml');
  const { id, name, user, roles, checkpoint, failover_timeout } = (await master.called('SUBSCRIBE')).framework_info;
  // Each report also answers the daemon's reconciliation, for which the lists would wait.
  for (const task of live) report(task.name, 'TASK_RUNNING');
  const killed = [await master.called('KILL')];
  // This task was given up while it was away, and now takes its instance back.
  const returned = await jobAfter('mobile', (job) => job.queued === 0);

  report('flaky-0', 'TASK_FAILED');
  const lastRetry = await jobAfter('flaky', (job) => job.running === 0);
  report('pair-0', 'TASK_FINISHED');
  report('pair-0-helper', 'TASK_FINISHED');
  const group = await jobAfter('pair', (job) => job.ended);

  // The queued instance must avoid a1, which has one of its job.
  await cli.ok('revive');
  const offers = [offerOf('a1', taskNamed('echo-0').agent_id, id), offerOf('a4', 'agent-4', id)];
  master.send({ type: 'OFFERS', offers: { offers } });
  const [launched] = (await master.called('ACCEPT')).operations[0].launch.task_infos;
  const { environment, shell, value, arguments: args } = launched.command;
  const command = { shell, value, args };
  const variables = environment.variables.filter((each) => each.name !== 'MESOS_TS_TASK_ID');

  return {
    resubmitted: resubmitted.map(({ name, state, submitted_at }) => ({ name, state, submitted_at })),
    subscribed: [{ id, name, user, roles, checkpoint, failover_timeout }],
    killed,
    jobs: [returned, lastRetry, group],
    launched: [
      { name: launched.name, agent_id: launched.agent_id, kill_policy: launched.kill_policy, command },
      Object.fromEntries(variables.map((each) => [each.name, each.value])),
    ],
  };
}
