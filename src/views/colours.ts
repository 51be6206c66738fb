/** The terminal's own colours, so that its palette decides what suits its background. */
export const HUES = ['black', 'red', 'green', 'yellow', 'blue', 'magenta', 'cyan', 'white'] as const;

/** Black or white would vanish on some background. */
export const CONTEXT_COLOURS = ['red', 'green', 'yellow', 'blue', 'magenta', 'cyan'] as const;

export type ContextColour = (typeof CONTEXT_COLOURS)[number];
