import { formatQuantity, namesIn, quantitiesText, quantityIn, type Quantities } from '../mesos/quantities.js';
import { numberColumn, quantitiesColumn } from './columns.js';
import type { View } from './view.js';

/** Each amount includes those of the roles within it. Ports are counted, and memory and disk are in megabytes. */
export interface RoleRow {
  name: string;
  weight: number;
  /** A resource that is not named has no limit. */
  limits: Quantities;
  guarantees: Quantities;
  /** What counts against the limits: what is allocated, and what is reserved and not in use. */
  consumed: Quantities;
  allocated: Quantities;
  offered: Quantities;
  reserved: Quantities;
  framework_ids: string[];
  /** Their names. */
  frameworks: string[];
}

/** Of the limit that is nearest, from 0 to 1 and beyond. A limit of 0 forbids a resource, and is not used up. */
const fullness = ({ limits, consumed }: RoleRow): number =>
  Math.max(0, ...Object.entries(limits).map(([name, limit]) => quantityIn(consumed, name) / (limit || 0.001)));

function quotaText({ limits, consumed }: RoleRow): string {
  const pair = (name: string): string => {
    const amount = quantityIn(consumed, name);
    const used = name === 'mem' || name === 'disk' ? formatQuantity('mem', amount) : amount;
    return `${used}/${formatQuantity(name, quantityIn(limits, name))}`;
  };
  return namesIn(limits).map(pair).join(', ');
}

export const roles: View<RoleRow> = {
  title: 'Roles',
  summary: 'List roles, with their weights and quotas, and what each has',
  examples: ['roles', 'roles --sort quota --reverse'],
  belongsTo: 'cluster',
  columns: [
    { key: 'role', text: (row) => row.name },
    numberColumn('weight', (row) => row.weight),
    {
      key: 'quota',
      text: quotaText,
      plain: (row) => quantitiesText(row.limits),
      sortValue: fullness,
      tone: (row) => (fullness(row) >= 1 ? 'warning' : undefined),
    },
    quantitiesColumn('guarantee', (row) => row.guarantees, 5),
    quantitiesColumn('allocated', (row) => row.allocated),
    quantitiesColumn('offered', (row) => row.offered, 3),
    quantitiesColumn('reserved', (row) => row.reserved, 4),
    { key: 'frameworks', text: (row) => row.frameworks.join(','), dropRank: 6 },
  ],
  sort: 'role',
  completes: { role: ['name'] },
  empty: { text: 'No role has a framework, a reservation, a weight or a quota.' },
  // In a filter, the role * would stand for every role.
  taskFilter: ({ name }) => (name === '*' ? '' : `allocation_role:"${name},${name}/*"`),
  idOf: (row) => row.name,
};
