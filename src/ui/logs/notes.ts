// What the viewer says of itself: in its title, and in place of lines when it has none.
import { formatBytes } from '../../mesos/sizes.js';
import type { LogSet } from '../../rpc/file-host.js';
import { count } from '../../util/text.js';
import { quiet, span, type Line, type Span } from '../draw/text.js';
import type { Lens, LensSettings } from './lens.js';
import type { Output, Source } from './source.js';
import type { Entry } from './timeline.js';
import type { LogWindow } from './window.js';

function stateOf({ logs }: LogSet, isAtEnd: boolean): Span {
  const unread = logs.filter(({ state }) => state === 'failed' || state === 'waiting');
  if (unread.length > 0 && logs.length > 1) return span(`${unread.length} of ${logs.length} cannot be read`, 'bad');
  if (unread[0]) return unread[0].state === 'failed' ? span('cannot be read', 'bad') : span('waiting', 'warning');
  if (logs.every(({ state }) => state === 'ended')) return quiet('ended');
  return quiet(isAtEnd ? 'following' : 'paused');
}

function choiceOf({ of, wholeJob, previous }: Output, { logs, leftOut }: LogSet): (Span | false)[] {
  const tasks = new Set(logs.map(({ task }) => task?.id)).size;
  const attempt = tasks === 1 ? logs[0]?.task?.attempt : undefined;
  const number = attempt && of.view === 'tasks' && attempt !== of.row.attempt ? ` (${attempt})` : '';
  return [
    (wholeJob || of.view === 'jobs') &&
      (leftOut > 0 ? span(`${tasks} of ${tasks + leftOut} tasks`, 'warning') : span(count(tasks, 'task'))),
    previous > 0 && span(`${previous > 1 ? `${previous} attempts back` : 'previous attempt'}${number}`, 'warning'),
  ];
}

export function settingNotes(
  source: Source,
  { wrap, left, mesosLines }: LensSettings,
  set: LogSet | undefined,
  hasFailed: boolean,
  isAtEnd: boolean,
): Line {
  const notes = [
    ...(set && source.kind === 'output' ? choiceOf(source, set) : []),
    hasFailed ? span('cannot be read', 'bad') : set !== undefined && stateOf(set, isAtEnd),
    !wrap && quiet(left > 0 ? `column ${left + 1}` : 'no wrap'),
    mesosLines && span(source.kind === 'output' ? '+executor' : '+own reads'),
  ].flatMap((note) => (note ? [quiet(' · '), note] : []));
  return source.kind === 'output' ? [span(` ${source.streams.join('+')}`), ...notes] : notes;
}

export function positionOf({ timeline: { size }, following }: LogWindow, [first]: Entry[], isCramped: boolean): Line {
  if (size === 0 || (following && isCramped)) return [];
  if (following || !first) return [quiet(formatBytes(size))];
  return [quiet(`${Math.floor((first.position / size) * 100)}%${isCramped ? '' : ` of ${formatBytes(size)}`}`)];
}

/** It has keys to fill in. */
export function emptyText(source: Source, lens: Lens, set: LogSet | undefined, isLacking: boolean): string {
  if (!set || set.logs.every(({ state }) => state === 'opening')) return 'Opening…';
  if (isLacking) return lens.passes ? 'Searching… Press {back} to stop.' : 'Reading…';
  if (lens.passes) return 'No line on this page matches the filter. Press {back} to clear it.';
  if (source.kind !== 'output') return 'It is empty.';
  const [stream, both] = source.streams;
  const soFar = set.logs.every(({ state }) => state === 'ended') ? '' : ' so far';
  const other = both ? '' : ` Press {stream} for ${stream === 'stdout' ? 'stderr' : 'stdout'}.`;
  const hidden = set.logs.some(({ end }) => end > 0) ? " Press {executorLines} for the executor's own lines." : '';
  return `Nothing on ${source.streams.join(' or ')}${soFar}.${other}${hidden}`;
}
