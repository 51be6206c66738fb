import type { DomainInfo } from '../generated/types.js';

/** Of an agent, an offer or a master. */
export const regionOf = (place: { domain?: DomainInfo } | undefined): string | undefined =>
  place?.domain?.fault_domain?.region.name;
