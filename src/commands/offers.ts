import type { Command } from 'commander';
import { invalid } from '../util/errors.js';
import { VIEWS } from '../views/index.js';
import type { OfferRow } from '../views/offers.js';
import type { Cli } from './core/cli.js';
import { addList, ASKING, printList, type ListOptions } from './core/list.js';
import { duration, examples } from './core/options.js';
import { printTable } from './core/table.js';

async function heldOffers(
  cli: Cli,
  { filter, sort, reverse, limit }: ListOptions,
): Promise<{ offers: OfferRow[]; message: string }> {
  const asked = (await cli.target()).readOnly ? undefined : await cli.act('offers', { filter });
  if (asked && !sort && !reverse) return { ...asked, offers: asked.offers.slice(0, limit) };
  const { rows } = await (
    await cli.daemon()
  ).list({ view: 'offers', filter, sort, descending: reverse, limit }, cli.signal);
  const message = "No offer is held, and a read-only client asks for none. -A shows every framework's.";
  return { offers: rows, message: asked?.message ?? message };
}

export function register(program: Command, cli: Cli): void {
  addList(program.command('offers'), cli, 'offers')
    .description('List the offers that are held. If there are none, ask for some and wait briefly. -A only looks.')
    .action(async (options: ListOptions) => {
      cli.progress(options.allFrameworks ? ASKING : { message: 'Waiting for offers…' });
      if (options.allFrameworks) return printList(cli, 'offers', options);
      const { offers, message } = await heldOffers(cli, options);
      const columns = VIEWS.offers.columns.filter((column) => !column.everyFramework);
      await printTable(cli, columns, offers, (offer) => offer.id);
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
