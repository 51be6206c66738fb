import { Option, type Command } from 'commander';
import type { LogPiece } from '../client/files/rotated-log.js';
import { codeOf, invalid, MesosError, messageOf } from '../util/errors.js';
import { listSome, printable } from '../util/text.js';
import type { Cli } from './core/cli.js';
import { examples } from './core/options.js';
import { paintFor } from './core/style.js';
import { inOrder } from './sandbox/in-order.js';
import { printedLines } from './sandbox/line-printer.js';
import { addLogOptions, grepOf, noMatch, type LineTest, type LogOptions } from './sandbox/log-options.js';
import { LogReader, MAX_FOLLOWED } from './sandbox/log-reader.js';
import { TerminalText } from './sandbox/output.js';
import { labelsOf, type TaskSandbox, withSandboxes } from './sandbox/sandboxes.js';

interface LogsOptions extends LogOptions {
  stderr?: boolean;
  prefix?: boolean;
  previous?: boolean;
  filter?: string;
}

const AGENTS_AT_ONCE = 64;

type Printed = (reader: LogReader, pieces: AsyncIterable<LogPiece>) => AsyncIterable<Buffer | string>;

function asTheyAre(cli: Cli): Printed {
  return async function* (_reader, pieces) {
    const text = cli.forPeople ? new TerminalText() : undefined;
    for await (const { data } of pieces) yield text?.push(data) ?? data;
    if (text) yield text.end();
  };
}

async function byLine(cli: Cli, sandboxes: TaskSandbox[], prefixed: boolean, keep?: LineTest): Promise<Printed> {
  const paint = await paintFor(cli.io.stdout);
  const labelOf = labelsOf(sandboxes);
  const width = sandboxes.reduce((most, sandbox) => Math.max(most, printable(labelOf(sandbox)).length), 0);
  return ({ sandbox, file }, pieces) => {
    const label = printable(labelOf(sandbox));
    const prefix = cli.forPeople ? `${paint('busy', `${label.padEnd(width)} |`)} ` : `${label}\t`;
    const fields = () => ({ task_id: sandbox.task.id, name: sandbox.task.name, stream: file });
    return printedLines(cli, pieces, { fields, prefix: prefixed ? prefix : '', keep });
  };
}

/** Asks each agent once, side by side, so that silent ones cost one wait in all. */
async function unreachableAgents(readers: LogReader[]): Promise<Map<string, unknown>> {
  const failures = new Map<string, unknown>();
  const waiting = new Map(readers.map((reader) => [reader.sandbox.task.agent_id, reader])).entries();
  const probe = async (): Promise<void> => {
    for (const [agentId, { sandbox, file }] of waiting) {
      await sandbox
        .read(file, 0, 0)
        .catch((error: unknown) => codeOf(error) === 'unreachable' && failures.set(agentId, error));
    }
  };
  await Promise.all(Array.from({ length: AGENTS_AT_ONCE }, probe));
  return failures;
}

async function showLogs(cli: Cli, sandboxes: TaskSandbox[], options: LogsOptions, keep?: LineTest): Promise<void> {
  if (options.follow && sandboxes.filter(({ task }) => !task.ended).length > MAX_FOLLOWED) {
    throw invalid(`At most ${MAX_FOLLOWED} tasks can be followed at once. Name fewer, or leave out --follow.`);
  }
  const several = sandboxes.length > 1;
  const readers = sandboxes.map(
    (sandbox) => new LogReader(sandbox, options.stderr ? 'stderr' : 'stdout', (line) => cli.warn(line), options.lines),
  );
  const prefixed = options.prefix === true;
  const printed = cli.options.json || prefixed || keep ? await byLine(cli, sandboxes, prefixed, keep) : asTheyAre(cli);
  const isLive = ({ sandbox }: LogReader): boolean => options.follow === true && !sandbox.task.ended;
  const [live, still] = [readers.filter(isLive), readers.filter((reader) => !isLive(reader))];
  const unreachable = several ? await unreachableAgents(still) : new Map<string, unknown>();

  let failed = 0;
  let found = false;
  const show = async (reader: LogReader, write: (data: Buffer | string) => Promise<void>): Promise<void> => {
    const { sandbox } = reader;
    const follows = live.includes(reader);
    try {
      if (!follows && unreachable.has(sandbox.task.agent_id)) throw unreachable.get(sandbox.task.agent_id);
      for await (const data of printed(reader, follows ? reader.follow() : reader.read())) {
        found = true;
        await write(data);
      }
    } catch (thrown) {
      const error = codeOf(thrown) === 'not_found' ? await sandbox.explainMissing(reader.file) : thrown;
      if (!several || cli.signal.aborted) throw error;
      cli.warn(`No logs of ${sandbox.task.name}. ${messageOf(error)}`);
      failed++;
    }
  };
  const write = (data: Buffer | string): Promise<void> => cli.write(data);
  await inOrder(still, show, write);
  await Promise.all(live.map((reader) => show(reader, write)));
  if (failed === readers.length) throw new MesosError('failed', 'None of the logs could be read.');
  if (keep && !found && cli.forPeople)
    cli.inform(`${noMatch(options)}${options.stderr ? '' : ' --stderr searches the other stream.'}`);
}

async function logs(cli: Cli, names: string[], options: LogsOptions): Promise<void> {
  const { filter, follow, previous } = options;
  if (names.length === 0 && filter === undefined)
    throw invalid("Name a task or a job, or give a --filter such as 'name:web*'.");
  const keep = await grepOf(options);
  const daemon = await cli.daemon();
  const choice = { names, filter, live: follow };
  const latest = previous ? await daemon.query('sandboxes', choice, { signal: cli.signal }) : undefined;
  await withSandboxes(daemon, { ...choice, previous: previous ? 1 : 0 }, cli.signal, (sandboxes) => {
    const shown = new Set(sandboxes.map(({ task }) => task.name));
    const firstTries = latest?.map(({ task }) => task.name).filter((name) => !shown.has(name)) ?? [];
    if (firstTries.length > 0) cli.warn(`No earlier attempt of ${listSome(firstTries)} is known.`);
    // What a filter finds varies, and the form of the output must not.
    const prefix = options.prefix ?? ((latest ?? sandboxes).length > 1 || filter !== undefined);
    return showLogs(cli, sandboxes, { ...options, prefix }, keep);
  });
}

export function register(program: Command, cli: Cli): void {
  const command = program.command('logs').argument('[task...]', 'tasks of any framework, ended ones too, or jobs');
  addLogOptions(command, 'go on until the tasks have ended')
    .option('--stderr', 'show stderr instead of stdout')
    .option('-p, --previous', 'show the attempt before each of these tasks')
    .option('--filter <words>', "choose among every framework's tasks, as in 'state:failed agent:a1'")
    // Those who know `tasks -A --filter` will write it here too.
    .addOption(new Option('-A, --all-frameworks').hideHelp())
    .option('--prefix', "put the task's name before each line (the default for several tasks)")
    .option('--no-prefix', "leave out the task's name, also for several tasks")
    .addHelpText(
      'after',
      examples(
        'logs web -f --lines 20',
        'logs build --stderr --previous',
        "logs --filter 'framework:marathon name:api*' --grep 'timed? ?out'",
        'logs export > export.csv',
      ),
    )
    .action((names: string[], options: LogsOptions) => logs(cli, names, options));
}
