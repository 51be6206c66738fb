// The receiving half of a channel, for one stream: it takes packets in order, and says how far it has got.
import type { mesos_ts } from '../generated/types.js';
import { messageOf } from '../util/errors.js';
import { Assembly, type MessageHandlers } from './assembly.js';
import { encodeFrame, randomName, WINDOW_PACKETS } from './frames.js';

/** A message whose sender has been silent for this long is not coming, and frees its space. */
const ABANDONED_MS = 5 * 60_000;

export class Receiver {
  private readonly token = randomName();
  private readonly held = new Map<number, mesos_ts.Packet>();
  private readonly assemblies = new Map<number, Assembly>();
  /** Repeated in every receipt, until the sender shows that it has seen them. */
  private refusals: (mesos_ts.Refusal & { packet: number })[] = [];
  private next = 0;
  private probe = 0;
  private working: Promise<void> | undefined;
  private receiptDue: NodeJS.Immediate | undefined;
  private abandonment: NodeJS.Timeout | undefined;
  private closed = false;

  constructor(
    private readonly stream: string,
    private readonly handlersFor: (header: mesos_ts.Header) => MessageHandlers,
    private readonly transmit: (frame: Uint8Array) => Promise<void>,
    private readonly onAbandoned: () => void,
  ) {}

  receive({ token, probe = 0, packet }: mesos_ts.Frame): void {
    this.probe = Math.max(this.probe, probe);
    if (packet && token === this.token && packet.number >= this.next && packet.number < this.next + WINDOW_PACKETS) {
      this.refusals = this.refusals.filter((refusal) => refusal.packet >= packet.confirmed);
      this.held.set(packet.number, packet);
      if (packet.number === this.next) {
        this.working ??= this.work();
        return;
      }
    }
    this.sendReceiptSoon();
  }

  /** Confirms what was delivered, and removes what was not. */
  async close(): Promise<void> {
    this.closed = true;
    clearTimeout(this.abandonment);
    if (this.receiptDue) this.sendReceipt();
    await this.working;
    for (const assembly of this.assemblies.values()) await assembly.discard();
  }

  private async work(): Promise<void> {
    // A handler runs only once `working` is set.
    await Promise.resolve();
    for (let packet; (packet = this.held.get(this.next));) {
      for (const chunk of packet.chunks ?? []) {
        if (this.closed) return;
        await this.take(chunk);
      }
      this.held.delete(this.next++);
      this.sendReceiptSoon();
    }
    this.working = undefined;
    clearTimeout(this.abandonment);
    if (this.assemblies.size > 0 && !this.closed) this.abandonment = setTimeout(this.onAbandoned, ABANDONED_MS).unref();
  }

  private async take(chunk: mesos_ts.Chunk): Promise<void> {
    const { message, header } = chunk;
    const assembly = this.assemblies.get(message) ?? (header && new Assembly(header, this.handlersFor(header)));
    // The rest of a message that was refused.
    if (!assembly) return;
    this.assemblies.delete(message);
    if (chunk.cancelled) return assembly.discard();
    try {
      await assembly.add(chunk);
      if (!chunk.last) this.assemblies.set(message, assembly);
    } catch (error) {
      this.refusals.push({ message, reason: messageOf(error).slice(0, 500), packet: this.next });
      await assembly.discard();
    }
  }

  private sendReceiptSoon(): void {
    this.receiptDue ??= setImmediate(() => this.sendReceipt());
  }

  private sendReceipt(): void {
    clearImmediate(this.receiptDue);
    this.receiptDue = undefined;
    const receipt = { next: this.next, held: [...this.held.keys()], refusals: this.refusals };
    // The sender asks again for a receipt that is lost.
    this.transmit(encodeFrame({ stream: this.stream, token: this.token, probe: this.probe, receipt })).catch(() => {});
  }
}
