// Pressing keys as a person does, while updates arrive.
import { setTimeout as sleep } from 'node:timers/promises';
import { KEYS } from '../test/support/terminal.js';
import type { Plan } from './plan.js';
import type { Scene } from './scene.js';
import type { Screen } from './screen.js';

/** A pair of keys, of which the second undoes the first. */
export interface Moves {
  keys: [forward: string, back: string];
  /** How many steps are taken each way. */
  reach: number;
  /** What each key changes on the screen. It is undefined while a frame is half drawn. */
  read: (ui: Screen) => string | undefined;
  /** In a log, a key that outruns the reading moves nothing. So it is pressed again, and no step is undone. */
  endless?: boolean;
}

const REPEAT_MS = 100;

export const ARROWS: Moves['keys'] = [KEYS.down, KEYS.up];
export const PAGES: Moves['keys'] = [KEYS.pageDown, KEYS.pageUp];

export const selectedRow: Moves['read'] = (ui) => ui.selectedRow;

/** About a held key's rate. It is uneven, so that keys do not fall into step with the UI's refresh. */
export const betweenKeys = (): Promise<void> => sleep(15 + Math.random() * 40);

/** The time of each key, for as long as `more` says. Afterwards it steps back to where it began. */
export async function timeMoves(ui: Screen, moves: Moves, more: (pressed: number) => boolean): Promise<number[]> {
  const { keys, reach, read, endless } = moves;
  const times: number[] = [];
  let place = 0;
  function step(forward: boolean): Promise<number> {
    const before = read(ui);
    place += forward ? 1 : -1;
    const key = keys[forward ? 0 : 1];
    const again = endless ? setInterval(() => ui.type(key), REPEAT_MS) : undefined;
    return ui.timeKey(key, () => ![before, undefined].includes(read(ui))).finally(() => clearInterval(again));
  }
  do {
    await betweenKeys();
    times.push(await step(Math.floor(times.length / reach) % 2 === 0));
  } while (more(times.length));
  if (!endless) while (place > 0) await step(false);
  return times;
}

/** Also gives the rate of updates that the generator could keep up. */
export async function underLoad<T>(
  scene: Scene,
  { perSecond }: Plan,
  work: () => Promise<T>,
): Promise<{ result: T; perSecond: number }> {
  const pacing = scene.order('pace', { kind: 'health', perSecond });
  const result = await work().finally(() => Promise.all([scene.order('stopPacing'), pacing]));
  return { result, perSecond: await pacing };
}
