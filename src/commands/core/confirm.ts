// Shows what an action resolved to, and gets the operator's word on it.
import type { ActionInput, ActionName, ActionOutput, Plan } from '../../rpc/actions.js';
import { abortable } from '../../util/async.js';
import { invalid } from '../../util/errors.js';
import { printable, quote, shellQuote } from '../../util/text.js';
import type { CommandContext } from './cli.js';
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

export async function confirmPlan(context: CommandContext, plan: Plan): Promise<boolean | string> {
  const { io, options } = context;
  const { question, mustType } = plan;
  const answered = mustType === null ? options.yes : options.confirm !== undefined;
  if (io.ui && !answered) return io.ui.confirm(plan);

  for (const line of plan.details) context.note(`  ${line}`);
  if (answered) return mustType === null || checkTyped(options.confirm ?? '', mustType);
  if (!io.stdin?.isTTY || !io.stderr.isTTY) {
    const flag = mustType === null ? '--yes' : `--confirm ${shellQuote(mustType)}`;
    throw invalid(`${question} There is no terminal to ask on, so nothing was done. Add ${flag} to go ahead.`);
  }

  const paint = await paintFor(io.stderr);
  const hint = mustType === null ? '[y/N]' : `Type ${quote(mustType)} to go ahead:`;
  io.stderr.write(`${paint('heading', printable(question))} ${hint} `);
  const answer = await readLine(io.stdin, context.signal).finally(() => {
    if (context.signal.aborted) io.stderr.write('\n');
  });
  if (mustType === null) return /^y(es)?$/i.test(answer);
  return answer !== '' && checkTyped(answer, mustType);
}

export const DRY_RUN = ['--dry-run', 'show what is at stake, and do nothing'] as const;

/** Does the action, or with `dryRun` prints what it would do. */
export async function actOrPlan<Name extends ActionName>(
  context: CommandContext,
  name: Name,
  input: ActionInput<Name>,
  { dryRun, idsOf }: { dryRun?: boolean; idsOf?: (output: ActionOutput<Name>) => string[] },
): Promise<void> {
  if (!dryRun) {
    const output = await context.act(name, input);
    return context.report(output, idsOf?.(output));
  }
  const { question, details, gaps, tasks } = await (await context.daemon()).plan(name, input, context.signal);
  if (context.options.json) return context.printJson({ question, details, tasks });
  if (context.options.quiet) for (const gap of gaps) context.warn(gap);
  for (const line of context.options.quiet ? tasks.map((task) => task.id) : details) context.print(line);
  context.inform(`This was a dry run, so nothing was done. It would ask: ${question}`);
}
