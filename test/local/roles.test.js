import assert from 'node:assert/strict';
import { test } from 'node:test';
import { testCluster } from '../support/cluster.js';
import { readRecording } from '../support/recordings.js';
import { waitFor } from '../support/wait.js';
import { roleSteps } from './role-steps.js';
import { askMaster, frameworkInfo, Scheduler } from './wire.js';

/** Without framework ids, and without the order of the lists that Mesos keeps in hash tables. */
const comparable = (text) =>
  JSON.parse(text.replaceAll(/[\da-f-]{36}-(?=\d{4})/g, ''), (key, value) => {
    if (key === 'infos' || key === 'configs') return value.toSorted((a, b) => a.role.localeCompare(b.role));
    return value;
  });

async function ask({ url }, { path, message }) {
  const post = { method: 'POST', headers: { 'Content-Type': 'application/json' }, body: JSON.stringify(message) };
  const response = await fetch(`${url}${path ?? '/api/v1'}`, path ? {} : post);
  const text = await response.text();
  return { status: response.status, answer: response.ok && text ? comparable(text) : text };
}

test('roles, weights and quota are shown, refused and enforced as on Clusterd', async () => {
  const resources = 'cpus:4;mem:4096;disk:10240;ports:[31000-31019]';
  const cluster = await testCluster({ auth: false, agents: 2, resources });
  const steps = roleSteps(cluster);
  const lines = readRecording('clusterd/roles-and-quota');
  for (const [index, line] of lines.entries()) {
    if (line.kind === 'note') await steps[line.text]();
    if (line.kind !== 'call') continue;
    const { status, message, text } = lines[index + 1];
    const expected = { status, answer: text ?? comparable(JSON.stringify(message)) };
    const check = async () => assert.deepEqual(await ask(cluster, line), expected);
    // What is on offer settles with the next round.
    await (line.path ? waitFor(`the roles at ${line.ms} ms`, () => check().then(() => true)) : check());
  }
});

test("the listings and metrics tell of every framework's offers", async () => {
  const cluster = await testCluster({ auth: false, agents: 1 });
  await askMaster(cluster, 'UPDATE_QUOTA', { quota_configs: [{ role: 'web', limits: { cpus: { value: 1 } } }] });
  const web = await Scheduler.subscribe(cluster);
  const first = await web.offer();
  const other = await Scheduler.subscribe(cluster, frameworkInfo({ roles: ['db'] }));
  const second = await other.offer();

  await web.call('SUPPRESS', {});

  const cpus = (resources) => resources.filter(({ name }) => name === 'cpus').map(({ scalar }) => scalar.value);
  const { frameworks } = (await askMaster(cluster, 'GET_FRAMEWORKS')).get_frameworks;
  assert.deepEqual(
    frameworks.map(({ offers, offered_resources }) => [offers[0].id, cpus(offered_resources)]),
    [
      [first.id, [1]],
      [second.id, [3]],
    ],
  );
  assert.deepEqual(cpus((await askMaster(cluster, 'GET_AGENTS')).get_agents.agents[0].offered_resources), [1, 3]);
  const { metrics } = (await askMaster(cluster, 'GET_METRICS', {})).get_metrics;
  const gauge = (wanted) => metrics.find(({ name }) => name.endsWith(`/${wanted}`)).value;
  assert.equal(gauge(`frameworks/test/${web.id.value}/roles/web/suppressed`), 1);
  assert.deepEqual(
    ['roles/db/shares/dominant', 'quota/roles/web/resources/cpus/limit', 'resources/cpus/offered_or_allocated'].map(
      gauge,
    ),
    [0.75, 1, 4],
  );
});
