// The bundled executor, alone in a sandbox as an agent would fetch it.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import {
  closeSync,
  copyFileSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  openSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { encodeJob } from '../../src/job/encoding.js';
import { MessageChannel } from '../../src/messages/channel.js';
import { toNanoseconds } from '../../src/mesos/durations.js';
import { programPath } from '../../src/system/build.js';
import { isAlive, waitFor } from '../support/wait.js';
import { FakeAgent } from './agent.js';

const task_id = { value: 'task' };
const grace = (ms) => ({ grace_period: toNanoseconds(ms) });
const hasEnded = (pid) => !isAlive(pid) || /\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));

async function launch(t, fields, { task, env, away = false, beforeSubscribing } = {}) {
  const root = mkdtempSync(join(tmpdir(), 'executor-'));
  const sandbox = join(root, 'sandbox');
  mkdirSync(sandbox);
  copyFileSync(programPath('executor'), join(sandbox, 'executor.cjs'));
  const agent = await new FakeAgent().start();
  if (beforeSubscribing) agent.refuse = () => 503;
  const logs = ['stdout', 'stderr'].map((name) => openSync(join(sandbox, name), 'a'));
  const child = spawn(process.execPath, ['executor.cjs'], {
    cwd: sandbox,
    env: { PATH: process.env.PATH, ...agent.env, ...env },
    stdio: ['ignore', ...logs],
  });
  logs.forEach((descriptor) => closeSync(descriptor));
  const run = { agent, child, root, sandbox, lines: [], exited: once(child, 'exit').then(([code]) => code) };
  run.read = (name) => readFileSync(join(sandbox, name), 'utf8');
  run.line = (text) => waitFor(text, () => run.lines.includes(text));
  run.connect = () => {
    run.channel?.close();
    run.channel = new MessageChannel({
      transmit: async (data) => agent.send({ type: 'MESSAGE', message: { data } }),
      onMessage: ({ data }) => run.lines.push(String(data)),
    });
    agent.onMessage = (data) => run.channel.receive(data);
  };
  t.after(async () => {
    agent.acknowledges = true;
    agent.send({ type: 'SHUTDOWN' });
    await run.exited;
    run.channel?.close();
    await agent.stop();
    rmSync(root, { recursive: true });
  });

  await beforeSubscribing?.(run).finally(() => (agent.refuse = () => undefined));
  if (!away) run.connect();
  await agent.subscribed();
  const data = encodeJob({ id: 'job', instances: 1, cpus: 0.1, mem: 64, ...fields });
  agent.send({
    type: 'LAUNCH',
    launch: { task: { name: 'task', task_id, agent_id: { value: 'agent' }, data, ...task } },
  });
  await waitFor('the first update', () => agent.updates.length > 0);
  return run;
}

describe('the built-in executor', { concurrency: 3, timeout: 240_000 }, () => {
  test('logs why its first connection keeps failing, but not every attempt', async (t) => {
    const beforeSubscribing = async ({ agent, read }) => {
      await waitFor('four attempts', () => agent.calls.length >= 4);
      assert.match(read('mesos-ts-executor.log'), /Attempt 1 to subscribe to the agent failed\. .*503.*Not now/);
    };
    const run = await launch(t, { cmd: 'cat', interactive: true }, { beforeSubscribing });
    assert.doesNotMatch(run.read('mesos-ts-executor.log'), /Attempt 3 /);
    assert.equal(run.read('stderr'), '');
  });

  test('writes messages to stdin as lines, and sends back lines that name the message before them', async (t) => {
    const run = await launch(t, { cmd: 'cat /dev/stdin >/dev/stdout', interactive: true, input: 'first' });
    await run.line('first');
    for (const text of ['é日本😀', '', 'ends\n']) assert.equal(String(await run.channel.request(text)), text.trim());
    run.agent.send({ type: 'MESSAGE', message: { data: Buffer.from('plain') } });
    await run.line('plain');
    assert.deepEqual([run.read('stdout'), run.read('stderr')], ['first\né日本😀\n\nends\nplain\n', '']);

    const long = randomBytes(3e6).toString('hex');
    assert.ok(String(await run.channel.request(long)) === long);
  });

  test('gives input as all of stdin, with the job’s environment and without its own token', async (t) => {
    const cmd = 'cat /dev/stdin; echo "$A$MESOS_EXECUTOR_AUTHENTICATION_TOKEN"';
    const run = await launch(
      t,
      { cmd, input: 'a\0b', env: { A: '!' } },
      { env: { MESOS_EXECUTOR_AUTHENTICATION_TOKEN: 'secret' } },
    );
    assert.equal((await run.agent.update('TASK_FINISHED')).message, 'Command exited with status 0');
    assert.deepEqual([await run.exited, run.read('stdout'), run.lines], [0, 'a\0b!\n', []]);
    assert.deepEqual(readdirSync(run.sandbox).sort(), ['executor.cjs', 'mesos-ts-executor.log', 'stderr', 'stdout']);
  });

  for (const [fields, message] of [
    [{ cmd: 'exit 3' }, 'Command exited with status 3'],
    [{ cmd: 'kill -9 $$' }, 'Command terminated with signal Killed'],
    [{ args: ['no-such-program'] }, "Cannot run 'no-such-program': there is no such file."],
  ]) {
    test(`reports: ${message}`, async (t) => {
      const run = await launch(t, { ...fields, interactive: true });
      assert.equal((await run.agent.update('TASK_FAILED')).message, message);
      assert.equal(await run.exited, 0);
    });
  }

  test('runs nothing from damaged data', async (t) => {
    const data = encodeJob({ id: 'job', instances: 1, cpus: 1, mem: 1, cmd: 'touch ran' });
    data[data.indexOf('ran')] = 'R'.charCodeAt(0);
    const run = await launch(t, { cmd: 'true' }, { task: { data } });
    await run.exited;
    assert.deepEqual(
      run.agent.updates.map(({ state }) => state),
      ['TASK_FAILED'],
    );
    assert.match(run.agent.updates[0].message, /damaged.*checksum/);
    assert.ok(!existsSync(join(run.sandbox, 'Ran')));
  });

  test('delivers every line, in order, before the last update', async (t) => {
    const run = await launch(t, { cmd: 'seq 30000; printf unfinished', interactive: true });
    await run.agent.update('TASK_FINISHED');
    assert.deepEqual(run.lines, [...Array.from({ length: 30_000 }, (_, index) => String(index + 1)), 'unfinished']);
  });

  test('lets the task run on while the scheduler is away, and keeps a bounded queue for its return', async (t) => {
    const run = await launch(t, { cmd: 'seq 200000; cat', interactive: true }, { away: true });
    await waitFor('all output', () => run.read('stdout').endsWith('\n200000\n'));
    run.connect();
    await run.line('1000');
    await run.channel.send('back');
    await run.line('back');
    assert.ok(run.lines.length < 10_000);
    run.connect();
    assert.equal(String(await run.channel.request('restarted')), 'restarted');
  });

  test('saves files inside the sandbox and nowhere else', async (t) => {
    const run = await launch(t, { cmd: 'sleep 600', input: '' });
    const data = randomBytes(2e6);
    await run.channel.send(data, { as: 'in/deep/data.bin' });
    await run.channel.send('', { as: './empty' });
    assert.ok(readFileSync(join(run.sandbox, 'in/deep/data.bin')).equals(data));
    assert.equal(run.read('empty'), '');

    writeFileSync(join(run.root, 'kept'), 'kept');
    symlinkSync(run.root, join(run.sandbox, 'out'));
    symlinkSync(join(run.root, 'kept'), join(run.sandbox, 'link'));
    for (const as of [
      '../x',
      'in/../../x',
      join(run.root, 'x'),
      'out/x',
      'link',
      'stdout',
      '.mesos-ts/x',
      'in',
      'empty/x',
      '',
      'a\0b',
    ]) {
      await assert.rejects(run.channel.send('x', { as }), { code: 'refused', message: /^Cannot save a file as/ });
    }
    assert.deepEqual([readdirSync(run.root).sort(), run.read('link')], [['kept', 'sandbox'], 'kept']);
    await assert.rejects(run.channel.send('hello'), /cannot hear messages/);
  });

  test('refuses messages that the task will never read', async (t) => {
    const closed = await launch(t, { cmd: 'exec <&-; echo closed; sleep 600', interactive: true });
    await closed.line('closed');
    await assert.rejects(
      closed.channel.send('a').then(() => closed.channel.send('b')),
      /has closed its stdin/,
    );
    const deaf = await launch(t, { cmd: 'sleep 600', interactive: true });
    await assert.rejects(
      Promise.all(Array.from({ length: 20 }, () => deaf.channel.send(Buffer.alloc(1e6)))),
      /not reading its stdin/,
    );
  });

  test('keeps small and large messages in order for a task that is slow to read', async (t) => {
    const run = await launch(t, {
      cmd: 'until [ -e go ]; do sleep 0.1; done; head -n 3 | cut -c 1-5',
      interactive: true,
    });
    for (const message of ['a'.repeat(2e6), 'short', 'b'.repeat(2e6)]) await run.channel.send(message);
    await run.channel.send('', { as: 'go' });
    await run.agent.update('TASK_FINISHED');
    assert.deepEqual(run.lines, ['aaaaa', 'short', 'bbbbb']);
  });

  test('kills the whole tree, with SIGKILL after the grace period, which a second kill can shorten', async (t) => {
    const cmd = `(setsid sh -c 'trap "echo spared" TERM; echo $$; while :; do sleep 0.1; done' &); sleep 600`;
    const run = await launch(t, { cmd, interactive: true }, { task: { kill_policy: grace(600_000) } });
    const stubborn = Number(await waitFor('its pid', () => run.lines[0]));
    run.agent.send({ type: 'KILL', kill: { task_id } });
    await run.line('spared');
    assert.deepEqual(
      run.agent.updates.map(({ state }) => state),
      ['TASK_RUNNING', 'TASK_KILLING'],
    );
    run.agent.send({ type: 'KILL', kill: { task_id, kill_policy: grace(50) } });
    assert.equal((await run.agent.update('TASK_KILLED')).message, 'Command terminated with signal Terminated');
    assert.ok(hasEnded(stubborn));
  });

  test('leaves nothing of a task that ended, or whose agent is gone for good', async (t) => {
    const ended = await launch(t, { cmd: 'sleep 600 & echo $!', interactive: true });
    await ended.agent.update('TASK_FINISHED');
    assert.ok(hasEnded(Number(ended.lines[0])));

    const orphan = await launch(
      t,
      { cmd: 'echo $$; sleep 600', interactive: true },
      { env: { MESOS_CHECKPOINT: '0' } },
    );
    const pid = Number(await waitFor('its pid', () => orphan.lines[0]));
    await orphan.agent.stop();
    assert.deepEqual([await orphan.exited, hasEnded(pid)], [1, true]);
  });

  test('outlives an agent restart, and exits only once its last update is acknowledged', async (t) => {
    const run = await launch(t, { cmd: 'read line; echo "got $line"', interactive: true });
    await run.agent.stop();
    const sent = run.channel.send('it');
    run.agent.acknowledges = false;
    await run.agent.start();
    await sent;
    await run.agent.update('TASK_FINISHED');
    assert.deepEqual(run.lines, ['got it']);

    await run.agent.stop();
    run.agent.acknowledges = true;
    await run.agent.start();
    assert.equal(await run.exited, 0);
    assert.equal(run.agent.calls.at(-1).subscribe.unacknowledged_updates.at(-1).status.state, 'TASK_FINISHED');
  });

  for (const type of ['COMMAND', 'HTTP', 'TCP']) {
    test(`reports a ${type} health check, and kills a task that keeps failing it`, async (t) => {
      let status = 200;
      const server = createServer((request, response) =>
        response.writeHead(request.url === '/up' ? status : 404).end(),
      );
      t.after(() => server.close());
      await once(server.listen(0, '127.0.0.1'), 'listening');
      const { port } = server.address();
      const probe = {
        COMMAND: { command: { value: 'test ! -e ill' } },
        HTTP: { http: { port, path: '/up' } },
        TCP: { tcp: { port } },
      }[type];
      const health_check = {
        type,
        ...probe,
        delay_seconds: 0,
        interval_seconds: 0.05,
        grace_period_seconds: 600,
        consecutive_failures: 2,
      };
      const { agent, sandbox } = await launch(t, { cmd: 'sleep 600', input: '' }, { task: { health_check } });
      await waitFor('good health', () => agent.updates.at(-1).healthy);
      writeFileSync(join(sandbox, 'ill'), '');
      status = 500;
      if (type === 'TCP') server.close();
      await agent.update('TASK_KILLED');
      assert.deepEqual(
        agent.updates.map(({ healthy }) => healthy),
        [undefined, true, false, false, undefined, false],
      );
    });
  }
});
