import { count } from '../util/text.js';
import type { EventRow } from './events.js';

/** The newest of several offers, standing for them all in the UI's events. */
export type FoldedOffers = EventRow & {
  folded: { count: number; renewals: boolean; agents: number; /** The first few. */ hostnames: string[] };
};

export function describeFolded({ folded }: FoldedOffers): string {
  const { agents, hostnames } = folded;
  const from = agents > hostnames.length ? count(agents, 'agent') : hostnames.join(', ');
  return `${count(folded.count, 'offer')} ${folded.renewals ? 'renewed unchanged, ' : ''}from ${from}`;
}
