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
  expires_at: Time;
  /** When the agent's maintenance begins. */
  maintenance_at: Time | null;
}

export const offers: View<OfferRow> = {
  title: 'Offers',
  digit: 1,
  summary: 'List the offers that are held',
  belongsTo: 'framework',
  columns: [
    idColumn,
    hostColumn,
    { key: 'role', text: (row) => row.role, dropRank: 4 },
    { key: 'resources', text: (row) => formatByRole(row.resources_by_role) },
    { key: 'attributes', text: (row) => formatAttributes(row.attributes), dropRank: 3 },
    timeColumn('left', (row) => row.expires_at, 'left'),
  ],
  sort: 'host',
  kind: 'offer',
  completes: { offer: ['id'], id: ['id'] },
  empty: { text: 'No offers.', ui: 'Waiting for offers.' },
  idOf: byId,
};
