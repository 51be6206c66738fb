import type { Command } from 'commander';
import type { LogPiece } from '../client/files/rotated-log.js';
import { codeOf, invalid, MesosError, messageOf } from '../util/errors.js';
import { printable } from '../util/text.js';
import type { Cli } from './core/cli.js';
import { safeJson } from './core/cli.js';
import { examples, wholeNumber } from './core/options.js';
import { paintFor } from './core/style.js';
import { LogReader } from './sandbox/log-reader.js';
import { LineSplitter, TaskOutput, TerminalText } from './sandbox/output.js';
import { type TaskSandbox, withSandboxes } from './sandbox/sandboxes.js';

interface LogsOptions {
  follow?: boolean;
  stderr?: boolean;
  lines?: number;
  prefix?: boolean;
}

/** Each followed task is a request to its agent twice a second. */
const MAX_FOLLOWED = 200;
const AGENTS_AT_ONCE = 64;

type Print = (reader: LogReader, pieces: AsyncIterable<LogPiece>) => Promise<void>;

function plainPrinter(cli: Cli): Print {
  return async (_reader, pieces) => {
    const output = new TaskOutput(cli.io.stdout, cli.forPeople, cli.signal);
    for await (const { data } of pieces) await output.write(data);
    await output.end();
  };
}

async function linePrinter(cli: Cli, sandboxes: TaskSandbox[]): Promise<Print> {
  const paint = await paintFor(cli.io.stdout);
  const unique = new Set(sandboxes.map(({ task }) => task.name)).size === sandboxes.length;
  const labelOf = ({ task }: TaskSandbox): string => printable(unique ? task.name : task.id);
  const width = sandboxes.reduce((most, sandbox) => Math.max(most, labelOf(sandbox).length), 0);

  const format = ({ sandbox, file }: LogReader, line: Buffer): Buffer => {
    if (cli.options.json) {
      const row = { task_id: sandbox.task.id, name: sandbox.task.name, stream: file, line: line.toString() };
      return Buffer.from(`${safeJson(JSON.stringify(row))}\n`);
    }
    if (!cli.forPeople) return Buffer.concat([Buffer.from(`${labelOf(sandbox)}\t`), line, Buffer.from('\n')]);
    const text = new TerminalText().push(Buffer.concat([line, Buffer.from('\n')]));
    return Buffer.from(`${paint('busy', `${labelOf(sandbox).padEnd(width)} |`)} ${text}`);
  };
  return async (reader, pieces) => {
    const splitter = new LineSplitter();
    const print = (lines: Buffer[]): Promise<void> =>
      cli.write(Buffer.concat(lines.map((line) => format(reader, line))));
    for await (const { data } of pieces) await print(splitter.push(data));
    await print(splitter.end());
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

async function showLogs(cli: Cli, sandboxes: TaskSandbox[], options: LogsOptions): Promise<void> {
  if (options.follow && sandboxes.filter(({ task }) => !task.ended).length > MAX_FOLLOWED) {
    throw invalid(`At most ${MAX_FOLLOWED} tasks can be followed at once. Name fewer, or leave out --follow.`);
  }
  const several = sandboxes.length > 1;
  const readers = sandboxes.map(
    (sandbox) => new LogReader(sandbox, options.stderr ? 'stderr' : 'stdout', (line) => cli.warn(line), options.lines),
  );
  const byLine = cli.options.json || (options.prefix ?? several);
  const print = byLine ? await linePrinter(cli, sandboxes) : plainPrinter(cli);
  const isLive = ({ sandbox }: LogReader): boolean => options.follow === true && !sandbox.task.ended;
  const [live, still] = [readers.filter(isLive), readers.filter((reader) => !isLive(reader))];
  const unreachable = several ? await unreachableAgents(still) : new Map<string, unknown>();

  let failed = 0;
  const show = async (reader: LogReader): Promise<void> => {
    const { sandbox } = reader;
    try {
      if (!live.includes(reader) && unreachable.has(sandbox.task.agent_id))
        throw unreachable.get(sandbox.task.agent_id);
      await print(reader, live.includes(reader) ? reader.follow() : reader.read());
    } catch (thrown) {
      const error = codeOf(thrown) === 'not_found' ? await sandbox.explainMissing(reader.file) : thrown;
      if (!several || cli.signal.aborted) throw error;
      cli.warn(`No logs of ${sandbox.task.name}. ${messageOf(error)}`);
      failed++;
    }
  };
  for (const reader of still) await show(reader);
  await Promise.all(live.map(show));
  if (failed === readers.length) throw new MesosError('failed', 'None of the logs could be read.');
}

export function register(program: Command, cli: Cli): void {
  program
    .command('logs')
    .argument('<task...>', 'tasks of any framework, ended ones too, or jobs')
    .option('-f, --follow', 'go on until the tasks have ended')
    .option('--stderr', 'show stderr instead of stdout')
    .option('-n, --lines <count>', 'start with only the last lines', wholeNumber)
    .option('--prefix', "put the task's name before each line (the default for several tasks)")
    .option('--no-prefix', "leave out the task's name, also for several tasks")
    .addHelpText('after', examples('logs web -f --lines 20', 'logs build --stderr', 'logs export > export.csv'))
    .action(async (names: string[], options: LogsOptions) =>
      withSandboxes(await cli.daemon(), names, cli.signal, (sandboxes) => showLogs(cli, sandboxes, options)),
    );
}
