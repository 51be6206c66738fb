import type { Command } from 'commander';
import { invalid } from '../util/errors.js';
import { printable, quote } from '../util/text.js';
import { clock } from '../util/time.js';
import { describeEvent, EVENT_TYPES, eventTone, type EventRow, type EventType } from '../views/events.js';
import { VIEWS } from '../views/index.js';
import { safeJson, type Cli } from './core/cli.js';
import { ALL_FRAMEWORKS } from './core/list.js';
import { collectWith, examples, wholeNumber } from './core/options.js';
import { paintFor } from './core/style.js';
import { plainRow } from './core/table.js';

interface EventsOptions {
  follow?: boolean;
  type?: EventType[][];
  since?: number;
  allFrameworks?: boolean;
}

function parseTypes(text: string): EventType[] {
  return text.split(',').map((name) => {
    const type = EVENT_TYPES.find((known) => known === name);
    if (!type) throw invalid(`There is no event type ${quote(name)}. The types are ${EVENT_TYPES.join(', ')}.`);
    return type;
  });
}

async function formatterFor(cli: Cli): Promise<(event: EventRow) => string> {
  if (cli.options.json) return (event) => safeJson(JSON.stringify(event));
  if (cli.options.quiet) return (event) => String(event.seq);
  if (!cli.forPeople) return (event) => plainRow(VIEWS.events.columns, event);
  const paint = await paintFor(cli.io.stdout);
  return (event) => {
    const when = `${String(event.seq).padStart(5)}  ${clock(event.time)}`;
    return `${paint('quiet', when)}  ${paint(eventTone(event), printable(describeEvent(event)))}`;
  };
}

export function register(program: Command, cli: Cli): void {
  program
    .command('events')
    .description('Show what happened, oldest first. With --json, each event is one line.')
    .option('-f, --follow', 'go on with new events as they come')
    .option('--type <type...>', `only these: ${EVENT_TYPES.join(', ')}`, collectWith(parseTypes))
    .option('--since <seq>', 'only those after this one', wholeNumber)
    .option(...ALL_FRAMEWORKS)
    .addHelpText('after', examples('events --follow', 'events -A -f --type agent_lost agent_back --json'))
    .action(async ({ follow, type, since, allFrameworks }: EventsOptions) => {
      const [daemon, format] = await Promise.all([cli.daemon(), formatterFor(cli)]);
      let printed = 0;
      const onItem = (events: EventRow[]): Promise<void> => {
        printed += events.length;
        return cli.write(events.map((event) => `${format(event)}\n`).join(''));
      };
      const input = { after: since, types: type?.flat(), follow, everyFramework: allFrameworks };
      await daemon.query('events', input, { signal: cli.signal, onItem });
      if (printed === 0 && cli.forPeople) cli.inform('No such events yet. --follow waits for them.');
    });
}
