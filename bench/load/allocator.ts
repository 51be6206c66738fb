// Which agents are offered to our framework, and when. It follows the hierarchical allocator of Mesos.
import * as codecs from '../../src/generated/codecs.js';
import type { Filters, OfferID, scheduler } from '../../src/generated/types.js';
import { MASTER_ID, OUR_FRAMEWORK_ID, type Agent } from './cluster.js';
import { nested } from './http.js';
import { keptByAgent, OUR_ROLE, type Ledger } from './ledger.js';
import { offer } from './messages.js';
import { freeOn } from './resources.js';

const INTERVAL_MS = 1000;
const DEFAULT_REFUSAL_SECONDS = 5;
/** The length of an offer's first field when its id is empty. */
const EMPTY_ID_BYTES = 4;

function testOf({ selector, predicate }: scheduler.AttributeConstraint): (agent: Agent) => boolean {
  const textOf = (agent: Agent): string | undefined =>
    selector.pseudoattribute_type === 'HOSTNAME'
      ? agent.hostname
      : agent.attributes.find(({ name }) => name === selector.attribute_name)?.text?.value;
  const value = (predicate.text_equals ?? predicate.text_not_equals)?.value;
  const regex = (predicate.text_matches ?? predicate.text_not_matches)?.regex;
  const pattern = regex === undefined ? undefined : new RegExp(`^(?:${regex})$`);
  const negated = Boolean(predicate.not_exists ?? predicate.text_not_equals ?? predicate.text_not_matches);
  return (agent) => {
    const text = textOf(agent);
    return negated !== (text !== undefined && (pattern?.test(text) ?? (value === undefined || text === value)));
  };
}

export class Allocator {
  offersSent = 0;
  suppressed = true;
  /** Our offers, by their ids. */
  readonly outstanding = new Map<string, Agent>();
  private readonly onOffer = new Set<Agent>();
  private readonly refusedUntil = new Map<Agent, number>();
  private allowed: Agent[] = [];
  /** An encoded offer, without its id. */
  private readonly offerOf: (agent: Agent) => Buffer;

  /** `send` gets the pieces of an OFFERS event. */
  constructor(
    private readonly ledger: Ledger,
    private readonly send: (event: Uint8Array[]) => void,
  ) {
    this.offerOf = keptByAgent(ledger, (agent) =>
      codecs.Offer.encode(this.describe('', agent)).subarray(EMPTY_ID_BYTES),
    );
    // A filter covers only what was refused, and a task's end adds to that.
    ledger.watchers.push((agent) => this.refusedUntil.delete(agent));
    setInterval(() => this.allocate(), INTERVAL_MS).unref();
  }

  /** Encodes the offers now, so that no measurement waits for it. */
  prepare(): void {
    this.ledger.cluster.agents.forEach(this.offerOf);
  }

  describe(id: string, agent: Agent): ReturnType<typeof offer> {
    const { ledger } = this;
    return offer(id, OUR_FRAMEWORK_ID, agent, ledger.port, freeOn(agent, ledger.usesOn(agent), OUR_ROLE));
  }

  /** For SUBSCRIBE and UPDATE_FRAMEWORK. New constraints rescind no offer and clear no filter. */
  update(wishes: Pick<scheduler.Call.Subscribe, 'suppressed_roles' | 'offer_constraints'>): void {
    const groups = wishes.offer_constraints?.role_constraints?.[OUR_ROLE]?.groups?.map(
      ({ attribute_constraints: constraints = [] }) => constraints.map(testOf),
    );
    this.allowed = this.ledger.cluster.agents.filter(
      (agent) =>
        !this.ledger.othersOffers.has(agent) && (groups?.some((all) => all.every((test) => test(agent))) ?? true),
    );
    const suppressed = wishes.suppressed_roles?.includes(OUR_ROLE) ?? false;
    if (this.suppressed && !suppressed) this.refusedUntil.clear();
    this.suppressed = suppressed;
  }

  revive(): void {
    this.suppressed = false;
    this.refusedUntil.clear();
    this.allocate();
  }

  disconnect(): void {
    this.suppressed = true;
    for (const each of [this.outstanding, this.onOffer, this.refusedUntil]) each.clear();
  }

  /** For DECLINE, and for what an ACCEPT leaves. */
  takeBack(ids: OfferID[] = [], filters: Filters = {}): void {
    const ms = (filters.refuse_seconds ?? DEFAULT_REFUSAL_SECONDS) * 1000;
    for (const { value } of ids) {
      const agent = this.outstanding.get(value);
      if (!agent) continue;
      this.outstanding.delete(value);
      this.onOffer.delete(agent);
      if (ms > 0) this.refusedUntil.set(agent, performance.now() + Math.max(ms, INTERVAL_MS));
    }
  }

  /** One event has all the offers of a round. */
  allocate(): void {
    if (this.suppressed) return;
    const now = performance.now();
    const offers = this.allowed
      .filter((agent) => !this.onOffer.has(agent) && (this.refusedUntil.get(agent) ?? 0) <= now)
      .flatMap((agent) => {
        const value = `${MASTER_ID}-O${this.ledger.cluster.agents.length + this.offersSent++}`;
        this.outstanding.set(value, agent);
        this.onOffer.add(agent);
        return nested(1, [...nested(1, [codecs.OfferID.encode({ value })]), this.offerOf(agent)]);
      });
    if (offers.length > 0)
      this.send([codecs.scheduler_Event.encode({ type: 'OFFERS' }), ...nested(3, [Buffer.concat(offers)])]);
  }
}
