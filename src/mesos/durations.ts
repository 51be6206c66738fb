// Durations are milliseconds everywhere but on the wire.
import type { DurationInfo } from '../generated/types.js';
import { invalid } from '../util/errors.js';
import { quote } from '../util/text.js';

const SPELLINGS: [names: string, ms: number][] = [
  ['ns', 1e-6],
  ['us', 1e-3],
  ['ms', 1],
  ['s sec secs second seconds', 1000],
  ['m min mins minute minutes', 60_000],
  ['h hr hrs hour hours', 3_600_000],
  ['d day days', 86_400_000],
  ['w week weeks', 604_800_000],
];
const UNITS = new Map(SPELLINGS.flatMap(([names, ms]) => names.split(' ').map((name) => [name, ms] as const)));

/** What a signed 64-bit count of nanoseconds holds: about 292 years. */
const MAX_MS = 9.2e12;

/** Reads `30s`, `1h30m`, `0`, and Mesos's spellings such as `30secs` and `1.5mins`. */
export function parseDuration(text: string): number {
  const compact = text.trim().toLowerCase();
  if (compact === '0') return 0;
  let ms = 0;
  let read = 0;
  for (const [part, number, unit = ''] of compact.matchAll(/(\d+(?:\.\d+)?|\.\d+)\s*([a-z]+)\s*/gy)) {
    ms += Number(number) * (UNITS.get(unit) ?? NaN);
    read += part.length;
  }
  if (read === 0 || read < compact.length || Number.isNaN(ms)) {
    throw invalid(`${quote(text)} is not a duration. Write a number and a unit: 30s, 5m, 1h.`);
  }
  if (ms > MAX_MS) throw invalid(`${quote(text)} is too long. Mesos holds durations of up to 290 years.`);
  return ms;
}

/** The two largest units: `45s`, `3m20s`, `7d`. */
export function formatDuration(ms: number): string {
  if (ms > 0 && ms < 1000) return `${Math.round(ms)}ms`;
  const seconds = Math.max(0, Math.round(ms / 1000));
  const parts = [
    [Math.floor(seconds / 86_400), 'd'],
    [Math.floor(seconds / 3600) % 24, 'h'],
    [Math.floor(seconds / 60) % 60, 'm'],
    [seconds % 60, 's'],
  ] as const;
  const first = parts.findIndex(([count]) => count > 0);
  if (first < 0) return '0s';
  return parts
    .slice(first, first + 2)
    .map(([count, unit]) => (count > 0 ? `${count}${unit}` : ''))
    .join('');
}

/** Milliseconds as a DurationInfo or a TimeInfo, which have the same shape. */
export function toNanoseconds(ms: number): DurationInfo {
  const whole = Math.floor(ms);
  return { nanoseconds: BigInt(whole) * 1_000_000n + BigInt(Math.round((ms - whole) * 1e6)) };
}

export const fromNanoseconds = ({ nanoseconds }: DurationInfo): number =>
  Number(nanoseconds / 1_000_000n) + Number(nanoseconds % 1_000_000n) / 1e6;
