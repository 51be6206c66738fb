// The top of the overview: a gauge for each resource, and each framework's share.
import { formatAmount } from '../../mesos/resource-summary.js';
import { count, printable } from '../../util/text.js';
import { bar, pad, widthOf } from '../cells.js';
import type { Tone } from '../tone.js';
import type { Overview } from './overview.js';
import { fitted, heading, loadTone, percent, piece, type Text } from './text.js';

interface Meter {
  name: string;
  nameTone?: Tone | undefined;
  share: number;
  tone: Tone;
  /** From the left, as many show as have room. */
  notes: [text: string, tone?: Tone][];
}

const SIDE_BY_SIDE_FROM = 70;
const GAP = 3;
const PERCENT_WIDTH = 5;
const WIDEST_NAME = 24;
const BAR = { least: 8, good: 20, most: 50 };

/** Three figures are enough to read at a glance. */
function roughly(name: string, amount: number): string {
  const [figure = '', ...unit] = formatAmount(name, amount).split(' ');
  return [Number(figure) >= 100 ? Math.round(Number(figure)) : Number(Number(figure).toPrecision(3)), ...unit].join(
    ' ',
  );
}

/** `13.6/41.9 TB`. */
function fraction(part: string, whole: string): string {
  const [figure, unit] = part.split(' ');
  return `${figure === '0' || unit === whole.split(' ')[1] ? figure : part}/${whole}`;
}

function meterLines(meters: Meter[], width: number): Text[] {
  const widest = (textOf: (meter: Meter) => string): number =>
    Math.max(0, ...meters.map((meter) => widthOf(printable(textOf(meter)))));
  const nameWidth = Math.min(
    widest(({ name }) => name),
    WIDEST_NAME,
    Math.floor(width / 3),
  );
  let room = width - nameWidth - 1 - PERCENT_WIDTH;
  const noteWidths: number[] = [];
  for (let at = 0; meters.some(({ notes }) => at < notes.length); at++) {
    const wanted = widest(({ notes }) => notes[at]?.[0] ?? '') + 2;
    if (room - wanted < (at === 0 ? BAR.least : BAR.good)) break;
    noteWidths.push(wanted);
    room -= wanted;
  }
  return meters.map(({ name, nameTone, share, tone, notes }) => {
    const [, full = '', empty = ''] = /^(■*)(.*)/.exec(bar(share, Math.max(1, Math.min(room, BAR.most)))) ?? [];
    return [
      piece(`${pad(printable(name), nameWidth)} `, nameTone),
      piece(full, tone),
      piece(empty, 'quiet'),
      piece(` ${percent(share)}`),
      ...noteWidths.map((noteWidth, at) =>
        piece(pad(printable(`  ${notes[at]?.[0] ?? ''}`), noteWidth), notes[at]?.[1]),
      ),
    ];
  });
}

function gaugeLines({ resources }: Overview, width: number): Text[] {
  const meters = Object.entries(resources).map(([name, { total, allocated, lost }]): Meter => {
    const share = allocated / (total || Infinity);
    const notes: Meter['notes'] = [[fraction(roughly(name, allocated), roughly(name, total)), 'quiet']];
    if (lost > 0) notes.push([`${roughly(name, lost)} lost`, 'bad']);
    return { name, share, tone: loadTone(share), notes };
  });
  return meterLines(meters, width);
}

function shareLines({ frameworks }: Overview, width: number, most: number): Text[] {
  if (frameworks.length === 0) return [[piece('No framework is registered.', 'quiet')]];
  const shown = frameworks.slice(0, frameworks.length > most ? most - 1 : most);
  const meters = shown.map(({ name, share, dominant, tasks, connected }): Meter => ({
    name,
    nameTone: connected ? undefined : 'warning',
    share,
    tone: 'busy',
    notes: [
      connected ? [count(tasks, 'task'), 'quiet'] : ['disconnected', 'warning'],
      [dominant ? `by ${dominant}` : '', 'quiet'],
    ],
  }));
  const rest = frameworks.slice(shown.length);
  const tasks = rest.reduce((sum, each) => sum + each.tasks, 0);
  const more = rest.length > 0 ? [[piece(`and ${rest.length} more, with ${count(tasks, 'task')}`, 'quiet')]] : [];
  return [...meterLines(meters, width), ...more];
}

/** `most` limits the lines of each of the two. */
export function meters(overview: Overview, width: number, most: number): Text[] {
  const half = width >= SIDE_BY_SIDE_FROM ? Math.floor((width - GAP) / 2) : width;
  const left = [heading('Allocated', [], half), ...gaugeLines(overview, half).slice(0, most)];
  const rightWidth = half === width ? width : width - half - GAP;
  const right = [heading('Frameworks', [], rightWidth), ...shareLines(overview, rightWidth, most)];
  if (half === width) return [...left, ...right];
  return Array.from({ length: Math.max(left.length, right.length) }, (_, y) => [
    ...fitted(left[y] ?? [], half),
    piece(' '.repeat(GAP)),
    ...(right[y] ?? []),
  ]);
}
