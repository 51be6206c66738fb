import { KEPT_EVENTS } from '../../../cluster/event-log.js';
import type { Framework } from '../../../framework/framework.js';
import { queuedInstances } from '../../../framework/state/state.js';
import { EVICTED } from '../../../framework/subscription.js';
import { summarizeResources } from '../../../mesos/resource-summary.js';
import type { Queries, Status } from '../../../rpc/queries.js';
import { sleep } from '../../../util/async.js';
import { invalid } from '../../../util/errors.js';
import { timeOrNull } from '../../../util/time.js';
import { catchUp, needFrameworkOrCluster, type ApiRequest } from '../request.js';

/** A watching client is told at most this often, however much changes. */
const WATCH_SPACING_MS = 100;
const RESUBSCRIBE_MS = 5000;
/** With a framework of our own there is something to say even before the cluster answers. */
const CLUSTER_PATIENCE_MS = 2000;

function statusOf(framework: Framework): Status {
  const { state, store, subscription, cluster, offers, preemptions, connection, options } = framework;
  const { agents } = cluster.state;
  const warnings = [
    subscription.notice,
    store.journal.failure?.message,
    subscription.refusals.summary,
    cluster.phase === 'limited' && cluster.warning,
  ];
  return {
    pid: process.pid,
    connected: subscription.phase === 'connected',
    master: options.label,
    leader: connection.leader ?? null,
    framework: options.name,
    framework_id: state.frameworkId ?? null,
    roles: store.settings.roles,
    subscription: subscription.phase,
    cluster: cluster.phase,
    stale_since: timeOrNull(subscription.since ?? cluster.staleSince),
    error: state.evicted
      ? EVICTED
      : (subscription.error?.message ?? (cluster.phase === 'stale' ? cluster.error?.message : null) ?? null),
    warning: warnings.filter((warning) => warning).join(' ') || null,
    seq: store.storedSeq,
    agents: agents.count,
    agents_lost: agents.disconnected.size + [...agents.lost].filter((agent) => agent.state === 'unreachable').length,
    offers: offers.pool.held.size,
    paused: state.paused,
    available: summarizeResources(offers.pool.offers.flatMap((offer) => offer.resources ?? [])),
    tasks: Object.fromEntries(state.countsByState),
    queued: queuedInstances(state),
    preemptions: preemptions.rows(),
    failover_timeout_seconds: store.settings.failoverTimeoutMs / 1000,
  };
}

/** A task counts as launched with the first update that shows it out of staging. */
function changedSince(framework: Framework, since: number): Pick<Status, 'launched' | 'completed' | 'agents_changed'> {
  const { state, store, cluster } = framework;
  if (since > store.storedSeq) throw invalid(`There is no event ${since} yet: the last is ${store.storedSeq}.`);
  if (since < state.events.keptAfter) {
    throw invalid(
      `Event ${since} is no longer kept: only the last ${KEPT_EVENTS} are. Start again from a plain 'status'.`,
    );
  }
  const [updated, completed, agents] = [new Set<string>(), new Set<string>(), new Set<string>()];
  for (const event of state.events.between(since, store.storedSeq)) {
    if (event.type === 'task_update') updated.add(event.id);
    if (event.type === 'task_update' && event.ended) completed.add(event.id);
    if (event.type.startsWith('agent_') && 'agent_id' in event) agents.add(event.agent_id);
  }
  const tasks = (ids: Set<string>) => [...ids].flatMap((id) => state.tasks.get(id) ?? []);
  return {
    launched: tasks(updated)
      .filter(({ launchSeq = 0 }) => launchSeq > since && launchSeq <= store.storedSeq)
      .map(framework.taskRow),
    completed: tasks(completed).map(framework.taskRow),
    agents_changed: [...agents].flatMap((id) => cluster.state.agents.byId.get(id) ?? []).map(framework.agentRow),
  };
}

export async function status(request: ApiRequest, { since }: Queries['status']['input']): Promise<Status> {
  const { framework, signal } = request;
  const { cluster, subscription, changes } = framework;
  await needFrameworkOrCluster(request);
  await changes.within(
    CLUSTER_PATIENCE_MS,
    () => cluster.phase !== 'loading' && subscription.phase !== 'connecting',
    signal,
  );
  if (subscription.driver) await catchUp(request);
  return { ...statusOf(framework), ...(since !== undefined && changedSince(framework, since)) };
}

/** Keeps the framework subscribed for as long as somebody looks at offers. What goes wrong shows in the status. */
async function showOffers(request: ApiRequest): Promise<void> {
  const { framework, signal } = request;
  const { subscription, changes, cluster } = framework;
  const loaded = (ms: number): Promise<unknown> => changes.within(ms, () => cluster.phase !== 'loading', signal);
  // Until the agents are known, a wish for offers would be one for all of them. A silent master ends the loading too.
  loaded(Infinity).then(
    () => signal.aborted || signal.addEventListener('abort', framework.offers.request({})),
    () => {},
  );
  await loaded(CLUSTER_PATIENCE_MS);
  for (;;) {
    subscription.start();
    await changes.until(() => subscription.phase === 'idle', signal);
    await sleep(RESUBSCRIBE_MS, signal);
  }
}

export async function watch(request: ApiRequest<Status>, { offers }: Queries['watch']['input']): Promise<never> {
  const { framework, signal, send, readOnly } = request;
  const { changes } = framework;
  if (offers && !readOnly) showOffers(request).catch(() => {});
  for (;;) {
    const { redraws } = changes;
    await send(statusOf(framework));
    await sleep(WATCH_SPACING_MS, signal);
    await changes.until(() => changes.redraws !== redraws, signal);
  }
}
