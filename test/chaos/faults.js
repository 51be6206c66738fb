// What can go wrong during a run. `world.random` decides which, when and for how long.
import { setTimeout as sleep } from 'node:timers/promises';
import { isAlive, waitFor } from '../support/wait.js';
import { noteLoss } from './ledger.js';

async function killDaemon(world) {
  const { cli, proxy, random } = world;
  // The worst instants are those just after it has told the master something.
  if (random.chance(0.7)) await Promise.race([new Promise((resolve) => (proxy.onRequest = resolve)), sleep(300)]);
  process.kill(world.daemon, 'SIGKILL');
  await waitFor('the daemon to die', () => !isAlive(world.daemon), { interval: 5 }).catch(() => {});
  await sleep(random.below(200));
  world.daemon = (await cli.json('status')).pid;
}

async function loseAgent(world) {
  const { cluster, random, lost, outages } = world;
  const { hostname, state } = random.pick(cluster.agents);
  if (state !== 'active' || outages.has(hostname) || outages.has('master')) return;
  lost.add(hostname);
  noteLoss(world, hostname);
  await cluster.lose(hostname);
  // Some come back before their tasks are replaced, and some after.
  const over = sleep(random.below(3000)).then(async () => {
    await outages.get('master');
    // Tasks that were on their way to the agent have started by now.
    noteLoss(world, hostname);
    await cluster.restore(hostname);
  });
  outages.set(
    hostname,
    over.finally(() => outages.delete(hostname)),
  );
}

function failOver({ cluster, random, outages }) {
  if (!outages.has('master'))
    outages.set(
      'master',
      cluster.failover({ ms: random.below(700) }).finally(() => outages.delete('master')),
    );
}

function dropNextCall({ proxy }) {
  proxy.onRequest = () => {
    proxy.onRequest = () => true;
    return false;
  };
}

/** A 502 may come after the master has taken the call. A 413 is by size, which leaves room for one task. */
function refuseCalls(status) {
  return ({ gateway, random, outages }) => {
    if (outages.has('gateway')) return;
    const [share, most] = [random.pick([0.3, 1]), 700 + random.below(1000)];
    gateway.judge = ({ type, bytes }) => {
      if (status === 413) return bytes > most && status;
      const refused = type !== 'SUBSCRIBE' && Math.random() < share;
      return refused && { status, passOn: status === 502 && Math.random() < 0.5 };
    };
    const over = sleep(500 + random.below(2000)).then(() => {
      gateway.judge = () => undefined;
      outages.delete('gateway');
    });
    outages.set('gateway', over);
  };
}

export const FAULTS = {
  ...Object.fromEntries([403, 413, 429, 502].map((status) => [`refuse calls with ${status}`, refuseCalls(status)])),
  'kill the daemon': killDaemon,
  'lose an agent': loseAgent,
  'fail over': failOver,
  'drop the next call': dropNextCall,
  'cut connections': ({ proxy, random }) => proxy.cut(() => random.chance(0.6)),
  stall: ({ proxy, random }) => proxy.stall(sleep(random.below(1500))),
  split({ proxy, random }) {
    const most = random.pick([8, 60, 500]);
    proxy.pieceSize = () => 1 + Math.floor(Math.random() * most);
  },
};
