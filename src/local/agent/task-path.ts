// The PATH of executors and tasks, which get none of our own environment.
import { existsSync, mkdirSync, readdirSync, rmSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';

const SYSTEM_FOLDERS = ['/usr/local/sbin', '/usr/local/bin', '/usr/sbin', '/usr/bin', '/sbin', '/bin'];
const NODE_NAMES = ['node', 'nodejs'];

export const TASK_PATH = [dirname(process.execPath), ...SYSTEM_FOLDERS].join(':');

/** A PATH with no Node. A system folder that holds one is stood in for by links, in `links`, to all else it holds. */
export function makeBarePath(links: string): string {
  rmSync(links, { recursive: true, force: true });
  const withoutNode = (folder: string): string => {
    if (!NODE_NAMES.some((name) => existsSync(join(folder, name)))) return folder;
    const standIn = join(links, folder);
    mkdirSync(standIn, { recursive: true });
    for (const name of readdirSync(folder))
      if (!NODE_NAMES.includes(name)) symlinkSync(join(folder, name), join(standIn, name));
    return standIn;
  };
  return SYSTEM_FOLDERS.map(withoutNode).join(':');
}
