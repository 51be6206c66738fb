// Only the terminal's own sixteen colours are used, so its palette decides what suits its background.
import { HUES, type ContextColour } from '../../views/colours.js';
import type { Tone } from '../../views/tone.js';

/** `context` is for the frame around what is shown. Inside it, a red context would pass for trouble. */
export type Shade = Tone | 'accent' | 'context';

export const COLOURS = ['default', 'dim', 'bold', ...HUES, ...HUES.map((hue) => `${hue}Bright` as const)] as const;

export type Theme = Record<Exclude<Shade, 'context'>, (typeof COLOURS)[number]>;

export type Palette = Record<Shade, (typeof COLOURS)[number]>;

export const THEMES = {
  default: { accent: 'cyan', good: 'green', busy: 'cyan', warning: 'yellow', bad: 'red', quiet: 'dim' },
  /** Many light palettes have a yellow and a cyan that are hard to read. */
  light: { accent: 'blue', good: 'green', busy: 'blue', warning: 'magenta', bad: 'red', quiet: 'dim' },
  mono: { accent: 'default', good: 'default', busy: 'default', warning: 'bold', bad: 'bold', quiet: 'dim' },
} satisfies Record<string, Theme>;

/** Without a colour of its own, or if there is to be no colour at all, a context has the accent. */
export const paletteOf = (theme: Theme, colour?: ContextColour): Palette => ({
  ...theme,
  context: colour && theme !== THEMES.mono ? colour : theme.accent,
});
