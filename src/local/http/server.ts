// An HTTP server on loopback that a web page cannot use.
import { createHash, timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type OutgoingHttpHeaders, type ServerResponse } from 'node:http';
import type { AddressInfo, Socket } from 'node:net';
import { codeOf, invalid, messageOf } from '../../util/errors.js';
import { LOOPBACK } from '../messages.js';
import type { Credential } from '../settings.js';

export interface Exchange {
  request: IncomingMessage;
  response: ServerResponse;
  url: URL;
}

export type Handler = (exchange: Exchange) => Promise<void> | void;

/** Thrown to answer with a status and a line of text. */
export class Refusal extends Error {
  constructor(
    readonly status: number,
    text = '',
    readonly headers: OutgoingHttpHeaders = {},
  ) {
    super(text);
  }
}

export const badRequest = (text: string): Refusal => new Refusal(400, text);

export function refuseIf(problem: string | undefined, prefix = ''): void {
  if (problem) throw badRequest(prefix + problem);
}

export const unauthorized = (realm: string): Refusal =>
  new Refusal(401, '401 Unauthorized.', { 'WWW-Authenticate': `Basic realm="${realm}"` });

const digest = (bytes: Buffer | string): Buffer => createHash('sha256').update(bytes).digest();

/** Returns the caller's principal, or undefined where no credential is asked for. */
export function authenticate(
  { request }: Exchange,
  credential: Credential | undefined,
  realm: string,
): string | undefined {
  if (!credential) return undefined;
  const given = Buffer.from(/^Basic (.+)$/i.exec(request.headers.authorization ?? '')?.[1] ?? '', 'base64');
  if (!timingSafeEqual(digest(given), digest(`${credential.principal}:${credential.secret}`)))
    throw unauthorized(realm);
  return credential.principal;
}

/** A page names its origin, or reaches us by a name of its own that it has pointed at loopback. */
function refuseWebPages({ headers }: IncomingMessage): void {
  if (headers.origin !== undefined || (headers['sec-fetch-site'] ?? 'none') !== 'none') {
    throw new Refusal(403, 'The local cluster takes no requests from web pages.');
  }
  if (!/^(localhost|127(\.\d{1,3}){3}|\[::1\])(:\d+)?$/i.test(headers.host ?? 'localhost')) {
    throw new Refusal(403, `The local cluster answers only to the names ${LOOPBACK} and localhost.`);
  }
}

async function serve(handler: Handler, request: IncomingMessage, response: ServerResponse): Promise<void> {
  try {
    refuseWebPages(request);
    if (!request.url?.startsWith('/')) throw badRequest('Expecting a path');
    await handler({ request, response, url: new URL(`http://${LOOPBACK}${request.url}`) });
  } catch (error) {
    if (response.headersSent) return void response.destroy();
    const { status, message, headers } = error instanceof Refusal ? error : new Refusal(500, messageOf(error));
    response.statusCode = status;
    response.setHeader('Content-Type', 'text/plain; charset=utf-8');
    for (const [name, value] of Object.entries(headers)) response.setHeader(name, String(value));
    response.end(message);
  }
}

export class LoopbackServer {
  /** Without one, connections are cut as a dead process's are. The port stays ours, so that no stranger takes it. */
  private handler: Handler | undefined;
  private readonly turns = new WeakMap<Socket, Promise<void>>();
  private readonly server = createServer({ requestTimeout: 0, keepAliveTimeout: 0 }, (request, response) => {
    const { handler } = this;
    if (!handler) return void request.socket.destroy();
    // Pipelined calls take effect in the order in which they were sent.
    const turn = (this.turns.get(request.socket) ?? Promise.resolve()).then(() => serve(handler, request, response));
    this.turns.set(request.socket, turn);
  });
  port = 0;

  static async listen(port = 0): Promise<LoopbackServer> {
    const result = new LoopbackServer();
    try {
      await once(result.server.listen(port, LOOPBACK), 'listening');
    } catch (error) {
      const why = codeOf(error) === 'EADDRINUSE' ? 'it is in use' : messageOf(error);
      throw invalid(`The local cluster cannot listen on port ${port}: ${why}. Choose another port.`);
    }
    result.port = (result.server.address() as AddressInfo).port;
    return result;
  }

  open(handler: Handler): void {
    this.handler = handler;
  }

  playDead(): void {
    this.handler = undefined;
    this.server.closeAllConnections();
  }

  async close(): Promise<void> {
    const closed = new Promise((resolve) => this.server.close(resolve));
    this.playDead();
    await closed;
  }
}
