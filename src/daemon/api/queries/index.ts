import type { Framework } from '../../../framework/framework.js';
import type { ListQuery, Queries } from '../../../rpc/queries.js';
import { invalid } from '../../../util/errors.js';
import { quote } from '../../../util/text.js';
import { isViewName, VIEWS } from '../../../views/index.js';
import { SOURCES } from '../lists/sources.js';
import { overview, overviewCell } from '../overview/index.js';
import { catchUp, needCluster, needFrameworkOrCluster, type ApiRequest } from '../request.js';
import { events, eventSpan } from './events.js';
import { why } from '../why/index.js';
import { inspect } from './inspect.js';
import { agentAddress, sandboxes, usage } from './sandboxes.js';
import { status, watch } from './status.js';
import { waitForJob } from './wait-for-job.js';
import { wait } from './wait.js';

type Handlers = {
  [Name in keyof Queries]: (
    request: ApiRequest<Queries[Name]['item']>,
    input: Queries[Name]['input'],
  ) => Promise<Queries[Name]['output']>;
};

function staleness({ state, subscription }: Framework): string | null {
  const { phase, error } = subscription;
  if (phase === 'connected' || (subscription.since === undefined && state.liveCount === 0)) return null;
  const why = phase === 'evicted' ? 'another scheduler has the framework.' : 'the framework is not subscribed.';
  return `This may be out of date: ${error?.message ?? why}`;
}

async function list(request: ApiRequest, query: ListQuery): Promise<Queries['list']['output']> {
  const { framework, lists, signal } = request;
  const { cluster } = framework;
  if (!isViewName(query.view)) throw invalid(`There is no view ${quote(query.view)}.`);
  const ofCluster = query.everyFramework === true || VIEWS[query.view].belongsTo === 'cluster';
  const isFirstPage = !query.offset;
  if (!query.quick && isFirstPage) {
    await (ofCluster ? needCluster(request) : needFrameworkOrCluster(request));
    if (!ofCluster) await catchUp(request);
    if (ofCluster && cluster.phase !== 'live') await cluster.settled(true, signal);
  }
  if (isFirstPage && cluster.phase === 'live') await SOURCES[query.view].refresh?.(framework, query, signal);
  return lists.page(query, ofCluster ? cluster.warning : staleness(framework));
}

export const QUERIES: Handlers = {
  status,
  watch,
  list,
  inspect,
  events,
  eventSpan,
  wait,
  waitForJob,
  sandboxes,
  agentAddress,
  usage,
  overview,
  overviewCell,
  why,
  connection: async ({ framework }) => framework.options.connection,
};
