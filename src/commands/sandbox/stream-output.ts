// A task's output as it comes, for `run`.
import type { Writable } from 'node:stream';
import type { DaemonClient } from '../../rpc/daemon-client.js';
import { codeOf, messageOf } from '../../util/errors.js';
import { printable } from '../../util/text.js';
import { ExecutorLineFilter } from '../../mesos/executor-lines.js';
import { LogReader } from './log-reader.js';
import { TaskOutput } from './output.js';
import { withSandbox } from './sandboxes.js';

type Stream = Writable & { isTTY?: boolean };

/**
 * Follows both files until the task has ended and they are read to the end, leaving out Mesos's own lines.
 * Output that cannot be had costs a warning: the task's exit code still counts.
 */
export function streamTaskOutput(
  daemon: DaemonClient,
  taskId: string,
  { signal, ...streams }: { stdout: Stream; stderr: Stream; signal?: AbortSignal },
): Promise<void> {
  return withSandbox(daemon, taskId, signal, async (sandbox) => {
    let lastWarning = '';
    const warn = (line: string): void => {
      if (line !== lastWarning) streams.stderr.write(`Warning: ${printable((lastWarning = line))}\n`);
    };
    const copy = async (file: 'stdout' | 'stderr'): Promise<void> => {
      const filter = new ExecutorLineFilter();
      const output = new TaskOutput(streams[file], streams[file].isTTY === true, sandbox.signal);
      try {
        for await (const { data, caughtUp } of new LogReader(sandbox, file, warn).follow()) {
          await output.write(filter.push(data, caughtUp));
        }
      } catch (error) {
        if (sandbox.signal.aborted) throw error;
        if (codeOf(error) !== 'not_found') warn(`Some output may be missing. ${messageOf(error)}`);
      }
      await output.write(filter.end());
      await output.end();
    };
    await Promise.all([copy('stdout'), copy('stderr')]);
  });
}
