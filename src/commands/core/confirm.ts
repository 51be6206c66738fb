// Shows what an action resolved to, and gets the operator's word on it.
import type { ActionInput, ActionName, ActionOutput, Plan } from '../../rpc/actions.js';
import { abortable } from '../../util/async.js';
import { invalid } from '../../util/errors.js';
import { printable, quote, shellQuote } from '../../util/text.js';
import type { Cli } from './cli.js';
import type { Io } from './io.js';
import { paintFor } from './style.js';

/** The terminal edits the line itself, so Ctrl-C stays a signal. The end of input is an empty answer. */
async function readLine(stdin: NonNullable<Io['stdin']>, signal: AbortSignal): Promise<string> {
  const line = new Promise<Buffer | void>((resolve) => stdin.once('data', resolve).once('end', resolve).resume());
  try {
    return String((await abortable(line, signal)) ?? '').trim();
  } finally {
    stdin.pause();
  }
}

function checkTyped(typed: string, wanted: string): string {
  if (typed !== wanted) throw invalid(`${quote(typed)} is not ${quote(wanted)}, so nothing was done.`);
  return typed;
}

export async function confirmPlan(cli: Cli, plan: Plan): Promise<boolean | string> {
  const { io, options } = cli;
  const { question, mustType } = plan;
  const answered = mustType === null ? options.yes : options.confirm !== undefined;
  if (io.ui && !answered) return io.ui.confirm(plan);

  for (const line of plan.details) cli.note(`  ${line}`);
  if (answered) return mustType === null || checkTyped(options.confirm ?? '', mustType);
  if (!io.stdin?.isTTY || !io.stderr.isTTY) {
    const flag = mustType === null ? '--yes' : `--confirm ${shellQuote(mustType)}`;
    throw invalid(`${question} There is no terminal to ask on, so nothing was done. Add ${flag} to go ahead.`);
  }

  const paint = await paintFor(io.stderr);
  const hint = mustType === null ? '[y/N]' : `Type ${quote(mustType)} to go ahead:`;
  io.stderr.write(`${paint('heading', printable(question))} ${hint} `);
  const answer = await readLine(io.stdin, cli.signal).finally(() => {
    if (cli.signal.aborted) io.stderr.write('\n');
  });
  if (mustType === null) return /^y(es)?$/i.test(answer);
  return answer !== '' && checkTyped(answer, mustType);
}

export const DRY_RUN = ['--dry-run', 'show what is at stake, and do nothing'] as const;

/** Does the action, or with `dryRun` prints what it would do. */
export async function actOrPlan<Name extends ActionName>(
  cli: Cli,
  name: Name,
  input: ActionInput<Name>,
  { dryRun, idsOf }: { dryRun?: boolean; idsOf?: (output: ActionOutput<Name>) => string[] },
): Promise<void> {
  if (!dryRun) {
    const output = await cli.act(name, input);
    return cli.report(output, idsOf?.(output));
  }
  const { question, details, gaps, tasks } = await (await cli.daemon()).plan(name, input, cli.signal);
  if (cli.options.json) return cli.printJson({ question, details, tasks });
  if (cli.options.quiet) for (const gap of gaps) cli.warn(gap);
  for (const line of cli.options.quiet ? tasks.map((task) => task.id) : details) cli.print(line);
  cli.inform(`This was a dry run, so nothing was done. It would ask: ${question}`);
}
