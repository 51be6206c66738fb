// Shows what an action resolved to, and gets the operator's word on it.
import type { Plan } from '../../rpc/actions.js';
import { abortable } from '../../util/async.js';
import { invalid } from '../../util/errors.js';
import { printable, quote, shellQuote } from '../../util/text.js';
import type { Io } from './io.js';
import { paintFor } from './style.js';

interface Asker {
  io: Io;
  options: { yes?: boolean; confirm?: string };
  signal: AbortSignal;
  note(line: string): void;
}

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

export async function confirmPlan(cli: Asker, plan: Plan): Promise<boolean | string> {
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
