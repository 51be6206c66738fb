import assert from 'node:assert/strict';
import { test } from 'node:test';
import { parseFlags } from '../../src/commands/execute/flags.js';
import { launchOn } from '../../src/commands/execute/launch.js';
import { workloadOf } from '../../src/commands/execute/workload.js';
import { parseResources } from '../../src/mesos/resource-text.js';
import { localOnly, useCli } from '../support/cli.js';
import { fakeMaster, update } from '../support/fake-master.js';
import { waitFor } from '../support/wait.js';

const cli = useCli();

const task = (id, value) => ({
  name: id,
  task_id: { value: id },
  agent_id: { value: '' },
  resources: [
    { name: 'cpus', type: 'SCALAR', scalar: { value: 0.1 } },
    { name: 'mem', type: 'SCALAR', scalar: { value: 32 } },
  ],
  command: { value },
});

const leavesNoFramework = () =>
  waitFor('the framework to go', async () => {
    const { get_frameworks } = await cli.json('call operator', ['{"type":"GET_FRAMEWORKS"}']);
    return !get_frameworks.frameworks?.some(({ framework_info }) => framework_info.name === 'mesos-execute instance');
  });

test("it prints mesos-execute's lines, and exits with the task's code", async () => {
  const { stdout } = await cli.succeeds('execute --name=ok --no-checkpoint --content_type=json', [
    '--env={"A": "b c"}',
    '--command=test "$A" = "b c"',
  ]);
  assert.match(stdout, /^Subscribed with ID \S+\nSubmitted task 'ok' to agent '\S+'\n/);
  assert.match(
    stdout,
    /^Received status update TASK_FINISHED for task 'ok'\n {2}message: 'Command exited with status 0'\n {2}source: SOURCE_EXECUTOR$/m,
  );
  assert.equal((await cli.run('execute --name bad --command', ['exit 3'])).code, 3);
  assert.equal((await cli.run('execute --name=plain --shell=false --command=false')).code, 1);
  await leavesNoFramework();
});

test('--task and --task_group come inline, as a path or as file://', async () => {
  cli.file(
    'task.json',
    Buffer.from(`\ufeff${JSON.stringify(task('one', 'true'), null, 2).replaceAll('\n', '\r\n')}`, 'utf16le'),
  );
  for (const form of [JSON.stringify(task('one', 'true')), 'task.json', 'file://task.json']) {
    assert.match(await cli.ok('execute', [`--task=${form}`]), /TASK_FINISHED for task 'one'/);
  }
  const group = cli.file('group.json', { tasks: [task('a', 'sleep 60'), task('b', 'exit 5')] });
  const { code, stdout } = await cli.run('execute', [`--task_group=file://${group}`]);
  assert.match(stdout, /Submitted task group with tasks \[ a, b \][^]*TASK_KILLED for task 'a'/);
  assert.equal(code, 5);
});

test("a group's exit code is that of the task that failed first, in whatever order the updates come", async (t) => {
  const ending = (id, state, timestamp, how) => update(id, state, { timestamp, message: `Command ${how}` });
  const greet = (stream) =>
    stream.send(
      { type: 'SUBSCRIBED', subscribed: { framework_id: { value: 'framework' } } },
      ending('a', 'TASK_KILLED', 1, 'terminated with signal Terminated'),
      ending('b', 'TASK_FAILED', 2, 'exited with status 6'),
      ending('c', 'TASK_FAILED', 1, 'exited with status 5'),
    );
  const { address } = await fakeMaster(t, { greet });
  const group = JSON.stringify({ tasks: ['a', 'b', 'c'].map((id) => task(id, 'true')) });
  const { code, stderr } = await cli.run('execute', [`--master=${address}`, `--task_group=${group}`]);
  assert.equal(code, 5, stderr);
});

test('--kill_after, Ctrl-C and --timeout each end the task and the framework', async () => {
  const sleeper = ['--name=sleeper', '--command=sleep 300'];
  const killed = await cli.run('execute --kill_after=100ms', sleeper);
  assert.match(killed.stdout, /Asked to kill task 'sleeper'[^]*TASK_KILLED/);
  assert.equal(killed.code, 143);

  const running = cli.spawn('execute', sleeper);
  await running.prints(/TASK_RUNNING/);
  assert.equal((await running.stop('SIGINT')).code, 130);

  const waiting = await cli.run('execute --resources=cpus:9999;mem:32 --timeout 6s', sleeper);
  assert.equal(waiting.code, 124);
  assert.match(waiting.stderr, /enough cpus/);
  await leavesNoFramework();
});

test('a task that the cluster refuses is exit 125, and a wrong secret exit 4', localOnly, async () => {
  const { code, stderr } = await cli.run('execute --name=x --command=true --docker_image=alpine');
  assert.equal(code, 125, stderr);
  assert.doesNotMatch(
    await cli.fails(4, /refused the credential/, 'execute --name=x --command=true --principal=local --secret=hunter2'),
    /hunter2/,
  );
  await cli.fails(1, /read-only/, 'execute --read-only --name=x --command=true');
  await cli.fails(2, /--package is not supported/, 'execute --name=x --command=true --package=a.tgz');
});

const described = (line) => workloadOf(parseFlags(line.split(' ')));

test('container flags become a ContainerInfo', () => {
  const container = (flags) => JSON.parse(JSON.stringify(described(`--name=x --no-shell ${flags}`).tasks[0].container));
  assert.deepEqual(container('--docker-image=alpine --networks=a,b --tty'), {
    type: 'MESOS',
    mesos: { image: { type: 'DOCKER', docker: { name: 'alpine' } } },
    network_infos: [{ name: 'a' }, { name: 'b' }],
    tty_info: {},
  });
  assert.deepEqual(
    container('--containerizer=docker --docker_image=alpine --volumes=[{"container_path":"/v","mode":"RO"}]'),
    {
      type: 'DOCKER',
      docker: { image: 'alpine' },
      volumes: [{ container_path: '/v', mode: 'RO' }],
    },
  );
});

test('a bad command line is refused by name', () => {
  for (const [line, message] of [
    ['--command=true', /needs --name/],
    ['--name=x', /needs --command/],
    ['--name=a/b --command=true', /slash/],
    ['--name=x --comand=true', /'--comand'.*Did you mean 'command'/],
    ['--name --command=true', /--name needs a value/],
    ['--name=x --name=y', /given twice/],
    ['--shell=maybe', /true or false/],
    ['--name=x --command=true --env={"A":', /--env is not valid JSON/],
    ['--name=x --command=true --containerizer=docker', /needs --docker_image/],
    ['--name=x --task={}', /--name cannot go with --task/],
    ['--task={"name":"x","task_id":{"value":"x"},"comand":{}}', /--task: .*comand/],
    ['--task_group={"tasks":[]}', /at least one/],
    ['--task=missing.json', /no such file/],
  ]) {
    assert.throws(() => described(line), { code: 'invalid', message }, line);
  }
});

test("a group's executor is revocable in what its tasks are", () => {
  const [cpus, ...firm] = parseResources('cpus:1;mem:512;disk:512');
  const offer = { resources: [cpus, { ...cpus, revocable: {} }, ...firm] };
  const borrower = task('borrower', 'true');
  borrower.resources[0].revocable = {};
  const { executor } = launchOn(offer, { tasks: [borrower], group: {} }).operation.launch_group;
  const revocable = executor.resources.filter((resource) => resource.revocable).map(({ name }) => name);
  assert.deepEqual(revocable, ['cpus']);
});
