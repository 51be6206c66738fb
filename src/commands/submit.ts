import type { Command } from 'commander';
import { readJobFile } from '../job/job-file.js';
import { MesosError } from '../util/errors.js';
import type { JobRow } from '../views/jobs.js';
import type { Cli } from './core/cli.js';
import { examples } from './core/options.js';
import { EXECUTOR_URI } from './core/task-options.js';
import { addDryRunOptions, showDryRun, type DryRunOptions } from './submit-dry-run.js';

/** In a log, progress is a line now and then. */
const LOG_EVERY_MS = 5000;

interface SubmitOptions extends DryRunOptions {
  wait?: boolean;
  executorUri?: string;
}

function describeJob({ name, queued, running, unreachable, finished, failed, waiting_for }: JobRow): string {
  const counts = Object.entries({ queued, running, unreachable, finished, failed }).filter(([, number]) => number > 0);
  const tally = counts.map(([state, number]) => `${number} ${state}`).join(', ') || 'no instances';
  return `${name}: ${tally}${waiting_for ? `. Waiting for: ${waiting_for}` : ''}`;
}

async function awaitJob(cli: Cli, name: string): Promise<JobRow> {
  let [latest, logged] = ['', ''];
  const log = (): void => {
    if (latest !== logged) cli.inform((logged = latest));
  };
  const logging = setInterval(log, LOG_EVERY_MS);
  const onItem = (job: JobRow): void => {
    const line = describeJob(job);
    if (cli.io.stderr.isTTY)
      return cli.progress({ message: line, done: job.finished + job.failed, total: job.instances });
    latest = line;
    if (!logged) log();
  };
  const job = await (
    await cli.daemon()
  )
    .query('waitForJob', { job: name }, { signal: cli.signal, onItem })
    .finally(() => clearInterval(logging));
  cli.inform(describeJob(job));
  return job;
}

async function submit(cli: Cli, file: string, options: SubmitOptions): Promise<void> {
  const { wait, dryRun, replace, executorUri } = options;
  if (file === '-') cli.willBlockOnStdin();
  const { jobs: specs, warnings } = readJobFile(file);
  for (const warning of warnings) cli.warn(warning);
  if (dryRun) return showDryRun(cli, specs, options);

  const { message, jobs } = await cli.act('submit', { jobs: specs, replace, executorUri });
  cli.inform(message);
  if (wait) for (const [at, { name }] of jobs.entries()) jobs[at] = await awaitJob(cli, name);
  if (cli.options.json) cli.printJson(jobs);
  else if (cli.options.quiet) for (const { name } of jobs) cli.print(name);

  const failures = wait ? jobs.filter((job) => job.state !== 'finished') : [];
  const complaints = failures.map(({ name, state, failure }) =>
    state === 'cancelled'
      ? `Job ${name} was cancelled.`
      : `Job ${name} failed${failure ? `: ${failure.replace(/\.$/, '')}` : ''}.`,
  );
  if (complaints.length > 0) throw new MesosError('failed', complaints.join(' '));
}

export function register(program: Command, cli: Cli): void {
  const command = program
    .command('submit')
    .description("Queue the jobs of a file, which uses Marathon's names. Submitting it again changes nothing.")
    .argument('<file>', 'JSON or YAML; - is standard input')
    .option('--wait', 'show progress until the jobs end, and exit 1 if one fails');
  addDryRunOptions(command);
  command
    .option('--replace', 'replace a live job of the same id that differs, killing its tasks')
    .option(...EXECUTOR_URI)
    .addHelpText('after', examples('submit job.yaml --wait', 'submit marathon-app.json --dry-run'))
    .action((file: string, options: SubmitOptions) => submit(cli, file, options));
}
