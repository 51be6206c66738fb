// Draws the map of agents. A cell's shape says all that its colour does.
import { count, printable } from '../../util/text.js';
import { AGENT_STATES } from '../agents.js';
import { pad } from '../cells.js';
import { stateTone, type Tone } from '../tone.js';
import { blockWidth, COLUMN_GAP, NOTE_WIDTH, shortHost, type MapPlan } from './map-plan.js';
import { groupLabel, type Cell, type Group, type Overview, type Tally } from './overview.js';
import { heading, loadTone, percent, piece, type Piece, type Text } from './text.js';

/** A group's label or one of its cells, and where on the map that is. */
export interface Place {
  group: Group;
  cell: number | undefined;
  x: number;
  y: number;
}

/** The full block is left out, because it would run into the line above. */
const LEVELS = '▁▂▃▄▅▆▇';
const SELECTED = { shade: 'accent', inverse: true } as const;

function markOf({ agents, lost, states, load }: Tally): [mark: string, tone: Tone] {
  if (load === null) return ['✗', 'bad'];
  if (lost > 0) return ['!', 'bad'];
  // Some agent among many is nearly always closed, and that must not hide the load of the others.
  if ((states.active ?? 0) * 2 <= agents) return ['○', 'warning'];
  return [load === 0 ? '·' : (LEVELS[Math.ceil(Math.min(load, 1) * LEVELS.length) - 1] ?? ''), loadTone(load)];
}

/** In the order in which they are read. */
export function placesOn({ groups }: Overview, plan: MapPlan): Place[] {
  const { across, columns, cellWidth, labelWidth } = plan;
  const places: Place[] = [];
  let [top, bottom] = [0, 0];
  groups.forEach((group, at) => {
    if (at % columns === 0) top = bottom;
    const left = (at % columns) * (blockWidth(plan) + COLUMN_GAP);
    places.push({ group, cell: undefined, x: left, y: top });
    for (const cell of group.cells.keys()) {
      const x = left + labelWidth + NOTE_WIDTH + (cell % across) * cellWidth;
      places.push({ group, cell, x, y: top + Math.floor(cell / across) });
    }
    bottom = Math.max(bottom, top + Math.ceil(group.cells.length / across));
  });
  return places.sort((a, b) => a.y - b.y || a.x - b.x);
}

function labelPieces(group: Group, label: string, { labelWidth }: MapPlan, selected: boolean): Text {
  const { lost, load } = group;
  const shade = lost > 0 ? 'bad' : undefined;
  return [
    { text: pad(printable(label), labelWidth), shade, bold: lost > 0, ...(selected && SELECTED) },
    load === null ? { ...piece(' LOST ', 'bad'), bold: true } : piece(` ${percent(load)} `, 'quiet'),
  ];
}

/** A lost cell is in reverse video, so that it stands out with no colour too. */
function cellPieces(cell: Cell, { cellWidth, named }: MapPlan, selected: boolean): Text {
  const [mark, shade] = markOf(cell);
  const width = cellWidth > 2 ? 2 : 1;
  const drawn = { text: LEVELS.includes(mark) ? mark.repeat(width) : pad(mark, width), shade, inverse: cell.lost > 0 };
  const gap = piece(' '.repeat(named ? 2 : cellWidth - width));
  // In reverse video a bar would read as its opposite, so the selection has a mark of its own.
  if (!named) return [selected ? { text: pad('●', width), ...SELECTED } : drawn, gap];
  const host = piece(pad(printable(shortHost(cell.name)), cellWidth - 5), cell.lost > 0 ? shade : undefined);
  return [drawn, piece(' '), selected ? { ...host, ...SELECTED } : host, gap];
}

/** Each piece costs time to draw, so neighbours that look alike become one. */
function append(line: Text, next: Piece): void {
  const last = line.at(-1);
  const alike = last?.shade === next.shade && !last?.bold === !next.bold;
  if (last && !last.inverse === !next.inverse && (alike || (!next.inverse && next.text.trim() === '')))
    last.text += next.text;
  else if (next.text) line.push({ ...next });
}

export function mapLines({ by }: Overview, plan: MapPlan, places: Place[], selected?: Place): Text[] {
  const lines: Text[] = [];
  let end = 0;
  for (const place of places) {
    const { group, x, y } = place;
    if (!lines[y]) end = 0;
    const line = (lines[y] ??= []);
    const cell = place.cell === undefined ? undefined : group.cells[place.cell];
    const pieces = cell
      ? cellPieces(cell, plan, place === selected)
      : labelPieces(group, groupLabel(group.name, by), plan, place === selected);
    for (const next of [piece(' '.repeat(x - end)), ...pieces]) append(line, next);
    end = x + (cell ? plan.cellWidth : plan.labelWidth + NOTE_WIDTH);
  }
  return lines;
}

export function mapHeading({ by, groups }: Overview, { unit, perCell }: MapPlan, width: number): Text {
  const marks = new Set(groups.flatMap(({ cells }) => cells.map((cell) => markOf(cell)[0])));
  const key = (mark: string, shade: Tone, meaning: string): Text =>
    marks.has(mark)
      ? [piece(' '), { text: mark, shade, inverse: shade === 'bad' }, piece(` ${meaning} `, 'quiet')]
      : [];
  const legend = [
    [piece(' ▁▃▅', 'good'), piece('▇', 'warning'), piece(' load ', 'quiet')],
    key('✗', 'bad', 'lost'),
    key('!', 'bad', 'partly'),
    key('○', 'warning', 'closed'),
    key('·', 'quiet', 'idle'),
  ];
  const each = unit === 'group' ? count(perCell, by ?? 'group') : perCell > 1 && count(perCell, 'agent');
  const notes = each ? [piece(` · ${each} a cell`, 'quiet')] : [];
  return heading(by === null ? 'Agents' : `Agents by ${by}`, notes, width, legend);
}

/** `25 agents · 3 unreachable · 80 tasks`. */
export function describeTally({ agents, states, tasks }: Tally): Text {
  const others = AGENT_STATES.filter((state) => state !== 'active' && states[state]);
  return [
    piece(count(agents, 'agent')),
    ...others.map((state) => piece(`${states[state]} ${state}`, stateTone(state))),
    piece(count(tasks, 'task')),
  ].flatMap((part, at) => (at === 0 ? part : [piece(' · ', 'quiet'), part]));
}
