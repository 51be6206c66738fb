// A master that speaks JSON, and tells a daemon nothing that a test does not send. So the answers are the journal's.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { waitFor } from '../../support/wait.js';

export class StandInMaster {
  /** Until this is set, every request gets 503. The operator API always does. */
  takesSchedulers = false;
  headers = [];
  calls = [];
  #stream;
  #server = createServer((request, response) => this.#serve(request, response).catch(() => response.destroy()));

  static async start() {
    const master = new StandInMaster();
    await once(master.#server.listen(0, '127.0.0.1'), 'listening');
    return Object.assign(master, { port: master.#server.address().port });
  }

  async #serve(request, response) {
    this.headers.push(request.headers);
    const body = await text(request);
    if (!this.takesSchedulers || request.url !== '/api/v1/scheduler') return response.writeHead(503).end();
    const call = JSON.parse(body);
    this.calls.push(call);
    if (call.type !== 'SUBSCRIBE') return response.writeHead(202).end();
    this.#stream = response.writeHead(200, { 'content-type': 'application/json', 'mesos-stream-id': 'stream' });
    this.send({ type: 'SUBSCRIBED', subscribed: { framework_id: call.framework_id ?? { value: 'new' } } });
  }

  send(event) {
    const record = JSON.stringify(event);
    this.#stream.write(`${Buffer.byteLength(record)}\n${record}`);
  }

  /** Waits for the first call of a type, and gives its body. */
  async called(type) {
    const call = await waitFor(`a ${type} call`, () => this.calls.find((each) => each.type === type));
    return call[type.toLowerCase()];
  }

  close() {
    this.#server.close();
    this.#server.closeAllConnections();
  }
}
