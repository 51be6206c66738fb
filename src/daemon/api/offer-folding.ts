// Folds routine offers in a list of events. Each held offer is renewed twice a minute, which buries all else.
import type { EventRow } from '../../views/events.js';
import type { FoldedOffers } from '../../views/folded-offers.js';

type OfferEvent = EventRow & { type: 'offer' };

const isSame = ({ resources: a }: OfferEvent, { resources: b }: OfferEvent): boolean => {
  const names = Object.keys(a);
  return names.length === Object.keys(b).length && names.every((name) => String(a[name]) === String(b[name]));
};

function fold(offers: OfferEvent[], renewals: boolean): FoldedOffers {
  const hosts = [...new Set(offers.map(({ hostname }) => hostname))];
  const folded = { count: offers.length, renewals, agents: hosts.length, hostnames: hosts.sort().slice(0, 3) };
  return { ...(offers[0] as OfferEvent), folded };
}

/** Newest first. All offers that repeat their agent's last become one row, and so does each run of the others. */
export function foldOffers(events: EventRow[]): EventRow[] {
  const last = new Map<string, OfferEvent>();
  const renewals = new Set<EventRow>();
  for (const event of events.toReversed()) {
    if (event.type !== 'offer') continue;
    const key = `${event.agent_id} ${event.role}`;
    const before = last.get(key);
    if (before && isSame(before, event)) renewals.add(event);
    last.set(key, event);
  }

  const renewed: OfferEvent[] = [];
  const rows: (EventRow | OfferEvent[])[] = [];
  for (const event of events) {
    const run = rows.at(-1);
    if (event.type !== 'offer') rows.push(event);
    else if (renewals.has(event)) {
      if (renewed.push(event) === 1) rows.push(renewed);
    } else if (Array.isArray(run) && run !== renewed) run.push(event);
    else rows.push([event]);
  }
  return rows.flatMap((row) => (Array.isArray(row) && row.length > 1 ? fold(row, row === renewed) : row));
}
