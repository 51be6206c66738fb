// Reads the text files that users bring: jobs, config and credentials.
import { closeSync, openSync, readSync } from 'node:fs';
import { codeOf, invalid, messageOf } from '../util/errors.js';
import { pasteSlipIn } from '../util/pasted-text.js';

const MAX_BYTES = 4 * 2 ** 20;

const REASONS: Record<string, string> = {
  ENOENT: 'there is no such file',
  EACCES: 'permission is denied',
  EISDIR: 'it is a folder',
  ENOSPC: 'the disk is full',
  EROFS: 'the disk is read-only',
};

/** Why a file could not be opened or written, in words. */
export const fileProblem = (error: unknown): string => REASONS[codeOf(error) ?? ''] ?? messageOf(error);

/** Reads no more than one byte past the limit, because a pipe or a device has no size to check first. */
function readBounded(path: string): Buffer {
  const descriptor = path === '-' ? 0 : openSync(path, 'r');
  try {
    const bytes = Buffer.allocUnsafe(MAX_BYTES + 1);
    let length = 0;
    for (let read = 1; read > 0 && length < bytes.length; length += read) {
      read = readSync(descriptor, bytes, length, bytes.length - length, null);
    }
    return bytes.subarray(0, length);
  } finally {
    if (descriptor !== 0) closeSync(descriptor);
  }
}

/** The text of a UTF-8 or UTF-16 file, with `\n` for every line end. `-` is standard input; `what` names the file in errors. */
export function readUserText(path: string, what: string): string {
  let bytes: Buffer;
  try {
    bytes = readBounded(path);
  } catch (error) {
    throw invalid(`Cannot read the ${what} ${path}: ${fileProblem(error)}.`);
  }
  if (bytes.length > MAX_BYTES) throw invalid(`The ${what} ${path} is larger than the limit of 4 MiB.`);
  const encoding = { fffe: 'utf-16le', feff: 'utf-16be' }[bytes.toString('hex', 0, 2)] ?? 'utf-8';
  let text: string;
  try {
    text = new TextDecoder(encoding, { fatal: true }).decode(bytes).replaceAll(/\r\n?/g, '\n');
  } catch {
    throw invalid(`The ${what} ${path} is not UTF-8 or UTF-16 text. Save it as UTF-8.`);
  }
  const slip = pasteSlipIn(text);
  if (slip) throw invalid(`Cannot read the ${what} ${path}. ${slip}`);
  return text;
}
