import type { Command } from 'commander';
import type { EventSpan } from '../rpc/event-queries.js';
import { invalid } from '../util/errors.js';
import { printable, quote } from '../util/text.js';
import { clock, type Time } from '../util/time.js';
import { describeEvent, EVENT_TYPES, eventTone, seqText, type EventRow, type EventType } from '../views/events.js';
import { VIEWS } from '../views/index.js';
import { safeJson, type Cli } from './core/cli.js';
import { ALL_FRAMEWORKS } from './core/list.js';
import { collectWith, examples, FILTER_HELP, reader } from './core/options.js';
import { parseSince, type Since } from './core/since.js';
import { paintFor } from './core/style.js';
import { plainRow } from './core/table.js';

interface EventsOptions {
  follow?: boolean;
  type?: EventType[][];
  since?: Since;
  filter?: string;
  allFrameworks?: boolean;
}

function parseTypes(text: string): EventType[] {
  return text.split(',').map((name) => {
    const type = EVENT_TYPES.find((known) => known === name);
    if (!type) throw invalid(`There is no event type ${quote(name)}. The types are ${EVENT_TYPES.join(', ')}.`);
    return type;
  });
}

/** In this machine's zone, with the date unless that is today's. */
function whenOf(time: Time): string {
  const date = new Date(time);
  if (date.toDateString() === new Date().toDateString()) return clock(time);
  const day = [date.getFullYear(), date.getMonth() + 1, date.getDate()].map((part) => String(part).padStart(2, '0'));
  return `${day.join('-')} ${clock(time)}`;
}

async function formatterFor(cli: Cli, { seq }: EventSpan, ofCluster = false): Promise<(event: EventRow) => string> {
  if (cli.options.json) return (event) => `${safeJson(JSON.stringify(event))}\n`;
  if (cli.options.quiet) return (event) => (event.rebuilt ? '' : `${event.seq}\n`);
  if (!cli.forPeople) return (event) => `${plainRow(VIEWS.events.columns, event)}\n`;
  const paint = await paintFor(cli.io.stdout);
  const width = Math.max(5, String(seq).length);
  return (event) => {
    // The cluster's numbers have sixteen digits, and are of use only to a script.
    const when = `${ofCluster ? '' : `${seqText(event).padStart(width)}  `}${whenOf(event.time)}`;
    const mark = event.rebuilt ? paint('quiet', ' (rebuilt)') : '';
    return `${paint('quiet', when)}  ${paint(eventTone(event), printable(describeEvent(event)))}${mark}\n`;
  };
}

/** Where what is known begins, for someone who asks from `at` on, or for all that is kept. */
function beginning(
  { seenSince, dropped, rebuiltSince }: EventSpan,
  at: number | undefined,
  ofCluster = false,
): string[] {
  if (seenSince === null) return ['Our framework has no events yet. -A covers every framework.'];
  const kept = ofCluster && !dropped ? 'The daemon has watched the cluster since' : 'The kept events begin at';
  const seen = `${kept} ${whenOf(seenSince)}.`;
  if (at !== undefined && at >= Date.parse(seenSince)) return [seen];
  if (!ofCluster) return [`${seen} ${dropped ? 'Earlier ones were dropped' : 'Our framework has no earlier ones'}.`];
  if (at === undefined) return [`${seen} --since 1h adds what the master still knows.`];
  if (rebuiltSince === null || rebuiltSince >= seenSince) return [`${seen} The master knows of no task from before.`];
  return [
    seen,
    `Earlier events are rebuilt from the tasks that the master still knows, back to ${whenOf(rebuiltSince)}.`,
  ];
}

async function printEvents(cli: Cli, { follow, type, since, filter, allFrameworks }: EventsOptions): Promise<void> {
  const { signal } = cli;
  const { seq, at }: { seq?: number; at?: number } = since === 'now' ? {} : { ...since };
  const choice = { since: at, types: type?.flat(), filter, follow, everyFramework: allFrameworks };
  const daemon = await cli.daemon();
  const span = await daemon.query('eventSpan', choice, { signal });
  if (span.warning) cli.warn(span.warning);
  for (const line of beginning(span, at, allFrameworks)) {
    if (at !== undefined) cli.note(line);
    else if (since === undefined && cli.forPeople && (allFrameworks ?? span.dropped)) cli.inform(line);
  }

  const format = await formatterFor(cli, span, allFrameworks);
  let printed = 0;
  const onItem = (events: EventRow[]): Promise<void> => {
    printed += events.length;
    return cli.write(events.map(format).join(''));
  };
  await daemon.query('events', { ...choice, after: since === 'now' ? span.seq : seq }, { signal, onItem });
  if (printed === 0 && cli.forPeople) cli.inform('No such events yet. --follow waits for them.');
}

export function register(program: Command, cli: Cli): void {
  program
    .command('events')
    .description('Show what happened, oldest first. With --json, each event is one line.')
    .option('-f, --follow', 'go on with new events as they come')
    .option('--type <type...>', `only these: ${EVENT_TYPES.join(', ')}`, collectWith(parseTypes))
    .option(
      '--since <when>',
      'only those after a seq, or from 1h ago, a time such as 14:30, or now',
      reader(parseSince),
    )
    .option('--filter <words>', FILTER_HELP)
    .option(...ALL_FRAMEWORKS)
    .addHelpText(
      'after',
      examples(
        'events --follow --since now',
        "events -A --since 1h --filter 'state:failed'",
        'events -A -f --type agent_lost agent_back --json',
      ),
    )
    .action((options: EventsOptions) => printEvents(cli, options));
}
