// Who has what: roles, quotas and every framework's offers. No stream tells of these, so they are asked for.
import type { OperatorClient } from '../client/operator-client.js';
import type { master, Resource } from '../generated/types.js';
import { roleOf } from '../mesos/offers.js';
import { formatQuantities, type Quantities } from '../mesos/quantities.js';
import type { Changes } from '../util/changes.js';
import { codeOf, MesosError, messageOf } from '../util/errors.js';
import { forEachSliced } from '../util/sliced.js';
import { count } from '../util/text.js';
import type { ClusterState } from './cluster-state.js';
import { REST_FACTOR, SMALL_CLUSTER, type GaugeWatch } from './gauge-watch.js';
import { frameworksCounted, readMetrics, rolesWithQuota, suppressedRoles, type Metrics } from './metrics.js';
import { PacedLook } from './paced-look.js';
import { readFrameworksEndpoint } from './read-only-endpoints.js';
import { listedRoles, type FrameworkRecord } from './records.js';
import { hiddenReservations, reservationsKey, reservedByTopRole } from './reservations.js';
import { readRolesByCalls, readRolesEndpoint, type RoleRecord } from './roles.js';

type Listed = master.Response.GetFrameworks.Framework;

export interface OfferRecord {
  id: string;
  agentId: string;
  frameworkId: string;
  role: string;
  resources: Resource[];
  /** Mesos tells no age, so the offer may be much older. */
  firstSeenAt: number;
}

const CALL_TIMEOUT_MS = 30_000;
/** An executor leaves some seconds after its last task, and no event says so. */
const EXECUTOR_EXIT_MS = 10_000;
const EXECUTORS_GOOD_FOR_MS = 60_000;
/** An answer that is older than this is named as a gap. */
const STALE_MS = 2000;
const CHEAP_MS = 1000;
const NO_OFFERS: readonly OfferRecord[] = [];

export class Holdings {
  /** Empty until the first `refresh`. */
  roles: ReadonlyMap<string, RoleRecord> = new Map();
  /** What could not be read at the last try, and why. */
  readonly failures: { roles?: MesosError; offers?: MesosError; reservations?: MesosError } = {};
  private offersById = new Map<string, OfferRecord>();
  private offersByAgent = new Map<string, OfferRecord[]>();
  private byFramework = new Map<string, { offers: OfferRecord[]; allocated: Resource[] }>();
  private metrics: Metrics = new Map();
  /** What the master's metrics count, and its lists leave out. */
  private readonly hidden = { frameworks: 0, roles: 0, reserved: {} as Quantities };
  private rolesAreOurSums = false;
  private executorsAskedAt = Date.now();
  private reservations: string | undefined;
  private readonly offersLook: PacedLook;
  private readonly rolesLook: PacedLook;

  constructor(
    private readonly operator: OperatorClient,
    private readonly cluster: ClusterState,
    private readonly gauges: GaugeWatch,
    changes: Changes,
    private readonly isLive: () => boolean,
  ) {
    // The two share the time that we allow ourselves.
    this.offersLook = new PacedLook(() => this.lookAtOffers(), 2 * REST_FACTOR, changes);
    this.rolesLook = new PacedLook(() => this.lookAtRoles(), 2 * REST_FACTOR, changes);
  }

  /** Never rejects: see `gaps`. `quick` never waits, and asks in the background if the answer is old. */
  async refresh(quick: boolean): Promise<void> {
    await Promise.all([this.ask(this.offersLook, quick), this.ask(this.rolesLook, quick)]);
  }

  /** All but the roles, for each of which the master goes through every agent. */
  refreshOffers(quick: boolean): Promise<void> {
    return this.ask(this.offersLook, quick);
  }

  /** For a detail, which the UI asks for again at every change. */
  refreshOffersIfOld(): Promise<void> {
    return this.offersLook.refresh(this.offersLook.isRecent);
  }

  /** For when we have just changed a quota. */
  rereadRoles(): Promise<void> {
    return this.rolesLook.force();
  }

  get offers(): OfferRecord[] {
    return [...this.offersById.values()];
  }

  offersOn(agentId: string): readonly OfferRecord[] {
    return this.offersByAgent.get(agentId) ?? NO_OFFERS;
  }

  offersOf(frameworkId: string): readonly OfferRecord[] {
    return this.byFramework.get(frameworkId)?.offers ?? NO_OFFERS;
  }

  /** What its tasks and executors have, each resource with the role that it is allocated to. */
  allocatedTo(frameworkId: string): readonly Resource[] {
    return this.byFramework.get(frameworkId)?.allocated ?? [];
  }

  /** Undefined if the master does not tell, as with `--no-publish_per_framework_metrics`. */
  suppressedRoles(frameworkId: string): string[] | undefined {
    return suppressedRoles(this.metrics, frameworkId);
  }

  /** Whether `offersOn` and `offersOf` have an answer of the master's behind them. */
  get knowsOffers(): boolean {
    return this.offersLook.lookedAt > 0 && !this.failures.offers;
  }

  /** Sentences that say what is missing, and why. */
  get gaps(): string[] {
    return [...this.gapsInRoles, ...this.gapsInOffers, ...this.gapsInReservations];
  }

  get gapsInRoles(): string[] {
    if (this.failures.roles) return [this.failures.roles.message];
    const { roles } = this.hidden;
    const gaps = roles > 0 ? [`The master's ACLs hide at least ${count(roles, 'role')}.`] : [];
    if (this.rolesAreOurSums && this.hidden.frameworks > 0)
      gaps.push("The roles' amounts leave out the frameworks that the master's ACLs hide.");
    return [...gaps, ...ageOf(this.rolesLook, 'roles')];
  }

  get gapsInOffers(): string[] {
    if (this.failures.offers) return [this.failures.offers.message];
    const { frameworks } = this.hidden;
    const gaps =
      frameworks > 0 ? [`The master's ACLs hide ${count(frameworks, 'framework')}, with any tasks and offers.`] : [];
    return [...gaps, ...ageOf(this.offersLook, 'offers')];
  }

  get gapsInReservations(): string[] {
    if (this.failures.reservations) return [this.failures.reservations.message];
    const amounts = formatQuantities(this.hidden.reserved);
    return amounts ? [`The master's ACLs hide reservations of ${amounts}, which the agents' totals leave out.`] : [];
  }

  /** A small cluster's answers take the network's time rather than the master's, so a command always gets new ones. */
  private ask(look: PacedLook, quick: boolean): Promise<void> {
    const isCheap = this.cluster.agents.count <= SMALL_CLUSTER && look.tookMs < CHEAP_MS;
    return !quick && isCheap ? look.force() : look.refresh(quick);
  }

  private async lookAtOffers(): Promise<void> {
    const signal = AbortSignal.timeout(CALL_TIMEOUT_MS);
    const knownBefore = liveFrameworks(this.cluster).length;
    const [frameworks, metrics] = await Promise.all([
      this.listFrameworks(signal),
      this.isLive() ? this.gauges.refresh().then(() => this.gauges.metrics) : readMetrics(this.operator, signal),
      // Without an answer, the executors stay as they were.
      this.listExecutors(signal).catch(() => {}),
    ]);
    await this.indexOffers(frameworks);
    this.metrics = metrics ?? new Map();
    // One that came or went meanwhile is not hidden.
    const known = Math.max(knownBefore, frameworks.length, liveFrameworks(this.cluster).length);
    this.hidden.frameworks = frameworksCounted(this.metrics) - known;
    this.hidden.reserved = this.isLive() ? await hiddenReservations(this.metrics, this.cluster.agents) : {};
  }

  private async listFrameworks(signal: AbortSignal): Promise<Listed[]> {
    const { operator, failures } = this;
    try {
      const listed = await this.gauges.listFrameworks(signal);
      failures.offers = failures.reservations = undefined;
      return listed;
    } catch (refusal) {
      const isClosed = !this.isLive() && codeOf(refusal) !== 'unreachable';
      const listed = isClosed ? await readFrameworksEndpoint(operator, signal).catch(() => undefined) : undefined;
      failures.offers = listed ? undefined : notKnown("Frameworks' offers", refusal);
      // Without the operator API, only this endpoint tells of reservations.
      const isTold = !isClosed || (await operator.getJson('/slaves?slave_id=none', { signal }).catch(() => false));
      failures.reservations = isTold ? undefined : notKnown('Reservations', refusal);
      return listed ?? [];
    }
  }

  private async listExecutors(signal: AbortSignal): Promise<void> {
    const { cluster, executorsAskedAt } = this;
    const now = Date.now();
    const mayHaveChanged =
      cluster.executorsChangedAt > executorsAskedAt - EXECUTOR_EXIT_MS ||
      (cluster.executorCount > 0 &&
        (cluster.agents.count <= SMALL_CLUSTER || now - executorsAskedAt > EXECUTORS_GOOD_FOR_MS));
    if (!mayHaveChanged || !this.isLive()) return;
    const { get_executors: listed } = await this.operator.list('GET_EXECUTORS', { signal });
    this.executorsAskedAt = now;
    await cluster.putExecutors(listed?.executors ?? []);
  }

  private async indexOffers(frameworks: Listed[]): Promise<void> {
    const now = Date.now();
    const byId = new Map<string, OfferRecord>();
    const byAgent = new Map<string, OfferRecord[]>();
    const byFramework: typeof this.byFramework = new Map();
    for (const { framework_info: info, offers: listed = [], allocated_resources: allocated = [] } of frameworks) {
      const frameworkId = info.id?.value ?? '';
      const offers: OfferRecord[] = [];
      await forEachSliced(listed, (each) => {
        const offer = this.offersById.get(each.id.value) ?? {
          id: each.id.value,
          agentId: each.agent_id.value,
          frameworkId,
          role: roleOf(each),
          resources: each.resources ?? [],
          firstSeenAt: now,
        };
        offers.push(offer);
        byId.set(offer.id, offer);
        byAgent.set(offer.agentId, byAgent.get(offer.agentId)?.concat(offer) ?? [offer]);
      });
      byFramework.set(frameworkId, { offers, allocated });
    }
    this.offersById = byId;
    this.offersByAgent = byAgent;
    this.byFramework = byFramework;
  }

  private async lookAtRoles(): Promise<void> {
    const signal = AbortSignal.timeout(CALL_TIMEOUT_MS);
    const subscribed = liveFrameworks(this.cluster).map(({ info }) => info);
    try {
      const told = await readRolesEndpoint(this.operator, signal).catch(() => undefined);
      await this.offersLook.settled();
      if (told) await this.followReservations(told);
      this.roles = new Map((told ?? (await this.workOutRoles(signal))).map((role) => [role.name, role]));
      this.rolesAreOurSums = !told;
      this.failures.roles = undefined;
    } catch (error) {
      this.roles = new Map();
      this.failures.roles = notKnown('Roles, weights and quotas', error);
    }
    // The master leaves a role out without a word, but its metrics and its frameworks still name it.
    const unchanged = liveFrameworks(this.cluster).filter(({ info }) => subscribed.includes(info));
    const named = [
      ...rolesWithQuota(this.metrics),
      ...unchanged.flatMap(({ info }) => (info.name ? listedRoles(info) : [])),
    ];
    const members = new Set([...this.roles.values()].flatMap(({ frameworkIds }) => frameworkIds));
    const someFrameworkHasNone = this.hidden.frameworks > 0 && members.size < frameworksCounted(this.metrics);
    const missing = new Set(named.filter((role) => !this.roles.has(role))).size;
    this.hidden.roles = Math.max(missing, Number(someFrameworkHasNone));
  }

  private async workOutRoles(signal: AbortSignal): Promise<RoleRecord[]> {
    const { agents } = this.cluster;
    const holders = {
      allocated: [...this.byFramework.values()].map(({ allocated }) => allocated),
      offered: this.offers.map(({ resources }) => resources),
      agents: [...agents.byId.values()].flatMap((agent) => (agents.lost.has(agent) ? [] : [agent.resources])),
    };
    return readRolesByCalls(this.operator, holders, signal);
  }

  /** No event tells of a reservation, and a large cluster's agents are listed only when these sums show one. */
  private async followReservations(roles: RoleRecord[]): Promise<void> {
    const { agents } = this.cluster;
    if (agents.count <= SMALL_CLUSTER || !this.isLive()) return;
    const told = reservationsKey(roles.flatMap(({ name, reserved }) => (name.includes('/') ? [] : [[name, reserved]])));
    this.reservations ??= reservationsKey(await reservedByTopRole(agents));
    if (told !== this.reservations) await this.gauges.refresh(true);
    this.reservations = told;
  }
}

const notKnown = (what: string, error: unknown): MesosError =>
  new MesosError(error instanceof MesosError ? error.code : 'protocol', `${what} are not known: ${messageOf(error)}`);

function ageOf({ rationed, lookedAt }: PacedLook, what: string): string[] {
  const age = Date.now() - lookedAt;
  if (!rationed || age < STALE_MS) return [];
  return [`The ${what} are as they were ${Math.round(age / 1000)} s ago, because the master is slow to list them.`];
}

const liveFrameworks = ({ frameworks }: ClusterState): FrameworkRecord[] =>
  [...frameworks.values()].filter(({ removed }) => !removed);
