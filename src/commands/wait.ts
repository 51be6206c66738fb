import { Option, type Command } from 'commander';
import { taskStateNamed } from '../mesos/task-state-named.js';
import { shortState } from '../mesos/task-states.js';
import type { JobGoal } from '../rpc/job-requests.js';
import { codeOf, invalid, MesosError } from '../util/errors.js';
import { quote } from '../util/text.js';
import { awaitJob, reportProblems } from './core/await-jobs.js';
import type { Cli } from './core/cli.js';
import { examples, reader } from './core/options.js';

const JOB_GOALS: JobGoal[] = ['running', 'healthy', 'finished', 'failed'];

interface WaitOptions {
  state?: string;
  kind?: 'task' | 'job';
}

const stateNamed = (name: string): string => (name.toLowerCase() === 'healthy' ? 'healthy' : taskStateNamed(name));

async function waitForTask(cli: Cli, name: string, state: string | undefined): Promise<void> {
  const daemon = await cli.daemon();
  cli.progress({ message: `Waiting for ${name} to ${state ? `reach the state ${shortState(state)}` : 'end'}…` });
  const { task, reached } = await daemon.query('wait', { task: name, state }, { signal: cli.signal });
  if (cli.options.json) cli.printJson(task);
  else cli.print(cli.options.quiet ? task.id : task.state);
  if (!state || reached) return;
  const why = task.message ? `: ${task.message}` : '.';
  throw new MesosError('failed', `${task.name} ended as ${shortState(task.state)}, not ${shortState(state)}${why}`);
}

async function waitForJob(cli: Cli, name: string, state = 'finished'): Promise<void> {
  const goal = JOB_GOALS.find((each) => each === shortState(state));
  if (!goal) {
    // A name that is no job's is the greater mistake.
    await (await cli.daemon()).query('inspect', { name, kind: 'job' }, { signal: cli.signal });
    throw invalid(`${name} is a job, so --state is one of ${JOB_GOALS.join(', ')}.`);
  }
  const outcome = await awaitJob(cli, name, goal);
  if (cli.options.json) cli.printJson(outcome.job);
  else cli.print(cli.options.quiet ? outcome.job.name : outcome.job.state);
  reportProblems(cli, [outcome]);
}

async function wait(cli: Cli, name: string, { state, kind }: WaitOptions): Promise<void> {
  if (kind) return (kind === 'job' ? waitForJob : waitForTask)(cli, name, state);
  for (const waitFor of [waitForTask, waitForJob]) {
    try {
      return await waitFor(cli, name, state);
    } catch (error) {
      if (codeOf(error) !== 'not_found') throw error;
    }
  }
  throw new MesosError(
    'not_found',
    `There is no task ${quote(name)}, nor such a job. 'mesos-ts tasks --all' and 'mesos-ts jobs' list them.`,
  );
}

export function register(program: Command, cli: Cli): void {
  program
    .command('wait')
    .description('Wait for a task or a job to end, and print its state. For a job that failed, exit 1.')
    .argument('<task|job>', "a task's id, its name or the end of its id, or else a job's name")
    .option(
      '--state <state>',
      'wait for this state or for healthy instead, and exit 1 if it ends without it',
      reader(stateNamed),
    )
    .addOption(new Option('--kind <kind>', 'what it is, where the name fits both').choices(['task', 'job']))
    .addHelpText(
      'after',
      examples('wait shards', 'wait web --state healthy --timeout 1m', 'wait backup --state finished'),
    )
    .action((name: string, options: WaitOptions) => wait(cli, name, options));
}
