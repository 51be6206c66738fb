import type { Offer } from '../generated/types.js';
import { fromNanoseconds } from './durations.js';

export const roleOf = (offer: Offer): string => offer.allocation_info?.role ?? '*';

/** When the agent's maintenance begins, unless it is over. */
export function maintenanceStart({ unavailability }: Pick<Offer, 'unavailability'>, now: number): number | undefined {
  if (!unavailability) return undefined;
  const start = fromNanoseconds(unavailability.start);
  return unavailability.duration && start + fromNanoseconds(unavailability.duration) < now ? undefined : start;
}
