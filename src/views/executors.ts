import { hostColumn, idColumn, numberColumn } from './columns.js';
import { byId, type View } from './view.js';

export interface ExecutorRow {
  /** Unique only together with the agent and the framework. */
  id: string;
  name: string | null;
  agent_id: string;
  hostname: string | null;
  framework_id: string;
  framework: string;
  tasks: number;
}

export const exactExecutorName = (row: Pick<ExecutorRow, 'framework_id' | 'agent_id' | 'id'>): string =>
  `${row.framework_id}/${row.agent_id}/${row.id}`;

export const executors: View<ExecutorRow> = {
  title: 'Executors',
  short: 'Exec',
  digit: 0,
  summary: 'List executors',
  examples: ['executors -A --filter agent:a1'],
  belongsTo: 'framework',
  columns: [
    idColumn,
    hostColumn,
    { key: 'framework', text: (row) => row.framework },
    numberColumn('tasks', (row) => row.tasks),
    { key: 'name', text: (row) => row.name ?? '', dropRank: 3 },
  ],
  sort: 'host',
  everyFramework: true,
  kind: 'executor',
  completes: { executor: ['id'] },
  empty: {
    text: 'No executors.',
    ui: 'No executors. Press {everyFramework} to switch between ours and those of every framework.',
  },
  taskFilter: (row) => `executor:"${row.id}" agent:${row.agent_id} framework:${row.framework_id}`,
  idOf: byId,
  keyOf: exactExecutorName,
};
