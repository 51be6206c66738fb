// Listing, accepting and declining offers by hand.
import { randomUUID } from 'node:crypto';
import type { Offer } from '../../generated/types.js';
import { sleep } from '../../mesos/async.js';
import { formatDuration } from '../../mesos/durations.js';
import { invalid, MesosError } from '../../mesos/errors.js';
import type { JobSpec } from '../../mesos/job.js';
import { count, listSome, quote } from '../../mesos/text.js';
import type { ActionInput } from '../../rpc/actions.js';
import { shortId } from '../../rpc/describe.js';
import type { OfferRow } from '../../rpc/rows.js';
import { needFrameworkOrCluster, needScheduler, type Context } from '../context.js';
import { isFrom, type OfferRequest } from '../offer-policy.js';
import { DEFAULT_REFUSAL_MS } from '../offer-pool.js';
import { Misfits } from '../placement/misfits.js';
import { place } from '../placement/place.js';
import { joinOffers } from '../placement/slots.js';
import { offerRow } from '../rows.js';
import { compileFilter } from '../views/filter.js';
import { viewOfRows } from '../views/view.js';
import type { ActionContext, Handler } from './handler.js';
import { awaitStart, checkSubmittable, ONE_OFF_PATIENCE_MS } from './one-off.js';

/** Mesos allocates once a second, and at once on a revive. */
const BRIEF_WAIT_MS = 3000;
/** The offers of one allocation may come in several events. */
const SETTLE_MS = 100;
/** A wait that is longer than this is announced. */
const QUIET_WAIT_MS = 1500;

/** Keeps offers coming until `ready` holds, or for `ms`. */
async function awaitOffers<T>(
  { framework, signal }: Context,
  request: OfferRequest,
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

export const offers: Handler<'offers'> = {
  async run(context, { filter }) {
    const { framework } = context;
    const { pool } = framework.offers;
    const passes =
      compileFilter(
        filter,
        viewOfRows(
          'offers',
          () => [],
          (row) => row.id,
        ),
      ) ?? (() => true);
    const shown = (): OfferRow[] =>
      pool.rows.filter(passes).sort((a, b) => a.hostname.localeCompare(b.hostname, 'en', { numeric: true }));
    await needScheduler(context);
    if (shown().length === 0 && !framework.state.paused) {
      await awaitOffers(
        context,
        { matches: (offer) => passes(offerRow(offer, 0)) },
        BRIEF_WAIT_MS,
        () => shown().length > 0,
        SETTLE_MS,
      );
    }
    const rows = shown();
    const why = framework.state.paused
      ? "Offers are paused; 'mesos-ts revive' resumes them."
      : 'The cluster may be full, or its offers held by others or declined.';
    return { offers: rows, message: rows.length > 0 ? `${count(rows.length, 'offer')} held.` : `No offers. ${why}` };
  },
};

const staleOffer = (name: string): MesosError =>
  new MesosError(
    'not_found',
    `No offer ${quote(name)} is held: it may have expired, or been used. 'mesos-ts offers' lists those that are.`,
  );

function misfit(spec: JobSpec, offered: Offer[]): string | undefined {
  const misfits = new Misfits();
  const now = Date.now();
  const placed = place(
    { spec, instances: 1, agent: offered[0]?.agent_id.value, now },
    joinOffers(offered, now),
    misfits,
  );
  return placed.length > 0 ? undefined : misfits.describe('the offer');
}

/** The agent that `accept` means, by its id if that is known. */
function agentMeant({ names, framework }: Context, { offer, orAgent }: ActionInput<'accept'>): string {
  const held = names.matchOffers(offer);
  const agent = names.matchAgent(offer);
  if (held && held.fit <= (agent?.fit ?? Infinity)) return held.get()[0]?.agent_id.value ?? '';
  const known = (agent ?? (orAgent === undefined ? undefined : names.matchAgent(orAgent)))?.get();
  if (known && known.state !== 'active')
    throw new MesosError(
      'refused',
      `The agent ${known.hostname ?? known.id} is ${known.state}, so it makes no offers.`,
    );
  if (known) return known.id;
  // Without the operator API any name may be a host, but for what is plainly an offer's id.
  if (framework.cluster.loaded || /(^|-)O\d+$/.test(offer))
    throw /(^|-)O\d+$/.test(offer)
      ? staleOffer(offer)
      : new MesosError('not_found', `There is no offer or agent ${quote(offer)}. 'mesos-ts agents' lists the agents.`);
  return offer;
}

async function obtainFitting(context: ActionContext, agent: string, spec: JobSpec): Promise<Offer[]> {
  const { framework } = context;
  const { pool } = framework.offers;
  const heldBefore = new Set(pool.held.keys());
  const held = (): Offer[] => pool.offers.filter((offer) => isFrom(offer, agent));
  const hostname = framework.cluster.state.agents.byId.get(agent)?.hostname ?? agent;
  if (held().length === 0) {
    const notice = setTimeout(
      () => void context.send({ message: `Waiting for an offer from ${hostname}…` }),
      QUIET_WAIT_MS,
    );
    await awaitOffers(context, { agent }, ONE_OFF_PATIENCE_MS, () => held().length > 0).finally(() =>
      clearTimeout(notice),
    );
  }
  if (held().length === 0)
    throw new MesosError(
      'failed',
      `${hostname} made no offer in ${formatDuration(ONE_OFF_PATIENCE_MS)}. It may be full, or held by another framework.`,
    );

  const why = misfit(spec, held());
  if (!why) return held();
  if (pool.overfull)
    pool.release(
      held()
        .map(({ id }) => id.value)
        .filter((id) => !heldBefore.has(id)),
      0,
    );
  throw invalid(
    `The task does not fit on ${hostname}: ${why.startsWith('needs') ? 'it ' : ''}${why}. Nothing was sent.`,
  );
}

export const accept: Handler<'accept'> = {
  async run(context, input) {
    const { framework } = context;
    const spec = { ...input.job, instances: 1 };
    checkSubmittable(spec);
    await needScheduler(context);
    const agent = agentMeant(context, input);
    const named = context.names.matchOffers(input.offer)?.get() ?? [];
    // The agent's other offers are spent only if the one that was named is too small.
    const offered =
      named.length > 0 && named.every((offer) => isFrom(offer, agent)) && !misfit(spec, named)
        ? named
        : await obtainFitting(context, agent, spec);

    const key = randomUUID();
    framework.store.record({
      kind: 'submit',
      key,
      spec,
      oneOff: true,
      agent: offered[0]?.agent_id.value,
      giveUpAt: Date.now() + ONE_OFF_PATIENCE_MS,
      executorUri: input.executorUri,
    });
    framework.offers.placeOn(offered, key);
    const task = await awaitStart(context, key, true).catch((error: unknown) => {
      // Nobody is left to learn the id of a task that has yet to be launched.
      if (framework.state.jobs.get(key)?.queue.size && !framework.closed)
        framework.store.record({ kind: 'cancel', job: key });
      throw error;
    });
    if (!task.heard || task.launchSeq === undefined) {
      throw new MesosError(
        'failed',
        `${task.name} did not start (${task.state}): ${task.message ?? task.reason ?? 'no reason was given'}`,
      );
    }
    return { task: framework.taskRow(task), message: `Started ${task.name} on ${task.hostname}.` };
  },
};

function offersNamed({ framework, names }: Context, { offers: wanted = [], all }: ActionInput<'decline'>): Offer[] {
  if (all) return framework.offers.pool.offers;
  return [...new Set(wanted.flatMap((name) => names.matchOffers(name)?.get() ?? raise(staleOffer(name))))];
}

function raise(error: Error): never {
  throw error;
}

export const decline: Handler<'decline'> = {
  async plan(context, input) {
    const found = offersNamed(context, input);
    return {
      question: `Decline ${count(found.length, 'offer')}?`,
      details: found.map((offer) => `${shortId(offer.id.value)} from ${offer.hostname}`),
      input,
    };
  },
  async run(context, input) {
    const { framework } = context;
    const { refuseMs = DEFAULT_REFUSAL_MS } = input;
    await needFrameworkOrCluster(context);
    const found = offersNamed(context, input);
    const ids = found.map(({ id }) => id.value);
    if (ids.length === 0) return { offer_ids: [], message: 'No offer is held.' };
    framework.offers.pool.refuse(ids, refuseMs);
    await framework.offers.decline(ids, refuseMs);
    const hosts = listSome([...new Set(found.map((offer) => offer.hostname))]);
    return {
      offer_ids: ids,
      message: `Declined ${count(ids.length, 'offer')} from ${hosts}${refuseMs > 0 ? ` for ${formatDuration(refuseMs)}` : ''}.`,
    };
  },
};

export const suppress: Handler<'suppress'> = {
  async run(context) {
    await needScheduler(context);
    context.framework.store.record({ kind: 'paused', paused: true });
    return { message: 'Paused: no new offers are taken, and jobs wait. Those that are held stay until they expire.' };
  },
};

export const revive: Handler<'revive'> = {
  async run(context) {
    const { store, offers: policy, state } = context.framework;
    await needScheduler(context);
    if (state.paused) store.record({ kind: 'paused', paused: false });
    policy.pool.forgetRefusals();
    policy.tap.noteFilter();
    setTimeout(policy.request({}), BRIEF_WAIT_MS);
    return { message: 'Taking offers again, with earlier declines forgotten.' };
  },
};
