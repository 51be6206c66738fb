import { shortId } from '../mesos/ids.js';
import { count, listSome } from '../util/text.js';
import type { Time } from '../util/time.js';
import { stateColumn, timeColumn } from './columns.js';
import { byId, type View } from './view.js';

const LOSS_STATES = ['disconnected', 'unreachable', 'gone', 'back'] as const;

/** One agent that was lost, or several that went together. */
export interface LossRow {
  id: string;
  /** Null if it happened before we looked, and no task tells when. */
  lost_at: Time | null;
  /** When the last of them came back. */
  returned_at: Time | null;
  state: (typeof LOSS_STATES)[number];
  /** How many agents went. `agents` lists those that are known. */
  count: number;
  agents: { id: string; hostname: string | null; back: boolean }[];
  /** An attribute that a group shares, such as `rack:r12`. */
  shared: string | null;
  /** How many tasks they took. `tasks` lists the first hundred. */
  task_count: number;
  tasks: { id: string; name: string; framework: string }[];
  /** What cannot be known about it. */
  note: string | null;
}

/** `a1`, or `12 agents of rack:r12`. */
export function lossSubject(loss: LossRow): string {
  const [only] = loss.agents;
  if (loss.count === 1 && only) return only.hostname ?? shortId(only.id);
  return `${count(loss.count, 'agent')}${loss.shared ? ` of ${loss.shared}` : ''}`;
}

export const losses: View<LossRow> = {
  title: 'Losses',
  short: 'Loss',
  digit: 9,
  summary: 'List the agents that were lost: when, and with which tasks',
  examples: ['losses', 'losses --json'],
  belongsTo: 'cluster',
  columns: [
    timeColumn('lost', (row) => row.lost_at, 'clock'),
    { key: 'agents', text: lossSubject },
    stateColumn,
    timeColumn('back', (row) => row.returned_at, 'clock'),
    {
      key: 'tasks',
      text: (row) =>
        row.task_count === 0
          ? 'none'
          : `${row.task_count}: ${listSome(
              row.tasks.map((task) => task.name),
              4,
            )}`,
    },
    { key: 'note', text: (row) => row.note ?? '', tone: () => 'quiet', dropRank: 1 },
  ],
  newestFirst: true,
  fields: { state: { choices: LOSS_STATES } },
  empty: { text: 'No agent is known to have been lost.', ui: 'No agent has been lost. Press {agents} to see them.' },
  idOf: byId,
  subjectOf: (row) => row.agents.map(byId).join(' '),
};
