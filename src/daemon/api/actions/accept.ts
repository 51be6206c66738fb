// Launching one task on a named offer, or on the next offer of a named agent.
import { randomUUID } from 'node:crypto';
import { isFrom } from '../../../framework/offers/policy.js';
import { PlacementFailures } from '../../../framework/placement/failures.js';
import { place } from '../../../framework/placement/place.js';
import { isRemote } from '../../../framework/placement/regions.js';
import { joinOffers } from '../../../framework/placement/slots.js';
import { showsInOffers } from '../../../framework/waits/job-surveys.js';
import { survey } from '../../../framework/waits/survey.js';
import { ofOneAgent, reasonsOf } from '../../../framework/waits/wording.js';
import type { Offer } from '../../../generated/types.js';
import type { JobSpec } from '../../../job/spec.js';
import { formatDuration } from '../../../mesos/durations.js';
import type { ActionInput } from '../../../rpc/actions.js';
import { invalid, MesosError } from '../../../util/errors.js';
import { quote } from '../../../util/text.js';
import type { Reason } from '../../../views/reasons.js';
import { needScheduler, type ApiRequest } from '../request.js';
import type { ActionRequest, Handler } from './handler.js';
import { awaitOffers, staleOffer } from './offers.js';
import { awaitStart, checkSubmittable, ONE_OFF_PATIENCE_MS } from './one-off.js';

/** A wait that is longer than this is announced. */
const QUIET_WAIT_MS = 1500;

function whyNoFit({ framework }: ApiRequest, spec: JobSpec, offered: Offer[]): string | undefined {
  const failures = new PlacementFailures();
  const now = Date.now();
  const placed = place(
    { spec, instances: 1, agent: offered[0]?.agent_id.value, homeRegion: framework.offers.homeRegion, now },
    joinOffers(offered, now),
    failures,
  );
  return placed.length > 0 ? undefined : failures.describe('the offer');
}

/** What the whole cluster's state shows that an agent's offers do not. */
async function deeperReason({ framework }: ApiRequest, spec: JobSpec, agent: string): Promise<Reason | undefined> {
  if (!framework.cluster.loaded) return undefined;
  const capacity = await framework.surveys.capacity(false);
  return reasonsOf(await survey(capacity, { spec, instances: 1, agent, now: Date.now() }), capacity)[0];
}

/** The agent that `accept` means, by its id if that is known. */
function agentMeant({ names, framework }: ApiRequest, { offer, orAgent }: ActionInput<'accept'>): string {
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
  if (/(^|-)O\d+$/.test(offer)) throw staleOffer(offer);
  // Without the operator API, any other name may be a host.
  if (!framework.cluster.loaded) return offer;
  throw new MesosError('not_found', `There is no offer or agent ${quote(offer)}. 'mesos-ts agents' lists the agents.`);
}

async function obtainFitting(request: ActionRequest, agent: string, spec: JobSpec): Promise<Offer[]> {
  const { framework } = request;
  const { pool } = framework.offers;
  const heldBefore = new Set(pool.held.keys());
  const held = (): Offer[] => pool.offers.filter((offer) => isFrom(offer, agent));
  const hostname = framework.cluster.state.agents.byId.get(agent)?.hostname ?? agent;
  if (held().length === 0) {
    const notice = setTimeout(
      () => void request.send({ message: `Waiting for an offer from ${hostname}…` }),
      QUIET_WAIT_MS,
    );
    await awaitOffers(request, { agent }, ONE_OFF_PATIENCE_MS, () => held().length > 0).finally(() =>
      clearTimeout(notice),
    );
  }
  if (held().length === 0) {
    const reason = await deeperReason(request, spec, agent);
    const why = reason ? ofOneAgent(reason) : 'It may be full, or held by another framework.';
    throw new MesosError('failed', `${hostname} made no offer in ${formatDuration(ONE_OFF_PATIENCE_MS)}. ${why}`);
  }

  const why = whyNoFit(request, spec, held());
  if (!why) return held();
  if (pool.overfull || held().some((offer) => isRemote(offer, framework.offers.homeRegion)))
    pool.release(
      held()
        .map(({ id }) => id.value)
        .filter((id) => !heldBefore.has(id)),
      0,
    );
  const reason = await deeperReason(request, spec, agent);
  const deeper = reason && !showsInOffers(reason) ? ` ${ofOneAgent(reason)}` : '';
  throw invalid(
    `The task does not fit on ${hostname}: ${why.startsWith('needs') ? 'it ' : ''}${why}.${deeper} Nothing was sent.`,
  );
}

export const accept: Handler<'accept'> = {
  needs: { calls: ['REVIVE'], ifRefused: 'Nothing was launched.' },
  async run(request, input) {
    const { framework } = request;
    const spec = { ...input.job, instances: 1 };
    checkSubmittable(spec);
    await needScheduler(request);
    const agent = agentMeant(request, input);
    const named = request.names.matchOffers(input.offer)?.get() ?? [];
    // The agent's other offers are spent only if the one that was named is too small.
    const offered =
      named.length > 0 && named.every((offer) => isFrom(offer, agent)) && !whyNoFit(request, spec, named)
        ? named
        : await obtainFitting(request, agent, spec);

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
    const task = await awaitStart(request, key, true).catch((error: unknown) => {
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
