import type { Command } from 'commander';
import { invalid } from '../util/errors.js';
import type { Cli } from './core/cli.js';
import { actOrPlan, DRY_RUN } from './core/dry-run.js';
import { duration, examples, FILTER_HELP } from './core/options.js';

interface KillOptions {
  all?: boolean;
  filter?: string;
  force?: boolean;
  grace?: number;
  dryRun?: boolean;
}

export function register(program: Command, cli: Cli): void {
  program
    .command('kill')
    .description('Kill tasks, and return once they have ended. --all, --filter and --force ask first.')
    .argument('[task...]', "a task's id, its name, or the end of its id")
    .option('--all', 'every task of our framework')
    .option('--filter <words>', FILTER_HELP)
    .option('--force', "kill another framework's task, through its agent")
    .option('--grace <duration>', 'the time between SIGTERM and SIGKILL', duration)
    .option(...DRY_RUN)
    .addHelpText('after', examples('kill web-1 --grace 30s', 'kill --filter agent:a1 --dry-run'))
    .action(async (tasks: string[], { all, filter, force, grace, dryRun }: KillOptions) => {
      const ways = [tasks.length > 0, all, filter !== undefined].filter(Boolean);
      if (ways.length !== 1) throw invalid('Say what to kill in one way: name tasks, or give --all or --filter.');
      if (filter?.trim() === '') throw invalid('The filter is empty. --all kills every task.');
      const input = { tasks: tasks.length > 0 ? tasks : undefined, all, filter, force, graceMs: grace };
      await actOrPlan(cli, 'kill', input, { dryRun, idsOf: (output) => output.tasks.map((task) => task.id) });
    });
}
