import assert from 'node:assert/strict';
import { test } from 'node:test';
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
