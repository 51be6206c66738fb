// A task's stdin as a stream of bytes. Each message is a piece of it, and an empty one is its end.
import type { Writable } from 'node:stream';

export class StdinStream {
  private written: Promise<boolean> = Promise.resolve(true);

  constructor(private readonly stdin: Writable) {
    // Each write reports its own failure.
    stdin.on('error', () => {});
  }

  /** Resolves to whether the task still reads, once the piece before is written, so that the next travels meanwhile. */
  add(piece: Uint8Array): Promise<boolean> {
    const before = this.written;
    this.written = before.then((isOpen) => isOpen && this.write(piece));
    return before;
  }

  private async write(piece: Uint8Array): Promise<boolean> {
    if (piece.length > 0) return new Promise((resolve) => this.stdin.write(piece, (error) => resolve(!error)));
    this.stdin.destroy();
    return false;
  }
}
