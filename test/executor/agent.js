// The executor API of an agent, for tests that decide what it says and when it goes away.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { ENCODINGS } from '../../src/client/encodings.js';
import { frameRecord } from '../../src/client/recordio.js';
import { executor_Call, executor_Event } from '../../src/generated/codecs.js';
import { fromJson } from '../../src/mesos/schema-check.js';
import { readRecording } from '../support/recordings.js';
import { waitFor } from '../support/wait.js';

export const recordedEvents = (name) =>
  readRecording(`executor/${name}`)
    .filter(({ kind }) => kind === 'event')
    .map(({ message }) => fromJson('executor.Event', message));

const [SUBSCRIBED] = recordedEvents('agent-restart');

export class FakeAgent {
  /** Every call but MESSAGE, with its `headers`. */
  calls = [];
  /** Those that came in calls and with subscriptions, each once. */
  updates = [];
  acknowledges = true;
  /** Gives a status to answer a call with instead. */
  refuse = () => undefined;
  onMessage = () => {};
  #stream;
  #server = createServer((request, response) => this.#serve(request, response).catch(() => response.destroy()));

  async start(socketPath) {
    await once(
      socketPath ? this.#server.listen(socketPath) : this.#server.listen(this.port ?? 0, '127.0.0.1'),
      'listening',
    );
    this.port = this.#server.address().port;
    this.env = {
      MESOS_FRAMEWORK_ID: 'framework',
      MESOS_EXECUTOR_ID: 'executor',
      MESOS_CHECKPOINT: '1',
      ...(socketPath
        ? { MESOS_DOMAIN_SOCKET: socketPath, MESOS_SLAVE_PID: 'slave(1)@127.0.0.1:5051' }
        : { MESOS_AGENT_ENDPOINT: `127.0.0.1:${this.port}` }),
    };
    return this;
  }

  async stop() {
    this.#stream = undefined;
    const closed = new Promise((resolve) => this.#server.close(resolve));
    this.#server.closeAllConnections();
    await closed;
  }

  subscribed() {
    return waitFor('the executor to subscribe', () => this.#stream);
  }

  send(event) {
    this.#stream?.response.write(frameRecord(this.#stream.encoding.encode(executor_Event, event)));
  }

  acknowledge({ task_id, uuid }) {
    this.send({ type: 'ACKNOWLEDGED', acknowledged: { task_id, uuid } });
  }

  update(state) {
    return waitFor(state, () => this.updates.find((status) => status.state === state));
  }

  async #serve(request, response) {
    const prefix = this.env.MESOS_DOMAIN_SOCKET ? '/slave(1)' : '';
    if (request.url !== `${prefix}/api/v1/executor`) return response.writeHead(403).end();
    const encoding = Object.values(ENCODINGS).find(({ mediaType }) => mediaType === request.headers['content-type']);
    const call = encoding.decode(executor_Call, await buffer(request));
    if (!call.message) this.calls.push({ ...call, headers: request.headers });
    const status = this.refuse(call);
    if (status) return response.writeHead(status).end('Not now');
    if (call.subscribe) {
      this.#stream = { encoding, response: response.writeHead(200, { 'content-type': encoding.mediaType }) };
      this.send(SUBSCRIBED);
    } else {
      response.writeHead(202).end();
    }
    if (call.message) this.onMessage(call.message.data);
    for (const { status } of call.update ? [call.update] : (call.subscribe?.unacknowledged_updates ?? [])) {
      if (!this.updates.some(({ uuid }) => uuid.equals(status.uuid))) this.updates.push(status);
      if (this.acknowledges) this.acknowledge(status);
    }
  }
}
