// What a query or an action has to work with.
import type { SchedulerDriver } from '../../client/scheduler/driver.js';
import type { Framework } from '../../framework/framework.js';
import type { Progress } from '../../rpc/actions.js';
import { MesosError } from '../../util/errors.js';
import type { Lists } from './lists/lists.js';
import type { Names } from './naming.js';

/** How long the first subscription waits for the cluster state, which tells how many offers we may hold. */
const CLUSTER_PATIENCE_MS = 3000;

export interface ApiRequest<Item = never> {
  framework: Framework;
  names: Names;
  lists: Lists;
  readOnly: boolean;
  /** Fires when the client cancels or leaves. */
  signal: AbortSignal;
  /** Streams an item to the client. It resolves when the client can take more. */
  send: (item: Item) => Promise<void>;
  /** Ends the daemon, once this request is answered. */
  stopDaemon: () => void;
}

/** For what only the operator API can tell. Throws unless there is a cluster state, if only an old one. */
export async function needCluster({ framework, signal }: ApiRequest): Promise<void> {
  const { cluster } = framework;
  await cluster.settled(!cluster.loaded, signal);
  if (!cluster.loaded && cluster.error && cluster.state.agents.byId.size === 0) throw cluster.error;
}

/** For what our own records tell. With no framework they are empty, so an error about the cluster says more. */
export async function needFrameworkOrCluster(request: ApiRequest): Promise<void> {
  if (request.framework.state.frameworkId === undefined && request.framework.state.tasks.size === 0)
    await needCluster(request);
}

/** For a name that may be anybody's: gives the cluster state its chance, unless the name is plainly ours. */
export async function awaitNames(request: ApiRequest, wanted: string[]): Promise<void> {
  const { framework, names, signal } = request;
  if (framework.cluster.loaded || wanted.every((name) => names.matchOwnTask(name) ?? names.matchJob(name))) return;
  await needFrameworkOrCluster(request);
  await framework.cluster.settled(false, signal);
}

export async function needScheduler({ framework, signal, send }: ApiRequest<Progress>): Promise<SchedulerDriver> {
  const { subscription, cluster, changes, state } = framework;
  if (subscription.phase === 'idle')
    await changes.within(CLUSTER_PATIENCE_MS, () => cluster.phase !== 'loading', signal);
  try {
    const driver = await subscription.ready(signal);
    if (subscription.notice) await send({ message: subscription.notice, warning: true });
    subscription.notice = undefined;
    return driver;
  } catch (error) {
    // A framework that never came to be is not pursued in the background.
    if (state.frameworkId === undefined && error instanceof MesosError && error === subscription.error)
      await subscription.stop();
    throw error;
  }
}

/** How long a query waits for what happened while the daemon was away. */
const CATCH_UP_MS = 2000;

export async function catchUp({ framework, signal }: ApiRequest): Promise<void> {
  const { state, subscription, reconciler, changes } = framework;
  if (state.liveCount === 0) return;
  await changes.within(CATCH_UP_MS, () => subscription.phase !== 'connecting', signal);
  const left = reconciler.askedAllAt + CATCH_UP_MS - Date.now();
  if (left > 0) await changes.within(left, () => reconciler.unanswered.size === 0, signal);
}
