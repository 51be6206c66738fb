/** ISO 8601. */
export type Time = string;

let lastMs = NaN;
let lastTime = '';

/** Events come in bursts with one timestamp, and formatting it is the dearest part of making one. */
export function isoTime(ms: number): string {
  if (ms !== lastMs) lastTime = new Date((lastMs = ms)).toISOString();
  return lastTime;
}

export const timeOrNull = (ms: number | undefined): Time | null => (ms === undefined ? null : isoTime(ms));

export const clock = (time: Time): string => new Date(time).toTimeString().slice(0, 8);
