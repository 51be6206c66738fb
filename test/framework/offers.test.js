import assert from 'node:assert/strict';
import { test } from 'node:test';
import { parseResources } from '../../src/mesos/resource-text.js';
import { httpError, rig } from './rig.js';

/** `told` gives the types of the calls that have gone out once that time has passed. */
function connected(t, version = '1.11.0') {
  const parts = rig(t);
  const { policy, driver, pass, offer, sent } = parts;
  policy.requester.connect(driver, { version });
  return {
    ...parts,
    receive: (...hosts) => policy.receive(hosts.map((host) => offer(host))),
    held: () => policy.pool.offers.map(({ hostname }) => hostname),
    declined: () => sent('DECLINE').map(([ids, { refuseMs }]) => `${ids.join()} ${refuseMs}`),
    async told(ms = 0) {
      // The requester rests for a turn after each call.
      for (const step of [0, ms, 0, 0]) await pass(step);
      return driver.calls.splice(0).map(({ type }) => type);
    },
  };
}

test('an offer that nobody wants is declined, for longer on a large cluster', (t) => {
  const { receive, declined } = connected(t);
  receive('a', 'b');
  assert.deepEqual(declined(), ['O1,O2 5000']);
  receive(...Array.from({ length: 200 }, (_, number) => `host${number}`));
  assert.match(declined().join(), /^O3,.*,O202 60000$/);
});

test('a waiting job comes before a viewer, and can take an offer that is held', (t) => {
  const { policy, submit, receive, held, tasks } = connected(t);
  policy.request({});
  submit('first');
  receive('a', 'b');
  assert.deepEqual(held(), ['b']);
  submit('second');
  policy.placeWaitingJobs();
  assert.deepEqual([held(), tasks().map(({ hostname }) => hostname)], [[], ['a', 'b']]);
});

test('the pool keeps to its size and its time, but has room for an agent that is asked for by name', async (t) => {
  const { policy, store, receive, held, declined, pass } = connected(t);
  store.record({ kind: 'settings', settings: { maxOffers: 1, holdMs: 2000 } });
  policy.request({});
  policy.request({ agent: 'c' });
  receive('a', 'b', 'c');
  assert.deepEqual([held(), declined(), policy.pool.overfull], [['a', 'c'], ['O2 5000'], true]);
  await pass(2000);
  assert.deepEqual([held(), declined()], [[], ['O1 0', 'O3 0']]);
});

for (const [when, share] of [
  ['another framework is active', (cluster) => cluster.state.frameworks.set('G', { id: 'G', active: true })],
  ['we cannot tell who else is there', (cluster) => (cluster.phase = 'loading')],
]) {
  test(`while ${when}, a third of the agents are held, and each then rests`, async (t) => {
    const { policy, cluster, receive, held, declined, pass } = connected(t);
    share(cluster);
    policy.request({});
    receive('a', 'b', 'c', 'd', 'e', 'f');
    assert.deepEqual([held(), declined()], [['a', 'b'], ['O3,O4,O5,O6 5000']]);
    await pass(30_000);
    assert.deepEqual(declined(), ['O1 5000', 'O2 5000']);
  });
}

test('an agent that was declined by hand is not shown for that long, even after a revive', async (t) => {
  const { policy, receive, held, declined, pass } = connected(t);
  policy.request({});
  receive('a');
  policy.pool.release(['O1'], 60_000);
  await pass(20_000);
  receive('a');
  assert.deepEqual([held(), declined()], [[], ['O1 60000', 'O2 40000']]);
  await pass(40_000);
  receive('a');
  assert.deepEqual(held(), ['a']);
});

test('an offer that is rescinded, or dies with its subscription, is never declined', async (t) => {
  const { policy, state, receive, held, declined, pass } = connected(t);
  policy.request({});
  receive('a', 'b');
  policy.pool.rescind('O1');
  policy.pool.clear();
  await pass(60_000);
  assert.deepEqual([held(), declined()], [[], []]);
  assert.deepEqual(
    state.events.between(0).map(({ type }) => type),
    ['offer', 'offer', 'offer_rescinded'],
  );
});

test('offers flow only while somebody wants them, and many wishes share one revive', async (t) => {
  const { policy, told } = connected(t);
  assert.deepEqual(await told(), []);
  const [first, second] = [policy.request({}), policy.request({})];
  assert.deepEqual(await told(), ['REVIVE']);
  first();
  assert.deepEqual(await told(), []);
  second();
  assert.deepEqual([await told(), policy.requester.settled], [['SUPPRESS'], true]);
});

test('a new wish clears our filters, but not within a second of the last revive', async (t) => {
  const { policy, told } = connected(t);
  policy.request({});
  await told();
  await policy.decline(['O1'], 5000);
  policy.request({});
  assert.deepEqual([await told(999), await told(1)], [['DECLINE'], ['REVIVE']]);
});

test('a wish for one host sets an offer constraint, which a wish for any host lifts', async (t) => {
  const { policy, sent, told } = connected(t);
  const constraints = () => sent('UPDATE_FRAMEWORK').map(([update]) => update.offerConstraints.role_constraints);
  policy.request({ agent: 'a' });
  assert.equal(constraints()[0]['*'].groups[0].attribute_constraints[0].predicate.text_equals.value, 'a');
  assert.deepEqual(await told(), ['REVIVE']);
  policy.request({});
  assert.deepEqual(constraints(), [{}]);
});

test('a master before 1.11 gets no offer constraint', async (t) => {
  const { policy, told } = connected(t, '1.9.0');
  policy.request({ agent: 'a' });
  assert.deepEqual(await told(), ['REVIVE']);
});

test('a refused constraint stops no offers, and is tried again', async (t) => {
  const { policy, refuse, told } = connected(t);
  refuse('UPDATE_FRAMEWORK', httpError(403));
  policy.request({ agent: 'a' });
  assert.deepEqual([await told(200), await told(799)], [['UPDATE_FRAMEWORK', 'REVIVE'], []]);
  assert.deepEqual(await told(1), ['UPDATE_FRAMEWORK']);
});

test('a refused revive is tried again with backoff', async (t) => {
  const { policy, refuse, driver, told } = connected(t);
  refuse('REVIVE', httpError(429));
  policy.request({});
  assert.deepEqual([await told(999), await told(1), await told(1999)], [['REVIVE'], ['REVIVE'], []]);
  assert.equal(policy.requester.settled, false);
  driver.answers = {};
  assert.deepEqual([await told(1), policy.requester.settled], [['REVIVE'], true]);
});

test('after a reconnection the master is told again whether we want offers', async (t) => {
  const { policy, driver, told } = connected(t);
  policy.requester.connect(driver, { version: '1.11.0' });
  assert.deepEqual(await told(), ['SUPPRESS']);
});

/** A cluster of listed agents h0, h1…, of which `isFull` have no cpus left. `asked` gives the hosts of the last constraint. */
function withAgents(t, size, { isFull = () => false, version } = {}) {
  const parts = connected(t, version);
  for (let number = 0; number < size; number++) {
    const resources = parseResources(isFull(number) ? 'mem:64' : 'cpus:1;mem:64');
    Object.assign(parts.cluster.state.agents.ensure(`S-h${number}`), { hostname: `h${number}`, resources });
  }
  parts.store.record({ kind: 'settings', settings: { maxOffers: 2 } });
  const hostOf = ({ attribute_constraints: [{ predicate }] }) => predicate.text_equals.value;
  let hosts;
  return {
    ...parts,
    async asked(ms = 0) {
      for (const step of [0, ms, 0, 0]) await parts.pass(step);
      const [update] = parts.sent('UPDATE_FRAMEWORK').at(-1) ?? [];
      if (update) hosts = update.offerConstraints.role_constraints['*']?.groups.map(hostOf);
      return hosts;
    },
  };
}

test('a viewer asks only for as many hosts with room as can be held, and for others each time', async (t) => {
  const { policy, asked, receive, held, told } = withAgents(t, 100, { isFull: (number) => number % 2 === 0 });
  policy.request({});
  assert.deepEqual(await asked(), ['h1', 'h3']);
  receive('h1', 'h3');
  assert.deepEqual(
    [held(), await told()],
    [
      ['h1', 'h3'],
      ['REVIVE', 'SUPPRESS'],
    ],
  );
  await asked(30_000);
  policy.requester.update();
  assert.deepEqual(await asked(), ['h5', 'h7']);
});

test('a sample that brings nothing is replaced by a wider one, up to a limit', async (t) => {
  const { policy, asked } = withAgents(t, 900);
  policy.request({});
  const sizes = [(await asked()).length];
  for (let round = 0; round < 7; round++) sizes.push((await asked(1800)).length);
  assert.deepEqual(sizes, [2, 4, 8, 16, 32, 64, 128, 128]);
});

test('the one agent with room in a large cluster is found, and with none nothing is asked for', async (t) => {
  const { policy, asked, told } = withAgents(t, 2500, { isFull: (number) => number !== 2400 });
  policy.request({});
  assert.deepEqual(await told(), []);
  await asked(20);
  assert.deepEqual(await asked(20), ['h2400']);
});

test('beside a sample, a host that is named is asked for too, and a waiting job gets the whole cluster', async (t) => {
  const { policy, submit, asked } = withAgents(t, 100);
  policy.request({});
  policy.request({ agent: 'h50' });
  assert.deepEqual(await asked(), ['h0', 'h1', 'h50']);
  submit('web');
  policy.requester.update();
  assert.equal(await asked(), undefined);
});

test('a master before 1.11 is revived once for a viewer, and the rest of its offers go away for long', async (t) => {
  const { policy, receive, declined, told } = withAgents(t, 100, { version: '1.9.0' });
  policy.request({});
  assert.deepEqual(await told(), ['REVIVE']);
  receive('h0', 'h1', 'h2', 'h3');
  assert.deepEqual(declined(), ['O3,O4 600000']);
  assert.deepEqual(await told(30_000), ['DECLINE', 'DECLINE']);
  policy.requester.update();
  assert.deepEqual(await told(), []);
});
