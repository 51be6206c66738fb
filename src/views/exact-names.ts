// Names that mean one task or executor and can never mean another. Mesos allows no slash in an id.
import type { ExecutorRow } from './rows.js';

export const exactTaskName = (frameworkId: string, taskId: string): string => `${frameworkId}/${taskId}`;

export const exactExecutorName = (row: Pick<ExecutorRow, 'framework_id' | 'agent_id' | 'id'>): string =>
  `${row.framework_id}/${row.agent_id}/${row.id}`;
