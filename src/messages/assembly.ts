// Puts one message together from its chunks, in memory or in a file.
import { appendFile, mkdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { mesos_ts } from '../generated/types.js';
import { MAX_MESSAGE_BYTES, randomName } from './frames.js';

const MAX_IN_MEMORY_BYTES = 2 ** 20;

export interface MessageLabels {
  /** The sender's name for this message, which a reply can cite. */
  id?: string;
  /** The `id` of the message that this one answers. */
  inReplyTo?: string;
  /** The name that the receiver is asked to save it under. The channel does not check it. */
  as?: string;
}

export interface ReceivedMessage extends MessageLabels {
  data: Uint8Array;
}

export interface ReceivedFile extends MessageLabels {
  /** It is the handler's to move or remove, unless the handler throws. */
  file: string;
  size: number;
}

/** A message is confirmed once its handler returns. A throw refuses it, and the sender gets the error's text. */
export interface MessageHandlers {
  onMessage?(message: ReceivedMessage): unknown;
  /** With this, messages over 1 MiB and those sent with `as` are written to a file in `folder`, and go to `onFile`. */
  spool?: {
    folder: string;
    onFile(message: ReceivedFile): unknown;
    /** Can refuse a message by throwing, before its bytes are sent. */
    onStart?(message: MessageLabels & { size: number }): unknown;
  };
}

function labelsOf({ id, in_reply_to: inReplyTo, name }: mesos_ts.Header): MessageLabels {
  const labels: MessageLabels = {};
  if (id !== undefined) labels.id = id;
  if (inReplyTo !== undefined) labels.inReplyTo = inReplyTo;
  if (name !== undefined) labels.as = name;
  return labels;
}

export class Assembly {
  private readonly parts: Uint8Array[] = [];
  private file: string | undefined;
  private chunks = 0;
  private bytes = 0;

  constructor(
    private readonly header: mesos_ts.Header,
    private readonly handlers: MessageHandlers,
  ) {}

  /** Delivers the message if this is its last chunk. */
  async add({ index, data = new Uint8Array(), last }: mesos_ts.Chunk): Promise<void> {
    const { size, name } = this.header;
    const { spool } = this.handlers;
    this.bytes += data.length;
    if (size > MAX_MESSAGE_BYTES) throw new Error('The message is larger than the limit of 256 MiB.');
    if (index !== this.chunks++ || this.bytes > size || (last && this.bytes < size)) {
      throw new Error('The chunks of the message do not add up.');
    }

    if (!spool || (size <= MAX_IN_MEMORY_BYTES && name === undefined)) {
      this.parts.push(data);
      if (last) await this.handlers.onMessage?.({ ...labelsOf(this.header), data: Buffer.concat(this.parts) });
      return;
    }
    if (this.file === undefined) {
      await spool.onStart?.({ ...labelsOf(this.header), size });
      await mkdir(spool.folder, { recursive: true });
      this.file = join(spool.folder, `${randomName()}.part`);
    }
    await appendFile(this.file, data);
    if (last) await spool.onFile({ ...labelsOf(this.header), file: this.file, size });
  }

  async discard(): Promise<void> {
    if (this.file !== undefined) await rm(this.file, { force: true }).catch(() => {});
  }
}
