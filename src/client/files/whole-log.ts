// A log and its rotated files as one run of bytes, any part of which can be read. A byte keeps its offset when the
// log is rotated.
import { MesosError } from '../../util/errors.js';
import { LogFiles } from './log-files.js';
import { FileChanged, OVERLAP_BYTES, readAfter, readRange, type Mark, type RemoteFolder } from './remote-file.js';

/** This much of the end is kept, so that following a log takes one request a round. */
const TAIL_BYTES = 64 * 1024;
const MAX_TRIES = 20;

interface Part {
  name: string;
  start: number;
  size: number;
}

async function readParts(files: LogFiles, parts: Part[], from: number, to: number): Promise<Buffer> {
  const reads = parts
    .filter(({ start, size }) => start < to && start + size > from)
    .map(({ name, start, size }) =>
      readRange(files, name, Math.max(0, from - start), Math.min(size, to - start), size),
    );
  const data = Buffer.concat(await Promise.all(reads));
  // Rotated files are much alike in size, so only a listing shows that their names have moved on.
  if (parts.length > 1) await files.confirm();
  return data;
}

export class WholeLog {
  /** It moves on when old files are deleted, or the log is truncated. */
  start = 0;
  end = 0;
  /** What cannot be read any more. It completes a sentence that starts with the log's name. */
  gap: string | undefined;
  private files: LogFiles | undefined;
  private parts: Part[] = [];
  private tail: Buffer = Buffer.alloc(0);
  private turn: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly folder: RemoteFolder,
    private readonly name: string,
  ) {}

  /** Finds out where the log ends now. Throws `not_found` if it has no file. */
  poll(): Promise<void> {
    return this.inTurn(async () => {
      if (!(await this.pollLiveFile())) await this.list();
    });
  }

  /** As much of that range as the log has, and where that begins. */
  async read(wantedFrom: number, wantedTo: number): Promise<{ from: number; data: Buffer }> {
    for (let tries = 1; ; tries++) {
      const { files, parts, tail, end } = this;
      const from = Math.max(wantedFrom, this.start);
      const to = Math.max(from, Math.min(wantedTo, end));
      const tailStart = end - tail.length;
      if (!files || from >= tailStart) return { from, data: tail.subarray(from - tailStart, to - tailStart) };
      try {
        return { from, data: await readParts(files, parts, from, to) };
      } catch (error) {
        this.allowRetry(error, tries);
        await this.inTurn(() => this.list());
      }
    }
  }

  private inTurn(work: () => Promise<void>): Promise<void> {
    return (this.turn = this.turn.then(work, work));
  }

  private allowRetry(error: unknown, tries: number): void {
    if (!(error instanceof FileChanged)) throw error;
    if (tries >= MAX_TRIES) throw new MesosError('failed', `${this.name} is being rotated faster than it can be read.`);
  }

  /** For the last part that has bytes. */
  private markAtEnd({ size }: Part): Mark {
    return { offset: size, before: this.tail.subarray(this.tail.length - Math.min(size, OVERLAP_BYTES)) };
  }

  /** False if it takes a listing to tell what has happened. */
  private async pollLiveFile(): Promise<boolean> {
    const { files, parts } = this;
    const live = parts.at(-1);
    if (!files || live?.name !== this.name || (live.size === 0 && parts.length > 1)) return false;
    try {
      const news = await readAfter(files, live.name, this.markAtEnd(live));
      // Nothing shows that a file which was empty is still the same one.
      if (!news || (live.size === 0 && news.size > 0)) return false;
      const size = Math.max(news.size, live.size + news.data.length);
      if (size === live.size) return true;
      const tail =
        size === live.size + news.data.length
          ? Buffer.concat([this.tail, news.data]).subarray(-TAIL_BYTES)
          : await readRange(files, live.name, Math.max(0, size - TAIL_BYTES), size, size);
      this.parts = parts.with(-1, { ...live, size });
      this.end = live.start + size;
      this.tail = tail;
      return true;
    } catch (error) {
      if (error instanceof FileChanged) return false;
      throw error;
    }
  }

  private async list(): Promise<void> {
    for (let tries = 1; ; tries++) {
      try {
        return await this.adopt(await LogFiles.list(this.folder, this.name, this.files));
      } catch (error) {
        this.allowRetry(error, tries);
      }
    }
  }

  private async adopt(files: LogFiles): Promise<void> {
    if (files.all.length === 0) throw new MesosError('not_found', `There is no ${this.name}.`);
    const sizes = await Promise.all(files.all.map((file) => files.sizeOf(file)));
    const sizeBefore = (index: number): number => sizes.slice(0, index).reduce<number>((sum, n) => sum + (n ?? 0), 0);
    const known = this.parts.findLast(({ size }) => size > 0);
    let found: number | undefined;
    for (const { name, rank } of known ? files.all.toReversed() : []) {
      if (!known || (sizes[rank] ?? 0) < known.size || !(await readAfter(files, name, this.markAtEnd(known)))) continue;
      found = known.start - sizeBefore(rank);
      break;
    }
    const start = found ?? this.end;
    const end = start + sizeBefore(sizes.length);
    const parts = files.all.map(({ name, rank }) => ({
      name,
      start: start + sizeBefore(rank),
      size: sizes[rank] ?? 0,
    }));
    const tail = await readParts(files, parts, end - TAIL_BYTES, end);
    Object.assign(this, { files, parts, tail, start, end });
    const closed = files.all.findLast(({ rank }) => sizes[rank] === undefined);
    if (known && found === undefined) this.gap = 'was truncated or replaced, so its earlier lines are gone.';
    else if (closed) this.gap = `has a part, ${closed.name}, that cannot be unpacked here.`;
  }
}
