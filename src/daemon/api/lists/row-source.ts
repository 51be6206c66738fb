import { shortId } from '../../../mesos/ids.js';
import { isRecord } from '../../../mesos/json.js';
import { formatAmount, type AttributeSummary } from '../../../mesos/resource-summary.js';
import { shortState } from '../../../mesos/task-states.js';
import type { ListQuery } from '../../../rpc/queries.js';
import type { SortValue } from '../../../util/sliced.js';
import type { Column } from '../../../views/columns.js';
import type { View } from '../../../views/view.js';
import type { Searchable } from './filter.js';

/** What a source has to say of its items, beside the items. */
export interface Remarks {
  /** Sentences that say what is missing, and why. */
  warnings: string[];
  note?: string;
}

/** A list that clients page through. Its items become rows only when they are on a page. */
export interface RowSource<Item, Row> extends Searchable<Item> {
  /** A fresh array, in the view's own order. */
  items(query: ListQuery, remarks?: Remarks): Item[] | Promise<Item[]>;
  /** The column by which `items` has sorted them already. */
  sortedBy?: string;
  row(item: Item): Row;
  sortValue(item: Item, column: string): SortValue;
}

const FIELD_ALIASES: Record<string, string[]> = {
  agent: ['agent_id', 'hostname'],
  host: ['hostname'],
  framework: ['framework', 'framework_id', 'frameworks', 'framework_ids'],
  executor: ['executor_id'],
  task: ['task_id', 'name', 'task_ids', 'task_names'],
  job: ['job'],
  role: ['role', 'roles'],
};

function rowField(row: object, name: string): string[] {
  const fields = row as Record<string, unknown>;
  const attributes = isRecord(fields['attributes']) ? (fields['attributes'] as AttributeSummary) : {};
  const names = Object.hasOwn(FIELD_ALIASES, name) ? (FIELD_ALIASES[name] ?? []) : [name];
  const values = names
    .flatMap((field) => fields[field])
    .filter((value) => ['string', 'number', 'boolean'].includes(typeof value))
    .map(String);
  const attribute = Object.hasOwn(attributes, name) ? [formatAmount('', attributes[name] ?? '')] : [];
  return [...values, ...values.map(name === 'state' ? shortState : shortId), ...attribute];
}

/** For a list that is small enough to be made of whole rows. Its columns say what is searched and sorted. */
export function sourceOfRows<Row extends object>(
  view: View<Row>,
  rows: (query: ListQuery, remarks: Remarks) => Row[] | Promise<Row[]>,
): RowSource<Row, Row> {
  const { columns } = view;
  const column = (wanted: string): Column<Row> | undefined => columns.find((candidate) => candidate.key === wanted);
  return {
    items: (query, remarks = { warnings: [] }) => rows(query, remarks),
    key: (row) => view.keyOf?.(row) ?? view.idOf(row),
    row: (row) => row,
    words: (row) => columns.map(({ text }) => text(row, Date.now())),
    field: (row, field) => [...rowField(row, field), column(field)?.text(row, Date.now())],
    fieldNames: (row) => [
      ...Object.keys(row),
      ...Object.entries(FIELD_ALIASES).flatMap(([alias, names]) => (names.some((name) => name in row) ? alias : [])),
    ],
    rules: view.fields,
    sortValue(row, wanted) {
      const { plain, text, alignRight, sortValue } = column(wanted) ?? {};
      if (sortValue) return sortValue(row);
      const value = plain?.(row) ?? text?.(row, Date.now());
      return alignRight ? Number(value) || 0 : value || undefined;
    },
  };
}
