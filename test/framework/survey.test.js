import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { unknownAgent } from '../../src/cluster/records.js';
import { PlacementFailures } from '../../src/framework/placement/failures.js';
import { place } from '../../src/framework/placement/place.js';
import { slotOn } from '../../src/framework/placement/slots.js';
import { usableBy } from '../../src/framework/waits/capacity.js';
import { QuotaBudget } from '../../src/framework/waits/quota-budget.js';
import { survey } from '../../src/framework/waits/survey.js';
import { reasonsOf, remediesOf } from '../../src/framework/waits/wording.js';
import { parseConstraint } from '../../src/job/check.js';
import { parseResources } from '../../src/mesos/resource-text.js';
import { unusedResources } from '../../src/mesos/resources.js';
import { explanationLines } from '../../src/views/explanation-lines.js';
import { holds } from '../support/property.js';

const NOW = 1e12;

const agent = (id, { total = 'cpus:4;mem:4096;ports:[80-81]', used = '', offered, rack = 'r1', ...rest } = {}) => ({
  ...unknownAgent(id),
  hostname: id,
  resources: parseResources(total),
  attributes: [{ name: 'rack', type: 'TEXT', text: { value: rack } }],
  free: unusedResources(parseResources(total), parseResources(used)),
  offers: offered ? [{ frameworkId: 'spark', resources: parseResources(offered), firstSeenAt: NOW - 840_000 }] : [],
  ...rest,
});

const role = (name, fields) => [name, { name, limits: {}, guarantees: {}, consumed: {}, offered: {}, ...fields }];

const capacityWith = (agents, { roles = ['batch'], quotas = [], unreserved = {}, ownOffers = {} } = {}) => ({
  agents,
  roles,
  budget: new QuotaBudget(new Map(quotas), () => ownOffers, unreserved),
  unallocatedOn: ({ free }) => free,
  offersOn: ({ offers }) => offers,
  frameworkName: (id) => id,
});

const requestFor = ({ constraints = [], ...spec }, more) => ({
  spec: {
    id: 'train',
    cmd: 'true',
    instances: 1,
    cpus: 3,
    mem: 2048,
    ...spec,
    constraints: constraints.map(parseConstraint),
  },
  instances: 1,
  now: NOW,
  ...more,
});

async function ask(agents, spec = {}, options = {}) {
  const capacity = capacityWith(agents, options);
  const found = await survey(capacity, requestFor(spec, options.request));
  const reasons = reasonsOf(found, capacity, NOW);
  return { found, reasons, kinds: reasons.map(({ kind }) => kind), messages: reasons.map(({ message }) => message) };
}

test('a spent quota comes first, and the agents are counted as if it were lifted', async () => {
  const agents = [
    agent('a1', { used: 'cpus:3' }),
    agent('a2', { used: 'cpus:1.5' }),
    agent('a3', { used: 'cpus:4' }),
    agent('a4', { total: 'cpus(db):4;mem:4096' }),
    agent('a5', { total: 'cpus(db):4;mem:4096' }),
    agent('a6', { offered: 'cpus:4;mem:4096' }),
    agent('a7'),
  ];
  const quotas = [role('batch', { limits: { cpus: 6 }, consumed: { cpus: 6 } })];
  const { found, reasons } = await ask(agents, {}, { quotas });
  const lines = explanationLines({
    summary: 'train waits.',
    reasons,
    agents: { total: found.total, fitting: found.fitting.length },
    remedies: remediesOf(found, 4, String),
    missing: [],
  });
  assert.deepEqual(
    lines.map(({ lead, text }) => lead + text),
    [
      'train waits.',
      '  Role batch has used 6 of its quota of 6 cpus.',
      '  Without that limit, of 7 agents:',
      '    3  are too full  the most that is free is 2.5 cpus, on a2',
      '    2  are reserved  for the role db',
      '    1  is on offer   to spark, for at least 14m',
      '    1  would fit',
      '  To go on: mesos-ts quota set batch cpus:18',
    ],
  );
});

test('the obstacle that is nearest to a fit decides, however few agents it holds for', async () => {
  const elsewhere = [1, 2, 3].map((n) => agent(`b${n}`, { rack: 'r2' }));
  const deciding = async (...near) => (await ask([...elsewhere, ...near], { constraints: ['rack:IS:r1'] })).kinds[0];
  const small = agent('a1', { total: 'cpus:2;mem:4096' });
  const drained = agent('a2', { state: 'drained' });
  const full = agent('a3', { used: 'cpus:2' });
  const due = agent('a4', { maintenanceAt: NOW + 1000 });
  const reserved = agent('a5', { total: 'cpus(db):4;mem:4096' });
  assert.equal(await deciding(), 'constraint');
  assert.equal(await deciding(small), 'size');
  assert.equal(await deciding(small, drained), 'agent_state');
  assert.equal(await deciding(small, drained, full), 'size');
  assert.equal(await deciding(full, due), 'maintenance');
  assert.equal(await deciding(full, due, reserved), 'reserved');
  assert.equal(await deciding(reserved, agent('a6', { offered: 'cpus:2' })), 'offered');
  assert.equal(await deciding(reserved, agent('a6', { offered: 'cpus:1' })), undefined);
});

test('an agent is not blamed for a state or a maintenance whose end would not help', async () => {
  const agents = [agent('a1', { state: 'drained' }), agent('a2', { maintenanceAt: NOW })];
  assert.deepEqual((await ask(agents, { cpus: 9 })).messages, [
    '2 agents are too small: the most that one has is 4 cpus, on a1.',
  ]);
  assert.deepEqual((await ask(agents, { constraints: ['rack:IS:r9'] })).messages, ['2 agents fail rack IS r9.']);
  assert.deepEqual((await ask([agent('a1', { total: '', state: 'unreachable' })])).kinds, ['agent_state']);
});

test('ports that are in use are told from ports that an agent never has', async () => {
  const agents = [agent('a1', { used: 'ports:[80-80]' }), agent('a2', { total: 'cpus:4;mem:4096;ports:[90-91]' })];
  const { kinds, messages } = await ask(agents, { ports: [{ port: 80 }] });
  assert.deepEqual(kinds, ['ports', 'ports']);
  assert.deepEqual(messages, ['1 agent has ports [80] in use.', '1 agent lacks ports [80].']);
});

test("a constraint counts the job's own tasks", async () => {
  const agents = [agent('a1'), agent('a2')];
  const unique = (placed) => ask(agents, { constraints: ['hostname:UNIQUE'] }, { request: { placed } });
  assert.deepEqual((await unique([['a1']])).kinds, []);
  assert.deepEqual((await unique([['a1'], ['a2']])).messages, ['2 agents fail hostname UNIQUE.']);
});

test('a role may use its own reservations and those of its parents, and they take no quota', async () => {
  const agents = [agent('a1', { total: 'cpus(batch):4;mem:4096' })];
  const quotas = [role('batch', { limits: { cpus: 4 }, consumed: { cpus: 4 } })];
  assert.deepEqual((await ask(agents, {}, { quotas })).kinds, []);
  assert.deepEqual((await ask(agents, {}, { quotas, roles: ['batch/etl'] })).kinds, []);
  assert.deepEqual((await ask(agents, {}, { roles: ['batchy'] })).kinds, ['reserved']);
  assert.deepEqual((await ask(agents, {}, { roles: ['web', 'batch'] })).kinds, []);
});

test("what is on offer to a role's other frameworks counts against its limit, and what we hold does not", async () => {
  const quotas = [role('batch', { limits: { cpus: 4 }, offered: { cpus: 4 } })];
  assert.deepEqual((await ask([agent('a1')], {}, { quotas })).messages, [
    'Role batch has used 0 of its quota of 4 cpus, and 4 more are on offer to its other frameworks.',
  ]);
  assert.deepEqual((await ask([agent('a1')], {}, { quotas, ownOffers: { cpus: 4 } })).kinds, []);
});

test("another role's unmet guarantee holds room back, but not from a role that is owed it too", async () => {
  const db = role('db', { guarantees: { cpus: 3 }, consumed: { cpus: 1 } });
  const asking = (quotas, cpus) => ask([agent('a1')], {}, { quotas, unreserved: { cpus } });
  assert.deepEqual((await asking([db], 4)).messages, [
    'The master keeps 2 cpus back for the guarantee of the role db, and the cluster has only 4 free.',
  ]);
  assert.deepEqual((await asking([db], 5)).kinds, []);
  assert.deepEqual((await asking([db, role('batch', { guarantees: { cpus: 3 } })], 4)).kinds, []);
});

test('where no agent is large enough, the quota does not decide, and raising it is not advised', async () => {
  const quotas = [role('batch', { limits: { cpus: 6 } })];
  const { kinds, found } = await ask([agent('a1')], { cpus: 100 }, { quotas });
  assert.deepEqual(kinds, ['size', 'quota']);
  assert.deepEqual(remediesOf(found, 1, String), []);
});

test('every agent is counted once, and those that fit are those on which placement puts a task', () => {
  const amount = fc.integer({ min: 0, max: 4 });
  const someAgent = fc.record({
    open: amount,
    ours: amount,
    theirs: amount,
    used: amount,
    offered: amount,
    rack: fc.constantFrom('r1', 'r2'),
    state: fc.constantFrom('active', 'active', 'draining'),
  });
  const check = async (shapes, cpus, constraints) => {
    const agents = shapes.map(({ open, ours, theirs, used, offered, ...rest }, at) =>
      agent(`a${at}`, {
        total: `cpus:${open};cpus(batch):${ours};cpus(db):${theirs};mem:4096`,
        used: `cpus:${used}`,
        offered: `cpus:${offered}`,
        ...rest,
      }),
    );
    const { found } = await ask(agents, { cpus, constraints });
    const takesTask = (each) => {
      const rest = usableBy('batch', unusedResources(each.free, each.offers[0].resources));
      return place(requestFor({ cpus, constraints }), [slotOn(each, rest)], new PlacementFailures()).length === 1;
    };
    assert.deepEqual(
      found.fitting,
      agents.filter((each) => each.state === 'active' && takesTask(each)),
    );
    const counted = [...found.fitting, ...found.tallies.flatMap((tally) => tally.agents)];
    assert.deepEqual(counted.map(({ id }) => id).sort(), agents.map(({ id }) => id).sort());
  };
  const constraints = fc.constantFrom([], ['rack:IS:r1']);
  return holds(
    fc.asyncProperty(fc.array(someAgent, { maxLength: 8 }), fc.integer({ min: 1, max: 6 }), constraints, check),
  );
});

test('a GROUP_BY is judged the same in whatever order the agents come', async () => {
  const agents = [agent('a1', { rack: 'r1', used: 'cpus:4' }), agent('a2', { rack: 'r2' })];
  const request = { placed: [['r2']] };
  for (const order of [agents, agents.toReversed()]) {
    const { found } = await ask(order, { constraints: ['rack:GROUP_BY'] }, { request });
    assert.deepEqual(
      found.fitting.map(({ id }) => id),
      ['a2'],
    );
  }
});
