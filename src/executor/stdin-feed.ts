// Writes messages to a task's stdin as lines, in order, at the pace at which the task reads them.
import { open, rm } from 'node:fs/promises';
import type { Writable } from 'node:stream';
import { MAX_MESSAGE_BYTES, type ReceivedFile, type ReceivedMessage } from '../messages/channel.js';
import { MesosError } from '../util/errors.js';
import { within } from '../util/within.js';

const NEWLINE = 10;
const LIMITS = { memory: 16 * 2 ** 20, disk: MAX_MESSAGE_BYTES };
/** About what a waiting message costs beside its bytes. */
const OVERHEAD_BYTES = 1024;
/** Long enough to learn that stdin is closed, and short enough not to hold up the messages behind. */
const FIRST_WRITE_MS = 50;

export class StdinFeed {
  /** The id of the last message that the task may have read. */
  lastId: string | undefined;
  private readonly backlog = { memory: 0, disk: 0 };
  private tail: Promise<unknown>;

  constructor(
    private readonly stdin: Writable,
    input = '',
  ) {
    // Each write reports its own failure.
    stdin.on('error', () => {});
    this.tail = input === '' ? Promise.resolve() : this.writeLine([Buffer.from(input)]).catch(() => {});
  }

  /** For a message that would wait in that store. */
  checkRoom(store: keyof typeof LIMITS): void {
    if (this.stdin.destroyed) throw closed();
    if (this.backlog[store] >= LIMITS[store]) {
      throw new MesosError('refused', 'The task is not reading its stdin, and too much already waits there.');
    }
  }

  /** Resolves once the message is written, or has its place in the queue. */
  async add(message: ReceivedMessage | ReceivedFile): Promise<void> {
    const isFirst = this.backlog.memory + this.backlog.disk === 0;
    const [store, bytes] =
      'data' in message
        ? (['memory', message.data.length + OVERHEAD_BYTES] as const)
        : (['disk', message.size] as const);
    this.checkRoom(store);
    this.backlog[store] += bytes;
    const written = this.tail
      .then(() => {
        this.lastId = message.id;
        return this.writeLine('data' in message ? [message.data] : readAndRemove(message.file));
      })
      .finally(() => (this.backlog[store] -= bytes));
    this.tail = written.catch(() => {});
    if (isFirst) await within(FIRST_WRITE_MS, written);
  }

  private async writeLine(parts: Iterable<Uint8Array> | AsyncIterable<Uint8Array>): Promise<void> {
    let lastByte: number | undefined;
    for await (const part of parts) {
      lastByte = part.at(-1);
      await this.write(part);
    }
    if (lastByte !== NEWLINE) await this.write(Uint8Array.of(NEWLINE));
  }

  private write(bytes: Uint8Array): Promise<void> {
    return new Promise((resolve, reject) => this.stdin.write(bytes, (error) => (error ? reject(closed()) : resolve())));
  }
}

const closed = (): MesosError =>
  new MesosError('refused', 'The task has closed its stdin, so it cannot hear messages.');

/** Every part is the same buffer, which keeps a large file from filling the memory with garbage. */
async function* readAndRemove(path: string): AsyncGenerator<Uint8Array> {
  const file = await open(path);
  try {
    await rm(path);
    const buffer = Buffer.allocUnsafe(256 * 2 ** 10);
    for (let read; (read = (await file.read(buffer)).bytesRead) > 0;) yield buffer.subarray(0, read);
  } finally {
    await file.close();
  }
}
