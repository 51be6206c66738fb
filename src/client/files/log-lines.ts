// The lines that start in any range of a log. Where a line starts does not depend on where the reading began.
import type { LogLine } from '../../mesos/log-line.js';
import type { WholeLog } from './whole-log.js';

/** A line that has run for this long is cut at the next multiple of it, so a file with no newline has lines too. */
export const CUT_BYTES = 16 * 1024;
/** A cut moves on by at most this, to the start of a character. */
const CHARACTER_BYTES = 3;
const NEWLINE = 10;

/** Finds what Mesos itself wrote, in order, in text that has one character for each byte. */
export type MesosLines = (text: string, isStartOfLog: boolean) => [from: number, to: number][];

type Log = Pick<WholeLog, 'start' | 'end' | 'read'>;

/** The start of the line after the one that holds `at`, or the end of the data, which begins at `base` in the log. */
function nextLine(data: Buffer, base: number, at: number): number {
  const newline = data.indexOf(NEWLINE, at);
  const end = newline < 0 ? data.length : newline;
  const first = Math.ceil((base + at + 1 - CHARACTER_BYTES) / CUT_BYTES) * CUT_BYTES - base;
  for (let multiple = first; multiple < end; multiple += CUT_BYTES) {
    if (multiple < CUT_BYTES || data.subarray(multiple - CUT_BYTES, multiple).includes(NEWLINE)) continue;
    let cut = multiple;
    while (cut < multiple + CHARACTER_BYTES && ((data[cut] ?? 0) & 0xc0) === 0x80) cut++;
    if (cut > at && cut < end) return cut;
  }
  return newline < 0 ? end : end + 1;
}

function textOf(data: Buffer, from: number, to: number): string {
  const ending = data[to - 1] !== NEWLINE ? 0 : to - from > 1 && data[to - 2] === 13 ? 2 : 1;
  return data.toString('utf8', from, to - ending);
}

export async function linesIn(log: Log, from: number, to: number, mesosLines: MesosLines): Promise<LogLine[]> {
  const { from: base, data } = await log.read(from - CUT_BYTES - CHARACTER_BYTES - 1, to + 2 * CUT_BYTES + 4);
  const ranges = mesosLines(data.toString('latin1'), base === log.start).reverse();
  const lines: LogLine[] = [];
  const last = Math.min(to - base, data.length);
  for (let at = from <= base ? 0 : nextLine(data, base, from - base - 1), next = at; at < last; at = next) {
    next = nextLine(data, base, at);
    while ((ranges.at(-1)?.[1] ?? Infinity) <= at) ranges.pop();
    const ofMesos = ranges.at(-1)?.[0] ?? Infinity;
    const text = textOf(data, at, next);
    lines.push({
      offset: base + at,
      text,
      own: ofMesos >= next ? text : ofMesos > at ? textOf(data, at, ofMesos) : undefined,
      isCut: next < data.length && data[next - 1] !== NEWLINE,
      openAt: next === data.length && data[next - 1] !== NEWLINE ? base + next : undefined,
    });
  }
  return lines;
}
