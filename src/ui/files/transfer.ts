// What saving a log and downloading a file share.
import { homedir } from 'node:os';
import type { Progress } from '../../rpc/actions.js';
import { MesosError } from '../../util/errors.js';
import { count } from '../../util/text.js';
import type { App } from '../app.js';

export const REPLACE = { label: 'Replace', help: 'what exists under that name', isSwitch: true };

/** No shell is here to say what `~` means. */
export function localPath(label: string, text: string): string {
  if (text.trim() === '') throw new Error(`${label}: it cannot be empty.`);
  return text.trim().replace(/^~(?=\/|$)/, () => homedir());
}

/** It goes on when its page is closed, and Ctrl-C stops it, as it does a command. */
export async function transfer(
  app: App,
  doing: string,
  work: (
    signal: AbortSignal,
    onProgress: (progress: Progress) => void,
  ) => Promise<{ message: string; warnings: string[] }>,
): Promise<void> {
  const running = new AbortController();
  const message = `${doing} Ctrl-C stops it.`;
  app.commands.add(running);
  app.say(message, 'busy');
  try {
    const { message: done, warnings } = await work(running.signal, (progress) =>
      app.say({ ...progress, message }, 'busy'),
    );
    const more = warnings.length > 1 ? [`(${count(warnings.length - 1, 'more warning')})`] : [];
    app.say([done, ...warnings.slice(0, 1), ...more].join(' '), warnings.length > 0 ? 'warning' : 'good');
  } catch (error) {
    throw running.signal.aborted ? new MesosError('aborted', 'Stopped. The unfinished file was not kept.') : error;
  } finally {
    app.commands.delete(running);
    running.abort();
  }
}
