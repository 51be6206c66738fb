import type { Command } from 'commander';
import type { JobRow } from '../views/jobs.js';
import { awaitJob, reportProblems } from './core/await-jobs.js';
import type { Cli } from './core/cli.js';
import { DRY_RUN_OF_KILLS, listTasksAtStake } from './core/dry-run.js';
import { examples, parseWholeNumber } from './core/options.js';

const WAIT = ['--wait', 'show progress until the job ends or the service is up, and exit 1 if it fails'] as const;

export function register(program: Command, cli: Cli): void {
  const report = (output: { job: JobRow; message: string }): void =>
    cli.options.json ? cli.printJson(output.job) : cli.report(output, [output.job.name]);

  async function reportOrAwait(output: { job: JobRow; message: string }, wait = false): Promise<void> {
    if (!wait) return report(output);
    cli.inform(output.message);
    const outcome = await awaitJob(cli, output.job.name, 'done');
    if (cli.options.json) cli.printJson(outcome.job);
    else if (cli.options.quiet) cli.print(outcome.job.name);
    reportProblems(cli, [outcome]);
  }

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
    .command('retry')
    .description(
      "Run a job's failed instances again, and leave the others alone. For a service, resume a failed rollout.",
    )
    .argument('<job>', "the job's name")
    .argument('[index...]', 'only these instances, counted from 0')
    .option(...WAIT)
    .addHelpText('after', examples('retry shards --wait', 'retry shards 3 17'))
    .action(async (job: string, words: string[], { wait }: { wait?: boolean }) => {
      const indexes = words.length > 0 ? words.map((word) => parseWholeNumber(word)) : undefined;
      await reportOrAwait(await cli.act('retry', { job, indexes }), wait);
    });

  program
    .command('restart')
    .description("Replace a service's tasks in a rollout. Any other job starts over, its finished instances too.")
    .argument('<job>', "the job's name")
    .option(...WAIT)
    .option(...DRY_RUN_OF_KILLS)
    .addHelpText('after', examples('restart web --wait', 'restart web --dry-run'))
    .action(async (job: string, { wait, dryRun }: { wait?: boolean; dryRun?: boolean }) =>
      dryRun ? listTasksAtStake(cli, 'restart', { job }) : reportOrAwait(await cli.act('restart', { job }), wait),
    );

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
