// Reads a file of an agent in pieces. An agent opens it anew for each, and tells no inode, so only the bytes can show
// that a name still means the same file.
import type { FileInfo } from '../../generated/types.js';
import { MesosError } from '../../util/errors.js';
import { quote } from '../../util/text.js';

/** An agent gives at most 16 pages a read, so a large file needs several reads under way. */
const READS_AT_ONCE = 8;
const BYTES_PER_READ = 64 * 1024;
/** Each read repeats this much of the one before. */
export const OVERLAP_BYTES = 1024;

export interface Piece {
  data: Buffer;
  /** The size of the whole file. */
  size: number;
}

/** What to ask for, to get as much as one read gives. */
export const READ_BYTES = 2 ** 20;

/** From the answer to `READ_FILE`. */
export function pieceOf({ data = new Uint8Array(), size = 0 }: { data?: Uint8Array; size?: number } = {}): Piece {
  return { data: Buffer.from(data.buffer, data.byteOffset, data.length), size };
}

export interface RemoteFolder {
  read(file: string, offset: number, length?: number): Promise<Piece>;
  list(folder: string): Promise<FileInfo[]>;
}

type Readable = Pick<RemoteFolder, 'read'>;

/** A folder that seems to hold nothing else, so that no other file is taken for an older part of this one. */
export const onlyFile = (folder: Readable, path: string): RemoteFolder => ({
  read: (file, offset, length) => folder.read(file, offset, length),
  list: async () => [{ path, size: (await folder.read(path, 0, 0)).size }],
});

/** A place in a file, and the bytes just before it. */
export interface Mark {
  offset: number;
  before: Buffer;
}

export const START: Mark = { offset: 0, before: Buffer.alloc(0) };

export class FileChanged extends Error {}

export const advance = ({ offset, before }: Mark, data: Buffer): Mark => ({
  offset: offset + data.length,
  before: Buffer.concat([before, data.subarray(-OVERLAP_BYTES)]).subarray(-OVERLAP_BYTES),
});

export async function markAt(folder: Readable, file: string, offset: number): Promise<Mark> {
  const length = Math.min(offset, OVERLAP_BYTES);
  const { data } = await folder.read(file, offset - length, length);
  if (data.length < length) throw new FileChanged();
  return { offset, before: data };
}

/** Exactly those bytes, all asked for at once. Throws `FileChanged` if the file has less than `size`. */
export async function readRange(folder: Readable, file: string, from: number, to: number, size = to): Promise<Buffer> {
  const readAll = async (start: number, end: number): Promise<Buffer[]> => {
    const piece = await folder.read(file, start, end - start);
    if (piece.data.length === 0 || piece.size < size) throw new FileChanged();
    const next = start + piece.data.length;
    return next < end ? [piece.data, ...(await readAll(next, end))] : [piece.data];
  };
  const reads: Promise<Buffer[]>[] = [];
  for (let at = from; at < to; at += BYTES_PER_READ) reads.push(readAll(at, Math.min(to, at + BYTES_PER_READ)));
  return Buffer.concat((await Promise.all(reads)).flat());
}

function pastOverlap({ data, size }: Piece, { before }: Mark): Piece | undefined {
  return before.equals(data.subarray(0, before.length)) ? { data: data.subarray(before.length), size } : undefined;
}

/** What follows the mark, or undefined if the mark is not of this file. */
export async function readAfter(folder: Readable, file: string, mark: Mark): Promise<Piece | undefined> {
  return pastOverlap(await folder.read(file, mark.offset - mark.before.length), mark);
}

/** Gives `first`, which follows the mark, and the rest up to its `size`. Throws `FileChanged` at a piece of another file. */
export async function* piecesFrom(folder: Readable, file: string, mark: Mark, first: Piece): AsyncGenerator<Buffer> {
  const length = mark.before.length + first.data.length;
  const step = Math.max(1, length - OVERLAP_BYTES);
  const take = ({ data }: Piece): Buffer => {
    const taken = data.subarray(0, first.size - mark.offset);
    mark = advance(mark, taken);
    return taken;
  };
  if (mark.offset < first.size) yield take(first);
  while (mark.offset < first.size) {
    const starts = Array.from({ length: READS_AT_ONCE }, (_, n) => mark.offset + n * step).filter(
      (start) => start < first.size,
    );
    const reads = starts.map((start) => {
      const overlap = Math.min(start, OVERLAP_BYTES);
      return folder.read(file, start - overlap, overlap + step);
    });
    for (const read of await Promise.all(reads)) {
      const piece = pastOverlap(read, mark);
      if (!piece?.data.length) throw new FileChanged();
      yield take(piece);
      // The reads after a short one began at the wrong place.
      if (piece.data.length !== step) break;
    }
  }
}

/** The file up to where it ended when this began. */
export async function* wholeFile(folder: Readable, file: string): AsyncGenerator<Buffer> {
  try {
    yield* piecesFrom(folder, file, START, await folder.read(file, 0));
  } catch (error) {
    if (!(error instanceof FileChanged)) throw error;
    const message = `${quote(file)} was replaced or rewritten while it was being read. Try again.`;
    throw new MesosError('failed', message, { cause: error });
  }
}
