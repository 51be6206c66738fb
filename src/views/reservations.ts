import { formatQuantities, quantitiesIn } from '../mesos/quantities.js';
import type { ResourceSummary } from '../mesos/resource-summary.js';
import { hostColumn, quantitiesColumn, type Column } from './columns.js';
import type { View } from './view.js';

/** All that one agent has set aside for one role. */
export interface ReservationRow {
  agent_id: string;
  hostname: string | null;
  role: string;
  /** A static one comes from the agent's flags, and `unreserve` cannot give it back. */
  type: 'static' | 'dynamic' | 'mixed';
  /** Who made the dynamic ones. */
  principals: string[];
  resources: ResourceSummary;
  /** By tasks and executors. */
  used: ResourceSummary;
}

function amounts(key: string, get: (row: ReservationRow) => ResourceSummary): Column<ReservationRow> {
  return {
    ...quantitiesColumn(key, (row) => quantitiesIn(get(row))),
    text: (row) => formatQuantities(quantitiesIn(get(row))) || 'none',
  };
}

export const reservations: View<ReservationRow> = {
  title: 'Reservations',
  summary: 'List what agents have set aside for roles, and how much of it is in use',
  examples: ['reservations', 'reservations --filter role:db'],
  belongsTo: 'cluster',
  columns: [
    hostColumn,
    { key: 'role', text: (row) => row.role },
    { key: 'type', text: (row) => row.type, dropRank: 3 },
    amounts('reserved', (row) => row.resources),
    amounts('used', (row) => row.used),
    { key: 'principals', text: (row) => row.principals.join(','), dropRank: 4 },
  ],
  sort: 'host',
  fields: { type: { choices: ['static', 'dynamic', 'mixed'] } },
  empty: { text: "No reservations. 'mesos-ts reserve' makes one." },
  taskFilter: (row) => `agent:${row.agent_id} allocation_role:"${row.role},${row.role}/*"`,
  idOf: (row) => row.agent_id,
  keyOf: (row) => `${row.agent_id}/${row.role}`,
};
