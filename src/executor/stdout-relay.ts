// Sends each line of a task's stdout as a message. The sandbox's stdout gets every byte, whatever becomes of the lines.
import { rmSync } from 'node:fs';
import type { Readable } from 'node:stream';
import type { MessageChannel } from '../messages/channel.js';
import { deferred, sleep } from '../util/async.js';
import { count } from '../util/text.js';
import { within } from '../util/within.js';
import { notePassing } from './garbage.js';
import { LineCutter, type Line } from './line-cutter.js';
import { log } from './log.js';

const MAX_QUEUED_BYTES = 4 * 2 ** 20;
/** About what a waiting line costs beside its bytes. */
const OVERHEAD_BYTES = 1024;
/** About what sending a line leaves behind on the heap. */
const GARBAGE_BYTES = 256;
/** Lines are cut from this much output at a time, which bounds how far the queue can overshoot. */
const SLICE_BYTES = 2048;
/** A scheduler that confirms nothing for this long is away. */
const AWAY_MS = 5000;
const POLL_MS = 20;

/** While the scheduler listens, a full queue slows the task. While it is away, further lines are dropped. */
export class StdoutRelay {
  private readonly cutter = new LineCutter((line) => this.send(line));
  private readonly ended: Promise<void>;
  private queuedBytes = 0;
  private progressAt = 0;
  private room = deferred();
  private dropping = false;
  private lost = 0;
  /** The last message that was written to stdin when the output in hand was read. */
  private inReplyTo: string | undefined;

  constructor(
    stdout: Readable,
    private readonly channel: MessageChannel,
    private readonly lastMessageId: () => string | undefined,
  ) {
    // A full disk must not end the task.
    process.stdout.on('error', () => {});
    this.ended = this.relay(stdout).catch(() => {});
  }

  /** Once the task has ended: waits for its last lines, unless the scheduler is away or `isLate` says so. */
  async finish(isLate: () => boolean): Promise<void> {
    const startedAt = performance.now();
    // A process that we may not kill can hold stdout open.
    while (
      !(await within(POLL_MS, this.ended)) &&
      performance.now() - Math.max(startedAt, this.progressAt) < AWAY_MS &&
      !isLate()
    );
    while (this.queuedBytes > 0 && this.patienceMs > 0 && !isLate()) await sleep(POLL_MS / 4);
    if (this.lost > 0) log(`${count(this.lost, 'line')} of stdout may not have reached the scheduler.`);
  }

  private get patienceMs(): number {
    return this.progressAt + AWAY_MS - performance.now();
  }

  private get isFull(): boolean {
    return this.queuedBytes >= MAX_QUEUED_BYTES;
  }

  private async relay(stdout: Readable): Promise<void> {
    for await (const chunk of stdout as AsyncIterable<Buffer>) {
      process.stdout.write(chunk);
      notePassing(chunk.length);
      this.inReplyTo = this.lastMessageId();
      for (let at = 0; at < chunk.length; at += SLICE_BYTES) {
        await this.waitForRoom();
        this.cutter.push(chunk.subarray(at, at + SLICE_BYTES));
      }
    }
    await this.waitForRoom();
    this.cutter.end();
  }

  private async waitForRoom(): Promise<void> {
    while (this.isFull && this.patienceMs > 0) await within(this.patienceMs, (this.room = deferred()).promise);
    if (this.isFull && !this.dropping)
      log('The scheduler is away. Until it returns, lines go only to the file stdout.');
    this.dropping = this.isFull;
  }

  private send(line: Line): void {
    const discard = (): void => {
      if ('file' in line) rmSync(line.file, { force: true });
    };
    if (this.dropping) {
      this.lost++;
      return discard();
    }
    // Half of the queue, so that at most two files wait.
    const bytes = 'file' in line ? MAX_QUEUED_BYTES / 2 : line.length + OVERHEAD_BYTES;
    if (this.queuedBytes === 0) this.progressAt = performance.now();
    this.queuedBytes += bytes;
    notePassing(GARBAGE_BYTES);
    void this.channel
      .send(line, { inReplyTo: this.inReplyTo, onProgress: this.noteProgress })
      .catch(() => this.lost++)
      .then(() => {
        discard();
        this.queuedBytes -= bytes;
        this.room.resolve();
      });
  }

  private readonly noteProgress = (): void => void (this.progressAt = performance.now());
}
