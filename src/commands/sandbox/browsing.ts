// A sandbox's files, for the UI's browser.
import type { DaemonClient } from '../../rpc/daemon-client.js';
import type { Download } from '../../rpc/file-host.js';
import type { Entry } from '../../views/files.js';
import { listFolder } from './entries.js';
import { withSandbox } from './sandboxes.js';
import { planCopies, saveCopies } from './saving.js';

const ADVICE = { force: 'Turn Replace on', output: 'choose another folder' };

export const listFiles = (daemon: DaemonClient, task: string, folder: string, signal: AbortSignal): Promise<Entry[]> =>
  withSandbox(daemon, task, signal, (sandbox) => listFolder(sandbox, folder));

export function download(
  daemon: DaemonClient,
  task: string,
  entry: Entry,
  { folder, replace, onProgress }: Download,
  signal: AbortSignal,
): Promise<{ message: string; warnings: string[] }> {
  return withSandbox(daemon, task, signal, async (sandbox) => {
    const warnings: string[] = [];
    const warn = (line: string): void => void warnings.push(line);
    const copies = await planCopies(sandbox, [{ entry, to: [entry.name] }], warn);
    const { message } = await saveCopies(copies, { folder, replace, advice: ADVICE }, { onProgress, warn });
    return { message, warnings };
  });
}
