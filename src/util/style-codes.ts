/** What sets a colour or a style, and the erasing of the rest of the line, which many programs put after that. */
export const STYLE_CODES = /\x1b\[(?:([\d;:]*)m|0?K)/g;

export const withoutStyles = (text: string): string => (text.includes('\x1b') ? text.replace(STYLE_CODES, '') : text);
