import assert from 'node:assert/strict';
import { readFileSync, statSync } from 'node:fs';
import { test } from 'node:test';
import { startLocalCluster } from '../../src/local/cluster.js';
import { makeCertificates } from '../support/certificates.js';
import { localOnly, useCli } from '../support/cli.js';
import { deadAddress, fakeMaster } from '../support/fake-master.js';

const cli = useCli().with({ MESOS_MASTER: '' });

test("contexts are added, used and removed, and the file's other lines stay", localOnly, async () => {
  const path = cli.file('config.yaml', '# mine\nui:\n  theme: light # kept\n');
  assert.deepEqual(await cli.json('context'), []);
  await cli.succeeds('context add prod --master zk://ops:hunter2@z1/mesos --ask');
  await cli.succeeds('context add watch -m local --read-only --use');
  await cli.fails(2, /exists.*--replace/, 'context add prod -m other');
  await cli.fails(2, /needs a master/, 'context add other');
  await cli.fails(3, /Did you mean 'prod'/, 'context use prd');
  assert.deepEqual(await cli.json('context list'), [
    {
      name: 'prod',
      current: false,
      master: 'zk://z1:2181/mesos',
      framework: null,
      read_only: false,
      ask: true,
      colour: null,
    },
    { name: 'watch', current: true, master: 'local', framework: null, read_only: true, ask: false, colour: null },
  ]);
  assert.equal(await cli.ok('context current'), 'watch');
  assert.equal((await cli.json('agents')).length, 3);
  await cli.fails(1, /read-only/, 'run -- true');

  await cli.succeeds('context remove watch');
  await cli.fails(3, /No context is current/, 'context current');
  assert.match(readFileSync(path, 'utf8'), /^version: 1\n# mine\nui:\n {2}theme: light # kept\n/);
  assert.equal(statSync(path).mode & 0o777, 0o600);
  assert.match((await cli.succeeds('agents')).stderr, /uses the local cluster/);
});

/** The exit code, and each step that is not ok. */
async function doctor(...args) {
  const { code, stdout } = await cli.run('doctor --json', ...args);
  const steps = JSON.parse(stdout);
  assert.equal(
    steps.map(({ step }) => step).join(),
    'address,leader,tls,credentials,role,operator_api,agents,exec,features',
  );
  const troubles = steps.filter(({ result }) => result === 'failed' || result === 'warning');
  return [code, ...troubles.map(({ step, result, message }) => `${step} ${result}: ${message}`)].join(' | ');
}

test('doctor finds a healthy cluster healthy, and leaves no framework', localOnly, async () => {
  assert.equal(await doctor('-m local'), '0');
  assert.deepEqual(await cli.json('-m local frameworks'), []);
});

test('doctor names the step that fails, and what to do', localOnly, async (t) => {
  const { url } = await cli.json('local status');
  const { caFile, server } = makeCertificates(cli.home);
  const secure = await fakeMaster(t, { tls: server, intercept: (_request, response) => response.writeHead(401).end() });
  assert.match(await doctor('-m m1:port'), /^2 \| address failed: .*Write host:port/);
  assert.match(await doctor('-m', await deadAddress(t)), /^4 \| leader failed: .*refused/);
  assert.match(await doctor(`-m https://${secure.address}`), /^4 \| tls failed: .*--cacert/);
  assert.match(await doctor(`-m ${secure.address} --cacert`, [caFile]), /^4 \| credentials failed: .*--credential/);
  assert.match(
    await doctor('-m', url, '--credential', [cli.file('wrong', 'local wrong')]),
    /^4 \| credentials failed: .*'local'/,
  );
  assert.match(await doctor('-m local --role', ['a b']), /^1 \| role failed: .*--role/);
});

test('doctor warns of a closed operator API, and of an agent that does not answer', async (t) => {
  const closed = await startLocalCluster({ auth: false, agents: 1, operatorApi: false });
  t.after(() => closed.close());
  assert.match(await doctor('-m', closed.url), /^0 \| operator_api warning: closed to us/);

  const agents = [
    { agent_info: { hostname: 'dead' }, active: true, version: '1', pid: `slave(1)@${await deadAddress(t)}` },
  ];
  const intercept = ({ call }, response) => {
    if (call.type === 'RECONCILE') return response.writeHead(400).end();
    const reply = JSON.stringify({ type: 'GET_AGENTS', get_agents: { agents } });
    return call.type === 'GET_AGENTS' && response.writeHead(200, { 'content-type': 'application/json' }).end(reply);
  };
  const master = await fakeMaster(t, { intercept });
  assert.match(
    await doctor('--read-only --content-type json -m', master.address),
    /^0 \| agents warning: .*dead: .*refused/,
  );
  assert.deepEqual(master.calls('SUBSCRIBE'), []);
});
