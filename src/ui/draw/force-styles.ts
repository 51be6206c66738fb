// Ink decides, as it loads, whether to style text at all, and `CI` makes it say no. The selection needs reverse
// video on any terminal, so this module is loaded first. `NO_COLOR` is honoured by the theme.
const before = process.env['FORCE_COLOR'];
process.env['FORCE_COLOR'] = '1';

/** To be called once Ink has loaded, so that child processes get the operator's own environment. */
export function restoreEnvironment(): void {
  if (before === undefined) delete process.env['FORCE_COLOR'];
  else process.env['FORCE_COLOR'] = before;
}
