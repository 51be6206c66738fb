// Files in the sandbox, which is the executor's working folder.
import { randomUUID } from 'node:crypto';
import { constants, mkdirSync } from 'node:fs';
import { copyFile, lstat, mkdir, rename, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { codeOf, invalid, type MesosError } from '../util/errors.js';
import { quote } from '../util/text.js';
import { LOG_FILE } from './log.js';

/** For what is on its way in or out. It is removed at the end. */
export const SCRATCH = '.mesos-ts';

const RESERVED = ['stdout', 'stderr', LOG_FILE, SCRATCH];

export function scratchPath(): string {
  mkdirSync(SCRATCH, { recursive: true, mode: 0o700 });
  return join(SCRATCH, randomUUID());
}

/** Where a file called `name` goes. Throws unless that is inside the sandbox. */
export async function destinationOf(name: string): Promise<string> {
  const refuse = (why: string): MesosError => invalid(`Cannot save a file as ${quote(name)}: ${why}.`);
  const steps = name.split('/').filter((step) => step !== '' && step !== '.');
  if (name.startsWith('/') || steps.includes('..'))
    throw refuse("it must stay in the sandbox, with no leading '/' and no '..'");
  if (steps.length === 0 || name.endsWith('/') || /[\x00-\x1f\x7f]/.test(name)) throw refuse('that is not a file name');
  if (steps.some((step) => Buffer.byteLength(step) > 255)) throw refuse('the name is longer than 255 bytes');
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
