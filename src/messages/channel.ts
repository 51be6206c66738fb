// Messages of any size over Mesos's framework messages, which may be lost: each arrives whole and once, or fails.
import type { mesos_ts } from '../generated/types.js';
import { formatBytes } from '../mesos/sizes.js';
import { abortable, deferred, type Deferred } from '../util/async.js';
import { abortError, invalid, MesosError } from '../util/errors.js';
import type { MessageHandlers, MessageLabels } from './assembly.js';
import { decodeFrame, MAX_MESSAGE_BYTES, randomName } from './frames.js';
import type { Transfer } from './outbox.js';
import { Receiver } from './receiver.js';
import { Sender } from './sender.js';
import { openSource, type MessageSource } from './sources.js';

export type { MessageLabels, ReceivedFile, ReceivedMessage } from './assembly.js';
export { isChannelFrame, MAX_MESSAGE_BYTES } from './frames.js';
export type { MessageSource } from './sources.js';

const DEFAULT_CHUNK_BYTES = 256 * 2 ** 10;
/** The most that a real cluster was seen to carry in one message. */
const MAX_CHUNK_BYTES = 8 * 2 ** 20;
/** Late frames of a sender's earlier lives must not push out the stream of its present one. */
const MAX_STREAMS = 4;

export interface MessageChannelOptions extends MessageHandlers {
  /** Sends one framework message to the other end. A rejection counts as a lost frame. */
  transmit(frame: Uint8Array): Promise<void>;
  /** 256 KiB by default, and 8 MiB at most. */
  chunkBytes?: number;
  /** Waiting messages fail once nothing has been confirmed for this long: 30 s by default. It may be Infinity. */
  timeoutMs?: number;
  /** How long to wait for a receipt before asking what was lost: 300 ms by default. */
  resendMs?: number;
}

export interface SendOptions extends MessageLabels {
  chunkBytes?: number;
  /** Counts the bytes that the receiver has confirmed. */
  onProgress?: (sent: number, total: number) => void;
  signal?: AbortSignal;
}

const closedError = (): MesosError =>
  new MesosError('aborted', 'The channel closed before the message was confirmed or answered.');

/** One end of a conversation between a scheduler and one executor. Either end may restart. */
export class MessageChannel {
  private readonly sender: Sender;
  /** By stream, the one last heard from at the end. */
  private readonly receivers = new Map<string, Receiver>();
  /** By the id of the request. */
  private readonly awaitedReplies = new Map<string | undefined, Deferred<Uint8Array>>();
  private messages = 0;
  private closed = false;

  constructor(private readonly options: MessageChannelOptions) {
    const { timeoutMs = 30_000, resendMs = 300 } = options;
    this.sender = new Sender({ transmit: this.transmit, timeoutMs, resendMs });
  }

  /** Takes a framework message from the other end. Anything but an intact frame is ignored. */
  receive(data: Uint8Array): void {
    const frame = this.closed ? undefined : decodeFrame(data);
    if (!frame) return;
    if (frame.receipt) return this.sender.receive(frame, frame.receipt);
    if (!this.receivers.has(frame.stream)) this.sender.doubt();
    this.receiverOf(frame.stream).receive(frame);
    this.sender.wake();
  }

  /**
   * Resolves once the other end has the whole message. Messages with the same `as`, or with none, arrive in the order
   * of sending; the others are interleaved. Leave `source` unchanged until then.
   */
  send(source: MessageSource, options: SendOptions = {}): Promise<void> {
    return new Promise((resolve, reject) => {
      const {
        id,
        inReplyTo,
        as,
        signal,
        onProgress,
        chunkBytes = this.options.chunkBytes ?? DEFAULT_CHUNK_BYTES,
      } = options;
      if (this.closed) throw closedError();
      if (signal?.aborted) throw abortError(signal);
      if (!Number.isInteger(chunkBytes) || chunkBytes < 1 || chunkBytes > MAX_CHUNK_BYTES) {
        throw invalid('The size of a chunk must be a whole number of bytes, from 1 to 8 MiB.');
      }
      const opened = openSource(source);
      if (opened.size > MAX_MESSAGE_BYTES) {
        throw invalid(`The message has ${formatBytes(opened.size)}, more than the limit of 256 MiB. Send it in parts.`);
      }
      const abort = (): void => signal && this.sender.cancel(transfer, abortError(signal));
      const transfer: Transfer = {
        number: this.messages++,
        header: { size: opened.size, id, in_reply_to: inReplyTo, name: as },
        source: opened,
        chunkBytes,
        cut: 0,
        sentWhole: false,
        onProgress,
        settle(error) {
          signal?.removeEventListener('abort', abort);
          if (error) reject(error);
          else resolve();
        },
      };
      signal?.addEventListener('abort', abort);
      this.sender.add(transfer);
    });
  }

  /** Sends a message and gives the first one that comes `inReplyTo` it. Only `signal` and `close` bound the wait for that. */
  async request(source: MessageSource, options: Omit<SendOptions, 'id'> = {}): Promise<Uint8Array> {
    const id = randomName();
    const reply = deferred<Uint8Array>();
    this.awaitedReplies.set(id, reply);
    this.send(source, { ...options, id }).catch(reply.reject);
    try {
      return await abortable(reply.promise, options.signal);
    } finally {
      this.awaitedReplies.delete(id);
    }
  }

  /** Fails the messages that are not confirmed yet, with `reason` if given, and removes half-received files. */
  close(reason: Error = closedError()): void {
    this.closed = true;
    this.sender.failAll(reason);
    for (const reply of this.awaitedReplies.values()) reply.reject(reason);
    for (const stream of this.receivers.keys()) this.forget(stream);
  }

  private readonly transmit = async (frame: Uint8Array): Promise<void> => this.options.transmit(frame);

  private readonly handlersFor = ({ in_reply_to: id }: mesos_ts.Header): MessageHandlers => {
    const reply = this.awaitedReplies.get(id);
    if (!reply) return this.options;
    return {
      onMessage: ({ data }) => {
        this.awaitedReplies.delete(id);
        reply.resolve(data);
      },
    };
  };

  private receiverOf(stream: string): Receiver {
    const receiver =
      this.receivers.get(stream) ?? new Receiver(stream, this.handlersFor, this.transmit, () => this.forget(stream));
    this.receivers.delete(stream);
    this.receivers.set(stream, receiver);
    const [oldest = stream] = this.receivers.keys();
    if (this.receivers.size > MAX_STREAMS) this.forget(oldest);
    return receiver;
  }

  private forget(stream: string): void {
    void this.receivers.get(stream)?.close();
    this.receivers.delete(stream);
  }
}
