// The views, in the order of their keys.
import type { Kind, Rows } from '../rpc/queries.js';
import { exactExecutorName, exactTaskName } from '../views/exact-names.js';
import type { TaskRow } from '../views/rows.js';

export interface View {
  title: string;
  /** For the tabs of a narrow terminal. */
  short?: string;
  /** Newest first. A selection that comes back to the top stays on the newest. */
  feed?: boolean;
  /** What `inspect` calls its rows. */
  kind?: Kind;
  /** What an empty pane says. `{name}` stands for that binding's key. */
  empty: string;
}

const TABLE = {
  offers: { title: 'Offers', kind: 'offer', empty: 'Waiting for offers.' },
  tasks: { title: 'Tasks', kind: 'task', empty: 'No tasks yet. Press {offers}, then {accept} to run one on an offer.' },
  events: { title: 'Events', feed: true, empty: 'Nothing has happened yet. Press {help} for a tour.' },
  agents: {
    title: 'Agents',
    kind: 'agent',
    empty: 'No agent has registered. Type {command}doctor to check the setup.',
  },
  messages: {
    title: 'Messages',
    short: 'Msgs',
    feed: true,
    empty: 'No messages yet. Press {tasks}, then {message} to write to a task.',
  },
  jobs: { title: 'Jobs', kind: 'job', empty: 'No jobs. Type {command}submit FILE to run one.' },
  frameworks: {
    title: 'Frameworks',
    short: 'Fwks',
    kind: 'framework',
    empty: 'No framework is registered. Press {offers} to take offers as one.',
  },
  preemptions: {
    title: 'Preemptions',
    short: 'Preempt',
    kind: 'preemption',
    empty: 'The cluster has not asked for any resources back. Press {agents} to see planned maintenance.',
  },
  losses: { title: 'Losses', short: 'Loss', feed: true, empty: 'No agent has been lost. Press {agents} to see them.' },
  executors: {
    title: 'Executors',
    short: 'Exec',
    kind: 'executor',
    empty: 'No executors. Press {everyFramework} to switch between ours and those of every framework.',
  },
} satisfies Partial<Record<keyof Rows, View>>;

export type ViewName = keyof typeof TABLE;

export const VIEWS: Record<ViewName, View> = TABLE;

export const VIEW_NAMES = Object.keys(VIEWS) as ViewName[];

/** The panes of the first screen. */
export const OVERVIEW: readonly ViewName[] = ['offers', 'tasks', 'events'];

export type Row = Rows[ViewName];

/** A row, together with the view that tells its type. */
export type Subject = { [Name in ViewName]: { view: Name; row: Rows[Name] } }[ViewName];

/** Another framework may have the same task id, as an id or as a name. */
export const exactTask = (task: TaskRow): string => exactTaskName(task.framework_id, task.id);

/** The name by which the daemon finds this row and no other. */
export function exactName({ view, row }: Subject): string {
  if (view === 'executors') return exactExecutorName(row);
  return view === 'tasks' ? exactTask(row) : idOf(row);
}

/** What a subcommand would call the row. An event or a message goes by what it is about. */
export function idOf(row: Row): string {
  if ('agents' in row) return row.agents.map((agent) => agent.id).join(' ');
  if ('id' in row) return row.id;
  if ('instances' in row) return row.name;
  return ('task_id' in row && row.task_id) || ('executor_id' in row ? row.executor_id : String(row.seq));
}
