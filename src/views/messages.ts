import { formatBytes } from '../mesos/sizes.js';
import type { Time } from '../util/time.js';
import { timeColumn } from './columns.js';
import type { View } from './view.js';

export const DIRECTIONS = ['sent', 'received'] as const;

export interface MessageRow {
  seq: number;
  time: Time;
  direction: (typeof DIRECTIONS)[number];
  task_id: string | null;
  name: string | null;
  agent_id: string;
  executor_id: string;
  /** Its whole size in bytes. `text` or `base64` may hold only its start. */
  size: number;
  /** Null if the bytes are not UTF-8 text; then `base64` has them. */
  text: string | null;
  base64: string | null;
}

/** A message's text, or hex for bytes that are not text. */
export function messageText({ text, base64, size }: Pick<MessageRow, 'text' | 'base64' | 'size'>): string {
  const bytes = text === null ? Buffer.from(base64 ?? '', 'base64') : Buffer.from(text);
  return `${text ?? bytes.toString('hex')}${bytes.length < size ? `… (${formatBytes(size)})` : ''}`;
}

export const messages: View<MessageRow> = {
  title: 'Messages',
  short: 'Msgs',
  digit: 5,
  summary: 'List the latest messages to and from tasks',
  examples: ['messages --filter task:echo'],
  belongsTo: 'framework',
  columns: [
    timeColumn('time', (row) => row.time, 'clock'),
    {
      key: 'way',
      text: (row) => (row.direction === 'sent' ? 'to' : 'from'),
      tone: (row) => (row.direction === 'sent' ? 'quiet' : 'good'),
    },
    { key: 'task', text: (row) => row.name ?? row.executor_id },
    { key: 'message', text: messageText },
  ],
  newestFirst: true,
  fields: { direction: { choices: DIRECTIONS }, way: { choices: ['to', 'from'] } },
  empty: { text: 'No messages yet.', ui: 'No messages yet. Press {tasks}, then {message} to write to a task.' },
  idOf: (row) => String(row.seq),
  subjectOf: (row) => row.task_id ?? row.executor_id,
};
