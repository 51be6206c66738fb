// What the UI adds to the views.
import { exactTaskName } from '../mesos/ids.js';
import { VIEW_NAMES, viewNamed, VIEWS, type Rows, type ViewName } from '../views/index.js';
import type { TaskRow } from '../views/tasks.js';

/** Those that have a key and a tab. */
export const TABS = VIEW_NAMES.filter((name) => VIEWS[name].digit !== undefined);

/** Those that have no digit. Their name alone leads there, as in `:volumes`. */
export const MORE_VIEWS = VIEW_NAMES.filter((view) => !TABS.includes(view));

/** The panes of the first screen. */
export const FIRST_SCREEN: readonly ViewName[] = ['offers', 'tasks', 'events'];

export type Row = Rows[ViewName];

/** A row, together with the view that tells its type. */
export type Subject = { [Name in ViewName]: { view: Name; row: Rows[Name] } }[ViewName];

/** Another framework may have the same task id, as an id or as a name. */
export const exactTask = (task: TaskRow): string => exactTaskName(task.framework_id, task.id);

/** The name by which the daemon finds this row and no other. */
export const exactName = ({ view, row }: Subject): string =>
  view === 'tasks' ? exactTask(row) : (viewNamed(view).keyOf?.(row) ?? viewNamed(view).idOf(row));

/** What a subcommand would call the row. An event or a message goes by what it is about. */
export const idOf = (view: ViewName, row: Row): string => viewNamed(view).subjectOf?.(row) ?? viewNamed(view).idOf(row);
