import type { DaemonClient } from '../../rpc/daemon-client.js';
import type { FileHost } from '../../rpc/file-host.js';
import { codeOf } from '../../util/errors.js';
import { printable } from '../../util/text.js';
import { LogReader } from './log-reader.js';
import { TerminalText } from './output.js';
import { withSandbox } from './sandboxes.js';

/** For the UI. Gives text that is safe for a terminal, in which only `\n` and `\t` are control characters. */
export function followLogs(
  daemon: DaemonClient,
  task: string,
  { stderr, lines, signal }: Parameters<FileHost['followLogs']>[1],
  onText: (text: string) => void,
): Promise<void> {
  return withSandbox(daemon, task, signal, async (sandbox) => {
    const warn = (line: string): void => onText(`[${printable(line)}]\n`);
    const reader = new LogReader(sandbox, stderr ? 'stderr' : 'stdout', warn, lines);
    const text = new TerminalText();
    try {
      for await (const { data } of reader.follow()) onText(text.push(data));
    } catch (error) {
      throw codeOf(error) === 'not_found' ? await sandbox.explainMissing(reader.file) : error;
    }
    const rest = text.end();
    if (rest) onText(rest);
  }).catch((error: unknown) => {
    if (!signal.aborted) throw error;
  });
}
