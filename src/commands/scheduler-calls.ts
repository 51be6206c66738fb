// The scheduler calls that need no more than a name.
import type { Command } from 'commander';
import type { Cli } from './core/cli.js';
import { actOrPlan, DRY_RUN, DRY_RUN_OF_KILLS, listTasksAtStake } from './core/dry-run.js';
import { examples } from './core/options.js';

export function register(program: Command, cli: Cli): void {
  program
    .command('reconcile')
    .argument('[task...]', 'the tasks to ask about (default: all)')
    .addHelpText('after', examples('reconcile', 'reconcile web-1'))
    .action(async (tasks: string[]) =>
      cli.report(await cli.act('reconcile', { tasks: tasks.length > 0 ? tasks : undefined })),
    );

  for (const name of ['suppress', 'revive'] as const) {
    program
      .command(name)
      .addHelpText('after', examples(name))
      .action(async () => cli.report(await cli.act(name, null)));
  }

  program
    .command('shutdown')
    .argument('<executor>', "an executor's id, the end of it, or one of its tasks")
    .option('--agent <agent>', 'its agent, where several have an executor of that id')
    .option(...DRY_RUN_OF_KILLS)
    .addHelpText('after', examples('shutdown my-executor --agent a1'))
    .action(async (executor: string, { agent, dryRun }: { agent?: string; dryRun?: boolean }) =>
      dryRun
        ? listTasksAtStake(cli, 'shutdown', { executor, agent })
        : cli.report(await cli.act('shutdown', { executor, agent })),
    );

  program
    .command('teardown')
    .description('Kill every task and remove the framework. It asks first; for one taken over, you type its name.')
    .option(...DRY_RUN)
    .addHelpText('after', examples('teardown', '-F marathon teardown --confirm marathon'))
    .action((options: { dryRun?: boolean }) => actOrPlan(cli, 'teardown', null, options));
}
