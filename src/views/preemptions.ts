import { formatSummary, type ResourceSummary } from '../mesos/resource-summary.js';
import { listSome } from '../util/text.js';
import type { Time } from '../util/time.js';
import { hostColumn, idColumn, timeColumn } from './columns.js';
import { stateTone } from './tone.js';
import { byId, YES_OR_NO, type View } from './view.js';

export const PREEMPTION_KINDS = ['strict', 'negotiable'] as const;
const PREEMPTION_CAUSES = ['maintenance', 'drain', 'machine_down', 'revoked'] as const;

export interface PreemptionRow {
  id: string;
  /** Strict: the tasks are taken whatever we say. Negotiable: the cluster asks. */
  kind: (typeof PREEMPTION_KINDS)[number];
  cause: (typeof PREEMPTION_CAUSES)[number];
  agent_id: string;
  hostname: string | null;
  task_ids: string[];
  task_names: string[];
  resources: ResourceSummary;
  /** Null where Mesos gave no time. */
  deadline: Time | null;
  answer: 'accepted' | 'declined' | null;
  /** Whether all of its tasks have ended. */
  done: boolean;
}

export const preemptions: View<PreemptionRow> = {
  title: 'Preemptions',
  short: 'Preempt',
  digit: 8,
  summary: 'List what the cluster wants back',
  examples: ['preemptions', 'preemptions accept a1'],
  belongsTo: 'framework',
  columns: [
    idColumn,
    { key: 'kind', text: (row) => row.kind, tone: (row) => stateTone(row.kind) },
    hostColumn,
    { key: 'cause', text: (row) => row.cause.replace('_', ' '), dropRank: 2 },
    { key: 'tasks', text: (row) => listSome(row.task_names, 3) },
    { key: 'resources', text: (row) => formatSummary(row.resources), dropRank: 3 },
    timeColumn('left', (row) => (row.done ? null : row.deadline), 'left'),
    {
      key: 'answer',
      text: (row) => (row.done ? 'done' : (row.answer ?? (row.kind === 'strict' ? '' : 'needed'))),
      tone: (row) => (row.answer || row.done ? 'quiet' : 'warning'),
    },
  ],
  fields: {
    kind: { choices: PREEMPTION_KINDS },
    cause: { choices: PREEMPTION_CAUSES, spellings: PREEMPTION_CAUSES.map((cause) => cause.replace('_', ' ')) },
    answer: { choices: ['needed', 'accepted', 'declined', 'done'], ended: ['done'] },
    done: { ...YES_OR_NO, ended: ['true'] },
  },
  all: 'add those that were done more than a minute ago',
  kind: 'preemption',
  completes: { preemption: ['hostname', 'id'] },
  empty: {
    text: 'The cluster wants nothing back.',
    ui: 'The cluster has not asked for any resources back. Press {agents} to see planned maintenance.',
  },
  idOf: byId,
};
