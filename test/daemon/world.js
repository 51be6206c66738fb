// A daemon that speaks JSON to a local cluster through a proxy and a gateway, so that a test can spoil or refuse its calls.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { OperatorClient } from '../../src/client/operator-client.js';
import { SchedulerDriver } from '../../src/client/scheduler/driver.js';
import { startLocalCluster } from '../../src/local/cluster.js';
import { scratchCli } from '../support/cli.js';
import { Gateway } from '../support/gateway.js';
import { FaultyProxy } from '../support/proxy.js';
import { isAlive, waitFor } from '../support/wait.js';

export async function startWorld(t, clusterOptions = {}) {
  const cluster = await startLocalCluster({
    auth: false,
    allocationMs: 100,
    resendMs: 500,
    executorReturnMs: 30_000,
    ...clusterOptions,
  });
  const gateway = await Gateway.start(cluster.url);
  const proxy = await FaultyProxy.start(gateway.url);
  const operator = new OperatorClient(cluster.connection);
  const cli = scratchCli().with({ MESOS_MASTER: proxy.address });
  const rivals = [];
  t.after(async () => {
    await Promise.all([...cli.shared.running].map((running) => running.stop('SIGKILL')));
    await cli.run('stop --timeout 30s');
    for (const name of cli.shared.frameworks) await cli.run('stop --timeout 30s -F', [name]);
    await Promise.all([...rivals.map((rival) => rival.abort()), operator.close(), proxy.close(), gateway.close()]);
    await cluster.close();
    await cli.close();
  });

  const world = {
    cluster,
    proxy,
    gateway,
    operator,
    cli,
    /** The type of each call that the daemon has made. */
    calls: [],
    /** Returning false loses the call. */
    onCall: () => true,
    count: (type) => world.calls.filter((call) => call === type).length,
    start: (...args) => cli.succeeds('start --content-type json', ...args),
    folder: () => join(cli.home, 'frameworks', readdirSync(join(cli.home, 'frameworks')).sort()[0]),
    frameworks: async () => (await operator.call({ type: 'GET_FRAMEWORKS' })).get_frameworks.frameworks ?? [],
    heldOffers: async () => (await world.frameworks()).flatMap((framework) => framework.offers ?? []),
    /** Another scheduler, which takes no offers. */
    async rival(framework = {}) {
      const rival = new SchedulerDriver(cluster.connection, {
        framework: { name: 'rival', ...framework },
        suppressed: true,
      });
      rivals.push(rival);
      await rival.start();
      return rival;
    },
    async killDaemon() {
      const { pid } = await cli.json('status');
      process.kill(pid, 'SIGKILL');
      await waitFor('the daemon to die', () => !isAlive(pid));
    },
  };
  proxy.onRequest = (piece) => {
    const types = [...piece.toString().matchAll(/\r\n\r\n\{"type":"(\w+)"/g)].map(([, type]) => type);
    world.calls.push(...types);
    return types.every((type) => world.onCall(type) !== false);
  };
  return world;
}
