// A TCP proxy on loopback that misbehaves on request.
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { setImmediate as nextTurn } from 'node:timers/promises';

export class FaultyProxy {
  /** Called with each piece that a client sends. Returning false cuts that connection, and the piece is lost. */
  onRequest = () => true;
  /** Gives the size of the next piece to pass on. */
  pieceSize = () => Infinity;
  #sockets = new Set();
  #stall;

  static async start(targetUrl) {
    const proxy = new FaultyProxy();
    proxy.target = new URL(targetUrl);
    proxy.server = createServer((client) => proxy.#join(client));
    await once(proxy.server.listen(0, '127.0.0.1'), 'listening');
    proxy.address = `127.0.0.1:${proxy.server.address().port}`;
    return proxy;
  }

  /** Cuts the connections that `chosen` picks. */
  cut(chosen = () => true) {
    for (const socket of this.#sockets) if (chosen()) socket.destroy();
  }

  /** Passes nothing, while every connection stays open, until `over` resolves. */
  stall(over) {
    this.#stall = over;
  }

  async close() {
    this.cut();
    await new Promise((resolve) => this.server.close(resolve));
  }

  #join(client) {
    const master = connect(Number(this.target.port), '127.0.0.1');
    this.#sockets.add(client);
    // A redirect must not lead around the proxy.
    const viaUs = (piece) =>
      piece.includes('HTTP/1.1 307')
        ? Buffer.from(piece.toString('latin1').replaceAll(this.target.host, this.address), 'latin1')
        : piece;
    const ends = [
      this.#pump(client, master, (piece) => this.onRequest(piece) !== false && piece),
      this.#pump(master, client, viaUs),
    ];
    client.once('close', () => master.destroy());
    void Promise.race(ends).finally(() => {
      this.#sockets.delete(client);
      client.end();
      master.end();
    });
  }

  async #pump(from, to, filter) {
    from.setNoDelay().on('error', () => {});
    try {
      for await (const received of from) {
        await this.#stall;
        const bytes = filter(received);
        if (!bytes) return void from.destroy();
        for (let at = 0; at < bytes.length && !to.destroyed; await nextTurn())
          to.write(bytes.subarray(at, (at += this.pieceSize())));
      }
    } catch {
      to.destroy();
    }
  }
}
