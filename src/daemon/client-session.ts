// One client's connection: its requests, their cancellation, and flow control.
import { setMaxListeners } from 'node:events';
import type { Socket } from 'node:net';
import { isRecord } from '../mesos/json.js';
import { readFrames, requestName, writeFrame, type DaemonFrame } from '../rpc/frames.js';
import { debug, debugRequest } from '../util/debug.js';
import { MesosError, messageOf } from '../util/errors.js';

/** Room for a job file at its limit, several times over. */
const MAX_REQUEST_CHARACTERS = 32 * 2 ** 20;
const MAX_OPEN_REQUESTS = 256;
/** A client that has stopped reading is dropped before its answers fill our memory. */
const MAX_UNREAD_BYTES = 256 * 2 ** 20;

export interface RawRequest {
  method: string;
  params: unknown;
  signal: AbortSignal;
  send: (item: unknown) => Promise<void>;
}

export class ClientSession {
  /** Set by its `hello`. */
  greeted: { readOnly: boolean } | undefined;
  private readonly open = new Map<number, AbortController>();
  private drained: Promise<void> | undefined;

  constructor(
    readonly socket: Socket,
    private readonly handle: (session: ClientSession, request: RawRequest) => Promise<unknown>,
    private readonly onBug: (error: unknown) => void,
  ) {
    readFrames(socket, (frame) => this.receive(frame), MAX_REQUEST_CHARACTERS);
    socket.on('error', () => socket.destroy());
    socket.once('close', () => {
      for (const request of this.open.values()) request.abort();
    });
  }

  /** Resolves when the client can take more. */
  write(frame: DaemonFrame): Promise<void> {
    const { socket } = this;
    if (socket.writableLength > MAX_UNREAD_BYTES) socket.destroy();
    if (!socket.writable || writeFrame(socket, frame)) return Promise.resolve();
    this.drained ??= new Promise((resolve) => {
      const done = (): void => {
        socket.off('drain', done).off('close', done);
        this.drained = undefined;
        resolve();
      };
      socket.on('drain', done).on('close', done);
    });
    return this.drained;
  }

  /** A throw here ends this connection, and nothing else. */
  private receive(frame: unknown): void {
    const { id, method, params, cancel } = isRecord(frame) ? frame : ({} as Record<string, unknown>);
    if (typeof id !== 'number' || this.open.size > MAX_OPEN_REQUESTS) throw new Error('not a request');
    if (cancel === true) return this.open.get(id)?.abort();
    if (typeof method !== 'string' || this.open.has(id)) throw new Error('not a request');
    void this.answer(id, method, params);
  }

  private async answer(id: number, method: string, params: unknown): Promise<void> {
    const request = new AbortController();
    // A broadcast waits for thousands of tasks under one signal.
    setMaxListeners(0, request.signal);
    this.open.set(id, request);
    const replied = debug && debugRequest(`from a client: ${requestName(method, params)}`, params);
    try {
      const output = await this.handle(this, {
        method,
        params,
        signal: request.signal,
        send: (item) => this.write({ id, item }),
      });
      replied?.('done');
      void this.write({ id, output: output ?? null });
    } catch (error) {
      if (!(error instanceof MesosError)) this.onBug(error);
      const code = error instanceof MesosError ? error.code : 'failed';
      replied?.(code);
      void this.write({ id, error: { code, message: messageOf(error) } });
    } finally {
      this.open.delete(id);
      request.abort();
    }
  }
}
