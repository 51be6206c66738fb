import { formatMegabytes } from '../mesos/sizes.js';
import { above, idColumn, numberColumn, type Column } from './columns.js';
import { byId, type View } from './view.js';

export const GROUPINGS = ['agent', 'framework', 'job'] as const;

export type Grouping = (typeof GROUPINGS)[number];

/** One container, or the sum of several. What differs among those is null. */
export interface TopRow {
  /** Of the task, or of the executor that several share. With `--by`, of the agent or framework, or the job's name. */
  id: string;
  name: string;
  agent_id: string | null;
  hostname: string | null;
  framework_id: string | null;
  framework: string | null;
  executor_id: string | null;
  /** Only our own tasks have one. */
  job: string | null;
  tasks: number;
  /** What its tasks asked for. */
  cpus: number;
  /** Null where the agent reports none. */
  cpus_used: number | null;
  /** In megabytes, as are the next two. */
  mem: number;
  mem_used: number | null;
  /** Where the container is killed. It includes the executor's share. */
  mem_limit: number | null;
  /** The share of the scheduler's periods in which it wanted more cpu than its limit, from 0 to 1. */
  throttled: number | null;
}

const wholeMegabytes = (megabytes: number): string => formatMegabytes(Math.round(megabytes));

function use(key: 'cpus' | 'mem', used: (row: TopRow) => string, asked: (row: TopRow) => string): Column<TopRow> {
  const amount = (row: TopRow): number | null => row[`${key}_used`];
  return {
    key,
    text: (row) => `${amount(row) === null ? '?' : used(row)}/${asked(row)}`,
    plain: (row) => `${amount(row) ?? ''}/${row[key]}`,
    share: (row) => (amount(row) ?? 0) / (row[key] || 1),
    sortValue: (row) => largestFirst(amount(row)),
  };
}

const largestFirst = (amount: number | null): number | undefined => (amount === null ? undefined : -amount);

function taskFilter({
  id,
  name,
  job,
  agent_id: agent,
  framework_id: framework,
  executor_id: executor,
}: TopRow): string {
  if (id === agent) return `agent:${agent}`;
  if (id === framework) return `framework:${framework}`;
  if (executor !== null) return `executor:"${executor}" agent:${agent} framework:${framework}`;
  return `${job === null ? `name:"${name.replaceAll(', ', ',')}"` : `job:"${job}"`} framework:${framework}`;
}

export const top: View<TopRow> = {
  title: 'Top',
  summary: 'Show the cpu and memory that tasks really use',
  examples: ['top', 'top --filter agent:a1 --sort mem', 'top --by framework --json'],
  belongsTo: 'cluster',
  columns: [
    { ...idColumn, dropRank: 6 },
    { key: 'name', text: (row) => row.name },
    {
      key: 'host',
      text: (row) => (row.id === row.agent_id ? '' : (row.hostname ?? '')),
      plain: (row) => row.hostname ?? '',
      dropRank: 3,
    },
    {
      key: 'framework',
      text: (row) => (row.id === row.framework_id ? '' : (row.framework ?? '')),
      plain: (row) => row.framework ?? '',
      dropRank: 4,
    },
    { ...numberColumn('tasks', (row: TopRow) => row.tasks, 5), text: (row) => above(1, row.tasks) },
    use(
      'cpus',
      (row) => (row.cpus_used ?? 0).toFixed(2),
      (row) => String(row.cpus),
    ),
    use(
      'mem',
      (row) => wholeMegabytes(row.mem_used ?? 0),
      (row) => formatMegabytes(row.mem),
    ),
    {
      ...numberColumn('throttled', (row: TopRow) => row.throttled, 1),
      text: (row) => (row.throttled === null ? '' : `${Math.ceil(row.throttled * 100)}%`),
      tone: (row) => (row.throttled ? 'warning' : 'quiet'),
      sortValue: (row) => largestFirst(row.throttled),
    },
  ],
  sort: 'cpus',
  groupings: GROUPINGS,
  empty: { text: 'No task is running.' },
  taskFilter,
  idOf: byId,
  keyOf: (row) => `${row.framework_id}/${row.agent_id}/${row.id}`,
};
