// What `logs`, `master logs` and `agent logs` share.
import type { Command } from 'commander';
import { invalid, messageOf } from '../../util/errors.js';
import { withoutStyles } from '../../util/style-codes.js';
import { quote } from '../../util/text.js';
import { wholeNumber } from '../core/options.js';

export interface LogOptions {
  follow?: boolean;
  lines?: number;
  grep?: string;
  ignoreCase?: boolean;
}

export const addLogOptions = (command: Command, following = 'go on as the log grows'): Command =>
  command
    .option('-f, --follow', following)
    .option('-n, --lines <count>', 'start with only the last lines', wholeNumber)
    .option('--grep <pattern>', 'show only the lines that match this regular expression')
    .option('-i, --ignore-case', 'let --grep match capitals and small letters alike');

export type LineTest = (line: Buffer) => boolean;

/** RE2 takes linear time, so no pattern can keep Ctrl-C from being heard. */
export async function grepOf({ grep, ignoreCase }: LogOptions): Promise<LineTest | undefined> {
  if (grep === undefined) {
    if (ignoreCase) throw invalid('--ignore-case needs --grep.');
    return undefined;
  }
  const { RE2JS } = await import('re2js');
  try {
    const pattern = RE2JS.compile(grep, ignoreCase ? RE2JS.CASE_INSENSITIVE : 0);
    return (line) => pattern.test(withoutStyles(line.toString('utf8', 0, line.length - (line.at(-1) === 13 ? 1 : 0))));
  } catch (error) {
    const cause = messageOf(error).replace('error parsing regexp: ', '');
    throw invalid(`--grep: ${quote(grep)} is not valid RE2: ${cause}. Put \\ before a sign that stands for itself.`);
  }
}

export const noMatch = ({ grep = '', lines }: LogOptions): string =>
  `No line${lines === undefined ? '' : ` among the last ${lines}`} matches ${quote(grep)}.`;
