import { formatMegabytes } from '../mesos/sizes.js';
import { hostColumn, idColumn } from './columns.js';
import { byId, type View } from './view.js';

export interface VolumeRow {
  id: string;
  agent_id: string;
  hostname: string | null;
  role: string;
  /** Megabytes. */
  size: number;
}
export const volumes: View<VolumeRow> = {
  title: 'Volumes',
  summary: 'List the persistent volumes',
  examples: ['volume list'],
  of: 'cluster',
  columns: [
    idColumn,
    hostColumn,
    { key: 'role', text: (row) => row.role },
    { key: 'size', text: (row) => formatMegabytes(row.size), plain: (row) => String(row.size), alignRight: true },
  ],
  completes: { volume: ['id'] },
  empty: { text: "No persistent volumes. 'mesos-ts volume create' makes one." },
  idOf: byId,
  keyOf: (row) => `${row.agent_id}/${row.id}`,
};
