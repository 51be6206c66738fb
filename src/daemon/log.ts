// daemon.log holds faults of the daemon itself, and the trace of `--debug`. What happens on the cluster is in `events`.
import { appendFileSync, renameSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setDebugOutput } from '../util/debug.js';
import { sourceStack } from './source-stack.js';

const MAX_BYTES = 2 ** 20;

/** What a command sets going is traced for this long after the command has ended. */
const TRACE_ON_MS = 10 * 60_000;

export const logPath = (folder: string): string => join(folder, 'daemon.log');

function append(folder: string, line: string): void {
  const path = logPath(folder);
  try {
    if ((statSync(path, { throwIfNoEntry: false })?.size ?? 0) > MAX_BYTES) renameSync(path, `${path}.old`);
    appendFileSync(path, `${line}\n`, { mode: 0o600 });
  } catch {
    // There is nowhere left to say so.
  }
}

/** Returns the text that was logged. */
export function logFault(folder: string, error: unknown): string {
  // Only the stack: an error's other properties may hold a request, and so a credential.
  const text = error instanceof Error && error.stack ? sourceStack(error.stack) : String(error);
  append(folder, `${new Date().toISOString()} ${text}`);
  return text;
}

let tracers = 0;
let traceEnd: NodeJS.Timeout | undefined;

/** Turns the trace on for one client. Returns what to call when that client has gone. */
export function startTrace(folder: string): () => void {
  tracers++;
  clearTimeout(traceEnd);
  setDebugOutput((line) => append(folder, line));
  return () => {
    if (--tracers === 0) traceEnd = setTimeout(() => setDebugOutput(undefined), TRACE_ON_MS).unref();
  };
}
