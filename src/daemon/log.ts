// daemon.log holds faults of the daemon itself. What happens on the cluster is in `events`.
import { appendFileSync, renameSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { sourceStack } from './source-stack.js';

const MAX_BYTES = 2 ** 20;

export function logFault(folder: string, error: unknown): void {
  const path = join(folder, 'daemon.log');
  try {
    if ((statSync(path, { throwIfNoEntry: false })?.size ?? 0) > MAX_BYTES) renameSync(path, `${path}.old`);
    // Only the stack: an error's other properties may hold a request, and so a credential.
    const text = error instanceof Error && error.stack ? sourceStack(error.stack) : String(error);
    appendFileSync(path, `${new Date().toISOString()} ${text}\n`, { mode: 0o600 });
  } catch {
    // There is nowhere left to say so.
  }
}
