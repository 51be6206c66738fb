// The sandbox's stdout and stderr are the task's, so the executor has a file of its own.
import { appendFileSync } from 'node:fs';
import { printable } from '../util/text.js';

export const LOG_FILE = 'mesos-ts-executor.log';

export function log(text: string): void {
  try {
    appendFileSync(LOG_FILE, `${new Date().toISOString()} ${printable(text)}\n`);
  } catch {
    // A full disk must not end the task.
  }
}
