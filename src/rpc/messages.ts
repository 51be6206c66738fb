// What a client sends to a task, and what it hears of that.
import type { MessageRow } from '../views/messages.js';

/** Text, or a file that the daemon streams, by its absolute path. */
export type Payload = { text: string } | { file: string };

export interface MessageOptions {
  payload: Payload;
  /** Saves the bytes under this name in the sandbox, instead of writing them to stdin. */
  as?: string;
  /** Waits this long for a reply. Without it, none is awaited. */
  replyWithinMs?: number;
  chunkBytes?: number;
}

export interface Delivery {
  task_id: string | null;
  name: string | null;
  index: number | null;
  /** The built-in executor confirms a message. For any other it is sent, unconfirmed. */
  confirmed: boolean;
  /** The whole reply. */
  reply: Pick<MessageRow, 'size' | 'text' | 'base64'> | null;
  /** Why it did not arrive, or got no reply. */
  error: string | null;
}
