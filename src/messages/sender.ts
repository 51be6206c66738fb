// The sending half of a channel. When receipts stop it sends a small probe, and resends only what the answer lacks.
import { isTooLarge } from '../client/outcome.js';
import type { mesos_ts } from '../generated/types.js';
import { formatDuration } from '../mesos/durations.js';
import { formatBytes } from '../mesos/sizes.js';
import { MesosError, messageOf } from '../util/errors.js';
import { printable } from '../util/text.js';
import { encodeFrame, randomName, WINDOW_PACKETS } from './frames.js';
import { Outbox, type Piece, type Transfer } from './outbox.js';

const WINDOW_BYTES = 2 * 2 ** 20;
/** After this long a silence we probe before we send, so that little is in doubt if the receiver has gone. */
const FRESH_MS = 1000;
/** The wait between probes doubles up to this multiple of the first. */
const MAX_BACKOFF = 16;

interface SentPacket {
  bytes: Buffer;
  pieces: Piece[];
  /** The last probe that left before it. */
  afterProbe: number;
}

/** All that is lost when the receiver forgets us. */
class Stream {
  readonly name = randomName();
  readonly inFlight = new Map<number, SentPacket>();
  readonly cancellations: mesos_ts.Chunk[] = [];
  token: string | undefined;
  bytesInFlight = 0;
  nextPacket = 0;
  probes = 0;
  heardAt = -Infinity;

  get confirmed(): number {
    return this.nextPacket - this.inFlight.size;
  }

  get isFresh(): boolean {
    return performance.now() - this.heardAt < FRESH_MS;
  }

  get hasRoom(): boolean {
    return this.inFlight.size < WINDOW_PACKETS && this.bytesInFlight < WINDOW_BYTES;
  }
}

export interface SenderOptions {
  transmit(frame: Uint8Array): Promise<void>;
  timeoutMs: number;
  resendMs: number;
}

export class Sender {
  private readonly outbox = new Outbox();
  private stream = new Stream();
  private pumping = false;
  private timer: NodeJS.Timeout | undefined;
  private unansweredProbes = 0;
  private progressAt = 0;
  private transmitError: unknown;

  constructor(private readonly options: SenderOptions) {}

  add(transfer: Transfer): void {
    if (this.outbox.unsettled.size === 0) this.progressAt = performance.now();
    this.outbox.add(transfer);
    if (!this.stream.isFresh && this.unansweredProbes === 0) this.probe();
    void this.pump();
  }

  cancel(transfer: Transfer, error: Error): void {
    if (!this.outbox.settle(transfer, error) || transfer.cut === 0 || transfer.sentWhole) return;
    this.stream.cancellations.push({ message: transfer.number, index: 0, cancelled: true });
    void this.pump();
  }

  /** The other side may have restarted, so nothing more goes out until it has answered a probe. */
  doubt(): void {
    this.stream.heardAt = -Infinity;
    if (this.stream.token !== undefined && !this.isIdle) this.probe();
  }

  /** The other side has shown that it is there, so there is no need to wait out a long backoff. */
  wake(): void {
    if (this.unansweredProbes < 2 || this.isIdle) return;
    this.unansweredProbes = 0;
    this.probe();
  }

  receive({ stream: name, token, probe = 0 }: mesos_ts.Frame, receipt: mesos_ts.Receipt): void {
    const { stream } = this;
    if (name !== stream.name) return;
    stream.token ??= token;
    if (token !== stream.token) return this.restart();
    stream.heardAt = performance.now();
    this.unansweredProbes = 0;
    this.transmitError = undefined;

    for (const { message, reason } of receipt.refusals ?? []) {
      const transfer = this.outbox.unsettled.get(message);
      if (transfer) this.outbox.settle(transfer, new MesosError('refused', printable(reason)));
    }
    for (const [number, packet] of stream.inFlight) {
      if (number < receipt.next) {
        this.confirm(stream, number, packet);
      } else if (packet.afterProbe < probe && !receipt.held?.includes(number)) {
        packet.afterProbe = stream.probes;
        this.transmit(packet.bytes);
      }
    }
    this.watch();
    void this.pump();
  }

  failAll(error: Error): void {
    for (const transfer of this.outbox.unsettled.values()) this.outbox.settle(transfer, error);
    this.restart();
  }

  private get hasUnsent(): boolean {
    return this.outbox.hasUncut || this.stream.cancellations.length > 0;
  }

  private get isIdle(): boolean {
    return !this.hasUnsent && this.stream.inFlight.size === 0;
  }

  private confirm(stream: Stream, number: number, packet: SentPacket): void {
    stream.inFlight.delete(number);
    stream.bytesInFlight -= packet.bytes.length;
    this.progressAt = stream.heardAt;
    for (const { transfer, offset, length, last } of packet.pieces) {
      if (this.outbox.unsettled.has(transfer.number)) transfer.onProgress?.(offset + length, transfer.source.size);
      if (last) this.outbox.settle(transfer);
    }
  }

  /** What the old receiver cannot have delivered is sent again. The rest fails, because it must not arrive twice. */
  private restart(): void {
    const inDoubt = new MesosError(
      'failed',
      'The receiver restarted before it confirmed the message, which may or may not have arrived.',
    );
    for (const transfer of this.outbox.unsettled.values())
      if (transfer.sentWhole) this.outbox.settle(transfer, inDoubt);
    this.outbox.rewind();
    this.stream = new Stream();
    this.unansweredProbes = 0;
    if (this.isIdle) this.watch();
    else this.probe();
  }

  private async pump(): Promise<void> {
    if (this.pumping) return;
    this.pumping = true;
    // Messages that are sent in one go share a packet.
    await Promise.resolve();
    while (this.hasUnsent && this.stream.isFresh && this.stream.hasRoom) await this.sendPacket(this.stream);
    this.pumping = false;
    if (!this.timer) this.watch();
  }

  private async sendPacket(stream: Stream): Promise<void> {
    const cut = this.outbox.cut();
    const data: (Uint8Array | undefined)[] = [];
    for (const [at, { transfer, offset, length }] of cut.entries()) {
      try {
        const part = transfer.source.read(offset, length);
        data[at] = part instanceof Uint8Array ? part : await part;
      } catch (error) {
        this.cancel(transfer, error as Error);
      }
    }
    if (stream !== this.stream) return;

    const chunks = stream.cancellations.splice(0);
    const pieces: Piece[] = [];
    for (const [at, piece] of cut.entries()) {
      const { transfer, index, last } = piece;
      if (!this.outbox.unsettled.has(transfer.number)) continue;
      chunks.push({
        message: transfer.number,
        index,
        last,
        data: data[at],
        header: index === 0 ? transfer.header : undefined,
      });
      pieces.push(piece);
      transfer.sentWhole = last;
    }
    const packet = { number: stream.nextPacket, confirmed: stream.confirmed, chunks };
    const bytes = encodeFrame({ stream: stream.name, token: stream.token, packet });
    stream.inFlight.set(stream.nextPacket++, { bytes, pieces, afterProbe: stream.probes });
    stream.bytesInFlight += bytes.length;
    this.transmit(bytes);
  }

  private probe(): void {
    this.unansweredProbes++;
    this.watch();
    this.transmit(encodeFrame({ stream: this.stream.name, token: this.stream.token, probe: ++this.stream.probes }));
  }

  private watch(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    if (this.isIdle) {
      this.unansweredProbes = 0;
      return;
    }
    const { resendMs, timeoutMs } = this.options;
    const left = (): number => this.progressAt + timeoutMs - performance.now();
    const waitMs = Math.min(resendMs * Math.min(2 ** this.unansweredProbes, MAX_BACKOFF), Math.max(left(), 0));
    this.timer = setTimeout(() => (left() > 0 ? this.probe() : this.giveUp()), waitMs);
  }

  private giveUp(): void {
    const cause = this.transmitError;
    const why = cause === undefined ? 'It may be down or out of reach.' : messageOf(cause);
    const waited = formatDuration(this.options.timeoutMs);
    this.failAll(new MesosError('timeout', `The receiver confirmed nothing for ${waited}. ${why}`, { cause }));
  }

  /** A frame that could not be sent is one more lost frame, unless it can never get through. */
  private transmit(frame: Buffer): void {
    const { stream } = this;
    this.options.transmit(frame).catch((error: unknown) => {
      this.transmitError = error;
      if (!isTooLarge(error) || stream !== this.stream) return;
      const advice = `A chunk of ${formatBytes(frame.length)} is too large: send smaller ones, with --chunk-size.`;
      this.failAll(new MesosError('refused', `${error.message} ${advice}`, { status: error.status }));
    });
  }
}
