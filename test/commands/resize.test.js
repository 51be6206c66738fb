// The calls that Clusterd adds, and the command that is built on one of them.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { AgentClient, OperatorClient } from '../../src/index.js';
import { localOnly, useCli } from '../support/cli.js';
import { testCluster } from '../support/cluster.js';
import { fakeCluster, UNKNOWN_CALL } from '../support/fake-agent.js';
import { readRecording } from '../support/recordings.js';
import { waitFor } from '../support/wait.js';

const cli = useCli();
const MB = 2 ** 20;
const recording = readRecording('clusterd/added-calls');

/** The calls that follow a note, each with its reply. */
function recorded(note) {
  const rest = recording.slice(recording.findIndex(({ message }) => message === note) + 1);
  const end = rest.findIndex(({ kind }) => kind === 'note');
  const lines = end < 0 ? rest : rest.slice(0, end);
  return lines.flatMap(({ kind, who, message }, index) =>
    kind === 'call' ? [{ who, call: message, reply: lines[index + 1] }] : [],
  );
}

/** A Clusterd agent that answers as the recorded one did. With `deaf`, it takes a new limit and reports the old. */
function recordedAgent(note, { deaf = false } = {}) {
  const [before, update, after] = recorded(note).map(({ reply }) => reply);
  let listing = before;
  const answer = (call) => {
    if (call.type === 'GET_CONTAINERS') return listing;
    if (call.type === 'GET_FLAGS') return { message: { type: 'GET_FLAGS', get_flags: { flags: [] } } };
    if (!call.update_container_memory_limit) return recorded('refusals')[0].reply;
    if (!deaf) listing = after;
    return update;
  };
  return { answer, container: before.message.get_containers.containers[0].container_id.value };
}

const limitsSent = (calls) => calls.flatMap((call) => call.update_container_memory_limit?.memory_limit.value ?? []);
const running = (name) => cli.row('tasks -A', (task) => task.name === name && task.state === 'TASK_RUNNING');

test("resize asks, and changes the limit of another framework's task", localOnly, async () => {
  await cli.as('other').ok(['run', '--detach', '--name', 'web', '--host', 'a1', '-c', 'echo hello; sleep 600']);
  const { id } = await running('web');
  assert.match(
    await cli.ok('--read-only resize web --mem 1G --dry-run'),
    /overcommit[^]*does not last[^]*other: 1 task \(web\)/,
  );
  await cli.fails(2, /from 96 MB to 1 GB\?.*--yes/, 'resize web --mem 1G');
  await cli.fails(1, /read-only/, '--read-only resize web --mem 1G --yes');
  for (const size of ['31', '2000T']) await cli.fails(2, /from 32 MB to/, 'resize web --yes --mem', size);

  const done = await cli.json('resize web --mem 200.5 --yes');
  assert.deepEqual(
    [done.previous_mem_limit_bytes, done.mem_limit_bytes, done.tasks.map((task) => task.id)],
    [96 * MB, 201 * MB, [id]],
  );
  const [container] = (await cli.json('call agent --agent a1 GET_CONTAINERS')).get_containers.containers;
  assert.equal(container.resource_statistics.mem_limit_bytes, 201 * MB);

  const read_log = { source: 'CONTAINER', container_id: container.container_id, stdout_offset: 1, length: 3 };
  const log = await cli.json('--read-only call agent --agent a1', JSON.stringify({ type: 'READ_LOG', read_log }));
  assert.deepEqual(log.read_log.stdout, { size: 6, data: btoa('ell') });
  assert.match(atob((await cli.json('call operator {"type":"READ_LOG","read_log":{}}')).read_log.data), /Elected/);

  await cli.as('other').ok('kill web');
  await cli.row('tasks -A --all', (task) => task.id === id && task.ended);
  await cli.fails(1, /no running container/, 'resize web --mem 1G --yes');
});

test('resize goes to the task that it asked about, though another framework uses the same id', localOnly, async () => {
  const twins = [1, 2].map(() => cli.spawn('execute --name=twin', ['--command=sleep 600']));
  const [one, other] = await waitFor('both twins', async () => {
    const tasks = await cli.json('tasks -A --filter', ['name:twin state:running']);
    return tasks.length === 2 && tasks;
  });
  await cli.ok('resize --mem 300 --yes', [`${one.framework_id}/twin`]);
  const asked = async (task) => (await cli.json('resize --mem 1G --dry-run', [`${task.framework_id}/twin`])).question;
  assert.match(await asked(one), /from 300 MB/);
  assert.doesNotMatch(await asked(other), /from 300 MB/);
  await Promise.all(twins.map((twin) => twin.stop('SIGINT')));
});

test('resize names every task that shares the container, and refuses a task of a group', localOnly, async () => {
  const command = `${process.execPath} ${import.meta.dirname}/../local/echo-executor.js`;
  const jobs = [
    { id: 'shared', instances: 2, executor: { id: 'one', command }, constraints: [['hostname', 'IS', 'a2']] },
    { id: 'group', cmd: 'sleep 600', sidecars: [{ name: 'side', cmd: 'sleep 600' }] },
  ];
  await cli.ok('submit', [cli.file('jobs.json', jobs)]);
  for (const name of ['shared-0', 'shared-1', 'group-0']) await running(name);
  const { tasks } = await cli.json('resize shared-1 --mem 1G --dry-run');
  assert.deepEqual(
    tasks.map(({ name }) => name),
    ['shared-1', 'shared-0'],
  );
  await cli.fails(1, /cannot resize group-0.*group/, 'resize group-0 --mem 1G --yes');
});

test('on Apache Mesos, resize and call say that they need Clusterd', async (t) => {
  const { status, text } = recorded('a type that it does not know')[0].reply;
  assert.deepEqual({ status, text }, UNKNOWN_CALL);
  const { cli, agentCalls } = await fakeCluster(t);
  for (const flag of ['--yes', '--dry-run'])
    await cli.fails(1, /cannot resize.*needs Clusterd/, 'resize web --mem 1G', flag);
  assert.deepEqual(limitsSent(agentCalls), []);
  await cli.fails(1, /master does not know READ_LOG.*Clusterd/, 'call operator READ_LOG');
  await cli.fails(1, /a1 does not know READ_LOG.*Clusterd/, 'call agent --agent a1 READ_LOG');
});

test('with cgroups v1, a limit is raised but not lowered', async (t) => {
  const { cli, agentCalls } = await fakeCluster(t, recordedAgent('cgroups v1'));
  assert.match((await cli.succeeds('resize web --mem 256 --yes')).stderr, /is now 256 MB. It was 96 MB/);
  await cli.fails(1, /cgroups v1.*stays at 256 MB/, 'resize web --mem 128 --yes');
  assert.deepEqual(limitsSent(agentCalls), [256]);
});

test('an agent that would only report the limit is not sent one, and doctor sees that it has exec off', async (t) => {
  const { cli, agentCalls } = await fakeCluster(t, recordedAgent('posix/mem'));
  await cli.fails(1, /enforces no memory limit/, 'resize web --mem 256 --yes');
  assert.match(
    await cli.ok('--read-only doctor'),
    /^exec\twarning\tswitched off on a1.*--agent_subsystems=container_exec/m,
  );
  assert.deepEqual(limitsSent(agentCalls), []);
});

test('resize fails if the limit that it reads back is the old one', async (t) => {
  const { cli } = await fakeCluster(t, recordedAgent('cgroups v1', { deaf: true }));
  await cli.fails(1, /reports a limit of 96 MB for web, not 256 MB/, 'resize web --mem 256 --yes');
});

test('the local cluster refuses the calls that Clusterd refused', async (t) => {
  const { connection } = await testCluster({ agents: 1 });
  const operator = new OperatorClient(connection);
  const [{ pid }] = (await operator.call({ type: 'GET_AGENTS' })).get_agents.agents;
  const clients = { operator, agent: new AgentClient(connection, `http://${pid.split('@')[1]}`) };
  t.after(() => Promise.all([operator.close(), clients.agent.close()]));
  for (const { who, call, reply } of recorded('refusals')) {
    const error = await clients[who].call(call).catch((refusal) => refusal);
    assert.equal(error?.status, reply.status, JSON.stringify(call));
    assert.ok(error.message.endsWith(reply.text.split(': ').at(-1)), `${error.message} is not ${reply.text}`);
  }
});
