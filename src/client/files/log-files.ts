// The files of one log at one moment: what logrotate has set aside, and the one that is being written.
import { promisify } from 'node:util';
import { gunzip } from 'node:zlib';
import type { FileInfo } from '../../generated/types.js';
import { codeOf } from '../../util/errors.js';
import { FileChanged, readRange, wholeFile, type Piece, type RemoteFolder } from './remote-file.js';

/** `.1`, or with logrotate's `dateext` `-20260131`, and then the ending of a compressed file. */
const ROTATED = /^(?:\.(\d{1,6})|-(\d[\d-]{5,30}))(\.(?:gz|bz2|xz|zst))?$/;
/** Mesos's logger has logrotate keep this beside the log, from the first rotation on. */
const STATE_SUFFIX = '.logrotate.state';
const MAX_UNPACKED_BYTES = 2 ** 28;
const UNPACKED_PIECE_BYTES = 2 ** 20;
/** A gzip file ends with the size of what it holds. */
const GZIP_SIZE_BYTES = 4;

export interface LogFile {
  name: string;
  size: number;
  /** Its size and time, which a rename keeps. */
  stamp: string;
  /** 0 for the file that is being written, 1 for the one before it, and so on. */
  age: number;
  /** How many files are older. */
  rank: number;
  compressed: boolean;
}

/** Oldest first. While a file is being compressed, both forms are there, and the plain one counts. */
function rotatedFiles(entries: FileInfo[], log: string): { entry: FileInfo; compressed: boolean }[] {
  const names = new Set(entries.map(({ path }) => path));
  return entries
    .flatMap((entry) => {
      const [found, number = 0, date = '', packing] =
        (entry.path.startsWith(log) && ROTATED.exec(entry.path.slice(log.length))) || [];
      if (!found || (packing && names.has(entry.path.slice(0, -packing.length)))) return [];
      return [{ entry, number: Number(number), date, compressed: packing !== undefined }];
    })
    .sort((a, b) => b.number - a.number || a.date.localeCompare(b.date));
}

function throwIfMoved(error: unknown): never {
  const moved = codeOf(error) === 'not_found' || (error instanceof Error && error.cause instanceof FileChanged);
  throw moved ? new FileChanged() : error;
}

export class LogFiles {
  /** Oldest first. */
  readonly all: LogFile[];
  readonly live: LogFile | undefined;
  readonly rotatedByMesos: boolean;
  /** How many entries the folder has. */
  readonly entries: number;
  private unpacked: { name: string; data: Promise<Buffer | undefined> } | undefined;

  private constructor(
    private readonly folder: RemoteFolder,
    private readonly log: string,
    entries: FileInfo[],
  ) {
    const rotated = rotatedFiles(entries, log);
    const describe = ({ path, size = 0, mtime }: FileInfo, rank: number, compressed: boolean): LogFile => ({
      name: path,
      size,
      stamp: `${size} ${mtime?.nanoseconds}`,
      age: rotated.length - rank,
      rank,
      compressed,
    });
    const live = entries.find(({ path }) => path === log);
    this.live = live && describe(live, rotated.length, false);
    this.all = rotated.map(({ entry, compressed }, rank) => describe(entry, rank, compressed));
    if (this.live) this.all.push(this.live);
    this.rotatedByMesos = entries.some(({ path }) => path === log + STATE_SUFFIX);
    this.entries = entries.length;
  }

  /** What `earlier` has unpacked is kept if no file has moved. */
  static async list(folder: RemoteFolder, log: string, earlier?: LogFiles): Promise<LogFiles> {
    const files = new LogFiles(folder, log, await folder.list(''));
    if (earlier?.rotated === files.rotated) files.unpacked = earlier.unpacked;
    return files;
  }

  /** Throws `FileChanged` if the log has been rotated since this list was made. */
  async confirm(): Promise<void> {
    const now = await LogFiles.list(this.folder, this.log);
    if (now.rotated !== this.rotated || (now.live?.size ?? -1) < (this.live?.size ?? -1)) throw new FileChanged();
  }

  /** The files after one of an earlier list, whatever its name is now. If that one is gone, all are newer. */
  after(older: LogFile | undefined): LogFile[] {
    // Stamps can be equal, but a file's age never falls, and its rank never rises.
    const isOlder = ({ stamp, age, rank }: LogFile): boolean =>
      stamp === older?.stamp && age >= older.age && rank <= older.rank;
    return this.all.slice(this.all.findLastIndex(isOlder) + 1);
  }

  before(file: LogFile): LogFile | undefined {
    return this.all[file.rank - 1];
  }

  /** A compressed file reads as what it holds, or as empty if it cannot be unpacked. */
  async read(name: string, offset: number, length?: number): Promise<Piece> {
    try {
      if (!this.all.find((file) => file.name === name)?.compressed) return await this.folder.read(name, offset, length);
      if (this.unpacked?.name !== name) this.unpacked = { name, data: this.unpack(name) };
      const data = (await this.unpacked.data) ?? Buffer.alloc(0);
      return { data: data.subarray(offset, offset + (length ?? UNPACKED_PIECE_BYTES)), size: data.length };
    } catch (error) {
      this.unpacked = undefined;
      return throwIfMoved(error);
    }
  }

  /** How much it holds, without unpacking it. Undefined if it cannot be unpacked. */
  async sizeOf({ name, size, compressed }: LogFile): Promise<number | undefined> {
    if (!compressed) return size;
    if (!name.endsWith('.gz') || size < GZIP_SIZE_BYTES) return undefined;
    const unpacked = await readRange(this.folder, name, size - GZIP_SIZE_BYTES, size).catch(throwIfMoved);
    return unpacked.readUInt32LE() > MAX_UNPACKED_BYTES ? undefined : unpacked.readUInt32LE();
  }

  private get rotated(): string {
    return this.all.flatMap(({ name, stamp, age }) => (age > 0 ? [name, stamp] : [])).join();
  }

  private async unpack(name: string): Promise<Buffer | undefined> {
    if (!name.endsWith('.gz')) return undefined;
    const pieces: Buffer[] = [];
    let bytes = 0;
    for await (const piece of wholeFile(this.folder, name)) {
      pieces.push(piece);
      if ((bytes += piece.length) > MAX_UNPACKED_BYTES) return undefined;
    }
    return promisify(gunzip)(Buffer.concat(pieces), { maxOutputLength: MAX_UNPACKED_BYTES }).catch(() => undefined);
  }
}
