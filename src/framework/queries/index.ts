import type { ListQuery, Queries, ViewName } from '../../rpc/queries.js';
import { needCluster, needFrameworkOrCluster, type Context } from '../context.js';
import { events, wait, waitForJob } from './follow.js';
import { inspect } from './inspect.js';
import { sandboxes, usage } from './sandboxes.js';
import { status, watch } from './status.js';

type Handlers = {
  [Name in keyof Queries]: (
    context: Context<Queries[Name]['item']>,
    input: Queries[Name]['input'],
  ) => Promise<Queries[Name]['output']>;
};

const CLUSTER_VIEWS: ViewName[] = ['agents', 'frameworks', 'losses', 'maintenance', 'volumes'];

async function list(context: Context, query: ListQuery): Promise<Queries['list']['output']> {
  const { framework, lists, signal } = context;
  const { cluster, subscription } = framework;
  const ofCluster = query.everyFramework === true || CLUSTER_VIEWS.includes(query.view);
  const isFirstPage = !query.offset;
  if (!query.quick && isFirstPage) {
    await (ofCluster ? needCluster(context) : needFrameworkOrCluster(context));
    if (ofCluster && cluster.phase !== 'live') await cluster.settled(true, signal);
    if (cluster.phase === 'live' && (query.view === 'agents' || query.view === 'losses'))
      await cluster.gauges.refresh();
  }
  if (query.view === 'frameworks' && cluster.phase === 'live' && !query.quick)
    await cluster.gauges.listFrameworks(signal);
  if (query.view === 'agents' && cluster.phase === 'live' && isFirstPage)
    await lists.facts.markMaintenance(query.quick === true);
  const stale =
    subscription.since === undefined
      ? null
      : `This may be out of date: ${subscription.error?.message ?? 'another scheduler has the framework.'}`;
  return lists.page(query, ofCluster ? cluster.warning : stale);
}

export const QUERIES: Handlers = {
  status,
  watch,
  list,
  inspect,
  events,
  wait,
  waitForJob,
  sandboxes,
  usage,
  connection: async ({ framework }) => framework.options.connection,
};
