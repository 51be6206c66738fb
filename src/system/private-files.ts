// Small files of our own: readable by their user alone, and replaced whole or not at all.
import { closeSync, fsyncSync, openSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { isRecord } from '../mesos/json.js';
import { codeOf, invalid, MesosError, messageOf } from '../util/errors.js';
import { makePrivateFolder } from './folders.js';
import { fileProblem } from './user-files.js';

export function syncFolder(folder: string): void {
  const descriptor = openSync(folder, 'r');
  try {
    fsyncSync(descriptor);
  } catch (error) {
    // Some network file systems cannot sync a folder at all.
    if (codeOf(error) !== 'EINVAL' && codeOf(error) !== 'ENOTSUP') throw error;
  } finally {
    closeSync(descriptor);
  }
}

/** For tidying up, whose failure must neither hide another error nor undo a success. */
export function quietly(tidy: () => void): void {
  try {
    tidy();
  } catch {
    // At worst a draft or a descriptor is left over.
  }
}

export function writePrivateFile(path: string, content: string | Uint8Array): void {
  const folder = makePrivateFolder(dirname(path));
  const draft = `${path}.${process.pid}.new`;
  try {
    writeFileSync(draft, content, { mode: 0o600, flush: true });
    renameSync(draft, path);
  } catch (cause) {
    quietly(() => rmSync(draft, { force: true }));
    throw new MesosError('failed', `Cannot write ${path}: ${fileProblem(cause)}. The file is unchanged.`, { cause });
  }
  try {
    syncFolder(folder);
  } catch (cause) {
    const message = `${path} was written, but a power cut could undo that: ${fileProblem(cause)}. Check the disk.`;
    throw new MesosError('failed', message, { cause });
  }
}

export function writeVersionedJson(path: string, version: number, content: object): void {
  writePrivateFile(path, `${JSON.stringify({ version, ...content }, undefined, 2)}\n`);
}

/** Reads what `writeVersionedJson` wrote, or undefined if there is no such file. */
export function readVersionedJson<T>(path: string, version: number): T | undefined {
  let stored: unknown;
  try {
    stored = JSON.parse(readFileSync(path, 'utf8'));
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return undefined;
    // The parser's message quotes the text, which may be a secret.
    throw invalid(
      `Cannot read ${path}: ${error instanceof SyntaxError ? 'it is damaged' : messageOf(error)}. Restore it or move it away.`,
    );
  }
  if (!isRecord(stored) || typeof stored['version'] !== 'number')
    throw invalid(`${path} has no version. Restore it or move it away.`);
  const { version: found, ...content } = stored;
  if (found > version) throw invalid(`${path} was written by a newer mesos-ts. Upgrade to open it.`);
  return content as T;
}
