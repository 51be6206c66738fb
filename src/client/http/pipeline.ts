// Small POSTs to one address, in order, on one connection, without waiting for each reply.
import type { IncomingHttpHeaders } from 'node:http';
import type { Socket } from 'node:net';
import type { Dispatcher } from 'undici';
import { MesosError } from '../../util/errors.js';
import type { Dialer, Route } from './dialer.js';
import { requestFailure } from './failures.js';
import { type HttpHeaders, lastValues } from './response.js';
import { Client } from './undici.js';

/** No more calls leave in one turn of the event loop, so with fewer, a busy daemon falls behind its updates. */
const DEPTH = 512;
const REPLY_TIMEOUT_MS = 60_000;
const MAX_TEXT_LENGTH = 16 * 1024;

/** Any reply but a 2xx. */
export interface Rejection {
  status: number;
  headers: HttpHeaders;
  text: string;
}

/** Called once, with nothing for a 2xx. A callback, because most calls are acknowledgements that nobody awaits. */
export type Settle = (failure?: Rejection | MesosError) => void;

/** What a pipeline shares with its calls. */
interface Line {
  peer: string;
  /** Counts the connections that broke under a call. A reply with `Connection: close` breaks nothing. */
  breaks: number;
  /** Called just before each request is written, which may be long after it was posted. */
  beforeWrite(): void;
}

class Call implements Dispatcher.DispatchHandler {
  private sentAt: number | undefined;
  private rejection: Rejection | undefined;

  constructor(
    private readonly line: Line,
    private readonly settle: Settle,
  ) {}

  onRequestStart(): void {
    // undici resends what was in flight when a connection broke, but the master may have acted on it.
    if (this.sentAt !== undefined && this.sentAt !== this.line.breaks) {
      throw new MesosError('unreachable', `The connection to ${this.line.peer} broke before a call was answered.`);
    }
    this.sentAt = this.line.breaks;
    this.line.beforeWrite();
  }

  onResponseStart(_controller: unknown, status: number, headers: IncomingHttpHeaders): void {
    if (status >= 300) this.rejection = { status, headers: lastValues(headers), text: '' };
  }

  onResponseData(_controller: unknown, chunk: Buffer): void {
    if (this.rejection && this.rejection.text.length < MAX_TEXT_LENGTH) this.rejection.text += chunk.toString();
  }

  onResponseEnd(): void {
    if (this.rejection) this.fail(this.rejection);
    else this.settle();
  }

  onResponseError(_controller: unknown, error: Error): void {
    // Only the oldest call in flight hears of a break. The count stops those behind it.
    if (this.sentAt === this.line.breaks) this.line.breaks++;
    this.fail(requestFailure(this.line.peer, error, this.sentAt !== undefined));
  }

  /** Waits until undici has left its parser, because the caller may answer a failure with another request. */
  private fail(failure: Rejection | MesosError): void {
    queueMicrotask(() => this.settle(failure));
  }
}

export class Pipeline {
  private readonly client: Client;
  private readonly route: Route;
  private readonly line: Line;
  private socket: Socket | undefined;
  private corked = false;
  private headers: { given: Record<string, string>; flat: string[] } | undefined;

  constructor(url: URL, dialer: Dialer) {
    this.route = dialer.route(url);
    this.line = { peer: url.host, breaks: 0, beforeWrite: () => this.gatherWrites() };
    this.client = new Client(url.origin, {
      pipelining: DEPTH,
      headersTimeout: REPLY_TIMEOUT_MS,
      bodyTimeout: REPLY_TIMEOUT_MS,
      connect: (_options, done) =>
        dialer.dial(url, (...result) => {
          this.socket = result[1] ?? undefined;
          done(...result);
        }),
    });
  }

  /** Pass the same `headers` object each time: it is prepared once. A call is never sent twice. */
  post(headers: Record<string, string>, body: Uint8Array, settle: Settle): void {
    if (this.headers?.given !== headers) {
      this.headers = { given: headers, flat: Object.entries({ ...headers, ...this.route.headers }).flat() };
    }
    this.client.dispatch(
      // undici pipelines only what it is told is idempotent.
      { method: 'POST', path: this.route.path, headers: this.headers.flat, body, idempotent: true, blocking: false },
      new Call(this.line, settle),
    );
  }

  /** Fails the calls that have no reply yet. */
  close(error = new MesosError('unreachable', `The connection to ${this.line.peer} was closed.`)): void {
    void this.client.destroy(error);
  }

  /** Makes the requests of one turn of the event loop leave in one system call. */
  private gatherWrites(): void {
    const { socket } = this;
    if (this.corked || !socket) return;
    this.corked = true;
    socket.cork();
    process.nextTick(() => {
      this.corked = false;
      socket.uncork();
    });
  }
}
