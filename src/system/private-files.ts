// Small files of our own: readable by their user alone, and replaced whole or not at all.
import { closeSync, fsyncSync, openSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { codeOf, invalid, messageOf } from '../mesos/errors.js';
import { isRecord } from '../mesos/json.js';
import { makePrivateFolder } from './folders.js';

export function syncFolder(folder: string): void {
  const descriptor = openSync(folder, 'r');
  try {
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

export function writePrivateFile(path: string, content: string | Uint8Array): void {
  const folder = makePrivateFolder(dirname(path));
  const draft = `${path}.${process.pid}.new`;
  try {
    writeFileSync(draft, content, { mode: 0o600, flush: true });
    renameSync(draft, path);
  } finally {
    rmSync(draft, { force: true });
  }
  syncFolder(folder);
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
