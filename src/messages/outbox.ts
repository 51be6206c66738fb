// The messages that wait to be confirmed, and the order in which their chunks leave.
import type { mesos_ts } from '../generated/types.js';
import type { Source } from './sources.js';

/** About what a chunk costs beside its data. It bounds how many empty messages share a packet. */
const CHUNK_OVERHEAD = 64;
const MAX_INTERLEAVED = 8;

export interface Transfer {
  number: number;
  header: mesos_ts.Header;
  source: Source;
  chunkBytes: number;
  /** How many chunks have been cut. */
  cut: number;
  /** Whether its last chunk has left, after which it may have been delivered. */
  sentWhole: boolean;
  onProgress: ((sent: number, total: number) => void) | undefined;
  settle(error?: Error): void;
}

export interface Piece {
  transfer: Transfer;
  index: number;
  offset: number;
  length: number;
  last: boolean;
}

function nextPiece(transfer: Transfer): Piece {
  const offset = transfer.cut * transfer.chunkBytes;
  const length = Math.min(transfer.chunkBytes, transfer.source.size - offset);
  return { transfer, index: transfer.cut, offset, length, last: offset + length === transfer.source.size };
}

export class Outbox {
  readonly unsettled = new Map<number, Transfer>();
  /** What is left to cut, by the name to save it under. A lane keeps its order, and lanes take turns. */
  private readonly lanes = new Map<string | undefined, Set<Transfer>>();
  private turn = 0;

  get hasUncut(): boolean {
    return this.lanes.size > 0;
  }

  add(transfer: Transfer): void {
    this.unsettled.set(transfer.number, transfer);
    const { name } = transfer.header;
    this.lanes.set(name, (this.lanes.get(name) ?? new Set()).add(transfer));
  }

  /** Returns false if it was settled before. */
  settle(transfer: Transfer, error?: Error): boolean {
    if (!this.unsettled.delete(transfer.number)) return false;
    this.leaveLane(transfer);
    transfer.settle(error);
    return true;
  }

  /** Starts every message again from its first chunk. */
  rewind(): void {
    this.lanes.clear();
    for (const transfer of this.unsettled.values()) {
      transfer.cut = 0;
      this.add(transfer);
    }
  }

  /** The next packet's worth: one full chunk, or many small messages. */
  cut(): Piece[] {
    const names = [...this.lanes.keys()].slice(0, MAX_INTERLEAVED);
    const pieces: Piece[] = [];
    let bytes = 0;
    for (const transfer of this.lanes.get(names[this.turn++ % names.length]) ?? []) {
      const piece = nextPiece(transfer);
      bytes += piece.length + CHUNK_OVERHEAD;
      if (pieces.length > 0 && bytes > transfer.chunkBytes) break;
      pieces.push(piece);
      transfer.cut++;
      if (!piece.last) break;
      this.leaveLane(transfer);
    }
    return pieces;
  }

  private leaveLane(transfer: Transfer): void {
    const lane = this.lanes.get(transfer.header.name);
    if (lane?.delete(transfer) && lane.size === 0) this.lanes.delete(transfer.header.name);
  }
}
