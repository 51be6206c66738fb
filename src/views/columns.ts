// Columns, for the UI and for the subcommands' tables. Callers make the text printable.
import { formatDuration } from '../mesos/durations.js';
import { shortId } from '../mesos/ids.js';
import { formatBriefly, quantitiesText, quantityIn, type Quantities } from '../mesos/quantities.js';
import { formatAmount, type ResourceSummary } from '../mesos/resource-summary.js';
import { shortState } from '../mesos/task-states.js';
import { clock, type Time } from '../util/time.js';
import { stateTone, type Tone } from './tone.js';

export interface Column<Row> {
  /** Its title, its name in the config file, and what a list is sorted by. */
  key: string;
  text: (row: Row, now: number) => string;
  /** For a pipe, where it differs: whole ids, Mesos's state names and ISO times. */
  plain?: (row: Row) => string;
  /** What it is sorted by, where that is not its text. */
  sortValue?: (row: Row) => number | undefined;
  tone?: (row: Row) => Tone | undefined;
  alignRight?: boolean;
  /**
   * In a narrow terminal the highest number is dropped first. Without one, the column always shows. A column that
   * tells what went wrong has 1 or 2, and no other does.
   */
  dropRank?: number;
  /** Scripts count columns, so one that is added goes at the end in a pipe. This is its place among those. */
  placeInPipe?: number;
  /** It says nothing to a person unless the list covers every framework. */
  everyFramework?: boolean;
  /** How full it is, from 0 to 1, for a bar. */
  share?: (row: Row) => number;
}

export function timeColumn<Row>(
  key: string,
  get: (row: Row) => Time | null,
  style: 'clock' | 'age' | 'left',
  dropRank?: number,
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
  return { key, text, plain: (row) => get(row) ?? '', dropRank };
}

export const idColumn: Column<{ id: string }> = { key: 'id', text: (row) => shortId(row.id), plain: (row) => row.id };

export const stateColumn: Column<{ state: string }> = {
  key: 'state',
  text: (row) => shortState(row.state),
  plain: (row) => row.state,
  tone: (row) => stateTone(row.state),
};
export const hostColumn: Column<{ hostname: string | null; agent_id: string | null }> = {
  key: 'host',
  text: (row) => row.hostname ?? shortId(row.agent_id ?? ''),
};
export const numberColumn = <Row>(key: string, get: (row: Row) => number | null, dropRank?: number): Column<Row> => ({
  key,
  text: (row) => String(get(row) ?? ''),
  plain: (row) => String(get(row) ?? ''),
  alignRight: true,
  dropRank,
});

/** Blank for the usual value, so that a table leaves the column out until it has something to say. */
export const above = (usual: number, value: number | null): string =>
  value !== null && value > usual ? String(value) : '';

export function amountColumn<Row>(name: string, get: (row: Row) => ResourceSummary, dropRank?: number): Column<Row> {
  return {
    key: name,
    text: (row) => formatAmount(name, get(row)[name] ?? ''),
    plain: (row) => formatAmount('', get(row)[name] ?? ''),
    alignRight: true,
    dropRank,
  };
}

/** Several resources in one column, which sorts by cpus. */
export const quantitiesColumn = <Row>(key: string, get: (row: Row) => Quantities, dropRank?: number): Column<Row> => ({
  key,
  text: (row) => formatBriefly(get(row)),
  plain: (row) => quantitiesText(get(row)),
  sortValue: (row) => quantityIn(get(row), 'cpus'),
  dropRank,
});
