import type { Time } from '../util/time.js';
import { stateColumn } from './columns.js';
import type { View } from './view.js';

const MACHINE_STATES = ['scheduled', 'down'] as const;

export interface MaintenanceRow {
  hostname: string | null;
  ip: string | null;
  agent_id: string | null;
  state: (typeof MACHINE_STATES)[number];
  starts_at: Time;
  ends_at: Time | null;
}

export const maintenance: View<MaintenanceRow> = {
  title: 'Maintenance',
  summary: 'List the scheduled windows, and the machines that are down',
  examples: ['maintenance list'],
  belongsTo: 'cluster',
  columns: [
    { key: 'host', text: (row) => row.hostname ?? row.ip ?? '' },
    stateColumn,
    { key: 'starts', text: (row) => row.starts_at },
    { key: 'ends', text: (row) => row.ends_at ?? '' },
  ],
  fields: { state: { choices: MACHINE_STATES } },
  empty: { text: 'No maintenance is scheduled.' },
  idOf: (row) => row.hostname ?? row.ip ?? '',
  keyOf: (row) => `${row.hostname} ${row.ip}`,
};
