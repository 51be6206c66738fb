// The offers that we hold. Each is denied to every other framework, so they are few and are not held for long.
import type { Offer } from '../../generated/types.js';
import { maintenanceStart, roleOf } from '../../mesos/offers.js';
import { summarizeAttributes, summarizeByRole, summarizeResources } from '../../mesos/resource-summary.js';
import type { Changes } from '../../util/changes.js';
import { isoTime, timeOrNull } from '../../util/time.js';
import type { OfferRow } from '../../views/offers.js';
import type { Store } from '../store.js';

export const DEFAULT_REFUSAL_MS = 5000;

export interface HeldOffer {
  offer: Offer;
  expiresAt: number;
  timer: NodeJS.Timeout;
}

export interface OfferLimits {
  /** How many agents we may hold offers of. */
  maxAgents(): number;
  decline(offerIds: string[], refuseMs: number): void;
}

export const offerRow = (offer: Offer, expiresAt: number): OfferRow => ({
  id: offer.id.value,
  agent_id: offer.agent_id.value,
  hostname: offer.hostname,
  role: roleOf(offer),
  resources: summarizeResources(offer.resources),
  resources_by_role: summarizeByRole(offer.resources),
  attributes: summarizeAttributes(offer.attributes),
  expires_at: isoTime(expiresAt),
  maintenance_at: timeOrNull(maintenanceStart(offer, Date.now())),
});

export class OfferPool {
  readonly held = new Map<string, HeldOffer>();
  /** A revive clears the master's filters, so we remember which agents are not to be shown, and until when. */
  private readonly refusedUntil = new Map<string, number>();

  constructor(
    private readonly store: Store,
    private readonly changes: Changes,
    private readonly limits: OfferLimits,
  ) {}

  get offers(): Offer[] {
    return [...this.held.values()].map(({ offer }) => offer);
  }

  get rows(): OfferRow[] {
    return [...this.held.values()].map(({ offer, expiresAt }) => offerRow(offer, expiresAt));
  }

  /** For how many more agents. */
  get room(): number {
    return Math.min(this.store.settings.maxOffers - this.held.size, this.limits.maxAgents() - this.heldAgents().size);
  }

  holds(agentId: string): boolean {
    return this.heldAgents().has(agentId);
  }

  /** For another agent, or with `agentId` for that one. */
  hasRoom(agentId?: string): boolean {
    if (this.held.size >= this.store.settings.maxOffers) return false;
    const agents = this.heldAgents();
    return (agentId !== undefined && agents.has(agentId)) || agents.size < this.limits.maxAgents();
  }

  /** Whether an offer that was asked for by name has taken the pool past its limits. */
  get overfull(): boolean {
    return this.held.size > this.store.settings.maxOffers || this.heldAgents().size > this.limits.maxAgents();
  }

  /** How much longer the agent's offers are refused. */
  refusalLeft(agentId: string, now: number): number {
    const left = (this.refusedUntil.get(agentId) ?? 0) - now;
    if (left <= 0) this.refusedUntil.delete(agentId);
    return Math.max(0, left);
  }

  forgetRefusals(): void {
    this.refusedUntil.clear();
  }

  hold(offer: Offer): void {
    const { holdMs } = this.store.settings;
    const id = offer.id.value;
    // Where others wait too, the agent rests for a moment, so that they get their turn and we see another.
    const timer = setTimeout(
      () => this.release([id], this.limits.maxAgents() === Infinity ? 0 : DEFAULT_REFUSAL_MS),
      holdMs,
    );
    const expiresAt = Date.now() + holdMs;
    this.held.set(id, { offer, expiresAt, timer });
    this.store.note({ type: 'offer', ...offerRow(offer, expiresAt) });
  }

  /** Takes an offer out of the pool without telling the master. */
  remove(id: string): Offer | undefined {
    const held = this.held.get(id);
    if (!held) return undefined;
    clearTimeout(held.timer);
    this.held.delete(id);
    this.changes.notify();
    return held.offer;
  }

  release(ids: string[], refuseMs: number): void {
    this.refuse(ids, refuseMs);
    this.limits.decline(ids, refuseMs);
  }

  /** The part of a release that is ours. The caller declines. */
  refuse(ids: string[], refuseMs: number): void {
    for (const id of ids) {
      const offer = this.remove(id);
      if (offer && refuseMs > 0) this.refusedUntil.set(offer.agent_id.value, Date.now() + refuseMs);
    }
  }

  rescind(id: string): void {
    const offer = this.remove(id);
    if (offer)
      this.store.note({ type: 'offer_rescinded', id, agent_id: offer.agent_id.value, hostname: offer.hostname });
  }

  /** Offers die with their subscription. */
  clear(): void {
    for (const id of this.held.keys()) this.remove(id);
  }

  private heldAgents(): Set<string> {
    return new Set(this.offers.map((offer) => offer.agent_id.value));
  }
}
