// The operator's keys, theme and columns: the `ui:` section of the config file.
import type { Column } from '../views/columns.js';
import { describeFolded, type FoldedOffers } from '../views/folded-offers.js';
import { viewNamed, type ViewName } from '../views/index.js';
import { ROOMY } from './draw/text.js';
import type { Theme } from './draw/theme.js';
import type { Pane } from './pane.js';
import type { Row } from './views.js';

/** The keys of each binding, by its name. Where two that are in force share a key, the earlier one has it. */
export type Keymap = Record<string, string[]>;

export interface Settings {
  keys: Keymap;
  theme: Theme;
  columns: Partial<Record<ViewName, string[]>>;
  /** Why the file was not used. */
  problem?: string;
}

export type ShownColumn = Column<Row> & { title?: string };

/** Beside the host, a narrow screen needs only the ports, and would cut exactly those off. */
function narrowed(column: Column<Row>): ShownColumn {
  if (column.key === 'attributes') return { ...column, title: 'attrs' };
  if (column.key !== 'host:port') return column;
  return { ...column, title: 'port', text: (row, now) => column.text(row, now).replace(/^.*:/, '') };
}

function tellingOfFolds(column: Column<Row>): Column<Row> {
  if (column.key !== 'event') return column;
  return {
    ...column,
    text: (row, now) => ('folded' in row ? describeFolded(row as FoldedOffers) : column.text(row, now)),
  };
}

/** Columns that the operator chose all show. Of the default ones, those that say nothing new here are left out. */
export function columnsOf({ columns }: Settings, { view, query }: Pane, width: number): ShownColumn[] {
  const all = viewNamed(view).columns.map(tellingOfFolds);
  const chosen = columns[view]?.flatMap((key) => all.filter((column) => column.key === key));
  if (chosen) return chosen.map((column) => ({ ...column, dropRank: undefined }));
  if (view === 'events') return all.filter(({ key, dropRank }) => (width < ROOMY ? !dropRank : key !== 'seq'));
  const shown = all.filter((column) => !column.everyFramework || query.everyFramework);
  return width < ROOMY ? shown.map(narrowed) : shown;
}
