import type { Command } from 'commander';
import { invalid } from '../util/errors.js';
import { VIEWS } from '../views/index.js';
import type { OfferRow } from '../views/offers.js';
import type { Cli } from './core/cli.js';
import { duration, examples, FILTER_HELP } from './core/options.js';
import { printTable } from './core/table.js';

async function heldOffers(cli: Cli, filter?: string): Promise<{ offers: OfferRow[]; message: string }> {
  if (!(await cli.target()).readOnly) return cli.act('offers', { filter });
  const { rows } = await (await cli.daemon()).list({ view: 'offers', filter }, cli.signal);
  return { offers: rows, message: 'No offer is held, and a read-only client asks for none.' };
}

export function register(program: Command, cli: Cli): void {
  program
    .command('offers')
    .description('List the offers that are held. If there are none, ask for some and wait briefly.')
    .option('--filter <words>', FILTER_HELP)
    .addHelpText('after', examples('offers', 'offers --filter rack:r1 -q'))
    .action(async ({ filter }: { filter?: string }) => {
      cli.progress({ message: 'Waiting for offers…' });
      const { offers, message } = await heldOffers(cli, filter);
      await printTable(cli, VIEWS.offers.columns, offers, (offer) => offer.id);
      if (offers.length === 0) cli.inform(message);
    });

  program
    .command('decline')
    .argument('[offer...]', "an offer's id, the end of it, or its hostname")
    .option('--all', 'decline every held offer (asks first)')
    .option('--refuse <duration>', 'ask not to be offered the same resources for this long', duration)
    .addHelpText('after', examples('decline a2 --refuse 10m', 'decline --all --yes'))
    .action(async (offers: string[], { all, refuse }: { all?: boolean; refuse?: number }) => {
      if (offers.length > 0 === Boolean(all)) throw invalid('Name the offers to decline, or give --all, but not both.');
      const output = await cli.act('decline', { ...(all ? { all } : { offers }), refuseMs: refuse });
      cli.report(output, output.offer_ids);
    });
}
