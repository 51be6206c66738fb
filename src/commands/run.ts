import { randomUUID } from 'node:crypto';
import { fstatSync, type Stats } from 'node:fs';
import type { Command } from 'commander';
import type { ActionInput } from '../rpc/actions.js';
import type { DaemonClient } from '../rpc/daemon-client.js';
import { abortable } from '../util/async.js';
import { codeOf, invalid, messageOf } from '../util/errors.js';
import type { TaskRow } from '../views/tasks.js';
import type { Cli } from './core/cli.js';
import { TaskLost } from './core/exit.js';
import { duration, examples } from './core/options.js';
import { exitCodeOf } from './core/task-exit.js';
import { addTaskOptions, jobOf, type TaskOptions } from './core/task-options.js';

/** How long tidying up may take. The daemon goes on with it after that. */
const TIDY_MS = 10_000;

interface RunOptions extends TaskOptions {
  host?: string;
  detach?: boolean;
  ephemeral?: boolean;
  giveUp?: number;
}

/** Joins the task's terminal. Gives the task's last row, or nothing if the user detached. */
async function attendTerminal(cli: Cli, daemon: DaemonClient, { id }: TaskRow): Promise<TaskRow | undefined> {
  const [{ withSandbox }, { throwAsLost }, { joinTerminal }] = await Promise.all([
    import('./sandbox/sandboxes.js'),
    import('./sandbox/session.js'),
    import('./sandbox/task-terminal.js'),
  ]);
  const screen = cli.options.json ? cli.io.stderr : cli.io.stdout;
  // An ephemeral task ends with its command, so there would be nothing to come back to.
  const joining = { screen, fromStart: true, detachable: !daemon.target.ephemeral };
  cli.clearProgress();
  return withSandbox(daemon, id, cli.signal, async (sandbox) =>
    (await joinTerminal(cli, sandbox, joining).catch(throwAsLost)) === 'ended' ? sandbox.task : undefined,
  );
}

/** Streams the task's output until it ends or its agent is lost, and gives its last row. */
async function attend(
  cli: Cli,
  daemon: DaemonClient,
  { id }: TaskRow,
  { job, token }: ActionInput<'run'>,
): Promise<TaskRow> {
  const { streamTaskOutput } = await import('./sandbox/stream-output.js');
  const { forwardStdin } = await import('./sandbox/forward-stdin.js');
  const { io, options } = cli;
  const leaving = new AbortController();
  // With --json, stdout is kept for the task's row.
  const streams = { stdout: options.json ? io.stderr : io.stdout, stderr: io.stderr, signal: leaving.signal };
  cli.clearProgress();
  const streamed = streamTaskOutput(daemon, id, streams).then(
    () => undefined,
    (error: unknown) => messageOf(error),
  );
  try {
    const waited = daemon.query('wait', { task: id, state: 'TASK_UNREACHABLE' }, { signal: cli.signal });
    const fed = job.stdin && io.stdin ? forwardStdin(daemon, id, io.stdin, leaving.signal).then(() => waited) : waited;
    const { task } = await Promise.race([waited, fed]);
    const problem = task.ended ? await abortable(streamed, cli.signal) : undefined;
    if (problem && task.exit_code !== null) cli.warn(`Some of the task's output is missing. ${problem}`);
    return task;
  } catch (error) {
    // It would wait for the rest of its input for ever.
    if (job.stdin && !cli.signal.aborted) await withdraw(cli, daemon, token);
    throw error;
  } finally {
    leaving.abort();
  }
}

/** Kills or unqueues the task. The command's own signal has fired by now. */
async function withdraw(cli: Cli, daemon: DaemonClient, token: string): Promise<void> {
  cli.progress({ message: 'Killing the task… (Ctrl-C again leaves at once)' });
  try {
    await daemon.act('cancel', { job: token }, { signal: AbortSignal.timeout(TIDY_MS) });
  } catch (error) {
    if (codeOf(error) !== 'not_found')
      cli.warn('The task has not ended yet. The daemon will kill it as soon as it can.');
  }
}

async function run(cli: Cli, daemon: DaemonClient, launch: ActionInput<'run'>, detach: boolean): Promise<void> {
  // What reads the output loads while the task is being launched. A failure to load shows when it is needed.
  if (!detach && !launch.job.terminal) setImmediate(() => void import('./sandbox/stream-output.js').catch(() => {}));
  const launched = await cli.act('run', launch).catch((error: unknown) => {
    const clusterSaidNo = ['refused', 'failed', 'timeout'].includes(codeOf(error) ?? '') && !daemon.target.readOnly;
    throw clusterSaidNo ? new TaskLost(messageOf(error)) : error;
  });
  const last = detach
    ? undefined
    : await (launch.job.terminal ? attendTerminal : attend)(cli, daemon, launched.task, launch);
  const task = last ?? launched.task;
  if (cli.options.json) cli.printJson(task);
  else if (detach) cli.print(task.id);
  if (!last) return;
  if (!task.ended) await withdraw(cli, daemon, launch.token);
  cli.exitCode = exitCodeOf(task);
}

/** An ephemeral daemon would go by itself once we have left. Waiting for it lets a script count on that. */
async function dismiss(daemon: DaemonClient): Promise<void> {
  const signal = AbortSignal.timeout(TIDY_MS);
  const gone = daemon.act('stop', null, { signal }).then(() => abortable(daemon.daemonGone, signal));
  await gone.catch(() => {});
}

/** The pipes that Node and some shells make are sockets. */
const isPipe = (stats: Stats): boolean => stats.isFIFO() || stats.isSocket();

function checkInput(cli: Cli, { stdin, interactive, detach }: RunOptions): void {
  if (stdin && detach) throw invalid('--stdin needs this command to stay, so it cannot --detach.');
  if (stdin && cli.io.ui) throw invalid('There is no standard input here. Use --stdin from a shell.');
  if (interactive && !stdin && !detach && !cli.io.ui && isPipe(fstatSync(0)))
    cli.warn("-i does not read this command's input. To pass it to the task, use --stdin in place of -i.");
}

export function register(program: Command, cli: Cli): void {
  const command = program
    .command('run')
    .description(
      'Find an offer, launch a task, stream its output, and exit with its code (125 if the cluster lost or refused it). Ctrl-C, SIGTERM and --timeout kill the task; a hang-up leaves it running. With -t, Ctrl-C goes to the program, and Ctrl-P Ctrl-Q detaches.',
    )
    .usage("[options] (-- PROGRAM ARG… | -c 'SHELL LINE' | --image IMAGE)")
    .option('--host <agent>', 'run on this agent')
    .option('-d, --detach', "print the task's id, and leave it running")
    .option('--stdin', 'pass standard input to the task, byte for byte, and close it at the end')
    .option('--ephemeral', 'keep no state, and leave no daemon or framework behind (for cron and CI)')
    .option('--give-up <duration>', 'how long to wait for an offer that fits (default: 1m)', duration);
  addTaskOptions(command)
    .addHelpText(
      'after',
      examples(
        'run -- echo hello',
        'run -t --image debian -- bash',
        "run --detach --name web --ports 1 -c 'serve -p $PORT0'",
      ),
    )
    .action(async (words: string[], options: RunOptions) => {
      const { host, detach = false, ephemeral, giveUp: giveUpMs, executorUri } = options;
      if (ephemeral && detach) throw invalid('An --ephemeral task ends with its command, so it cannot --detach.');
      if (options.tty && !detach && !cli.io.stdin)
        throw invalid('-t needs the keyboard, which is not free here. Run this command from a shell, or add --detach.');
      checkInput(cli, options);
      const job = jobOf(words, options, (line) => cli.warn(line));
      const launch = { token: randomUUID(), job, host, giveUpMs, executorUri };
      const daemon = await (ephemeral ? cli.attach({ ...(await cli.target()), ephemeral }) : cli.daemon());
      try {
        await run(cli, daemon, launch, detach);
      } finally {
        if (cli.signal.aborted) await withdraw(cli, daemon, launch.token);
        if (ephemeral) await dismiss(daemon);
      }
    });
}
