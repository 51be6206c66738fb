import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { fakeMaster, watchedDriver } from '../support/fake-master.js';
import { waitFor } from '../support/wait.js';

/** Two masters that redirect as real ones do. A frozen one takes requests and never answers. */
async function pair(t) {
  const cluster = { masters: [await fakeMaster(t), await fakeMaster(t)] };
  cluster.leader = cluster.masters[0];
  cluster.address = cluster.masters.map(({ address }) => address).join();
  for (const master of cluster.masters) {
    master.intercept = ({ path }, response) => {
      if (master.frozen) return true;
      if (path !== '/redirect' && master === cluster.leader) return false;
      return response
        .writeHead(307, { location: `//${cluster.leader.address}${path === '/redirect' ? '' : path}` })
        .end();
    };
  }
  return cluster;
}

describe('a frozen master in a list', { concurrency: true }, () => {
  test('keeps its subscription while it leads, and loses it once it is replaced', async (t) => {
    const cluster = await pair(t);
    const [old, heir] = cluster.masters;
    const { driver, seen } = watchedDriver(t, { master: cluster.address });
    await driver.start();
    await waitFor('the first question', () => heir.requests.length === 1);
    old.frozen = true;
    await waitFor('the follower to be asked twice more', () => heir.requests.length >= 3);
    assert.deepEqual(seen.disconnected, []);

    cluster.leader = heir;
    await waitFor('the new subscription', () => seen.reregistered.length === 1);
    assert.match(seen.disconnected[0].message, /no longer leads/);
    assert.equal(old.calls('SUBSCRIBE').length, 1);
  });

  test('is tried last', async (t) => {
    const cluster = await pair(t);
    const [old, heir] = cluster.masters;
    old.frozen = true;
    cluster.leader = heir;
    await watchedDriver(t, { master: cluster.address }).driver.start();
    assert.deepEqual(old.calls('SUBSCRIBE'), []);
  });

  test('is given up when a follower has redirected to it during the election', async (t) => {
    const cluster = await pair(t);
    const [old, heir] = cluster.masters;
    old.frozen = true;
    const { driver, seen } = watchedDriver(t, { master: cluster.address });
    const started = driver.start();
    await waitFor('the redirected call', () => old.calls('SUBSCRIBE').length === 1);
    cluster.leader = heir;
    await started;
    assert.match(seen.disconnected[0].message, /no longer leads/);
  });
});
