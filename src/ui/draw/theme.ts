// Only the terminal's own sixteen colours are used, so its palette decides what suits its background.
import type { Tone } from '../../views/tone.js';

export type Shade = Tone | 'accent';

const HUES = ['black', 'red', 'green', 'yellow', 'blue', 'magenta', 'cyan', 'white'] as const;

export const COLOURS = ['default', 'dim', 'bold', ...HUES, ...HUES.map((hue) => `${hue}Bright` as const)] as const;

export type Theme = Record<Shade, (typeof COLOURS)[number]>;

export const THEMES = {
  default: { accent: 'cyan', good: 'green', busy: 'cyan', warning: 'yellow', bad: 'red', quiet: 'dim' },
  /** Many light palettes have a yellow and a cyan that are hard to read. */
  light: { accent: 'blue', good: 'green', busy: 'blue', warning: 'magenta', bad: 'red', quiet: 'dim' },
  mono: { accent: 'default', good: 'default', busy: 'default', warning: 'bold', bad: 'bold', quiet: 'dim' },
} satisfies Record<string, Theme>;
