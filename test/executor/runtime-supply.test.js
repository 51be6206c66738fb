import assert from 'node:assert/strict';
import { test } from 'node:test';
import { RuntimeSupply } from '../../src/framework/tasks/runtime-supply.js';
import { OWN_NODE_LABEL } from '../../src/messages/executor-start.js';
import { readRecording } from '../support/recordings.js';

const job = { spec: { interactive: true } };
const RUNNING = { source: 'SOURCE_EXECUTOR' };
const TIMED_OUT = { reason: 'REASON_EXECUTOR_REGISTRATION_TIMEOUT', message: 'Late' };
const TERMINATED = readRecording('clusterd/executor-without-node').at(-1).message.update.status;

function setUp(settings = {}, hasOwnRuntime = true) {
  const files = { hasOwnRuntime, runtimeDownloads: 0, shareRuntime: async (_, path = '/own.tar.gz') => `us:${path}` };
  const supply = new RuntimeSupply({ settings }, files);
  const launch = async (agentId, of = job) => {
    if (!supply.admit(of, agentId, 0)) return undefined;
    const task = { id: agentId, agentId, job: of, executor: 'built-in' };
    return Object.assign(task, { uri: await supply.uriFor(of, task) });
  };
  const launchOn = async (agents) => (await Promise.all(agents.map((id) => launch(id)))).filter(Boolean);
  return { supply, files, launch, launchOn };
}

const agents = (count) => Array.from({ length: count }, (_, index) => `a${index}`);

test('the settings and this machine choose the runtime', async () => {
  const far = 'https://files.test/node.tar.xz';
  for (const [settings, isLinux, expected] of [
    [{}, true, 'us:/own.tar.gz'],
    [{}, false, undefined],
    [{ executorRuntime: 'none' }, true, undefined],
    [{ executorRuntime: '/named.tgz' }, false, 'us:/named.tgz'],
    [{ executorUri: 'https://files.test/executor.cjs' }, true, undefined],
    [{ executorUri: 'https://files.test/executor.cjs', executorRuntime: far }, true, far],
  ]) {
    const { uri } = await setUp(settings, isLinux).launch('a');
    assert.deepEqual([uri?.value, uri?.cache], [expected, expected && true]);
  }
});

test('a place with its own Node.js is sent none, until an executor fails to start there', async () => {
  const { supply, launch } = setUp();
  supply.onFirstUpdate(await launch('a'), { ...RUNNING, labels: { labels: [{ key: OWN_NODE_LABEL }] } }, 0);
  const trusting = await launch('a');
  assert.equal(trusting.uri, undefined);
  assert.ok((await launch('a', { spec: { ...job.spec, container: { image: 'busybox' } } })).uri);
  assert.deepEqual(supply.onFirstUpdate(trusting, TERMINATED, 0), { unserved: true });
  const bringing = await launch('a');
  assert.ok(bringing.uri);
  assert.match(supply.onFirstUpdate(bringing, TERMINATED, 0).message, /start --update --executor-runtime/);
});

test('a thousand agents fetch in waves, which grow while they are quick', async () => {
  const { supply, launchOn } = setUp();
  const waves = [];
  for (const waiting = agents(1000); waiting.length > 0;) {
    const wave = await launchOn(waiting);
    assert.equal(supply.takeOpening(0), false);
    waves.push(waiting.splice(0, wave.length).length);
    for (const task of wave) supply.onFirstUpdate(task, RUNNING, 1000);
    assert.equal(supply.takeOpening(0), waiting.length > 0);
  }
  assert.deepEqual(waves.slice(0, 5), [4, 8, 16, 32, 32]);
  assert.equal((await launchOn(agents(1000))).length, 1000);
});

test('agents that ran out of time together try again in smaller waves, and one that did so alone fails', async () => {
  const { supply, files, launchOn } = setUp();
  for (const size of [4, 2, 1]) {
    const wave = await launchOn(agents(10));
    assert.equal(wave.length, size);
    const facts = wave.map((task) => supply.onFirstUpdate(task, TIMED_OUT, 60_000));
    if (size > 1) assert.deepEqual(facts, Array(size).fill({ unserved: true }));
    else assert.match(facts[0].message, /^Late\. .*--executor-runtime/);
  }
  files.runtimeDownloads = 1;
  assert.deepEqual(await launchOn(agents(10)), []);
});
