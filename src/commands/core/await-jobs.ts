// Waits for jobs, with their progress on show.
import type { JobGoal, JobOutcome } from '../../rpc/job-requests.js';
import { MesosError } from '../../util/errors.js';
import { count } from '../../util/text.js';
import type { JobRow } from '../../views/jobs.js';
import type { Cli } from './cli.js';

/** In a log, progress is a line now and then. */
const LOG_EVERY_MS = 5000;

function describeJob(job: JobRow): string {
  const { name, queued, running, unreachable, finished, failed, waiting_for: why } = job;
  const counts = Object.entries({ queued, running, unreachable, finished, failed }).filter(([, number]) => number > 0);
  const tally = counts.map(([state, number]) => `${number} ${state}`);
  if (job.service && running > 0) tally.push(`${job.healthy} healthy`);
  if (job.restarts > 0) tally.push(count(job.restarts, 'restart'));
  // Some reasons are whole sentences.
  const waiting = why ? `. ${why.endsWith('.') ? '' : 'Waiting for: '}${why}` : '';
  return `${name}: ${tally.join(', ') || (job.instances > 0 ? job.state : 'no instances')}${waiting}`;
}

export async function awaitJob(cli: Cli, name: string, goal: JobGoal): Promise<JobOutcome> {
  let [latest, logged] = ['', ''];
  const log = (): void => {
    if (latest !== logged) cli.inform((logged = latest));
  };
  const daemon = await cli.daemon();
  const logging = setInterval(log, LOG_EVERY_MS);
  const onItem = (job: JobRow): void => {
    const line = describeJob(job);
    const done = job.service ? undefined : { done: job.finished + job.failed, total: job.instances };
    if (cli.io.stderr.isTTY) return cli.progress({ message: line, ...done });
    latest = line;
    if (!logged) log();
  };
  const outcome = await daemon
    .query('waitForJob', { job: name, goal }, { signal: cli.signal, onItem })
    .finally(() => clearInterval(logging));
  // The problem says it better.
  cli.inform(describeJob(outcome.problem ? { ...outcome.job, waiting_for: null } : outcome.job));
  return outcome;
}

/** Shows the stderr of the tasks that are to blame, and fails if any job missed its goal. */
export function reportProblems(cli: Cli, outcomes: JobOutcome[]): void {
  for (const stderr of outcomes.flatMap((outcome) => outcome.stderr ?? [])) {
    if ('missing' in stderr) cli.warn(stderr.missing);
    else if (stderr.lines.length === 0) cli.note(`${stderr.task} wrote nothing to its stderr.`);
    else
      for (const line of [`The stderr of ${stderr.task} ends:`, ...stderr.lines.map((text) => `  ${text}`)])
        cli.note(line);
  }
  const problems = outcomes.flatMap(({ problem }) => problem ?? []);
  if (problems.length > 0) throw new MesosError('failed', problems.join(' '));
}
