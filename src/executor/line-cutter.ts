// Cuts a stream of bytes into lines. A long line gathers in a file, so that no output can fill the memory.
import { appendFileSync, rmSync } from 'node:fs';
import { MAX_MESSAGE_BYTES } from '../messages/channel.js';
import { messageOf } from '../util/errors.js';
import { log } from './log.js';
import { scratchPath } from './sandbox.js';

const NEWLINE = 10;
const MAX_IN_MEMORY_BYTES = 2 ** 20;

/** Without its newline. A file is the taker's to remove. */
export type Line = Buffer | { file: string };

export class LineCutter {
  private parts: Buffer[] = [];
  private length = 0;
  private file: string | undefined;
  private skipping = false;

  constructor(private readonly onLine: (line: Line) => void) {}

  push(chunk: Buffer): void {
    let from = 0;
    for (let end; (end = chunk.indexOf(NEWLINE, from)) >= 0; from = end + 1) {
      if (this.length === 0) {
        this.onLine(chunk.subarray(from, end));
      } else {
        this.gather(chunk.subarray(from, end));
        this.end();
      }
    }
    if (from < chunk.length) this.gather(chunk.subarray(from));
  }

  /** Gives out the line so far, if there is one. */
  end(): void {
    if (this.length > 0 && !this.skipping) this.onLine(this.file ? { file: this.file } : Buffer.concat(this.parts));
    this.parts = [];
    this.length = 0;
    this.file = undefined;
    this.skipping = false;
  }

  private gather(part: Buffer): void {
    if (this.skipping) return;
    this.parts.push(part);
    this.length += part.length;
    if (this.length <= MAX_IN_MEMORY_BYTES) return;
    try {
      if (this.length > MAX_MESSAGE_BYTES) throw new Error('it is longer than the limit of 256 MiB');
      this.file ??= scratchPath();
      for (const gathered of this.parts.splice(0)) appendFileSync(this.file, gathered);
    } catch (error) {
      log(`A line of stdout is not sent: ${messageOf(error)}.`);
      if (this.file) rmSync(this.file, { force: true });
      this.skipping = true;
    }
  }
}
