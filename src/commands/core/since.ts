// Reads `--since`: an event's number, `now`, a duration before now, or a time.
import { parseDuration } from '../../mesos/durations.js';
import { invalid } from '../../util/errors.js';
import { quote } from '../../util/text.js';

export type Since = { seq: number } | { at: number } | 'now';

const DAY = String.raw`(?<day>\d{4}-\d\d-\d\d)`;
const CLOCK = String.raw`(?<clock>\d?\d:\d\d(?::\d\d(?:\.\d+)?)?)`;
const TIME = new RegExp(String.raw`^(?:${DAY}(?:$|[T ](?=\d)))?(?:${CLOCK} ?(?<zone>Z|[+-]\d\d:?\d\d)?)?$`, 'i');

const DAY_MS = 86_400_000;

const dayOf = (ms: number): string => new Date(ms).toISOString().slice(0, 10);

/** NaN if there is no such time. `Date.parse` alone would take February 31 for a day in March. */
function timeOf({ day, clock = '00:00', zone = '' }: Record<string, string | undefined>, now: number): number {
  const on = (date: string): number => Date.parse(`${date}T${clock.replace(/^\d:/, '0$&')}${zone.toUpperCase()}`);
  if (day !== undefined) return Date.parse(day) >= 0 && dayOf(Date.parse(day)) === day ? on(day) : NaN;
  // The last time that the clock showed this. In another zone, that may be on another date than here.
  return [1, 0, -1, -2].map((days) => on(dayOf(now + days * DAY_MS))).find((at) => at <= now) ?? NaN;
}

export function parseSince(given: string, now = Date.now()): Since {
  const text = given.trim();
  if (text.toLowerCase() === 'now') return 'now';
  if (/^\d+$/.test(text) && Number.isSafeInteger(Number(text))) return { seq: Number(text) };
  if (/^[\d.]+ ?[a-z]/i.test(text)) return { at: Math.floor(now - parseDuration(text)) };
  const { groups } = (text && TIME.exec(text)) || {};
  const at = groups ? timeOf(groups, now) : NaN;
  if (!Number.isNaN(at)) return { at };
  throw invalid(`${quote(given)} is no seq, duration or time. Write 120, 1h, 14:30, 2026-03-01T14:30:00Z or now.`);
}
