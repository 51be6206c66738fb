// Only the terminal's own sixteen colours are used, so its palette decides what suits its background.
import { HUES, type ContextColour } from '../../views/colours.js';
import type { Tone } from '../../views/tone.js';

export type Shade = Tone | 'accent';

export const COLOURS = ['default', 'dim', 'bold', ...HUES, ...HUES.map((hue) => `${hue}Bright` as const)] as const;

export type Theme = Record<Shade, (typeof COLOURS)[number]>;

export const THEMES = {
  default: { accent: 'cyan', good: 'green', busy: 'cyan', warning: 'yellow', bad: 'red', quiet: 'dim' },
  /** Many light palettes have a yellow and a cyan that are hard to read. */
  light: { accent: 'blue', good: 'green', busy: 'blue', warning: 'magenta', bad: 'red', quiet: 'dim' },
  mono: { accent: 'default', good: 'default', busy: 'default', warning: 'bold', bad: 'bold', quiet: 'dim' },
} satisfies Record<string, Theme>;

/** A context's colour takes the place of the accent, unless there is to be no colour at all. */
export const themeIn = (theme: Theme, colour: ContextColour | undefined): Theme =>
  colour && theme !== THEMES.mono ? { ...theme, accent: colour } : theme;
