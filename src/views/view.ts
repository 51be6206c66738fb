// A list, described once. Its subcommand, its view in the UI, its filters, its completion and its docs come from this.
import type { Column } from './columns.js';

/** What `inspect` can show. */
export type Kind = 'task' | 'offer' | 'agent' | 'job' | 'framework' | 'executor' | 'preemption';

export interface FieldRule {
  /** All the values that the field can have. A filter for any other is an error. */
  choices?: readonly string[];
  /** Other ways to write the choices, which are taken but never suggested. */
  spellings?: readonly string[];
  /** The values that ended items have. A filter for one brings those items into the list. */
  ended?: readonly string[] | 'always';
}

export type FieldRules = Record<string, FieldRule>;

/** A row is also the `--json` output, so a field may be added to it, but never renamed or removed. */
export interface View<Row> {
  title: string;
  /** For the tabs of a narrow terminal. */
  short?: string;
  /** Its key in the UI. All ten are taken, and `:view NAME` reaches the other views. */
  digit?: number;
  /** One line for `--help`, with no full stop. */
  summary: string;
  /** Command lines for its `--help`. */
  examples?: string[];
  /** Whose it is. A list of the cluster's needs the operator API; one of ours needs only our own records. */
  belongsTo: 'cluster' | 'framework';
  columns: Column<Row>[];
  /** The key of the column that it is sorted by, if not by the order of its source. */
  sort?: string;
  /** A selection that comes back to the top stays on the newest. */
  newestFirst?: boolean;
  /** The fields of a filter that take only some values, or that only ended rows have. */
  fields?: FieldRules;
  /** The help for `--all`, if the list leaves ended rows out without it. */
  all?: string;
  /** Whether it takes `-A`. */
  everyFramework?: boolean;
  /** What `--by` can sum its rows by. */
  groupings?: readonly string[];
  kind?: Kind;
  /** By the name of a command's argument, the fields that Tab offers for it. */
  completes?: Record<string, (keyof Row & string)[]>;
  /** What an empty list says. In `ui`, `{name}` stands for the key of that binding. */
  empty: { text: string; ui?: string };
  /** What `-q` prints. */
  idOf(row: Row): string;
  /** Tells it from every other row, if its id does not. */
  keyOf?(row: Row): string;
  /** The filter for the row's tasks, which its detail in the UI then lists. */
  taskFilter?(row: Row): string;
  /** What the row is about, if not its id. The UI copies this, and titles the detail with it. */
  subjectOf?(row: Row): string;
}

export const byId = ({ id }: { id: string }): string => id;

export const YES_OR_NO: FieldRule = { choices: ['true', 'false'] };
