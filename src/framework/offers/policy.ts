// What becomes of each offer: a waiting job gets it, or someone who asked for it, or it is shown, or it is declined.
import type { ClusterWatch } from '../../cluster/cluster-watch.js';
import type { Offer } from '../../generated/types.js';
import { regionOf } from '../../mesos/domain.js';
import type { Changes } from '../../util/changes.js';
import { GPU_PATIENCE_MS, type ClusterFacts } from '../placement/gpu-patience.js';
import { isRemote } from '../placement/regions.js';
import type { Store } from '../store.js';
import type { Subscription } from '../subscription.js';
import type { Launcher } from '../tasks/launcher.js';
import { DEFAULT_REFUSAL_MS, OfferPool } from './pool.js';
import { OfferRequester, type WantedOffers } from './requester.js';

/** On a large cluster a short filter would have thousands of offers going back and forth. */
const LARGE_CLUSTER = 200;
const LARGE_CLUSTER_REFUSAL_MS = 60_000;

/** Somebody who waits for offers. */
export interface OfferWaiter {
  /** The hostname or id of the one agent that will do. Its offer is held even if the pool is full, or it is in another region. */
  agent?: string;
  /** Otherwise, which offers are of interest. */
  matches?: (offer: Offer) => boolean;
}

export const isFrom = (offer: Offer, agent: string): boolean =>
  offer.hostname === agent || offer.agent_id.value === agent;

export class OfferPolicy {
  readonly pool: OfferPool;
  readonly requester: OfferRequester;
  private readonly requests = new Set<OfferWaiter>();

  constructor(
    private readonly store: Store,
    private readonly subscription: Pick<Subscription, 'decline' | 'master' | 'refusals' | 'updateFramework'>,
    private readonly cluster: Pick<ClusterWatch, 'state' | 'phase' | 'loaded'>,
    private readonly launcher: Pick<Launcher, 'placeWaiting' | 'readyJobs' | 'hasReadyWork' | 'spared'>,
    changes: Changes,
  ) {
    this.pool = new OfferPool(store, changes, {
      maxAgents: () => this.maxAgents(),
      decline: (ids, refuseMs) => void this.decline(ids, refuseMs),
    });
    this.requester = new OfferRequester(
      subscription,
      () => this.wanted(),
      () => store.settings.roles,
      () => changes.wake(),
    );
  }

  get homeRegion(): string | undefined {
    return regionOf(this.subscription.master);
  }

  /** Offers keep coming until the returned function is called. */
  request(request: OfferWaiter): () => void {
    this.requests.add(request);
    this.requester.wantAfresh();
    return () => {
      this.requests.delete(request);
      this.requester.update();
    };
  }

  receive(offers: Offer[]): void {
    const now = Date.now();
    for (const offer of offers) this.cluster.state.agents.sawOffer(offer, this.cluster.loaded, now);
    const spent = this.placeWaitingJobs(offers);

    const usual = this.cluster.state.agents.count > LARGE_CLUSTER ? LARGE_CLUSTER_REFUSAL_MS : DEFAULT_REFUSAL_MS;
    const hasReadyWork = this.launcher.hasReadyWork();
    const unwanted = new Map<number, string[]>();
    for (const offer of offers) {
      if (spent.has(offer.id.value)) continue;
      const refusalLeft = this.pool.refusalLeft(offer.agent_id.value, now);
      if (this.isWanted(offer, refusalLeft > 0)) {
        this.pool.hold(offer);
        continue;
      }
      const untilNeeded = this.launcher.spared.has(offer.agent_id.value) ? GPU_PATIENCE_MS : usual;
      const refuseMs = hasReadyWork ? untilNeeded : refusalLeft || usual;
      const ids = unwanted.get(refuseMs);
      if (ids) ids.push(offer.id.value);
      else unwanted.set(refuseMs, [offer.id.value]);
    }
    for (const [refuseMs, ids] of unwanted) void this.decline(ids, refuseMs);
    this.requester.update();
  }

  /** Tries the held offers, and any new ones, on the jobs that wait. Returns the ids of those that were spent. */
  placeWaitingJobs(arrived: Offer[] = []): Set<string> {
    const spent = this.launcher.placeWaiting([...this.pool.offers, ...arrived], this.facts());
    for (const id of spent) this.pool.remove(id);
    return spent;
  }

  /** Spends these offers on that job alone. */
  placeOn(offers: Offer[], jobKey: string): void {
    const job = this.store.state.jobs.get(jobKey);
    for (const id of this.launcher.placeWaiting(offers, this.facts(), job ? [job] : [])) this.pool.remove(id);
  }

  decline(ids: string[], refuseMs: number): Promise<void> {
    if (refuseMs > 0) this.requester.noteFilter();
    return this.subscription.decline(ids, refuseMs);
  }

  facts(): ClusterFacts {
    return { homeRegion: this.homeRegion, agentsListed: this.cluster.loaded };
  }

  private isWanted(offer: Offer, refused: boolean): boolean {
    if (this.requests.size === 0) return false;
    for (const { agent, matches } of this.requests) {
      if (agent !== undefined) {
        if (isFrom(offer, agent)) return true;
      } else if (
        !refused &&
        !isRemote(offer, this.homeRegion) &&
        !this.store.state.paused &&
        this.pool.hasRoom(offer.agent_id.value) &&
        (matches?.(offer) ?? true)
      ) {
        return true;
      }
    }
    return false;
  }

  private maxAgents(): number {
    const { frameworks, agents } = this.cluster.state;
    let shared = this.cluster.phase !== 'live';
    for (const { active, id } of frameworks.values()) shared ||= active && id !== this.store.state.frameworkId;
    return shared ? Math.max(1, Math.floor(agents.count / 3)) : Infinity;
  }

  private wanted(): WantedOffers {
    const showing = !this.store.state.paused && this.pool.hasRoom();
    const requests = [...this.requests].filter(({ agent }) => agent !== undefined || showing);
    const agents = [...requests, ...this.launcher.readyJobs()].map(({ agent }) => agent);
    if (!agents.every((agent) => agent !== undefined)) return { wanted: true };
    const hostname = (agent: string): string => this.cluster.state.agents.byId.get(agent)?.hostname ?? agent;
    return { wanted: agents.length > 0, hosts: [...new Set(agents.map(hostname))] };
  }
}
