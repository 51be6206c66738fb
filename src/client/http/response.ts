// A reply whose body is read at the reader's pace.
import { MAX_TIMER_MS } from '../../util/async.js';
import { MesosError } from '../../util/errors.js';
import { MAX_RECORD_BYTES, RecordDecoder } from '../recordio.js';

/** With this much unread, the socket pauses. */
const HIGH_WATER_BYTES = 256 * 1024;
const CAUGHT_UP_MS = 50;
const MAX_TEXT_BYTES = 16 * 1024;

/** Names are in lower case. */
export type HttpHeaders = Record<string, string | undefined>;

/** Of a header that came several times, the last value counts. */
export const lastValues = (headers: Record<string, string | string[] | undefined>): HttpHeaders =>
  Object.fromEntries(Object.entries(headers).map(([name, value]) => [name, [value].flat().at(-1)]));

export interface ResponseSource {
  /** The host, for errors. */
  peer: string;
  resume(): void;
  abort(error: Error): void;
}

export class HttpResponse {
  /** How long a read waits for bytes before it throws. Time that the reader spends elsewhere does not count. */
  silenceLimitMs = Infinity;

  private chunks: Buffer[] = [];
  private unread = 0;
  private ending: { error?: Error } | undefined;
  private parting: Error | undefined;
  private wake: (() => void) | undefined;

  constructor(
    readonly status: number,
    readonly headers: HttpHeaders,
    private readonly source: ResponseSource,
  ) {}

  /** @internal Returns whether there is room for more. */
  receive(chunk: Buffer): boolean {
    this.chunks.push(chunk);
    this.wake?.();
    return (this.unread += chunk.length) < HIGH_WATER_BYTES;
  }

  /** @internal */
  end(error?: Error): void {
    this.ending ??= { error };
    this.wake?.();
  }

  /** Hangs up. A reader gets what has already arrived, and then `error`. */
  close(error: Error = new MesosError('aborted', 'Cancelled.')): void {
    if (this.ending) return;
    this.end(error);
    this.source.abort(error);
  }

  /** Hangs up as soon as the reader has caught up, so that nothing already sent to us is lost. */
  closeWhenRead(error: Error): void {
    this.parting = error;
    this.silenceLimitMs = CAUGHT_UP_MS;
    if (this.wake) this.close(error);
  }

  /** The body, as much at a time as has arrived. Leaving the loop hangs up. */
  async *batches(): AsyncGenerator<Buffer[], void> {
    try {
      for (;;) {
        if (this.chunks.length === 0 && !this.ending) await this.arrival();
        if (this.chunks.length === 0) break;
        const batch = this.chunks;
        const paused = this.unread >= HIGH_WATER_BYTES;
        this.chunks = [];
        this.unread = 0;
        if (paused && !this.ending) this.source.resume();
        yield batch;
      }
      if (this.ending?.error) throw this.ending.error;
    } finally {
      this.close();
    }
  }

  /** The records of a RecordIO body, as many at a time as have arrived. Leaving the loop hangs up. */
  async *records(decoder = new RecordDecoder()): AsyncGenerator<Buffer[], void> {
    for await (const batch of this.batches()) {
      const records: Buffer[] = [];
      try {
        for (const chunk of batch) decoder.push(chunk, records);
      } finally {
        // Whole records that came before garbage still count.
        if (records.length > 0) yield records;
      }
    }
    if (!decoder.atBoundary) throw new MesosError('unreachable', `${this.source.peer} hung up in mid-record.`);
  }

  async bytes(): Promise<Buffer> {
    const { bytes, whole } = await this.readUpTo(MAX_RECORD_BYTES);
    if (whole) return bytes();
    throw new MesosError('protocol', `A reply from ${this.source.peer} is larger than the limit of 512 MiB.`);
  }

  /** The start of the body, which is where an error's words are. Empty if it cannot be read. */
  async text(): Promise<string> {
    this.silenceLimitMs = Math.min(this.silenceLimitMs, 5000);
    return this.readUpTo(MAX_TEXT_BYTES).then(
      ({ bytes }) => bytes().toString('utf8', 0, MAX_TEXT_BYTES),
      () => '',
    );
  }

  private async readUpTo(limit: number): Promise<{ bytes: () => Buffer; whole: boolean }> {
    const chunks: Buffer[] = [];
    let length = 0;
    for await (const batch of this.batches()) {
      for (const chunk of batch) {
        chunks.push(chunk);
        length += chunk.length;
      }
      if (length > limit) break;
    }
    return { bytes: () => Buffer.concat(chunks, length), whole: length <= limit };
  }

  private async arrival(): Promise<void> {
    const limit = this.silenceLimitMs;
    let timer: NodeJS.Timeout | undefined;
    let lastLook: NodeJS.Immediate | undefined;
    if (limit <= MAX_TIMER_MS) {
      // Timers run before sockets are read, so after a busy spell the bytes may be there already.
      timer = setTimeout(() => (lastLook = setImmediate(() => this.close(this.parting ?? this.silence(limit)))), limit);
    }
    await new Promise<void>((resolve) => {
      this.wake = () => {
        this.wake = undefined;
        resolve();
      };
    });
    clearTimeout(timer);
    clearImmediate(lastLook);
  }

  private silence(ms: number): MesosError {
    return new MesosError('unreachable', `${this.source.peer} has sent nothing for ${Math.round(ms / 100) / 10}s.`);
  }
}
