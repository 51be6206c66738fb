// HTTP for every Mesos API. It knows nothing of leaders, credentials or messages.
import { Readable } from 'node:stream';
import type { Dispatcher } from 'undici';
import { abortError } from '../../util/errors.js';
import { Dialer, type DialOptions } from './dialer.js';
import { cannotReach, unanswered } from './failures.js';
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
}

export class HttpClient {
  private readonly dialer: Dialer;
  private readonly agent: Agent;

  constructor(options: DialOptions = {}) {
    this.dialer = new Dialer(options);
    this.agent = new Agent({
      // A stream may be quiet for as long as it likes.
      bodyTimeout: 0,
      connect: ({ protocol, host }, done) => this.dialer.dial(new URL(`${protocol}//${host}`), done),
    });
  }

  /** Resolves with any status, once the headers are in. The reply has its connection until it is read or closed. */
  request(url: URL, { headers, body, signal, replyTimeoutMs = REPLY_TIMEOUT_MS }: HttpRequest): Promise<HttpResponse> {
    return new Promise((resolve, reject) => {
      if (signal?.aborted) throw abortError(signal);
      const route = this.dialer.route(url);
      const peer = url.host;
      let response: HttpResponse | undefined;
      let sent: Dispatcher.DispatchController | undefined;
      const finish = (error?: Error): void => {
        signal?.removeEventListener('abort', cancel);
        if (response) response.end(error);
        else reject(error);
      };
      const cancel = (): void => {
        if (!signal) return;
        finish(abortError(signal));
        sent?.abort(abortError(signal));
      };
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
            if (signal?.aborted) cancel();
          },
          onResponseStart(controller, status, replyHeaders) {
            if (status < 200) return;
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
