/** Latin letters, and our own marks, rules and bars, each of which takes one cell of a terminal. */
export const NARROW = /^[ -~\xb7\xc0-\u024f…←-↓▸●○■✓✗─━│╭-╰▁-█]*$/;
