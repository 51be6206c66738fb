// A local cluster for a test file.
import { after } from 'node:test';
import { startLocalCluster } from '../../src/local/cluster.js';

/**
 * Starts a cluster that closes when the file, suite or test that asked for it ends. It offers ten times a second,
 * and gives restarted executors time enough for a busy machine. Give `cluster.connection` to a client; for the
 * command line, start it with `auth: false` and pass `--master ${cluster.url}`.
 */
export async function testCluster(options = {}) {
  const cluster = await startLocalCluster({ allocationMs: 100, executorReturnMs: 30_000, ...options });
  after(() => cluster.close());
  return cluster;
}

/** Starts a fault that lasts until the function that this returns is called, as in `hold((outage) => cluster.restart('a1', outage))`. */
export function hold(startFault) {
  let release;
  const over = startFault({ until: new Promise((resolve) => (release = resolve)) });
  return () => {
    release();
    return over;
  };
}
