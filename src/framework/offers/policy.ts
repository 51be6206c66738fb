// What becomes of each offer: a waiting job gets it, or someone who asked for it, or it is shown, or it is declined.
import type { ClusterWatch } from '../../cluster/cluster-watch.js';
import type { AgentRecord } from '../../cluster/records.js';
import { unallocatedOn, VITAL } from '../../cluster/unallocated.js';
import type { Offer } from '../../generated/types.js';
import { regionOf } from '../../mesos/domain.js';
import { reservedRole } from '../../mesos/resources.js';
import { isWithinRole } from '../../mesos/roles.js';
import type { Changes } from '../../util/changes.js';
import { GPU_PATIENCE_MS, type ClusterFacts } from '../placement/gpu-patience.js';
import { isRemote } from '../placement/regions.js';
import type { Store } from '../store.js';
import type { Subscription } from '../subscription.js';
import type { Launcher } from '../tasks/launcher.js';
import { HostSample } from './host-sample.js';
import { DEFAULT_REFUSAL_MS, OfferPool } from './pool.js';
import { OfferRequester, type WantedOffers } from './requester.js';

/** On a large cluster a short filter would have thousands of offers going back and forth. */
const LARGE_CLUSTER = 200;
const LARGE_CLUSTER_REFUSAL_MS = 60_000;
/** Where we cannot ask for a sample, all the offers that a viewer has no room for are sent away for this long. */
const UNSAMPLED_REFUSAL_MS = 600_000;
/** With up to this many agents for each offer that may be held, it does no harm to be offered them all. */
const FEW_AGENTS_PER_OFFER = 3;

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
  private readonly sample: HostSample;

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
    this.sample = new HostSample(
      cluster.state.agents.byId,
      (agent) => this.isWorthAsking(agent),
      () => this.requester.update(),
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
    for (const offer of offers) {
      this.cluster.state.agents.sawOffer(offer, this.cluster.loaded, now);
      this.sample.heardFrom(offer.agent_id.value);
    }
    const spent = this.placeWaitingJobs(offers);

    const usual = this.cluster.state.agents.count > LARGE_CLUSTER ? LARGE_CLUSTER_REFUSAL_MS : DEFAULT_REFUSAL_MS;
    const hasReadyWork = this.launcher.hasReadyWork();
    const unneeded = this.viewing() === 'filtered' ? UNSAMPLED_REFUSAL_MS : usual;
    const unwanted = new Map<number, string[]>();
    for (const offer of offers) {
      if (spent.has(offer.id.value)) continue;
      const refusalLeft = this.pool.refusalLeft(offer.agent_id.value, now);
      if (this.isWanted(offer, refusalLeft > 0)) {
        this.pool.hold(offer);
        continue;
      }
      const untilNeeded = this.launcher.spared.has(offer.agent_id.value) ? GPU_PATIENCE_MS : usual;
      const refuseMs = hasReadyWork ? untilNeeded : refusalLeft || unneeded;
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

  /**
   * How offers are got for those who look at any agent's. `filtered` is for a cluster of which we cannot name a sample:
   * offers stay on, so that no revive clears the long filters, and those that we hold come back by themselves.
   */
  private viewing(): 'all' | 'sampled' | 'filtered' | undefined {
    const viewers = [...this.requests].filter(({ agent }) => agent === undefined);
    if (viewers.length === 0 || this.store.state.paused) return undefined;
    const agentsPerOffer = this.cluster.state.agents.count / this.store.settings.maxOffers;
    if (agentsPerOffer <= 1 || viewers.some(({ matches }) => matches)) return 'all';
    if (this.cluster.loaded && this.requester.canNarrow) return 'sampled';
    return agentsPerOffer > FEW_AGENTS_PER_OFFER ? 'filtered' : 'all';
  }

  private isWorthAsking(agent: AgentRecord): boolean {
    const { pool, store } = this;
    if (agent.state !== 'active' || isRemote(agent, this.homeRegion)) return false;
    if (pool.holds(agent.id) || pool.refusalLeft(agent.id, Date.now()) > 0) return false;
    const isOurs = (role: string): boolean =>
      role === '*' || store.settings.roles.some((own) => isWithinRole(own, role));
    const free = unallocatedOn(agent, ({ name }) => VITAL.includes(name)).filter((each) => isOurs(reservedRole(each)));
    return VITAL.every((vital) => free.some(({ name }) => name === vital));
  }

  private wanted(): WantedOffers {
    const viewing = this.viewing();
    const room = viewing ? this.pool.room : 0;
    const named = [...this.requests].flatMap(({ agent }) => agent ?? []);
    const ofJobs = this.launcher.readyJobs().map(({ agent }) => agent);
    const wantsAll = ofJobs.includes(undefined) || viewing === 'filtered' || (viewing === 'all' && room > 0);
    const samples = !wantsAll && room > 0;
    if (!samples) this.sample.drop();
    if (wantsAll) return { wanted: true };
    const hostname = (agent = ''): string => this.cluster.state.agents.byId.get(agent)?.hostname ?? agent;
    const hosts = new Set([...[...named, ...ofJobs].map(hostname), ...(samples ? this.sample.hostsFor(room) : [])]);
    return { wanted: hosts.size > 0, hosts: [...hosts] };
  }
}
