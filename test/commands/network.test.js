import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { createServer, request } from 'node:http';
import { test } from 'node:test';
import { localOnly, useCli } from '../support/cli.js';
import { listen } from '../support/fake-master.js';
import { waitFor } from '../support/wait.js';

const cli = useCli();

test('--agent-url is stored, and every way to an agent follows it', localOnly, async (t) => {
  const asked = [];
  const gateway = createServer((incoming, outgoing) => {
    const [, id, port, path] = /^\/agent\/([^/]+)\/(\d+)(.*)/.exec(incoming.url);
    asked.push(id);
    const { method, headers } = incoming;
    const upstream = request({ host: '127.0.0.1', port, path, method, headers }, (reply) =>
      reply.pipe(outgoing.writeHead(reply.statusCode, reply.headers)),
    );
    incoming.pipe(upstream.on('error', () => outgoing.destroy()));
  });
  const { address } = await listen(t, gateway);
  const edge = cli.as('edge');
  await edge.ok(`run --detach --name web --agent-url http://${address}/agent/{id}/{port} -- sleep 600`);
  await edge.ok('wait web --state running');
  const { agent_id } = await edge.row('tasks', ({ name }) => name === 'web');
  for (const line of ['logs web', 'ls web', 'exec web -- true', `call agent --agent ${agent_id} GET_VERSION`]) {
    asked.length = 0;
    await edge.succeeds(line);
    assert.deepEqual([...new Set(asked)], [agent_id], line);
  }
  await edge.fails(2, /another --agent-url/, 'tasks --agent-url http://{ip}:{port}');
});

test('--debug traces a command and a daemon that already runs, with no secret', async () => {
  const traced = cli.as('traced');
  const quiet = await traced.succeeds('start --header', ['X-Token: hush1']);
  assert.doesNotMatch(quiet.stderr, / debug /);
  const { stderr } = await traced.succeeds('run --debug -e KEY=hush2 --label id=hush3 -- true hush4');
  assert.match(stderr, /request \d+ to the daemon: act run/);
  assert.match(stderr, /request (\d+) POST \S+ type=LIST_FILES[^]*reply \1 after [\d.]+ ms: HTTP 200/);
  const log = readFileSync(/traces to (.*)/.exec(stderr)[1], 'utf8');
  assert.match(log, /request (\d+) POST \S+scheduler type=ACCEPT[^]*reply \1 after [\d.]+ ms: taken/);
  assert.match(log, /scheduler event.*state=TASK_FINISHED/);
  assert.doesNotMatch(stderr + log, /hush/);
  assert.match((await traced.with({ MESOS_TS_DEBUG: '1' }).succeeds('tasks')).stderr, /to the daemon: list/);
});

test("logs reads a task's own run when its executor's id has been used again", localOnly, async () => {
  const [{ hostname }] = await cli.json('agents');
  const executor = cli.file(
    'executor.mjs',
    `import { ExecutorDriver } from '${new URL('../../dist/index.js', import.meta.url).href}';
    const driver = new ExecutorDriver();
    driver.on('launch', async (task) => {
      console.log(task.name);
      void driver.update(task.task_id.value, 'TASK_FINISHED');
      await driver.stop();
    });
    await driver.start();`,
  );
  for (const name of ['first', 'second']) {
    const where = `--executor-id same --constraint hostname:LIKE:${hostname}`;
    await cli.ok(`run --detach --name ${name} ${where} --executor-command`, [`node ${executor}`], '-- true');
    await cli.ok('wait', name);
    await waitFor('the executor to end', async () => !(await cli.ok('executors')).includes('same'));
  }
  assert.deepEqual([await cli.ok('logs first'), await cli.ok('logs second')], ['first', 'second']);
});

test("logs shows why a group's task could not be launched", async () => {
  const job = { id: 'pod', cmd: 'true', fetch: [{ uri: '/no/such/file' }], sidecars: [{ name: 's', cmd: 'true' }] };
  await cli.run('submit --wait', [cli.file('pod.json', job)]);
  assert.match(await cli.ok('logs pod-0 --stderr'), /Failed to fetch/);
});
