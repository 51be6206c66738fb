// Finds what a path or a pattern such as `out/*.csv` means in a sandbox.
import { LeadsOutside } from '../../rpc/sandbox-folder.js';
import { codeOf, invalid, MesosError } from '../../util/errors.js';
import { quote } from '../../util/text.js';
import type { Entry } from '../../views/files.js';
import { findEntry, listFolder, MAX_DEPTH, MAX_ENTRIES } from './entries.js';
import type { TaskSandbox } from './sandboxes.js';

export interface Chosen {
  entry: Entry;
  /** The names under which it is saved. */
  to: string[];
}

export const isPattern = (path: string): boolean => /[*?]|\[.+\]/.test(path);

/** As in a shell, only a dot matches the dot that starts a hidden name. */
export function nameTest(pattern: string): (name: string) => boolean {
  const source = pattern.replace(
    /\*+|\?|\[([!^]?)(.[^\]]*)\]|[\\^$.+()[\]{}|]/gsu,
    (sign, not: string, set?: string) => {
      if (set !== undefined) return `[${not && '^'}${set.replace(/[\\\]^[]/g, '\\$&')}]`;
      return sign.startsWith('*') ? '.*' : sign === '?' ? '.' : `\\${sign}`;
    },
  );
  try {
    const whole = new RegExp(`^${source}$`, 'su');
    return (name) => whole.test(name) && (pattern.startsWith('.') || !name.startsWith('.'));
  } catch {
    throw invalid(`${quote(pattern)} has a range that runs backwards. Write it as in [0-9].`);
  }
}

async function matching(sandbox: TaskSandbox, root: string, pattern: string[]): Promise<Entry[]> {
  const found: Entry[] = [];
  let seen = 0;
  const list = async (folder: string): Promise<Entry[]> => {
    const entries = await listFolder(sandbox, folder).catch((error: unknown) => {
      if (error instanceof LeadsOutside && folder !== root) return [];
      throw error;
    });
    if ((seen += entries.length) > MAX_ENTRIES)
      throw invalid(`The pattern covers more than the limit of ${MAX_ENTRIES} files. Start it with a folder.`);
    return entries;
  };
  const walk = async (entries: Entry[], parts: string[], depth: number): Promise<void> => {
    const [part = '', ...rest] = parts;
    const isDeep = part === '**' && rest.length > 0;
    if (isDeep) await walk(entries, rest, depth);
    const passes = nameTest(part);
    for (const entry of entries.filter(({ name }) => passes(name))) {
      if (rest.length === 0) found.push(entry);
      else if (entry.type === 'folder' && depth < MAX_DEPTH)
        await walk(await list(entry.path), isDeep ? parts : rest, depth + 1);
    }
  };
  await walk(await list(root), pattern, 0);
  return found;
}

/** An empty path is the whole sandbox. A match keeps its path from the first wildcard on, so that no two collide. */
export async function choose(sandbox: TaskSandbox, path: string): Promise<Chosen[]> {
  const byName = (entry: Entry): Chosen => ({ entry, to: [entry.name] });
  if (path === '') return (await listFolder(sandbox, '')).map(byName);
  const parts = path.split('/');
  const fixed = parts.findIndex(isPattern);
  try {
    // A file may have such a sign in its very name.
    return [byName(await findEntry(sandbox, path))];
  } catch (error) {
    if (fixed < 0 || codeOf(error) !== 'not_found') throw error;
  }
  const entries = await matching(sandbox, parts.slice(0, fixed).join('/'), parts.slice(fixed));
  if (entries.length > 0) return entries.map((entry) => ({ entry, to: entry.path.split('/').slice(fixed) }));
  const { name } = sandbox.task;
  throw new MesosError('not_found', `Nothing in the sandbox of ${name} matches ${quote(path)}.`);
}
