// Keeps a reader's place in a log whose files are renamed, copied, truncated, compressed and deleted under it.
import { codeOf, MesosError } from '../../util/errors.js';
import { LogFiles, type LogFile } from './log-files.js';
import { advance, FileChanged, markAt, piecesFrom, readAfter, readRange, START } from './remote-file.js';
import type { Mark, Piece, RemoteFolder } from './remote-file.js';

/** How long logrotate's `copytruncate` may take from the end of the copy to the truncation. */
const TRUNCATION_MS = 1000;
/** A folder is listed at least this often. One with no news, or with many entries, is listed no more often. */
const LIST_EVERY_MS = 10_000;
const MANY_ENTRIES = 1000;
const MAX_FRUITLESS_TRIES = 100;
const SCAN_BYTES = 64 * 1024;
const NEWLINE = 10;

export interface LogPiece {
  data: Buffer;
  /** Whether this reaches what was then the end of the log. */
  caughtUp: boolean;
}

export interface RotatedLogOptions {
  /** Start with only this many of the last lines. */
  lines?: number;
  /** Hears of bytes that could not be read. `what` completes a sentence that starts with the log's name. */
  onGap: (what: string) => void;
  sleep: (ms: number) => Promise<void>;
}

/** The place stays in a file until a newer one has bytes, because a writer may still have the old one open. */
export class RotatedLog {
  /** Where reading goes on. Without it, that is the start of the file after `older`. */
  private mark: Mark | undefined;
  /** The newest file that is done with. */
  private older: LogFile | undefined;
  private inLiveFile = true;
  private isAtBeginning = true;
  private lines: number | undefined;
  private files: LogFiles | undefined;
  private listedAt = -Infinity;

  constructor(
    private readonly folder: RemoteFolder,
    private readonly name: string,
    private readonly options: RotatedLogOptions,
  ) {
    this.lines = options.lines;
  }

  /** What the log holds now, beyond what was read before. Throws `not_found` if it has had no file so far. */
  async *read(): AsyncGenerator<LogPiece, void> {
    for (let tries = 0; tries < MAX_FRUITLESS_TRIES; tries++) {
      try {
        for await (const piece of this.readFiles(await this.list())) {
          tries = 0;
          yield piece;
        }
        return;
      } catch (error) {
        if (!(error instanceof FileChanged)) throw error;
      }
    }
    throw new MesosError('failed', `${this.name} is being rotated faster than it can be read.`);
  }

  /** As `read`, but it spares the agent a listing where the live file is enough. A later `read` makes sure. */
  async *poll(): AsyncGenerator<LogPiece, void> {
    const { files, mark } = this;
    if (files && this.inLiveFile && performance.now() - this.listedAt < LIST_EVERY_MS) {
      try {
        const news = await readAfter(this.folder, this.name, mark ?? START);
        if (news?.data.length === 0) return;
        if (news && mark && files.entries > MANY_ENTRIES) return yield* this.readRest(files, this.name, news, true);
      } catch (error) {
        if (!(error instanceof FileChanged) && codeOf(error) !== 'not_found') throw error;
      }
    }
    yield* this.read();
  }

  private async list(): Promise<LogFiles> {
    try {
      this.files = await LogFiles.list(this.folder, this.name, this.files);
      this.listedAt = performance.now();
      if (this.files.all.length > 0 || !this.isAtBeginning) return this.files;
      throw new MesosError('not_found', `There is no ${this.name}.`);
    } catch (error) {
      // All of a log that appears later is new.
      if (codeOf(error) === 'not_found') this.lines = undefined;
      throw error;
    }
  }

  private async *readFiles(files: LogFiles): AsyncGenerator<LogPiece, void> {
    if (this.lines !== undefined) await this.seekLastLines(files, this.lines);
    let place = this.mark ? await this.findMark(files, this.mark) : undefined;
    for (place ??= await this.enterNext(files); place; place = await this.enterNext(files, place.file)) {
      const { file, piece } = place;
      this.older = files.before(file);
      this.inLiveFile = file === files.live;
      // Bytes written since the listing wait for the next one, which shows whether a copy was made before them.
      const size = file.compressed ? piece.size : Math.min(piece.size, file.size);
      const isLast = files.all.every((other) => other.age >= file.age || other.size === 0);
      yield* this.readRest(files, file.name, { ...piece, size }, isLast);
      if (isLast) return;
    }
  }

  private async *readRest(
    files: LogFiles,
    name: string,
    first: Piece,
    isLast: boolean,
  ): AsyncGenerator<LogPiece, void> {
    let mark = this.mark ?? START;
    for await (const data of piecesFrom(files, name, mark, first)) {
      this.mark = mark = advance(mark, data);
      yield { data, caughtUp: isLast && mark.offset >= first.size };
    }
  }

  /** Files whose bytes repeat may all fit the mark, so the one that the listing points to is tried first. */
  private async findMark(files: LogFiles, mark: Mark): Promise<Place | undefined> {
    const likely = files.after(this.older);
    const candidates = new Set([...likely, ...files.all.toReversed()]);
    // A rotation during the search can carry the file past it, and need not change the listing.
    for (const file of [...candidates, ...likely]) {
      const piece = await readAfter(files, file.name, mark);
      if (!piece) continue;
      if (file !== likely[0]) await files.confirm();
      return { file, piece };
    }
    await files.confirm();
    this.mark = undefined;
    this.options.onGap('was truncated, or rotated out of reach, so lines may be missing here.');
    return undefined;
  }

  /** Moves to the start of the next file that has bytes, if there is one. `done` has been read to its end. */
  private async enterNext(files: LogFiles, done?: LogFile): Promise<Place | undefined> {
    const newer = done ? files.all.filter(({ age }) => age < done.age) : files.after(this.older);
    for (const file of newer.filter(({ size }) => size > 0)) {
      const piece = await files.read(file.name, 0);
      if (done && this.mark && file === files.live) await this.awaitTruncation(files, this.mark);
      await files.confirm();
      if (done && this.mark && (await readAfter(files, done.name, this.mark))?.data.length !== 0)
        throw new FileChanged();
      if (this.isAtBeginning && files.rotatedByMesos) this.options.onGap('is rotated, so its first lines may be gone.');
      this.isAtBeginning = false;
      this.mark = undefined;
      this.older = files.before(file);
      if (piece.size > 0) return { file, piece };
      if (!file.compressed) throw new FileChanged();
      this.older = file;
      this.options.onGap(`has a part, ${file.name}, that cannot be unpacked here. 'mesos-ts download' saves it.`);
    }
    this.inLiveFile = this.mark === undefined;
    return undefined;
  }

  /** A live file that fits the mark of the file before it has been copied and not yet truncated, or repeats it. */
  private async awaitTruncation(files: LogFiles, mark: Mark): Promise<void> {
    const twin = await readAfter(files, this.name, mark);
    if (!twin) return;
    await this.options.sleep(TRUNCATION_MS);
    await files.confirm();
    if (!(await readAfter(files, this.name, mark))) throw new FileChanged();
  }

  private async seekLastLines(files: LogFiles, lines: number): Promise<void> {
    const start = await startOfLastLines(files, lines);
    const mark = start && (await markAt(files, start.file.name, start.offset));
    await files.confirm();
    this.mark = mark;
    this.older = start && files.before(start.file);
    this.isAtBeginning = !start;
    this.lines = undefined;
  }
}

/** A file, and what follows the reader's mark in it. */
interface Place {
  file: LogFile;
  piece: Piece;
}

/** Where the log's last `lines` lines begin, or undefined if it has no more than those. */
async function startOfLastLines(
  files: LogFiles,
  lines: number,
): Promise<{ file: LogFile; offset: number } | undefined> {
  let isEnd = true;
  for (const file of files.all.toReversed()) {
    const { size } = await files.read(file.name, 0, 0);
    if (size === 0) continue;
    if (lines === 0) return { file, offset: size };
    // A newline at the very end closes the last line, and starts no other.
    for (let end = isEnd ? size - 1 : size; end > 0; end -= SCAN_BYTES) {
      const start = Math.max(0, end - SCAN_BYTES);
      const block = await readRange(files, file.name, start, end);
      for (let at = block.length - 1; at >= 0; at--) {
        if (block[at] === NEWLINE && --lines === 0) return { file, offset: start + at + 1 };
      }
    }
    isEnd = false;
  }
  return undefined;
}
