import type { Command } from 'commander';
import { parseMegabytes } from '../mesos/sizes.js';
import type { Cli } from './core/cli.js';
import { actOrPlan, DRY_RUN } from './core/dry-run.js';
import { examples, reader } from './core/options.js';

export function register(program: Command, cli: Cli): void {
  program
    .command('resize')
    .description("Change the memory limit of a running task's container. It needs Clusterd, and asks first.")
    .argument('<task>', "a task's id, its name, or the end of its id; of any framework")
    .requiredOption('--mem <size>', 'the new limit of the whole container, such as 512M or 2G', reader(parseMegabytes))
    .option(...DRY_RUN)
    .addHelpText('after', examples('resize web-1 --mem 2G', 'resize web-1 --mem 2G --dry-run'))
    .action((task: string, { mem, dryRun }: { mem: number; dryRun?: boolean }) =>
      actOrPlan(cli, 'resize', { task, megabytes: mem }, { dryRun, idsOf: ({ tasks }) => tasks.map(({ id }) => id) }),
    );
}
