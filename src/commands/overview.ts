import type { Command } from 'commander';
import { printable } from '../util/text.js';
import { explanationLines } from '../views/explanation-lines.js';
import { describeTally, mapHeading, mapLines, placesOn } from '../views/overview/map.js';
import { meters } from '../views/overview/meters.js';
import { heading, piece, type Text } from '../views/overview/text.js';
import { reasonAsJson } from '../views/reasons.js';
import type { Cli } from './core/cli.js';
import { examples } from './core/options.js';
import { paintFor } from './core/style.js';

const WIDTH = { inPipe: 100, least: 40 };
const MAP_LINES = 24;
const MOST_METERS = 12;

async function show(cli: Cli, { by, filter }: { by?: string; filter?: string }): Promise<void> {
  const { signal, options, io } = cli;
  const width = Math.max(WIDTH.least, (io.stdout.columns || WIDTH.inPipe + 1) - 1);
  const room = options.json || options.quiet ? undefined : { width, height: MAP_LINES };
  const daemon = await cli.daemon();
  const { overview, plan } = await daemon.query('overview', { by, filter, room }, { signal });
  if (options.quiet && !options.json) {
    for (const text of overview.missing) cli.warn(text);
    for (const { name } of overview.groups) if (name !== null) cli.print(name);
    return;
  }
  const attention = await daemon.query('why', {}, { signal });
  if (!plan)
    return cli.printJson({ ...overview, attention: { ...attention, reasons: attention.reasons.map(reasonAsJson) } });

  const missing = overview.missing.filter((text) => !attention.missing.includes(text));
  const lines: Text[] = [
    describeTally(overview),
    [],
    ...meters(overview, width, MOST_METERS),
    [],
    mapHeading(overview, plan, width),
    ...mapLines(overview, plan, placesOn(overview, plan)),
    ...(overview.agents === 0 ? [[piece(filter ? 'No agent matches the filter.' : 'No agent is known.')]] : []),
    ...missing.map((text) => [piece(text, 'warning')]),
    [],
    heading('Needs attention', [], width),
  ];
  const paint = await paintFor(io.stdout);
  for (const line of lines)
    cli.printRaw(
      line
        .map(({ text, shade }) => paint(shade === 'accent' ? 'heading' : shade, text))
        .join('')
        .trimEnd(),
    );
  for (const { lead, text, tone } of explanationLines(attention))
    cli.printRaw(printable(lead) + paint(tone, printable(text)));
}

export function register(program: Command, cli: Cli): void {
  program
    .command('overview')
    .description(
      "Show how much of each resource is allocated, the frameworks' shares, a map of the agents, and what needs attention. It changes nothing.",
    )
    .option('--by <attribute>', 'group the agents by this attribute, or by @zone or @region (default: the best one)')
    .option('--filter <filter>', "only the agents that match, such as 'zone:a !state:drained'")
    .addHelpText('after', examples('overview', 'overview --by zone', 'overview --filter rack:r12 --json'))
    .action((options: { by?: string; filter?: string }) => show(cli, options));
}
