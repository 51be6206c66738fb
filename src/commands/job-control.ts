import type { Command } from 'commander';
import type { JobRow } from '../views/jobs.js';
import type { Cli } from './core/cli.js';
import { DRY_RUN_OF_KILLS, listTasksAtStake } from './core/dry-run.js';
import { examples, parseWholeNumber } from './core/options.js';

export function register(program: Command, cli: Cli): void {
  const report = (output: { job: JobRow; message: string }): void =>
    cli.options.json ? cli.printJson(output.job) : cli.report(output, [output.job.name]);

  program
    .command('scale')
    .argument('<job>', "the job's name")
    .argument('<instances>', 'how many it should have')
    .option(...DRY_RUN_OF_KILLS)
    .addHelpText('after', examples('scale workers 20', 'scale workers 5 --dry-run'))
    .action(async (job: string, instances: string, { dryRun }: { dryRun?: boolean }) => {
      const input = { job, instances: parseWholeNumber(instances) };
      return dryRun ? listTasksAtStake(cli, 'scale', input) : report(await cli.act('scale', input));
    });

  program
    .command('cancel')
    .description('Take a job out of the queue, and kill its tasks. It returns once they have ended.')
    .argument('<job>', "the job's name")
    .option(...DRY_RUN_OF_KILLS)
    .addHelpText('after', examples('cancel workers', 'cancel workers --dry-run'))
    .action(async (job: string, { dryRun }: { dryRun?: boolean }) =>
      dryRun ? listTasksAtStake(cli, 'cancel', { job }) : report(await cli.act('cancel', { job })),
    );
}
