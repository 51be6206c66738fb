// The columns of each view, for the UI and for the subcommands' tables. Callers make the text printable.
import { formatDuration } from '../mesos/durations.js';
import {
  formatAmount,
  formatAttributes,
  formatByRole,
  formatSummary,
  scalarIn,
  type ResourceSummary,
} from '../mesos/resource-summary.js';
import { formatMegabytes } from '../mesos/sizes.js';
import { shortState } from '../mesos/task-states.js';
import type { Rows, ViewName } from '../rpc/queries.js';
import { listSome } from '../util/text.js';
import { describeEvent, eventTone, lossSubject, messageText, shortId, stateTone, type Tone } from './describe.js';
import type { AgentRow, JobRow, TaskRow, Time } from './rows.js';

export interface Column<Row> {
  /** Its title, its name in the config file, and what a list is sorted by. */
  key: string;
  text: (row: Row, now: number) => string;
  /** For a pipe, where it differs: whole ids, Mesos's state names and ISO times. */
  plain?: (row: Row) => string;
  tone?: (row: Row) => Tone | undefined;
  alignRight?: boolean;
  /**
   * In a narrow terminal the highest number is dropped first. Without one, the column always shows. A column that
   * tells what went wrong has 1 or 2, and no other does.
   */
  optional?: number;
  /** Scripts count columns, so one that is added goes at the end in a pipe. This is its place among those. */
  added?: number;
  /** How full it is, from 0 to 1, for a bar. */
  share?: (row: Row) => number;
}

const clock = (time: Time): string => new Date(time).toTimeString().slice(0, 8);

function timeColumn<Row>(
  key: string,
  get: (row: Row) => Time | null,
  style: 'clock' | 'age' | 'left',
  optional?: number,
): Column<Row> {
  const text = (row: Row, now: number): string => {
    const time = get(row);
    if (time === null) return '';
    if (style === 'clock') return clock(time);
    const seconds = (Date.parse(time) - now) / 1000;
    if (style === 'left') return formatDuration(Math.ceil(seconds) * 1000);
    // An age shows its largest unit only, so that an idle screen is not redrawn every second.
    return -seconds < 60 ? '<1m' : (/^\d+[a-z]/.exec(formatDuration(-seconds * 1000))?.[0] ?? '');
  };
  return { key, text, plain: (row) => get(row) ?? '', optional };
}

const id = { key: 'id', text: (row: { id: string }) => shortId(row.id), plain: (row: { id: string }) => row.id };
const state = {
  key: 'state',
  text: (row: { state: string }) => shortState(row.state),
  plain: (row: { state: string }) => row.state,
  tone: (row: { state: string }) => stateTone(row.state),
};
const host = {
  key: 'host',
  text: (row: { hostname: string | null; agent_id: string | null }) => row.hostname ?? shortId(row.agent_id ?? ''),
};
const number = <Row>(key: string, get: (row: Row) => number | null, optional?: number): Column<Row> => ({
  key,
  text: (row) => String(get(row) ?? ''),
  plain: (row) => String(get(row) ?? ''),
  alignRight: true,
  optional,
});

/** A column that is blank in every row is left out. */
const above = (usual: number, value: number | null): string => (value !== null && value > usual ? String(value) : '');

function amount<Row>(name: string, get: (row: Row) => ResourceSummary, optional?: number): Column<Row> {
  return {
    key: name,
    text: (row) => formatAmount(name, get(row)[name] ?? ''),
    plain: (row) => formatAmount('', get(row)[name] ?? ''),
    alignRight: true,
    optional,
  };
}

function allocation(name: string, optional?: number): Column<AgentRow> {
  const pair = (row: AgentRow, unit: string): string =>
    `${formatAmount(unit, scalarIn(row.used, name))}/${formatAmount(unit, scalarIn(row.resources, name))}`;
  return {
    key: name,
    text: (row) => (name in row.resources ? pair(row, name) : ''),
    plain: (row) => pair(row, ''),
    share: (row) => scalarIn(row.used, name) / (scalarIn(row.resources, name) || 1),
    optional,
  };
}

function taskNote(task: TaskRow): string {
  if (task.kill_pending && !task.ended) return 'kill pending';
  return task.message?.startsWith('Reconciliation: Latest') ? '' : (task.message ?? '');
}

export const COLUMNS: { [View in ViewName]: Column<Rows[View]>[] } = {
  offers: [
    id,
    host,
    { key: 'role', text: (row) => row.role, optional: 4 },
    { key: 'resources', text: (row) => formatByRole(row.resources_by_role) },
    { key: 'attributes', text: (row) => formatAttributes(row.attributes), optional: 3 },
    timeColumn('left', (row) => row.expires_at, 'left'),
  ],
  tasks: [
    { ...id, optional: 7 },
    { key: 'name', text: (row) => row.name },
    { ...number('attempt', (row: TaskRow) => row.attempt, 5), text: (row) => above(1, row.attempt), added: 2 },
    state,
    host,
    { key: 'framework', text: (row) => row.framework, optional: 3 },
    amount('cpus', (row) => row.resources, 6),
    amount('mem', (row) => row.resources, 6),
    {
      key: 'health',
      text: (row) => (row.healthy === null || row.ended ? '' : row.healthy ? 'healthy' : 'unhealthy'),
      tone: (row) => (row.healthy ? 'good' : 'bad'),
      optional: 2,
    },
    timeColumn('age', (row) => row.created_at, 'age', 4),
    {
      key: 'cause',
      text: (row) => row.cause?.replace('_', ' ') ?? '',
      plain: (row) => row.cause ?? '',
      optional: 1,
      added: 1,
    },
    { key: 'message', text: taskNote, optional: 1 },
  ],
  agents: [
    { ...id, optional: 4 },
    { key: 'host', text: (row) => row.hostname ?? '(unknown)' },
    state,
    allocation('cpus'),
    allocation('mem'),
    allocation('disk', 6),
    number('tasks', (row) => row.tasks),
    { key: 'attributes', text: (row) => formatAttributes(row.attributes), optional: 3 },
    timeColumn('lost', (row) => row.lost_at, 'clock', 1),
    timeColumn('maintenance', (row) => row.maintenance_at, 'left', 5),
  ],
  frameworks: [
    id,
    { key: 'name', text: (row) => row.name },
    {
      key: 'state',
      text: (row) => (row.connected ? 'connected' : 'disconnected'),
      tone: (row) => (row.connected ? 'good' : 'warning'),
    },
    { key: 'roles', text: (row) => row.roles.join(','), optional: 3 },
    { key: 'user', text: (row) => row.user, optional: 4 },
    number('tasks', (row) => row.tasks),
    amount('cpus', (row) => row.used),
    amount('mem', (row) => row.used),
  ],
  executors: [
    id,
    host,
    { key: 'framework', text: (row) => row.framework },
    number('tasks', (row) => row.tasks),
    { key: 'name', text: (row) => row.name ?? '', optional: 3 },
  ],
  jobs: [
    { key: 'name', text: (row) => row.name },
    state,
    number('instances', (row) => row.instances, 4),
    number('queued', (row) => row.queued),
    number('running', (row) => row.running),
    {
      ...number('unreachable', (row: JobRow) => row.unreachable, 1),
      text: (row) => above(0, row.unreachable),
      tone: () => 'bad',
      added: 1,
    },
    number('finished', (row) => row.finished),
    { ...number('failed', (row: JobRow) => row.failed), tone: (row) => (row.failed > 0 ? 'bad' : undefined) },
    timeColumn('age', (row) => row.submitted_at, 'age', 3),
    { key: 'why', text: (row) => row.waiting_for ?? row.failure ?? '' },
  ],
  preemptions: [
    id,
    { key: 'kind', text: (row) => row.kind, tone: (row) => stateTone(row.kind) },
    host,
    { key: 'cause', text: (row) => row.cause.replace('_', ' '), optional: 2 },
    { key: 'tasks', text: (row) => listSome(row.task_names, 3) },
    { key: 'resources', text: (row) => formatSummary(row.resources), optional: 3 },
    timeColumn('left', (row) => (row.done ? null : row.deadline), 'left'),
    {
      key: 'answer',
      text: (row) => (row.done ? 'done' : (row.answer ?? (row.kind === 'strict' ? '' : 'needed'))),
      tone: (row) => (row.answer || row.done ? 'quiet' : 'warning'),
    },
  ],
  events: [
    number('seq', (row) => row.seq, 4),
    timeColumn('time', (row) => row.time, 'clock'),
    { key: 'type', text: (row) => row.type, tone: eventTone, optional: 3 },
    { key: 'event', text: describeEvent, tone: eventTone },
  ],
  messages: [
    timeColumn('time', (row) => row.time, 'clock'),
    {
      key: 'way',
      text: (row) => (row.direction === 'sent' ? 'to' : 'from'),
      tone: (row) => (row.direction === 'sent' ? 'quiet' : 'good'),
    },
    { key: 'task', text: (row) => row.name ?? row.executor_id },
    { key: 'message', text: messageText },
  ],
  losses: [
    timeColumn('lost', (row) => row.lost_at, 'clock'),
    { key: 'agents', text: lossSubject },
    state,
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
    { key: 'note', text: (row) => row.note ?? '', tone: () => 'quiet', optional: 1 },
  ],
  maintenance: [
    { key: 'host', text: (row) => row.hostname ?? row.ip ?? '' },
    state,
    { key: 'starts', text: (row) => row.starts_at },
    { key: 'ends', text: (row) => row.ends_at ?? '' },
  ],
  volumes: [
    id,
    host,
    { key: 'role', text: (row) => row.role },
    { key: 'size', text: (row) => formatMegabytes(row.size), plain: (row) => String(row.size), alignRight: true },
  ],
};
