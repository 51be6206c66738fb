// Ink decides, as it loads, whether to style text at all, and `CI` makes it say no. The selection needs reverse
// video on any terminal, so this module is loaded first. `NO_COLOR` is honoured by the theme.
const before = process.env['FORCE_COLOR'];
// The level also limits the colours, and a log's are not only the first sixteen.
const depth = process.stdout.isTTY ? process.stdout.getColorDepth() : 1;
process.env['FORCE_COLOR'] = depth >= 24 ? '3' : depth >= 8 ? '2' : '1';

/** To be called once Ink has loaded, so that child processes get the operator's own environment. */
export function restoreEnvironment(): void {
  if (before === undefined) delete process.env['FORCE_COLOR'];
  else process.env['FORCE_COLOR'] = before;
}
