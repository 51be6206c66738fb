// Where the bytes of an outgoing message come from.
import { statSync, type Stats } from 'node:fs';
import { open } from 'node:fs/promises';
import { fileProblem } from '../system/user-files.js';
import { invalid, MesosError } from '../util/errors.js';
import { printable } from '../util/text.js';

/** Text goes as UTF-8, a typed array as its bytes, and a file is streamed. */
export type MessageSource = string | ArrayBufferView | { file: string };

export interface Source {
  size: number;
  read(offset: number, length: number): Uint8Array | Promise<Uint8Array>;
}

const identity = ({ ino, size, mtimeMs }: Stats): string => `${ino} ${size} ${mtimeMs}`;

const unreadable = (path: string, error: unknown): MesosError =>
  error instanceof MesosError ? error : invalid(`Cannot read ${printable(path)}: ${fileProblem(error)}.`);

/** Opens the file for each chunk, so that a thousand waiting transfers hold no descriptors. */
async function readPart(path: string, expected: Stats, offset: number, length: number): Promise<Uint8Array> {
  const file = await open(path);
  try {
    const { buffer, bytesRead } = await file.read(Buffer.allocUnsafe(length), 0, length, offset);
    if (bytesRead === length && identity(await file.stat()) === identity(expected)) return buffer;
    throw new MesosError('failed', `${printable(path)} changed while it was being sent. Send it again.`);
  } finally {
    await file.close();
  }
}

export function openSource(source: MessageSource): Source {
  if (typeof source === 'string') return openSource(Buffer.from(source));
  if (ArrayBuffer.isView(source)) {
    const { buffer, byteOffset, byteLength } = source;
    return { size: byteLength, read: (offset, length) => Buffer.from(buffer, byteOffset + offset, length) };
  }
  const path = source.file;
  try {
    const stats = statSync(path);
    if (!stats.isFile()) throw invalid(`Cannot send ${printable(path)}: it is not a regular file.`);
    return {
      size: stats.size,
      read: (offset, length) =>
        readPart(path, stats, offset, length).catch((error: unknown) => Promise.reject(unreadable(path, error))),
    };
  } catch (error) {
    throw unreadable(path, error);
  }
}
