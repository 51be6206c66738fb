// Who has what, worked out from what a real Clusterd told two principals.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { LONG_ANSWERS, readAgents } from '../../src/client/long-answers.js';
import { GaugeWatch } from '../../src/cluster/gauge-watch.js';
import { Holdings } from '../../src/cluster/holdings.js';
import { readStateEndpoints } from '../../src/cluster/read-only-endpoints.js';
import { quotasOf } from '../../src/cluster/roles.js';
import { unallocatedOn } from '../../src/cluster/unallocated.js';
import { master_Response } from '../../src/generated/codecs.js';
import { summarizeByRole, summarizeResources } from '../../src/mesos/resource-summary.js';
import { parseResources } from '../../src/mesos/resource-text.js';
import { fromJson } from '../../src/mesos/schema-check.js';
import { Changes } from '../../src/util/changes.js';
import { MesosError } from '../../src/util/errors.js';
import { clusterState, loadState } from '../support/cluster-state.js';
import { holds } from '../support/property.js';
import { readRecording } from '../support/recordings.js';

const recording = readRecording('clusterd/holdings');

function answersTo(principal) {
  const answers = new Map();
  recording.forEach(({ who, kind, path, message }, at) => {
    if (who !== principal || kind !== 'call') return;
    const reply = recording[at + 1].message;
    answers.set(path ?? message.type, path ? structuredClone(reply) : fromJson('master.Response', reply));
  });
  const { get_state: state } = answers.get('GET_STATE');
  for (const [name, part] of Object.entries(state))
    answers.set(name.toUpperCase(), { type: name.toUpperCase(), [name]: part });
  return answers;
}

/** A master that gives these answers, and refuses all else. */
function masterWith(answers) {
  const asked = [];
  const answer = async (what) => {
    asked.push(what);
    if (!answers.has(what)) throw new MesosError('unauthorized', `${what} is closed.`);
    return answers.get(what);
  };
  return { asked, call: ({ type }) => answer(type), list: answer, getJson: answer };
}

async function watching(answers, live = true) {
  const [operator, state, changes] = [masterWith(answers), clusterState(), new Changes()];
  await loadState(state, answers.get('GET_STATE').get_state, 0);
  const holdings = new Holdings(operator, state, new GaugeWatch(operator, state, changes), changes, () => live);
  const agent = (hostname) => [...state.agents.byId.values()].find((each) => each.hostname === hostname);
  const idOf = (name) => [...state.frameworks.values()].find(({ info }) => info.name === name).id;
  return { holdings, state, agent, idOf, asked: operator.asked };
}

async function refreshed(answers, live) {
  const watch = await watching(answers, live);
  await watch.holdings.refresh(false);
  return watch;
}

test('roles are as the master tells them, and our own sums come to the same where /roles is closed', async () => {
  const { holdings } = await refreshed(answersTo('ops'));
  const { weight, consumed, allocated, reserved } = holdings.roles.get('web');
  assert.deepEqual([weight, allocated.cpus, reserved.cpus, consumed.cpus], [2.5, 0.4, 1, 1]);
  assert.deepEqual(holdings.roles.get('batch').limits, { cpus: 2, mem: 2048 });
  assert.deepEqual(holdings.gaps, []);

  const answers = answersTo('ops');
  answers.delete('/roles');
  assert.deepEqual((await refreshed(answers)).holdings.roles, holdings.roles);
});

test('before Mesos 1.9, a guarantee was also the limit', () => {
  const quotas = quotasOf({ infos: [{ role: 'db', guarantee: parseResources('cpus:2') }] });
  assert.deepEqual(quotas.get('db'), { limits: { cpus: 2 }, guarantees: { cpus: 2 } });
});

test("every framework's offers are known, each from when it was first seen", async (t) => {
  t.mock.timers.enable({ apis: ['Date'], now: 1000 });
  const { holdings, agent, idOf } = await refreshed(answersTo('ops'));
  t.mock.timers.tick(60_000);
  await holdings.refresh(false);
  const offered = summarizeResources(holdings.offersOf(idOf('spark')).flatMap((offer) => offer.resources));
  assert.equal(offered.cpus, holdings.roles.get('batch/etl').offered.cpus);
  assert.deepEqual(new Set(holdings.offersOn(agent('a2').id).map(({ role }) => role)), new Set(['db', 'batch/etl']));
  assert.ok(holdings.offers.every(({ firstSeenAt }) => firstSeenAt === 1000));
  assert.deepEqual(holdings.suppressedRoles(idOf('mesos-ts')), ['web']);
  assert.deepEqual(holdings.suppressedRoles(idOf('spark')), []);
  assert.equal(holdings.suppressedRoles('unknown'), undefined);
});

test('what ACLs hide is named, though the master says nothing of it', async () => {
  assert.deepEqual((await refreshed(answersTo('dev'))).holdings.gaps, [
    "The master's ACLs hide at least 1 role.",
    "The master's ACLs hide 1 framework, with any tasks and offers.",
    "The master's ACLs hide reservations of 1 cpu, 1.1 GB, which the agents' totals leave out.",
  ]);
});

test('a hidden framework that no listed role has shows that a role is hidden too', async () => {
  const answers = answersTo('dev');
  answers.set('/roles', { roles: [] });
  answers.get('GET_STATE').get_state.get_frameworks.frameworks = [];
  const { get_metrics: told } = answers.get('GET_METRICS');
  told.metrics = told.metrics.filter(({ name }) => !name.includes('/quota/'));
  assert.deepEqual((await refreshed(answers)).holdings.gapsInRoles, ["The master's ACLs hide at least 1 role."]);
});

test('each source that is closed is named, with the refusal', async () => {
  const { holdings } = await refreshed(new Map([['GET_STATE', answersTo('ops').get('GET_STATE')]]), false);
  assert.equal(holdings.knowsOffers, false);
  assert.deepEqual(holdings.gaps, [
    'Roles, weights and quotas are not known: GET_ROLES is closed.',
    "Frameworks' offers are not known: GET_FRAMEWORKS is closed.",
    'Reservations are not known: GET_FRAMEWORKS is closed.',
  ]);
});

test('without the operator API, /slaves gives the reservations', async () => {
  const { get_agents: listed } = await readStateEndpoints(masterWith(answersTo('ops')), undefined);
  const a2 = listed.agents.find(({ agent_info: info }) => info.hostname === 'a2');
  assert.deepEqual(summarizeByRole(a2.total_resources).db, { cpus: 1, mem: 1124 });
});

test("what an agent has left counts executors, keeps reservations apart, and follows the agent's tasks", async () => {
  const answers = answersTo('ops');
  const { state, agent, idOf } = await watching(answers);
  assert.deepEqual(summarizeByRole(unallocatedOn(agent('a1'))).web, { cpus: 0.6, mem: 84 });
  const left = () => summarizeByRole(unallocatedOn(agent('a2')))['*'].cpus;
  assert.equal(left(), 2.5);

  const status = { task_id: { value: 'app' }, state: 'TASK_FINISHED' };
  state.apply(
    { task_updated: { framework_id: { value: idOf('mesos-execute instance') }, status, state: status.state } },
    1,
  );
  assert.equal(left(), 2.7);
});

test('what an agent has left is its total less what is taken, whether all of it is asked for or a part', () => {
  const resources = parseResources('cpus:100;mem:1000');
  holds(
    fc.property(fc.array(fc.integer({ min: 1, max: 9000 }), { minLength: 1, maxLength: 8 }), (thousandths) => {
      const tasks = thousandths.map((amount) => ({ resources: parseResources(`cpus:${amount / 1000}`) }));
      const agent = { resources, tasks, executors: [] };
      const cpus = thousandths.reduce((sum, each) => sum - each, 100_000) / 1000;
      assert.deepEqual(summarizeResources(unallocatedOn(agent, ({ name }) => name === 'cpus')), { cpus });
      assert.deepEqual(summarizeResources(unallocatedOn(agent)), { cpus, mem: 1000 });
    }),
  );
});

test("a large cluster's agents are listed only when the roles show a new reservation", async () => {
  const answers = answersTo('ops');
  const { agents } = answers.get('GET_AGENTS').get_agents;
  for (let n = 0; n < 1000; n++)
    agents.push({ agent_info: { id: { value: `S${n}` }, hostname: `h${n}` }, active: true });
  for (const metric of answers.get('GET_METRICS').get_metrics.metrics)
    if (/slaves_(connected|active)$/.test(metric.name)) metric.value = agents.length;
  const { holdings, asked } = await refreshed(answers);
  await holdings.refresh(false);
  assert.ok(!asked.includes('GET_AGENTS') && !asked.includes('GET_EXECUTORS'), asked.join());

  answers.get('/roles').roles.find(({ name }) => name === 'db').reserved.cpus++;
  await holdings.refresh(false);
  await holdings.refresh(false);
  assert.equal(asked.filter((what) => what === 'GET_AGENTS').length, 1);
});

test('a long answer is the same in slices as whole', async () => {
  const byteByByte = (bytes) => readAgents([[...bytes].map((byte) => Buffer.of(byte))]);
  const none = await byteByByte(master_Response.encode({ type: 'GET_AGENTS', get_agents: {} }));
  assert.deepEqual(none.get_agents.agents, []);
  const cut = master_Response.encode(answersTo('ops').get('GET_AGENTS')).subarray(0, -1);
  await assert.rejects(byteByByte(cut), /cut short/);
  for (const [type, decode] of Object.entries({ ...LONG_ANSWERS, GET_AGENTS: byteByByte })) {
    const bytes = master_Response.encode(answersTo('ops').get(type));
    const part = type.toLowerCase();
    assert.deepEqual(
      master_Response.encode({ [part]: (await decode(bytes))[part] }),
      master_Response.encode({ [part]: master_Response.decodeLean(bytes)[part] }),
    );
    assert.ok(bytes.length > 200);
  }
});
