import type { Line } from '../draw/text.js';
import type { Shade } from '../draw/theme.js';
import type { Key } from '../terminal/keyboard.js';
import type { Meaning, TimedKey } from '../typing-guard.js';

export type Hint = [key: string, label: string];

/** While one is open it gets every key. */
export interface Dialog {
  /** With a title it is drawn in a box. */
  title?: string | undefined;
  shade?: Shade;
  hints: Hint[];
  lines: (width: number, height: number) => Line[];
  press: (key: Key) => void;
  /** For the keys that are not harmless here. The others go to `press`. */
  meaningOf?: (key: TimedKey) => Meaning | undefined;
  /** A word is being typed that was not meant for it. */
  onTyping?: () => void;
}
