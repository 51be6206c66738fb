// What a sandbox holds.
import { constants } from 'node:fs';
import type { FileInfo } from '../../generated/types.js';
import { fromNanoseconds } from '../../mesos/durations.js';
import { baseName } from '../../rpc/sandbox-folder.js';
import { codeOf } from '../../util/errors.js';
import type { Entry } from '../../views/files.js';
import type { TaskSandbox } from './sandboxes.js';

/** An agent may show a link to a folder as that folder, and links can form a circle. */
export const MAX_DEPTH = 32;
export const MAX_ENTRIES = 200_000;

const TYPES: Record<number, Entry['type']> = {
  [constants.S_IFREG]: 'file',
  [constants.S_IFDIR]: 'folder',
  [constants.S_IFLNK]: 'link',
};

function toEntry({ path, size = 0, mode = constants.S_IFREG | 0o644, uid, gid, mtime }: FileInfo): Entry {
  return {
    name: baseName(path),
    path,
    type: TYPES[mode & constants.S_IFMT] ?? 'other',
    size,
    mode: (mode & 0o777).toString(8).padStart(3, '0'),
    owner: uid ?? null,
    group: gid ?? null,
    modified_at: mtime ? new Date(fromNanoseconds(mtime)).toISOString() : null,
  };
}

export async function listFolder(sandbox: TaskSandbox, folder: string): Promise<Entry[]> {
  try {
    return (await sandbox.list(folder)).map(toEntry);
  } catch (error) {
    throw codeOf(error) === 'not_found' ? await sandbox.explainMissing(folder) : error;
  }
}

/** An agent has no call that describes one file, so this looks in its folder. */
export async function findEntry(sandbox: TaskSandbox, path: string): Promise<Entry> {
  const siblings = await listFolder(sandbox, path.slice(0, Math.max(0, path.lastIndexOf('/'))));
  const entry = siblings.find((sibling) => sibling.path === path);
  if (!entry) throw await sandbox.explainMissing(path);
  return entry;
}
