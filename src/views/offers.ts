import {
  formatAttributes,
  formatByRole,
  type AttributeSummary,
  type ResourceSummary,
} from '../mesos/resource-summary.js';
import type { Time } from '../util/time.js';
import { hostColumn, idColumn, timeColumn } from './columns.js';
import { byId, type View } from './view.js';

export interface OfferRow {
  id: string;
  agent_id: string;
  hostname: string;
  role: string;
  resources: ResourceSummary;
  /** The same resources, by the role that they are reserved for. `*` is unreserved. */
  resources_by_role: Record<string, ResourceSummary>;
  attributes: AttributeSummary;
  /** When we will hand it back. Null for another framework's. */
  expires_at: Time | null;
  /** When the agent's maintenance begins. */
  maintenance_at: Time | null;
  // Only a list of every framework's offers has the rest.
  framework_id?: string;
  framework?: string;
  /** Mesos tells no offer's age, so it may be much older. */
  first_seen_at?: Time;
}

export const offers: View<OfferRow> = {
  title: 'Offers',
  digit: 1,
  summary: 'List the offers that are held',
  examples: ['offers', 'offers --filter rack:r1 -q', 'offers -A'],
  belongsTo: 'framework',
  columns: [
    idColumn,
    hostColumn,
    { key: 'framework', text: (row) => row.framework ?? '', everyFramework: true, placeInPipe: 1 },
    { key: 'role', text: (row) => row.role, dropRank: 4 },
    { key: 'resources', text: (row) => formatByRole(row.resources_by_role) },
    { key: 'attributes', text: (row) => formatAttributes(row.attributes), dropRank: 3 },
    timeColumn('left', (row) => row.expires_at, 'left'),
    {
      ...timeColumn('seen', (row: OfferRow) => row.first_seen_at ?? null, 'age'),
      everyFramework: true,
      placeInPipe: 2,
    },
  ],
  sort: 'host',
  everyFramework: true,
  kind: 'offer',
  completes: { offer: ['id'], id: ['id'] },
  empty: { text: 'No offers.', ui: 'Waiting for offers.' },
  idOf: byId,
};
