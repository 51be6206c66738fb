// What was made of a user's file is kept until the file changes, because loading its parser is much of a start.
import { join } from 'node:path';
import { BUILD } from './build.js';
import { shortHash, stateFolder } from './folders.js';
import { quietly, readVersionedJson, writeVersionedJson } from './private-files.js';

const VERSION = 1;

/**
 * What `make` gave for the same `inputs`, in this build. It must be plain JSON. A copy that cannot be read or written
 * costs only time, and a failure of `make` is not kept.
 */
export async function remembered<T>(
  name: string,
  inputs: string[],
  make: () => Promise<T>,
  mayKeep: (value: T) => boolean = () => true,
): Promise<T> {
  const path = join(stateFolder(), 'cache', `${name}.json`);
  const key = shortHash(JSON.stringify([BUILD, ...inputs]));
  let kept: { key: string; value: T } | undefined;
  quietly(() => (kept = readVersionedJson(path, VERSION)));
  if (kept?.key === key) return kept.value;
  const value = await make();
  if (mayKeep(value)) quietly(() => writeVersionedJson(path, VERSION, { key, value }));
  return value;
}
