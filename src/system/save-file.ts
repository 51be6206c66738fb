import { randomUUID } from 'node:crypto';
import { lstatSync, renameSync, rmSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { MesosError } from '../util/errors.js';

/** The file appears whole or not at all. A link in its place is replaced, never followed. */
export async function saveFile(
  path: string,
  pieces: AsyncIterable<Uint8Array | string>,
  { replace, mode = 0o666 }: { replace: boolean; mode?: number },
): Promise<void> {
  const draft = join(dirname(path), `.mesos-ts-${randomUUID()}.part`);
  const file = await open(draft, 'wx', mode);
  const removeDraft = (): void => rmSync(draft, { force: true });
  process.once('exit', removeDraft);
  try {
    for await (const piece of pieces) await file.writeFile(piece);
    // Some disks take `A` and `a` for one name, so a check before the first file was written is not enough.
    if (!replace && lstatSync(path, { throwIfNoEntry: false }))
      throw new MesosError('failed', `${path} appeared meanwhile, and was not replaced.`);
    renameSync(draft, path);
  } finally {
    await file.close();
    removeDraft();
    process.off('exit', removeDraft);
  }
}
