// Files in the sandbox, which is the executor's working folder.
import { randomUUID } from 'node:crypto';
import { constants, mkdirSync, readdirSync, rmSync } from 'node:fs';
import { copyFile, lstat, mkdir, rename, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { RUNTIME_FILE, RUNTIME_FOLDER } from '../messages/executor-start.js';
import { cannotSave, stepsOfName } from '../messages/file-names.js';
import { codeOf, type MesosError } from '../util/errors.js';
import { quote } from '../util/text.js';
import { LOG_FILE } from './log.js';

/** For what is on its way in or out. It is removed at the end. */
export const SCRATCH = '.mesos-ts';

const RESERVED = ['stdout', 'stderr', LOG_FILE, SCRATCH];

export function scratchPath(): string {
  mkdirSync(SCRATCH, { recursive: true, mode: 0o700 });
  return join(SCRATCH, randomUUID());
}

/** We are loaded by now, and a sandbox is kept for days after its task. */
export function removeRuntime(): void {
  for (const name of readdirSync('.'))
    if (name === RUNTIME_FOLDER || name.startsWith(`${RUNTIME_FILE}.`)) rmSync(name, { recursive: true, force: true });
}

/** Where a file called `name` goes. Throws unless that is inside the sandbox. */
export async function destinationOf(name: string): Promise<string> {
  const refuse = (why: string): MesosError => cannotSave(name, why);
  const steps = stepsOfName(name);
  if (RESERVED.includes(steps[0] as string)) throw refuse('that name is in use for logs and transfers. Choose another');

  let path = '';
  for (const [at, step] of steps.entries()) {
    path = join(path, step);
    const found = await lstat(path).catch(() => undefined);
    if (found?.isSymbolicLink()) throw refuse(`${quote(path)} is a symbolic link, which may lead out of the sandbox`);
    const isLast = at === steps.length - 1;
    if (found && found.isDirectory() === isLast) throw refuse(`${quote(path)} is ${isLast ? '' : 'not '}a folder`);
  }
  return path;
}

/** The file appears whole or not at all. A rename replaces a link, and never writes through one. */
export async function saveAs(file: string, name: string): Promise<void> {
  const path = await destinationOf(name);
  await mkdir(dirname(path), { recursive: true });
  try {
    await rename(file, path);
  } catch (error) {
    if (codeOf(error) !== 'EXDEV') throw error;
    // A volume is mounted there.
    const draft = join(dirname(path), `.${randomUUID()}`);
    try {
      await copyFile(file, draft, constants.COPYFILE_EXCL);
      await rename(draft, path);
    } finally {
      await Promise.all([rm(draft, { force: true }), rm(file)]);
    }
  }
}
