// Copies files from sandboxes into a folder. Everything is listed and checked before the first byte is written.
import { lstatSync, mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { wholeFile } from '../../client/files/remote-file.js';
import { formatBytes } from '../../mesos/sizes.js';
import type { Progress } from '../../rpc/actions.js';
import { LeadsOutside } from '../../rpc/sandbox-folder.js';
import { saveFile } from '../../system/save-file.js';
import { fileProblem } from '../../system/user-files.js';
import { invalid, MesosError } from '../../util/errors.js';
import { count, quote } from '../../util/text.js';
import type { Entry } from '../../views/files.js';
import { listFolder, MAX_DEPTH, MAX_ENTRIES } from './entries.js';
import type { Chosen } from './patterns.js';
import type { TaskSandbox } from './sandboxes.js';

export interface Copy {
  sandbox: TaskSandbox;
  entry: Entry;
  /** The names that lead from the target folder to it. */
  to: string[];
}

export interface Saved {
  message: string;
  files: string[];
  bytes: number;
}

/** The names come from the agent, and must not steer where a file lands. */
const isPlainName = (name: string): boolean => !/^\.{0,2}$|[/\\\0]/.test(name);

const skippedLink = ({ message }: LeadsOutside): string => `${message} It was skipped.`;

/** Folders come before what they hold. */
export async function planCopies(sandbox: TaskSandbox, roots: Chosen[], warn: (line: string) => void): Promise<Copy[]> {
  const copies: Copy[] = [];
  const add = async (entry: Entry, to: string[], depth: number): Promise<void> => {
    const skip = (why: string): void => warn(`Skipped ${quote(entry.path)}: ${why}.`);
    if (!to.every(isPlainName)) return skip("that is not a file's name");
    if (entry.type === 'other' || (entry.type === 'link' && depth > 0)) return skip('it is not a file or a folder');
    if (depth > MAX_DEPTH) return skip(`it is over ${MAX_DEPTH} folders deep`);
    let inner: Entry[] = [];
    try {
      if (entry.type === 'folder') inner = await listFolder(sandbox, entry.path);
    } catch (error) {
      if (!(error instanceof LeadsOutside) || (depth === 0 && roots.length === 1)) throw error;
      return warn(skippedLink(error));
    }
    if (copies.push({ sandbox, entry, to }) > MAX_ENTRIES)
      throw invalid(`That is more than the limit of ${MAX_ENTRIES} files. Name a folder with fewer.`);
    for (const each of inner) await add(each, [...to, each.name], depth + 1);
  };
  for (const { entry, to } of roots) await add(entry, to, 0);
  // Two patterns may match one file.
  return [...new Map(copies.map((copy) => [[copy.entry.path, ...copy.to].join('\0'), copy])).values()];
}

/** `force` and `output` are what the user can do about a file that is in the way. */
export interface Target {
  folder: string;
  replace: boolean;
  advice: { force: string; output: string };
}

function checkDestinations(copies: Copy[], { folder, replace, advice }: Target): void {
  const taken = new Map<string, 'folder' | 'file'>();
  const claim = (names: string[], type: 'folder' | 'file'): void => {
    const path = join(folder, ...names);
    if (type === 'folder' && taken.get(path) === type) return;
    if (taken.has(path))
      throw invalid(`Two of these files would both be saved as ${path}. Download them one at a time.`);
    taken.set(path, type);
    const found = lstatSync(path, { throwIfNoEntry: false });
    if (!found || (type === 'folder' && found.isDirectory())) return;
    // Writing through a link would leave the target folder.
    if (type === 'folder' || found.isDirectory()) throw invalid(`${path} is in the way. Move it, or ${advice.output}.`);
    if (!replace) throw invalid(`${path} exists. ${advice.force} to replace it, or ${advice.output}.`);
  };
  for (const { entry, to } of copies) {
    for (let length = 1; length < to.length; length++) claim(to.slice(0, length), 'folder');
    claim(to, entry.type === 'folder' ? 'folder' : 'file');
  }
}

export interface Listener {
  onProgress: (progress: Progress) => void;
  warn: (line: string, copy: Copy) => void;
  /** With this, a file that cannot be read does not keep the others from being saved. */
  onUnreadable?: (error: MesosError, copy: Copy) => void;
}

export async function saveCopies(
  copies: Copy[],
  target: Target,
  { onProgress, warn, onUnreadable }: Listener,
): Promise<Saved> {
  const { folder, replace } = target;
  const total = copies.reduce((sum, { entry }) => sum + (entry.type === 'folder' ? 0 : entry.size), 0);
  const files: string[] = [];
  const away = new Set<string>();
  let bytes = 0;
  const save = async ({ sandbox, entry }: Copy, path: string): Promise<void> => {
    let done = bytes;
    async function* pieces(): AsyncGenerator<Buffer> {
      for await (const data of wholeFile(sandbox, entry.path)) {
        yield data;
        onProgress({ message: entry.path, done: (done += data.length), total });
      }
    }
    await saveFile(path, pieces(), { replace, mode: parseInt(entry.mode, 8) | 0o600 });
    files.push(path);
    bytes = done;
  };
  try {
    checkDestinations(copies, target);
    mkdirSync(folder, { recursive: true });
    for (const copy of copies) {
      const { sandbox, entry } = copy;
      const path = join(folder, ...copy.to);
      mkdirSync(entry.type === 'folder' ? path : dirname(path), { recursive: true });
      if (entry.type === 'folder' || away.has(sandbox.task.id)) continue;
      await save(copy, path).catch((error: unknown) => {
        if (!(error instanceof MesosError) || sandbox.signal.aborted) throw error;
        if (error.code === 'unreachable') away.add(sandbox.task.id);
        if (error instanceof LeadsOutside && copies.length > 1) warn(skippedLink(error), copy);
        else if (onUnreadable) onUnreadable(error, copy);
        else throw error;
      });
    }
  } catch (error) {
    if (error instanceof MesosError) throw error;
    throw new MesosError('failed', `Cannot write to ${folder}: ${fileProblem(error)}.`);
  }
  const where = folder === '.' ? 'the current folder' : folder;
  return { message: `Saved ${count(files.length, 'file')} (${formatBytes(bytes)}) in ${where}.`, files, bytes };
}
