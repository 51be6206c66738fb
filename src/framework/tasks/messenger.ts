// Framework messages: chunked and confirmed with the built-in executor, plain bytes with any other.
import { isUtf8 } from 'node:buffer';
import { randomUUID } from 'node:crypto';
import { open, readFile, stat } from 'node:fs/promises';
import { asBuffer } from '../../generated/runtime.js';
import { shortState } from '../../mesos/task-states.js';
import { isChannelFrame, MAX_MESSAGE_BYTES, MessageChannel, type SendOptions } from '../../messages/channel.js';
import type { Payload } from '../../rpc/messages.js';
import { deferred } from '../../util/async.js';
import { invalid, MesosError } from '../../util/errors.js';
import type { MessageRow } from '../../views/messages.js';
import { executorKey, type OwnTask } from '../state/state.js';
import type { Store } from '../store.js';
import type { Subscription } from '../subscription.js';
import { MessageAllowance } from './message-allowance.js';

/** How much of a message its event keeps. */
const SHOWN_BYTES = 2048;

export interface Recipient {
  agentId: string;
  executorId: string;
  task: OwnTask | undefined;
}

export interface AwaitedReply {
  /** Names the message that it answers. */
  id: string;
  reply: Promise<Uint8Array>;
  cancel(): void;
}

interface Listener {
  key: string;
  id: string;
  resolve(data: Uint8Array): void;
  reject(error: Error): void;
}

export function describeBytes(data: Uint8Array, size = data.length): Pick<MessageRow, 'size' | 'text' | 'base64'> {
  const bytes = asBuffer(data);
  // The start of a text may end in the middle of a character.
  const cuts = bytes.length < size ? [0, 1, 2, 3] : [0];
  const text = cuts
    .map((cut) => bytes.subarray(0, bytes.length - cut))
    .find((start) => isUtf8(start) && !start.includes(0));
  return { size, text: text?.toString() ?? null, base64: text ? null : bytes.toString('base64') };
}

async function startOf(payload: Payload): Promise<{ start: Uint8Array; size: number }> {
  if ('text' in payload) return { start: Buffer.from(payload.text), size: Buffer.byteLength(payload.text) };
  const file = await open(payload.file);
  try {
    const { buffer, bytesRead } = await file.read(Buffer.alloc(SHOWN_BYTES));
    return { start: buffer.subarray(0, bytesRead), size: (await file.stat()).size };
  } finally {
    await file.close();
  }
}

async function wholeOf(payload: Payload): Promise<Uint8Array> {
  if ('text' in payload) return Buffer.from(payload.text);
  if ((await stat(payload.file)).size > MAX_MESSAGE_BYTES)
    throw invalid('The file is larger than the limit of 256 MiB.');
  return readFile(payload.file);
}

export class Messenger {
  private readonly channels = new Map<OwnTask, MessageChannel>();
  /** Executors with no one task of their own share the allowance under `this`. */
  private readonly allowances = new WeakMap<object, MessageAllowance>();
  private readonly listeners = new Map<string, Set<Listener>>();

  constructor(
    private readonly store: Store,
    private readonly subscription: Pick<Subscription, 'driver'>,
  ) {}

  receive(agentId: string, executorId: string, data: Uint8Array): void {
    const { state } = this.store;
    const owner = state.tasks.get(executorId);
    if (owner && isChannelFrame(data) && (owner.executor === 'built-in' || !owner.job)) {
      if (!owner.ended) this.channelOf(owner).receive(data);
      return;
    }
    const tasks = state.liveByAgent.get(agentId)?.filter((task) => task.executorId === executorId) ?? [];
    this.deliver({ agentId, executorId, task: tasks.length === 1 ? tasks[0] : owner }, data, undefined);
  }

  /** Resolves to whether the executor confirmed it. */
  async send(to: Recipient, payload: Payload, options: SendOptions): Promise<boolean> {
    const { start, size } = await startOf(payload);
    this.note('sent', to, start, size);
    if (to.task?.executor === 'built-in') {
      await this.channelOf(to.task).send('text' in payload ? start : payload, options);
      return true;
    }
    await this.transmit(to, await wholeOf(payload));
    return false;
  }

  /** For a job with `stdin`. Resolves when there is room for more, to whether the task still reads. */
  async feed(task: OwnTask, piece: Uint8Array, signal: AbortSignal): Promise<boolean> {
    const [isOpen] = await this.channelOf(task).request(piece, { signal });
    return isOpen === 1;
  }

  /** Call it before sending, because the reply may come before the confirmation. */
  awaitReply({ agentId, executorId }: Recipient): AwaitedReply {
    const { promise, resolve, reject } = deferred<Uint8Array>();
    const listener = { key: executorKey(agentId, executorId), id: randomUUID(), resolve, reject };
    this.listeners.set(listener.key, (this.listeners.get(listener.key) ?? new Set<Listener>()).add(listener));
    promise.catch(() => {});
    return { id: listener.id, reply: promise, cancel: () => this.forget(listener) };
  }

  onTaskEnded(task: OwnTask): void {
    if (task.executor !== 'built-in' && !this.channels.has(task)) return;
    const error = new MesosError('failed', `${task.name} ended (${shortState(task.state)}) before it answered.`);
    this.channels.get(task)?.close(error);
    this.channels.delete(task);
    for (const listener of this.listeners.get(executorKey(task.agentId, task.id)) ?? []) listener.reject(error);
  }

  close(): void {
    for (const channel of this.channels.values()) channel.close();
    this.channels.clear();
  }

  private forget(listener: Listener): void {
    const others = this.listeners.get(listener.key);
    if (others?.delete(listener) && others.size === 0) this.listeners.delete(listener.key);
  }

  private async transmit({ agentId, executorId }: Recipient, data: Uint8Array): Promise<void> {
    const { driver } = this.subscription;
    if (!driver) throw new MesosError('unreachable', 'The master is not connected.');
    await driver.message({ agentId, executorId, data });
  }

  private channelOf(task: OwnTask): MessageChannel {
    let channel = this.channels.get(task);
    if (!channel) {
      const to = { agentId: task.agentId, executorId: task.id, task };
      channel = new MessageChannel({
        transmit: (frame) => this.transmit(to, frame),
        // A task that was adopted is sent plain bytes, which have no id to answer.
        onMessage: ({ data, inReplyTo }) =>
          this.deliver(to, data, task.executor === 'built-in' ? (inReplyTo ?? '') : undefined),
      });
      this.channels.set(task, channel);
    }
    return channel;
  }

  /** `inReplyTo` is undefined for an executor that cannot say what it answers. */
  private deliver(from: Recipient, data: Uint8Array, inReplyTo: string | undefined): void {
    this.noteReceived(from, data);
    const waiting = [...(this.listeners.get(executorKey(from.agentId, from.executorId)) ?? [])];
    // A line is tagged with the last message written, and a task that is behind answers the earliest first.
    const listener = inReplyTo === undefined || waiting.some(({ id }) => id === inReplyTo) ? waiting[0] : undefined;
    if (!listener) return;
    this.forget(listener);
    listener.resolve(data);
  }

  private noteReceived(from: Recipient, data: Uint8Array): void {
    const sender = from.task ?? this;
    if (!this.allowances.has(sender)) this.allowances.set(sender, new MessageAllowance());
    const verdict = this.allowances.get(sender)?.take();
    if (verdict === 'allowed') this.note('received', from, data, data.length);
    if (verdict !== 'first refusal') return;
    const name = from.task?.name ?? from.executorId;
    this.store.note({
      type: 'error',
      message: `${name} sends a flood of messages, so most are left out of the events.`,
    });
  }

  private note(
    direction: MessageRow['direction'],
    { agentId, executorId, task }: Recipient,
    data: Uint8Array,
    size: number,
  ): void {
    const content = describeBytes(data.subarray(0, SHOWN_BYTES), size);
    this.store.note({
      type: 'message',
      direction,
      task_id: task?.id ?? null,
      name: task?.name ?? null,
      agent_id: agentId,
      executor_id: executorId,
      ...content,
    });
  }
}
