import type { Socket } from 'node:net';
import { debug, debugRequest, outline } from '../util/debug.js';
import { abortError, codeOf, MesosError } from '../util/errors.js';
import { readFrames, requestName, writeFrame, type DaemonFrame } from './frames.js';

export interface RequestOptions<Item = never> {
  signal?: AbortSignal;
  /** While a promise that it returned is pending, nothing more is read from the daemon. */
  onItem?: (item: Item) => unknown;
}

interface Pending {
  resolve: (output: unknown) => void;
  reject: (error: unknown) => void;
  onItem: ((item: never) => unknown) | undefined;
}

/** The daemon went away before it answered. */
export class LinkLost extends Error {}

/** One connection to the daemon, carrying any number of requests at once. */
export class Link {
  /** Whether the daemon said that it was stopped on purpose. */
  stopped = false;
  readonly closed: Promise<void>;
  private readonly pending = new Map<number, Pending>();
  private lastId = 0;

  constructor(private readonly socket: Socket) {
    readFrames(socket, (frame) => this.receive(frame as DaemonFrame));
    socket.on('error', () => socket.destroy());
    this.closed = new Promise((resolve) => {
      socket.once('close', () => {
        resolve();
        for (const { reject } of this.pending.values()) reject(new LinkLost());
      });
    });
  }

  get open(): boolean {
    return !this.socket.destroyed;
  }

  async request<Output, Item = never>(
    method: string,
    params: unknown,
    { signal, onItem }: RequestOptions<Item> = {},
  ): Promise<Output> {
    if (signal?.aborted) throw abortError(signal);
    if (!this.open) throw new LinkLost();
    const id = ++this.lastId;
    const cancel = (): void => {
      writeFrame(this.socket, { id, cancel: true });
      if (signal) this.pending.get(id)?.reject(abortError(signal));
    };
    signal?.addEventListener('abort', cancel);
    const replied = debug && debugRequest(`to the daemon: ${requestName(method, params)}`, params);
    try {
      const output = await new Promise<unknown>((resolve, reject) => {
        this.pending.set(id, { resolve, reject, onItem });
        writeFrame(this.socket, { id, method, params });
      });
      replied?.('done');
      return output as Output;
    } catch (error) {
      replied?.(codeOf(error) ?? 'no answer');
      throw error;
    } finally {
      this.pending.delete(id);
      signal?.removeEventListener('abort', cancel);
    }
  }

  close(): void {
    this.socket.destroy();
  }

  private receive(frame: DaemonFrame): void {
    if ('stopped' in frame) {
      this.stopped = true;
      return;
    }
    const request = this.pending.get(frame.id);
    if (!request) return;
    if ('error' in frame) request.reject(new MesosError(frame.error.code, frame.error.message));
    else if ('item' in frame) this.deliver(request, frame.item);
    else request.resolve(frame.output);
  }

  private deliver(request: Pending, item: unknown): void {
    debug?.(`event from the daemon: ${outline(item)}`);
    try {
      const handled = request.onItem?.(item as never);
      if (!(handled instanceof Promise)) return;
      this.socket.pause();
      void handled.catch(request.reject).finally(() => this.socket.resume());
    } catch (error) {
      request.reject(error);
    }
  }
}
