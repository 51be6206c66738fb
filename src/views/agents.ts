import { quantitiesIn } from '../mesos/quantities.js';
import {
  formatAmount,
  formatAttributes,
  scalarIn,
  type AttributeSummary,
  type ResourceSummary,
} from '../mesos/resource-summary.js';
import type { Time } from '../util/time.js';
import { idColumn, numberColumn, quantitiesColumn, stateColumn, timeColumn, type Column } from './columns.js';
import { byId, type View } from './view.js';

export const AGENT_STATES = [
  'active',
  'disconnected',
  'deactivated',
  'draining',
  'drained',
  'unreachable',
  'gone',
] as const;

export type AgentState = (typeof AGENT_STATES)[number];

export interface AgentRow {
  id: string;
  /** Unknown for an agent that was lost before we looked. */
  hostname: string | null;
  state: AgentState;
  resources: ResourceSummary;
  used: ResourceSummary;
  attributes: AttributeSummary;
  /** How many tasks it has that have not ended. */
  tasks: number;
  lost_at: Time | null;
  maintenance_at: Time | null;
  // Events leave the rest out. `offered` and `free` are null if the master does not show us its offers.
  offered?: ResourceSummary | null;
  reserved?: ResourceSummary;
  reserved_by_role?: Record<string, ResourceSummary>;
  /** What is neither used nor on offer. Some of it may be reserved. */
  free?: ResourceSummary | null;
}

function allocation(name: string, dropRank?: number): Column<AgentRow> {
  const pair = (row: AgentRow, unit: string): string =>
    `${formatAmount(unit, scalarIn(row.used, name))}/${formatAmount(unit, scalarIn(row.resources, name))}`;
  return {
    key: name,
    text: (row) => (name in row.resources ? pair(row, name) : ''),
    plain: (row) => pair(row, ''),
    share: (row) => scalarIn(row.used, name) / (scalarIn(row.resources, name) || 1),
    dropRank,
  };
}

const holding = (key: 'offered' | 'reserved' | 'free', placeInPipe: number, dropRank: number): Column<AgentRow> => ({
  ...quantitiesColumn(key, (row: AgentRow) => quantitiesIn(row[key] ?? {}), dropRank),
  placeInPipe,
});

export const agents: View<AgentRow> = {
  title: 'Agents',
  digit: 4,
  summary: 'List agents, and how full they are',
  examples: ['agents --filter rack:r12 --sort cpus'],
  belongsTo: 'cluster',
  columns: [
    { ...idColumn, dropRank: 4 },
    { key: 'host', text: (row) => row.hostname ?? '(unknown)' },
    stateColumn,
    allocation('cpus'),
    allocation('mem'),
    allocation('disk', 6),
    numberColumn('tasks', (row) => row.tasks),
    holding('offered', 1, 5.2),
    holding('reserved', 2, 5.4),
    holding('free', 3, 7),
    { key: 'attributes', text: (row) => formatAttributes(row.attributes), dropRank: 3 },
    timeColumn('lost', (row) => row.lost_at, 'clock', 1),
    timeColumn('maintenance', (row) => row.maintenance_at, 'left', 5),
  ],
  sort: 'host',
  fields: { state: { choices: AGENT_STATES } },
  kind: 'agent',
  completes: { agent: ['hostname', 'id'], offer: ['hostname'], id: ['hostname', 'id'] },
  empty: {
    text: 'The cluster has no agents.',
    ui: 'No agent has registered. Type {command}doctor to check the setup.',
  },
  taskFilter: (row) => `agent:${row.id}`,
  idOf: byId,
};
