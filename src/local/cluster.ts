// A Mesos cluster inside this process: the real protocol, real processes and real sandboxes, with no isolation.
import { abortError } from '../util/errors.js';
import type { LocalCluster } from './local-cluster.js';
import { RunningCluster } from './running-cluster.js';
import type { LocalClusterOptions } from './settings.js';

export async function startLocalCluster(options: LocalClusterOptions = {}): Promise<LocalCluster> {
  const { signal } = options;
  const cluster = await RunningCluster.start(options);
  if (signal?.aborted) {
    await cluster.close();
    throw abortError(signal);
  }
  signal?.addEventListener('abort', () => void cluster.close(), { once: true });
  return cluster;
}
