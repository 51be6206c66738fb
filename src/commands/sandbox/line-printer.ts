// A log line by line: only the lines that match, each after its task's name or as JSON.
import { safeJson, type Cli } from '../core/cli.js';
import type { LineTest } from './log-options.js';
import { LineSplitter, TerminalText } from './output.js';

const NEWLINE = Buffer.from('\n');

export interface LineForm {
  /** What each line's JSON has beside `line`. */
  fields: () => Record<string, unknown>;
  /** It is already safe for a terminal. */
  prefix?: string;
  keep?: LineTest;
}

/** What to write for each piece of the log. Nothing comes for a piece with no line to show. */
export async function* printedLines(
  cli: Cli,
  pieces: AsyncIterable<{ data: Buffer }>,
  { fields, prefix = '', keep }: LineForm,
): AsyncGenerator<Buffer, void> {
  const start = Buffer.from(prefix);
  const format = (line: Buffer): Buffer[] => {
    if (keep?.(line) === false) return [];
    if (cli.options.json)
      return [Buffer.from(safeJson(JSON.stringify({ ...fields(), line: line.toString() }))), NEWLINE];
    if (!cli.forPeople) return [start, line, NEWLINE];
    return [start, Buffer.from(new TerminalText().push(Buffer.concat([line, NEWLINE])))];
  };
  const printed = (lines: Buffer[]): Buffer[] => [Buffer.concat(lines.flatMap(format))].filter(({ length }) => length);
  const splitter = new LineSplitter();
  for await (const { data } of pieces) yield* printed(splitter.push(data));
  yield* printed(splitter.end());
}
