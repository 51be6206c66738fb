// How the map of agents fits its room. The daemon plans it, so that it sends no more cells than can be seen.

export interface Room {
  width: number;
  height: number;
}

export interface MapPlan {
  /** What a cell stands for: some agents of one group, or with too many groups to label, some whole groups. */
  unit: 'agent' | 'group';
  perCell: number;
  cellWidth: number;
  /** Whether each cell has its agent's name beside it. */
  named: boolean;
  labelWidth: number;
  /** How many cells a line of one group has, and how many groups stand side by side. */
  across: number;
  columns: number;
}

/** Between a group's label and its cells stands its load, with a space on either side. */
export const NOTE_WIDTH = 6;
export const COLUMN_GAP = 3;
/** Every cell is sent and drawn again as the cluster changes. */
export const MOST_CELLS = 1500;

const WIDEST_LABEL = 16;
const MOST_NAMED = 48;
const WIDEST_NAME = 20;
/** A map of up to this many lines reads best as one column. */
const SHORT_MAP = 8;

/** `a1` for `a1.example.com`, wherever it stands in the text. An IP address stays whole. */
export const shortHost = (text: string): string => text.replaceAll(/(?<=^| )([\d_-]*[a-z][^. ]*)\.\S*/gi, '$1');

export const blockWidth = ({ labelWidth, across, cellWidth }: Omit<MapPlan, 'columns'>): number =>
  labelWidth + NOTE_WIDTH + across * cellWidth;

const sum = (numbers: number[]): number => numbers.reduce((total, each) => total + each, 0);

function heightOf(cells: number[], { across, columns }: Pick<MapPlan, 'across' | 'columns'>): number {
  let height = 0;
  for (let at = 0; at < cells.length; at += columns)
    height += Math.ceil(Math.max(...cells.slice(at, at + columns)) / across);
  return height;
}

/** With as few lines for a group as will do. */
function arrange(cells: number[], style: Omit<MapPlan, 'across' | 'columns'>, room: Room): MapPlan | undefined {
  for (let lines = 1; lines <= room.height; lines++) {
    const block = { ...style, across: Math.max(1, Math.ceil(Math.max(...cells) / lines)) };
    const most = Math.floor((room.width + COLUMN_GAP) / (blockWidth(block) + COLUMN_GAP));
    if (most === 0) continue;
    const single = heightOf(cells, { ...block, columns: 1 }) <= Math.min(SHORT_MAP, room.height);
    const plan = { ...block, columns: single ? 1 : Math.ceil(cells.length / Math.ceil(cells.length / most)) };
    if (heightOf(cells, plan) <= room.height) return plan;
  }
  return undefined;
}

function withLabels(sizes: number[], labelWidth: number, nameWidth: number, room: Room): MapPlan | undefined {
  const largest = Math.max(...sizes);
  const mayName = sum(sizes) <= MOST_NAMED && nameWidth <= WIDEST_NAME;
  for (let perCell = 1; ; perCell = Math.min(largest, Math.ceil(perCell * 1.2))) {
    const cells = sizes.map((size) => Math.ceil(size / perCell));
    const widths = perCell > 1 ? [2, 1] : [...(mayName ? [nameWidth + 5] : []), 3, 2, 1];
    for (const cellWidth of sum(cells) <= MOST_CELLS ? widths : []) {
      const plan = arrange(cells, { unit: 'agent', perCell, cellWidth, named: cellWidth > 3, labelWidth }, room);
      if (plan) return plan;
    }
    if (perCell >= largest) return undefined;
  }
}

/** `sizes` are the groups' numbers of agents, and `longest` the lengths of a group's label and of a short hostname. */
export function planMap(sizes: number[], longest: { label: number; host: number }, room: Room): MapPlan {
  const labelWidth = Math.min(longest.label, WIDEST_LABEL);
  const mayLabel = sizes.length > 0 && sizes.length <= MOST_CELLS;
  const labelled = mayLabel && withLabels(sizes, labelWidth, longest.host, room);
  if (labelled) return labelled;

  const free = Math.max(1, room.width - (labelWidth + 1) - NOTE_WIDTH);
  const cellWidth = Math.floor(free / 2) * room.height >= sizes.length ? 2 : 1;
  const across = Math.floor(free / cellWidth);
  const perCell = Math.max(1, Math.ceil(sizes.length / Math.min(MOST_CELLS, across * room.height)));
  return { unit: 'group', perCell, cellWidth, named: false, labelWidth: labelWidth + 1, across, columns: 1 };
}
