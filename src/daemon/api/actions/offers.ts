// Listing and declining offers by hand, and pausing them.
import type { Framework } from '../../../framework/framework.js';
import type { OfferWaiter } from '../../../framework/offers/policy.js';
import { DEFAULT_REFUSAL_MS, offerRow } from '../../../framework/offers/pool.js';
import type { Offer } from '../../../generated/types.js';
import { formatDuration } from '../../../mesos/durations.js';
import { shortId } from '../../../mesos/ids.js';
import type { ActionInput } from '../../../rpc/actions.js';
import { abortable, sleep } from '../../../util/async.js';
import { MesosError } from '../../../util/errors.js';
import { mapSliced } from '../../../util/sliced.js';
import { count, listSome, quote } from '../../../util/text.js';
import { VIEWS } from '../../../views/index.js';
import type { OfferRow } from '../../../views/offers.js';
import { compileFilter, unknownFields } from '../lists/filter.js';
import { anyOfferRow } from '../lists/holdings.js';
import { sourceOfRows } from '../lists/row-source.js';
import { needFrameworkOrCluster, needScheduler, type ApiRequest } from '../request.js';
import type { Handler } from './handler.js';
import { KEEPS_TRYING } from './refused-calls.js';

/** Mesos allocates once a second, and at once on a revive. */
const BRIEF_WAIT_MS = 3000;
/** The offers of one allocation may come in several events. */
const SETTLE_MS = 100;

/** Keeps offers coming until `ready` holds, or for `ms`. */
export async function awaitOffers<T>(
  { framework, signal }: ApiRequest,
  request: OfferWaiter,
  ms: number,
  ready: () => T | false | undefined,
  settleMs = 0,
): Promise<T | undefined> {
  const release = framework.offers.request(request);
  try {
    const result = await framework.changes.within(ms, ready, signal);
    if (result && settleMs > 0) await sleep(settleMs, signal);
    return result;
  } finally {
    release();
  }
}

/** Waits until the master has been told whether we want offers. */
const awaitTold = ({ framework, signal }: ApiRequest): Promise<unknown> =>
  framework.changes.until(() => framework.offers.requester.settled || !framework.subscription.driver, signal);

/** With no offer to look at, the agents tell which attributes there are. */
async function doubtsAbout(filter: string | undefined, framework: Framework): Promise<string[]> {
  const blank = { id: '', frameworkId: '', role: '*', resources: [], firstSeenAt: 0 };
  const source = sourceOfRows(VIEWS.offers, () => []);
  const rowOf = (agentId: string): OfferRow => anyOfferRow(framework, { ...blank, agentId });
  return unknownFields(
    filter,
    source,
    filter ? await mapSliced([...framework.cluster.state.agents.byId.keys()], rowOf) : [],
  );
}

export const offers: Handler<'offers'> = {
  needs: { calls: ['REVIVE'], ifRefused: 'So no offers come.' },
  async run(request, { filter }) {
    const { framework } = request;
    const { pool } = framework.offers;
    const passes =
      compileFilter(
        filter,
        sourceOfRows(VIEWS.offers, () => []),
      ) ?? (() => true);
    const shown = (): OfferRow[] =>
      pool.rows.filter(passes).sort((a, b) => a.hostname.localeCompare(b.hostname, 'en', { numeric: true }));
    await needScheduler(request);
    if (shown().length === 0 && !framework.state.paused) {
      await awaitOffers(
        request,
        filter === undefined ? {} : { matches: (offer) => passes(offerRow(offer, 0)) },
        BRIEF_WAIT_MS,
        () => shown().length > 0,
        SETTLE_MS,
      );
    }
    const rows = shown();
    const refusal = framework.subscription.refusals.of('REVIVE');
    if (refusal && rows.length === 0) throw new MesosError('refused', `${refusal.error.message} So no offers come.`);
    if (rows.length === 0)
      for (const message of await doubtsAbout(filter, framework)) await request.send({ message, warning: true });
    const why = framework.state.paused
      ? "Offers are paused; 'mesos-ts revive' resumes them."
      : "The cluster may be full, or its offers held by others or declined. 'mesos-ts offers -A' shows who holds any.";
    return { offers: rows, message: rows.length > 0 ? `${count(rows.length, 'offer')} held.` : `No offers. ${why}` };
  },
};

export const staleOffer = (name: string): MesosError =>
  new MesosError(
    'not_found',
    `No offer ${quote(name)} is held: it may have expired, or been used. 'mesos-ts offers' lists those that are.`,
  );

function offersNamed({ framework, names }: ApiRequest, { offers: wanted = [], all }: ActionInput<'decline'>): Offer[] {
  if (all) return framework.offers.pool.offers;
  return [...new Set(wanted.flatMap((name) => names.matchOffers(name)?.get() ?? raise(staleOffer(name))))];
}

function raise(error: Error): never {
  throw error;
}

export const decline: Handler<'decline'> = {
  needs: { calls: ['DECLINE'], ifRefused: KEEPS_TRYING },
  async plan(request, input) {
    const found = offersNamed(request, input);
    return {
      question: `Decline ${count(found.length, 'offer')}?`,
      details: found.map((offer) => `${shortId(offer.id.value)} from ${offer.hostname}`),
      input,
    };
  },
  async run(request, input) {
    const { framework } = request;
    const { refuseMs = DEFAULT_REFUSAL_MS } = input;
    await needFrameworkOrCluster(request);
    const found = offersNamed(request, input);
    const ids = found.map(({ id }) => id.value);
    if (ids.length === 0) return { offer_ids: [], message: 'No offer is held.' };
    framework.offers.pool.refuse(ids, refuseMs);
    await abortable(framework.offers.decline(ids, refuseMs), request.signal);
    const hosts = listSome([...new Set(found.map((offer) => offer.hostname))]);
    return {
      offer_ids: ids,
      message: `Declined ${count(ids.length, 'offer')} from ${hosts}${refuseMs > 0 ? ` for ${formatDuration(refuseMs)}` : ''}.`,
    };
  },
};

export const suppress: Handler<'suppress'> = {
  needs: { calls: ['SUPPRESS'], ifRefused: `Offers are paused all the same, by declining them. ${KEEPS_TRYING}` },
  async run(request) {
    await needScheduler(request);
    request.framework.store.record({ kind: 'paused', paused: true });
    request.framework.offers.requester.update();
    await awaitTold(request);
    return { message: 'Paused: no new offers are taken, and jobs wait. Those that are held stay until they expire.' };
  },
};

export const revive: Handler<'revive'> = {
  needs: { calls: ['REVIVE'], ifRefused: 'So no offers come.' },
  async run(request) {
    const { store, offers: policy, state } = request.framework;
    await needScheduler(request);
    if (state.paused) store.record({ kind: 'paused', paused: false });
    policy.pool.forgetRefusals();
    policy.requester.noteFilter();
    const release = policy.request({});
    await awaitTold(request).finally(() => setTimeout(release, BRIEF_WAIT_MS));
    return { message: 'Taking offers again, with earlier declines forgotten.' };
  },
};
