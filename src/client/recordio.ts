// RecordIO: a decimal byte count, a newline, the record. It knows nothing of what records hold.
import { MesosError } from '../util/errors.js';

export const MAX_RECORD_BYTES = 512 * 2 ** 20;

/** Once this much of a record has come, it is gathered in place: joining pieces would take the room twice. */
const TRUSTED_BYTES = 2 ** 20;
const MAX_DIGITS = 20;
const NEWLINE = 10;
const ZERO = 48;

export const frameRecord = (record: Uint8Array): Buffer => Buffer.concat([Buffer.from(`${record.length}\n`), record]);

export class RecordDecoder {
  private length = 0;
  private digits = 0;
  /** The start of a record that spans chunks. Memory follows the bytes that came, never the length that was claimed. */
  private pieces: Buffer[] | undefined;
  private whole: Buffer | undefined;
  private missing = 0;

  /** With `firstInPieces`, the first record has no limit. It is given in pieces as they come, and then an empty one. */
  constructor(
    private readonly maxBytes = MAX_RECORD_BYTES,
    private firstInPieces = false,
  ) {}

  /** Whether the stream could end here without cutting a record short. */
  get atBoundary(): boolean {
    return this.digits === 0;
  }

  /**
   * Adds the records that `chunk` completes to `records`. They may share memory with it.
   * When garbage makes this throw, the records that came before the garbage have been added.
   */
  push(chunk: Buffer, records: Buffer[] = []): Buffer[] {
    let at = 0;
    while (at < chunk.length) {
      if (this.firstInPieces) {
        at = this.passOn(chunk, at, records);
        continue;
      }
      if (!this.pieces) {
        at = this.readLength(chunk, at, this.maxBytes);
        if (at < 0) break;
        if (at + this.length <= chunk.length) {
          records.push(chunk.subarray(at, (at += this.length)));
          this.length = this.digits = 0;
          continue;
        }
        this.pieces = [];
        this.missing = this.length;
      }
      const piece = chunk.subarray(at, at + this.missing);
      this.gather(this.pieces, piece);
      at += piece.length;
      if (this.missing === 0) {
        records.push(this.whole ?? Buffer.concat(this.pieces, this.length));
        this.pieces = this.whole = undefined;
        this.length = this.digits = 0;
      }
    }
    return records;
  }

  /** Returns how far it has read. */
  private passOn(chunk: Buffer, from: number, records: Buffer[]): number {
    const at = this.missing > 0 ? from : this.readLength(chunk, from, Infinity);
    if (at < 0) return chunk.length;
    this.missing ||= this.length;
    const piece = chunk.subarray(at, at + this.missing);
    if (piece.length > 0) records.push(piece);
    this.missing -= piece.length;
    if (this.missing === 0) {
      records.push(Buffer.alloc(0));
      this.firstInPieces = false;
      this.length = this.digits = 0;
    }
    return at + piece.length;
  }

  private gather(pieces: Buffer[], piece: Buffer): void {
    if (this.whole) piece.copy(this.whole, this.length - this.missing);
    else pieces.push(piece);
    this.missing -= piece.length;
    if (this.whole || this.length - this.missing < TRUSTED_BYTES) return;
    // The system gives its pages only as they are written.
    this.whole = Buffer.allocUnsafeSlow(this.length);
    Buffer.concat(pieces.splice(0)).copy(this.whole);
  }

  /** Returns where the record starts, or -1 if the chunk ends first. */
  private readLength(chunk: Buffer, from: number, maxBytes: number): number {
    for (let at = from; at < chunk.length; at++) {
      const byte = chunk[at] as number;
      if (byte === NEWLINE && this.digits > 0) return at + 1;
      if (byte < ZERO || byte > ZERO + 9 || ++this.digits > MAX_DIGITS) {
        throw new MesosError('protocol', 'The stream is not RecordIO: a record does not start with its length.');
      }
      this.length = this.length * 10 + byte - ZERO;
      if (this.length > maxBytes) {
        throw new MesosError('protocol', `A record is larger than the limit of ${maxBytes / 2 ** 20} MiB.`);
      }
    }
    return -1;
  }
}
