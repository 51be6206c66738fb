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
  /** Whether several tasks may use it at once. */
  shared: boolean;
  /** `ROOT` for the disk that holds the sandboxes, else `PATH` or `MOUNT`. */
  disk_type: string;
  /** Where a PATH or MOUNT disk is on the agent. */
  disk_root: string | null;
}

export const volumes: View<VolumeRow> = {
  title: 'Volumes',
  summary: 'List the persistent volumes',
  examples: ['volume list'],
  belongsTo: 'cluster',
  columns: [
    idColumn,
    hostColumn,
    { key: 'role', text: (row) => row.role },
    { key: 'size', text: (row) => formatMegabytes(row.size), plain: (row) => String(row.size), alignRight: true },
    { key: 'shared', text: (row) => (row.shared ? 'yes' : 'no') },
    { key: 'disk', text: (row) => [row.disk_type, row.disk_root].filter(Boolean).join(':') },
  ],
  completes: { volume: ['id'] },
  empty: { text: "No persistent volumes. 'mesos-ts volume create' makes one." },
  idOf: byId,
  keyOf: (row) => `${row.agent_id}/${row.id}`,
};
