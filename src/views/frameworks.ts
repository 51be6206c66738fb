import type { ResourceSummary } from '../mesos/resource-summary.js';
import { amountColumn, idColumn, numberColumn } from './columns.js';
import { byId, YES_OR_NO, type View } from './view.js';

export interface FrameworkRow {
  id: string;
  name: string;
  roles: string[];
  connected: boolean;
  user: string;
  tasks: number;
  used: ResourceSummary;
  ours: boolean;
}

export const frameworks: View<FrameworkRow> = {
  title: 'Frameworks',
  short: 'Fwks',
  digit: 7,
  summary: 'List frameworks',
  examples: ['frameworks --sort tasks --reverse'],
  belongsTo: 'cluster',
  columns: [
    idColumn,
    { key: 'name', text: (row) => row.name },
    {
      key: 'state',
      text: (row) => (row.connected ? 'connected' : 'disconnected'),
      tone: (row) => (row.connected ? 'good' : 'warning'),
    },
    { key: 'roles', text: (row) => row.roles.join(','), dropRank: 3 },
    { key: 'user', text: (row) => row.user, dropRank: 4 },
    numberColumn('tasks', (row) => row.tasks),
    amountColumn('cpus', (row) => row.used),
    amountColumn('mem', (row) => row.used),
  ],
  sort: 'name',
  fields: { state: { choices: ['connected', 'disconnected'] }, connected: YES_OR_NO, ours: YES_OR_NO },
  kind: 'framework',
  completes: { framework: ['id'], id: ['name', 'id'] },
  empty: {
    text: 'The cluster has no frameworks.',
    ui: 'No framework is registered. Press {offers} to take offers as one.',
  },
  taskFilter: (row) => `framework:${row.id}`,
  idOf: byId,
};
