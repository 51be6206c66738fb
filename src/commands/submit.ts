import type { Command } from 'commander';
import type { JobOutcome } from '../rpc/job-requests.js';
import { awaitJob, reportProblems } from './core/await-jobs.js';
import type { Cli } from './core/cli.js';
import { addJobFileOptions, openJobFile, type JobFileOptions } from './core/job-files.js';
import { examples } from './core/options.js';
import { EXECUTOR_URI } from './core/task-options.js';
import { addDryRunOptions, showDryRun, type DryRunOptions } from './submit-dry-run.js';

interface SubmitOptions extends DryRunOptions, JobFileOptions {
  wait?: boolean;
  executorUri?: string;
}

async function submit(cli: Cli, path: string, options: SubmitOptions): Promise<void> {
  const { wait, dryRun, replace, executorUri } = options;
  const file = openJobFile(cli, path, options);
  if (dryRun) return showDryRun(cli, file, options);

  const { message, jobs } = await cli.act('submit', { jobs: file.jobs, afterAt: file.afterAt, replace, executorUri });
  cli.inform(message);
  const outcomes: JobOutcome[] = [];
  for (const job of jobs) outcomes.push(wait ? await awaitJob(cli, job.name, 'done') : { job });
  if (cli.options.json) cli.printJson(outcomes.map(({ job }) => job));
  else if (cli.options.quiet) for (const { name } of jobs) cli.print(name);
  reportProblems(cli, outcomes);
}

export function register(program: Command, cli: Cli): void {
  const command = program
    .command('submit')
    .description(
      'Queue the jobs of a file: one of mesos-ts, Marathon, Metronome, Chronos or Compose. Submitting it again changes nothing.',
    )
    .argument('<file>', 'JSON or YAML; - is standard input')
    .option('--wait', 'show progress until the jobs end or the services are up, and exit 1 if one fails');
  addJobFileOptions(command);
  addDryRunOptions(command);
  command
    .option('--replace', 'replace a live job of the same id that differs: a service rolls, any other starts over')
    .option(...EXECUTOR_URI)
    .addHelpText(
      'after',
      examples('submit job.yaml --wait', 'submit marathon-app.json --dry-run', 'submit web.yaml --replace --wait'),
    )
    .action((file: string, options: SubmitOptions) => submit(cli, file, options));
}
