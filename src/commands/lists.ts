// The commands that only list something.
import type { Command } from 'commander';
import type { ViewName } from '../rpc/queries.js';
import type { Cli } from './core/cli.js';
import { addListOptions, ALL_FRAMEWORKS, printList, type Listing, type ListOptions } from './core/list.js';
import { examples } from './core/options.js';

const idOf = (row: { id: string }): string => row.id;

function noTasks({ all, allFrameworks }: ListOptions): string {
  const more = [!all && '--all adds ended tasks', !allFrameworks && '-A covers every framework'].filter(Boolean);
  return `No ${all ? '' : 'live '}tasks.${more.length > 0 ? ` ${more.join(', and ')}.` : ''}`;
}

export function register(program: Command, cli: Cli): void {
  function list<View extends ViewName>(
    view: View,
    listing: (options: ListOptions) => Omit<Listing<View>, 'view'>,
    ...lines: string[]
  ): Command {
    return addListOptions(program.command(view), view)
      .addHelpText('after', examples(...lines))
      .action((options: ListOptions) => printList(cli, { view, ...listing(options) }, options));
  }

  list(
    'tasks',
    (options) => ({ idOf, empty: noTasks(options), without: options.allFrameworks ? [] : ['framework'] }),
    'tasks',
    "tasks -A --all --filter 'state:failed agent:a1'",
  )
    .option('-a, --all', 'add the tasks that have ended')
    .option(...ALL_FRAMEWORKS);

  list('agents', () => ({ idOf, empty: 'The cluster has no agents.' }), 'agents --filter rack:r12 --sort cpus');

  list('frameworks', () => ({ idOf, empty: 'The cluster has no frameworks.' }), 'frameworks --sort tasks --reverse');

  list(
    'executors',
    ({ allFrameworks }) => ({ idOf, empty: `No executors.${allFrameworks ? '' : ' -A covers every framework.'}` }),
    'executors -A --filter agent:a1',
  ).option(...ALL_FRAMEWORKS);

  list(
    'jobs',
    () => ({ idOf: (job) => job.name, empty: "No jobs. 'mesos-ts submit FILE' starts one." }),
    'jobs --filter state:waiting',
  );

  list('losses', () => ({ idOf, empty: 'No agent is known to have been lost.' }), 'losses', 'losses --json');
}
