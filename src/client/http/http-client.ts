// HTTP for every Mesos API. It knows nothing of leaders, credentials or messages.
import { Readable } from 'node:stream';
import type { Dispatcher } from 'undici';
import { debug, debugRequest } from '../../util/debug.js';
import { abortError } from '../../util/errors.js';
import { Dialer, type DialOptions } from './dialer.js';
import { cannotReach, describeFailure, unanswered } from './failures.js';
import { Pipeline } from './pipeline.js';
import { HttpResponse, lastValues } from './response.js';
import { Agent } from './undici.js';

const REPLY_TIMEOUT_MS = 60_000;

export interface HttpRequest {
  headers?: Record<string, string>;
  /** With a body the request is a POST, without one a GET. */
  body?: Uint8Array | AsyncIterable<Uint8Array>;
  /** Ends the request at any point, its reply's body included. */
  signal?: AbortSignal;
  /** How long to wait for the reply to begin: a minute by default, 0 for no limit. Its body has no limit. */
  replyTimeoutMs?: number;
  /** What the body holds, for the trace. */
  message?: unknown;
}

export class HttpClient {
  private readonly dialer: Dialer;
  private readonly agent: Agent;
  /** The requests whose reply has not begun, by the way to fail each. */
  private readonly waiting = new Map<(error: Error) => void, URL>();

  constructor(options: DialOptions = {}) {
    this.dialer = new Dialer(options);
    this.agent = new Agent({
      // A stream may be quiet for as long as it likes.
      bodyTimeout: 0,
      connect: ({ protocol, host }, done) => this.dialer.dial(new URL(`${protocol}//${host}`), done),
    });
  }

  /** Resolves with any status, once the headers are in. The reply has its connection until it is read or closed. */
  request(url: URL, request: HttpRequest): Promise<HttpResponse> {
    const { headers, body, signal, replyTimeoutMs = REPLY_TIMEOUT_MS } = request;
    return new Promise((resolve, reject) => {
      if (signal?.aborted) throw abortError(signal);
      const route = this.dialer.route(url);
      const { waiting } = this;
      const peer = url.host;
      const replied = debug && debugRequest(`${body ? 'POST' : 'GET'} ${url.origin}${url.pathname}`, request.message);
      let failure: Error | undefined;
      let response: HttpResponse | undefined;
      let sent: Dispatcher.DispatchController | undefined;
      const finish = (error?: Error): void => {
        signal?.removeEventListener('abort', cancel);
        if (waiting.delete(fail)) replied?.(describeFailure(error));
        if (response) response.end(error);
        else reject(error);
      };
      const fail = (error: Error): void => {
        finish((failure = error));
        sent?.abort(error);
      };
      const cancel = (): void => signal && fail(abortError(signal));
      waiting.set(fail, url);
      signal?.addEventListener('abort', cancel);
      this.agent.dispatch(
        {
          origin: url.origin,
          path: route.path,
          method: body ? 'POST' : 'GET',
          headers: { ...headers, ...route.headers },
          body: !body || body instanceof Uint8Array ? body : Readable.from(body),
          headersTimeout: replyTimeoutMs,
        },
        {
          onRequestStart(controller) {
            sent = controller;
            if (failure) controller.abort(failure);
          },
          onResponseStart(controller, status, replyHeaders) {
            if (status < 200) return;
            waiting.delete(fail);
            replied?.(`HTTP ${status}`);
            response = new HttpResponse(status, lastValues(replyHeaders), {
              peer,
              resume: () => controller.resume(),
              abort: (error) => controller.abort(error),
            });
            resolve(response);
          },
          onResponseData(controller, chunk) {
            if (response?.receive(chunk) === false) controller.pause();
          },
          onResponseEnd: () => finish(),
          onResponseError: (_controller, error) =>
            finish(response ? cannotReach(peer, error) : unanswered(url, error, sent !== undefined)),
        },
      );
    });
  }

  /** Fails the requests under this base URL whose reply has not begun. */
  abandon(base: string, error: Error): void {
    const prefix = new URL(`${base}/`).href;
    for (const [fail, url] of this.waiting) if (url.href.startsWith(prefix)) fail(error);
  }

  /** A connection of its own for calls that must stay in order. Close it when done. */
  pipeline(url: URL): Pipeline {
    return new Pipeline(url, this.dialer);
  }

  /** Ends every request and closes every socket. */
  async close(): Promise<void> {
    const destroyed = this.agent.destroy();
    this.dialer.close();
    await destroyed;
  }
}
