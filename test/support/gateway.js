// An HTTP gateway on loopback that refuses scheduler calls on request, with a web page, as nginx does.
import { once } from 'node:events';
import { createServer, request, STATUS_CODES } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { scheduler_Call } from '../../src/generated/codecs.js';

const page = (status) => `<html><head><title>${status} ${STATUS_CODES[status]}</title></head><body></body></html>`;

export class Gateway {
  /** Gives the status to refuse a call with, if any. With `{ status, passOn: true }`, the master gets it all the same. */
  judge = () => undefined;
  /** The type, size, refusal and time of every scheduler call so far. */
  calls = [];

  static async start(targetUrl) {
    const gateway = new Gateway();
    gateway.target = new URL(targetUrl);
    gateway.server = createServer((incoming, outgoing) => {
      // Pipelined calls must reach the master in order.
      const { socket } = incoming;
      const body = buffer(incoming);
      body.catch(() => {});
      socket.turn = Promise.resolve(socket.turn)
        .then(async () => gateway.#serve(incoming, await body, outgoing))
        .catch(() => socket.destroy());
    });
    gateway.server.keepAliveTimeout = 0;
    await once(gateway.server.listen(0, '127.0.0.1'), 'listening');
    gateway.address = `127.0.0.1:${gateway.server.address().port}`;
    gateway.url = `http://${gateway.address}`;
    return gateway;
  }

  count(type) {
    return this.calls.filter((call) => call.type === type).length;
  }

  async close() {
    const closed = new Promise((resolve) => this.server.close(resolve));
    this.server.closeAllConnections();
    await closed;
  }

  #verdict({ url, headers }, body) {
    if (!url.endsWith('/api/v1/scheduler')) return {};
    const { type } = headers['content-type'].includes('json') ? JSON.parse(body) : scheduler_Call.decode(body);
    const judged = this.judge({ type, bytes: body.length });
    const verdict = typeof judged === 'object' ? judged : { status: judged || undefined };
    this.calls.push({ type, bytes: body.length, status: verdict.status, at: Date.now() });
    return verdict;
  }

  async #serve(incoming, body, outgoing) {
    const { status, passOn } = this.#verdict(incoming, body);
    const refuse = () => outgoing.writeHead(status, { 'content-type': 'text/html' }).end(page(status));
    if (status && !passOn) return refuse();
    const upstream = request(new URL(incoming.url, this.target), {
      method: incoming.method,
      headers: incoming.headers,
    });
    upstream.on('error', () => incoming.socket.destroy());
    const [reply] = await once(upstream.end(body), 'response');
    if (status) return (reply.resume(), refuse());
    const { location, connection: _connection, 'keep-alive': _keepAlive, ...headers } = reply.headers;
    // A redirect must not lead around the gateway.
    if (location) headers.location = location.replace(this.target.host, incoming.headers.host);
    outgoing.writeHead(reply.statusCode, headers).flushHeaders();
    outgoing.once('close', () => reply.complete || upstream.destroy());
    reply.on('error', () => incoming.socket.destroy()).pipe(outgoing);
  }
}
