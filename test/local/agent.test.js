import assert from 'node:assert/strict';
import { once } from 'node:events';
import { request } from 'node:http';
import { test } from 'node:test';
import { frameRecord } from '../../src/client/recordio.js';
import { agent_Call } from '../../src/generated/codecs.js';
import { findProcess } from '../../src/system/process-table.js';
import { testCluster } from '../support/cluster.js';
import { readRecording } from '../support/recordings.js';
import { waitFor } from '../support/wait.js';
import { agentUrl, askAgent, callOf, get, gist, id, post, Scheduler } from './wire.js';

const cluster = await testCluster({ auth: false, agents: 1 });
const scheduler = await Scheduler.subscribe(cluster);
const prepare = 'head -c 200000 /dev/zero > big; ln -s /etc/passwd out; ln -s big in; mkfifo pipe; echo ready';
const { offer, status } = await scheduler.start('host', `${prepare}; sleep 600`);
const parent = status.container_status.container_id;
const sandbox = scheduler.sandbox('host');
await waitFor('the files', () => scheduler.read(offer, 'host'));

const ask = (type, body) => askAgent(offer, type, body);
const read = (path, offset = 0, length) => ask('READ_FILE', { path, offset, length });

test('a file is read in pieces of at most 64 KiB, listed and downloaded', async () => {
  const lengths = async (...args) => {
    const { size, data } = (await read(`${sandbox}/in`, ...args)).read_file;
    return [size, data.length];
  };
  assert.deepEqual(
    [await lengths(), await lengths(199_990), await lengths(0, 5), await lengths(1e6)],
    [
      [200_000, 65_536],
      [200_000, 10],
      [200_000, 5],
      [200_000, 0],
    ],
  );
  const { file_infos } = (await ask('LIST_FILES', { path: sandbox })).list_files;
  assert.equal(file_infos.find(({ path }) => path === `${sandbox}/big`).size, 200_000);
  assert.deepEqual((await get(`${agentUrl(offer)}/files/download?path=${sandbox}/big`)).bytes, Buffer.alloc(200_000));
  assert.deepEqual((await get(`${agentUrl(offer)}/files/read?path=${sandbox}/stdout&offset=2`)).json(), {
    data: 'ady\n',
    offset: 2,
  });
});

test('no path or link leads out of a sandbox, and only files are read', async () => {
  for (const [path, expected] of [
    ['/etc/passwd', 404],
    [`${sandbox}/absent`, 404],
    ['/frameworks/../executors/../runs/..', 404],
    [`${sandbox}/out`, 400],
    [`${sandbox}${'/..'.repeat(30)}/etc/passwd`, 400],
    [`${sandbox}/pipe`, 400],
    [sandbox, 400],
  ]) {
    assert.equal((await read(path)).status, expected, path);
    assert.equal((await get(`${agentUrl(offer)}/files/download?path=${path}`)).status, expected, path);
  }
  assert.equal((await ask('LIST_FILES', { path: `${sandbox}/..` })).status, 400);
});

test('usage is that of the real processes', async () => {
  const { status: busy } = await scheduler.start('busy', 'node -e "globalThis.kept = Buffer.alloc(1e8, 1); for (;;);"');
  const { container_id } = busy.container_status;
  await waitFor('its memory and time to show', async () => {
    const { containers } = (await ask('GET_CONTAINERS')).get_containers;
    const usage = (name) => containers.find(({ executor_id }) => executor_id.value === name).resource_statistics;
    return (
      usage('busy').mem_rss_bytes > 1e8 && usage('busy').cpus_user_time_secs > 0.1 && usage('host').mem_rss_bytes < 5e7
    );
  });
  await ask('KILL_CONTAINER', { container_id });
  assert.equal(gist(await scheduler.update('busy')), 'TASK_FAILED SOURCE_AGENT REASON_EXECUTOR_TERMINATED');
});

async function session(value, command, container) {
  const container_id = { parent, value };
  const { stream } = await ask('LAUNCH_NESTED_CONTAINER_SESSION', {
    container_id,
    command: { value: command },
    container,
  });
  const output = (type = 'STDOUT') =>
    Buffer.concat(stream.events.flatMap(({ data }) => (data?.type === type ? data.data : []))).toString();
  const exitStatus = async () => {
    await waitFor('the output to end', () => stream.ended);
    return (await ask('WAIT_CONTAINER', { container_id })).wait_container.exit_status;
  };
  return { container_id, stream, output, exitStatus };
}

function attach({ container_id }) {
  const headers = { 'Content-Type': 'application/recordio', 'Message-Content-Type': 'application/x-protobuf' };
  const input = request(`${agentUrl(offer)}/api/v1`, { method: 'POST', headers, agent: false });
  const answered = once(input, 'response');
  const write = (body) => input.write(frameRecord(agent_Call.encode(callOf('ATTACH_CONTAINER_INPUT', body))));
  write({ type: 'CONTAINER_ID', container_id });
  return {
    type: (text) =>
      write({ type: 'PROCESS_IO', process_io: callOf('DATA', { type: 'STDIN', data: Buffer.from(text) }) }),
    resize: (window_size) =>
      write({ type: 'PROCESS_IO', process_io: callOf('CONTROL', callOf('TTY_INFO', { window_size })) }),
    async end() {
      input.end();
      const [response] = await answered;
      return response.resume().statusCode;
    },
  };
}

test('a session works in the sandbox of its task, and reads its input to the end', async () => {
  const running = await session('filter', 'cat stdout; tr a-z A-Z; echo oops >&2; exit 4');
  const input = attach(running);
  input.type('shout');
  input.type('');
  assert.equal(await input.end(), 200);
  assert.equal(await running.exitStatus(), 4 << 8);
  assert.deepEqual([running.output(), running.output('STDERR')], ['ready\nSHOUT', 'oops\n']);
  assert.equal((await ask('REMOVE_CONTAINER', running)).status, 200);
  assert.equal((await ask('WAIT_CONTAINER', running)).status, 404);
});

test('a large output arrives whole', async () => {
  const running = await session('flood', 'head -c 20000000 /dev/zero');
  assert.equal(await running.exitStatus(), 0);
  assert.equal(running.output().length, 20_000_000);
});

test('a session with a terminal has its size, follows a resize, and takes Ctrl-C as a signal', async () => {
  const tty_info = { window_size: { rows: 30, columns: 100 } };
  const running = await session(
    'tty',
    'trap "exit 3" INT; stty size; read line; stty size; while :; do sleep 0.1; done',
    { type: 'MESOS', tty_info },
  );
  await waitFor('the first size', () => running.output().includes('30 100\r\n'));
  const input = attach(running);
  input.resize({ rows: 40, columns: 120 });
  input.type('typed\r');
  await waitFor('the echo and the new size', () => running.output().includes('typed\r\n40 120\r\n'));
  input.type('\x03');
  assert.equal(await running.exitStatus(), 3 << 8);
  assert.equal(await input.end(), 200);
});

test('a session ends with its connection, or by a signal', async () => {
  const left = await session('left', 'echo $$; exec sleep 600');
  const pid = Number(await waitFor('its pid', () => left.output()));
  left.stream.close();
  await waitFor('it to end', () => !findProcess(pid));

  const signalled = await session('signalled', 'exec sleep 600');
  await ask('KILL_CONTAINER', { container_id: signalled.container_id, signal: 15 });
  assert.equal(await signalled.exitStatus(), 15);
});

test('a nested container needs a parent that exists and a plain name', async () => {
  const launch = async (container_id) =>
    (await ask('LAUNCH_NESTED_CONTAINER', { container_id, command: { value: 'echo nested' } })).status;
  assert.deepEqual(
    [
      await launch({ parent: { value: 'none' }, value: 'a' }),
      await launch({ parent, value: '../a' }),
      await launch({ parent, value: 'a' }),
    ],
    [404, 400, 200],
  );
  await ask('WAIT_NESTED_CONTAINER', { container_id: { parent, value: 'a' } });
  assert.equal(await scheduler.read(offer, 'host', 'containers/a/stdout'), 'nested\n');
});

test('a network that the agent lacks fails the launch, as on a real agent', async () => {
  const { state, reason, message } = readRecording('clusterd/container-refusals')
    .map((line) => line.message?.update?.status)
    .find((update) => update?.task_id.value === 'bridge');
  await scheduler.launch([
    ['bridge', 'true', { container: { type: 'MESOS', network_infos: [{ name: 'mesos-bridge' }] } }],
  ]);
  const ours = await scheduler.update('bridge');
  assert.deepEqual([ours.state, ours.reason, ours.message], [state, reason, message]);
});

test("a task's terminal is copied to its stdout, to the last byte", async () => {
  const container = { type: 'MESOS', tty_info: {} };
  const used = await scheduler.launch([['terminal', 'test -t 0 && echo yes >&2; exit 3', { container }]]);
  assert.equal((await scheduler.update('terminal')).message, 'Command exited with status 3');
  assert.equal(await scheduler.read(used, 'terminal'), 'yes\r\n');
});

test('a task of a group cannot have both a network of its own and a TCP check', async () => {
  const messages = readRecording('clusterd/container-refusals').map((line) => line.message);
  const { executor, task_group } = messages.findLast((message) => message?.accept?.operations[0].launch_group).accept
    .operations[0].launch_group;
  const real = messages.find((message) => message?.update?.status.task_id.value === 'checked').update.status;
  const next = await scheduler.offer();
  const tasks = task_group.tasks.map((task) => ({ ...task, agent_id: next.agent_id }));
  await scheduler.accept(
    next,
    callOf('LAUNCH_GROUP', { executor: { ...executor, framework_id: scheduler.id }, task_group: { tasks } }),
  );
  const ours = await scheduler.update('checked');
  assert.deepEqual([gist(ours), ours.message], [gist(real), real.message]);
});

test("an update's uuid must have a version, as on a real agent", async () => {
  const send = async (uuid) => {
    const update = { status: { task_id: id('t'), state: 'TASK_RUNNING', source: 'SOURCE_EXECUTOR', uuid } };
    const call = { ...callOf('UPDATE', update), framework_id: scheduler.id, executor_id: id('none') };
    return (await post(`${agentUrl(offer)}/api/v1/executor`, 'executor', call)).text;
  };
  assert.match(await send(Buffer.alloc(16, 0x00)), /Not a valid UUID/);
  assert.match(await send(Buffer.alloc(16, 0x44)), /Executor cannot be found/);
});
