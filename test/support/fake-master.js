// A small real server that a test scripts, for what the local cluster would never do.
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import net from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { ENCODINGS } from '../../src/client/encodings.js';
import { frameRecord } from '../../src/client/recordio.js';
import { SchedulerDriver } from '../../src/client/scheduler/driver.js';
import * as codecs from '../../src/generated/codecs.js';

/** Listens on loopback until the test ends. Gives `{ port, address, close }`. */
export async function listen(t, server, { host = '127.0.0.1', port = 0 } = {}) {
  const sockets = new Set();
  server.on('connection', (socket) => sockets.add(socket.on('error', () => {})));
  await once(server.listen(port, host), 'listening');
  const close = () => {
    server.close();
    for (const socket of sockets) socket.destroy();
  };
  t.after(close);
  const bound = server.address().port;
  return { port: bound, address: `${host.includes(':') ? `[${host}]` : host}:${bound}`, close };
}

/** An address that refuses connections. */
export async function deadAddress(t) {
  const server = await listen(t, net.createServer());
  server.close();
  return server.address;
}

/** A folder that lasts as long as the test. Calling it writes a file there, and gives the path. */
export function scratchFiles(t) {
  const folder = mkdtempSync(join(tmpdir(), 'mesos-ts-test-'));
  t.after(() => rmSync(folder, { recursive: true, force: true }));
  const write = (name, content) => {
    writeFileSync(join(folder, name), content);
    return join(folder, name);
  };
  return Object.assign(write, { folder });
}

export const basic = (login) => `Basic ${Buffer.from(login).toString('base64')}`;

export const taskStatus = (id, state = 'TASK_RUNNING', more = {}) => ({
  task_id: { value: id },
  agent_id: { value: 'agent' },
  state,
  uuid: Buffer.from(`uuid of ${id}`),
  ...more,
});

export const update = (...status) => ({ type: 'UPDATE', update: { status: taskStatus(...status) } });

class Stream {
  open = true;

  constructor(id, response, encoding, type) {
    Object.assign(this, { id, response, encoding, type });
    response.on('close', () => (this.open = false));
    response.writeHead(200, { 'content-type': encoding.mediaType, 'mesos-stream-id': id }).flushHeaders();
  }

  send(...events) {
    this.response.write(Buffer.concat(events.map((event) => frameRecord(this.encoding.encode(this.type, event)))));
  }

  cut() {
    this.response.destroy();
  }
}

/**
 * `requests` has `{ path, headers, call }` for each request, and `streams` each subscription.
 * `intercept(request, response)` answers in the master's place by returning something truthy.
 * `greet(stream, call)` replaces the first event of a subscription.
 */
export async function fakeMaster(t, { tls, heartbeatSeconds = 15, host, port, ...hooks } = {}) {
  const master = { requests: [], streams: [], ...hooks };
  master.calls = (type) => master.requests.flatMap(({ call }) => (call?.type === type ? [call] : []));
  master.openStreams = () => master.streams.filter((stream) => stream.open);

  async function serve(incoming, response) {
    const { url: path, headers } = incoming;
    const api = path.endsWith('/scheduler') ? 'scheduler' : 'master';
    const encoding = headers['content-type'] === 'application/json' ? ENCODINGS.json : ENCODINGS.protobuf;
    const body = await buffer(incoming);
    const call = body.length > 0 ? encoding.decode(codecs[`${api}_Call`], body) : undefined;
    master.requests.push({ path, headers, call });
    if (master.intercept?.({ path, headers, call }, response)) return;

    if (call?.type === 'SUBSCRIBE') {
      const stream = new Stream(`stream-${master.streams.length}`, response, encoding, codecs[`${api}_Event`]);
      master.streams.push(stream);
      const subscribed = { heartbeat_interval_seconds: heartbeatSeconds };
      if (api === 'scheduler') subscribed.framework_id = call.framework_id ?? { value: 'framework' };
      if (master.greet) master.greet(stream, call);
      else stream.send({ type: 'SUBSCRIBED', subscribed });
    } else if (call?.type === 'GET_VERSION') {
      const reply = { type: 'GET_VERSION', get_version: { version_info: { version: String(master.port) } } };
      response
        .writeHead(200, { 'content-type': encoding.mediaType })
        .end(encoding.encode(codecs.master_Response, reply));
    } else response.writeHead(202).end();
  }

  const handler = (request, response) => serve(request, response).catch(() => response.destroy());
  const server = tls ? https.createServer(tls, handler) : http.createServer(handler);
  return Object.assign(master, await listen(t, server, { host, port }));
}

const EVENTS = `registered reregistered disconnected offers offerRescinded inverseOffers inverseOfferRescinded
  statusUpdate operationUpdate frameworkMessage agentLost executorLost error`.split(/\s+/);

/** A driver that ends with the test. `seen` has the first argument of each event, by the event's name. */
export function watchedDriver(t, connection, options = {}) {
  const driver = new SchedulerDriver(connection, { framework: { name: 'test' }, ...options });
  const seen = Object.fromEntries(EVENTS.map((name) => [name, []]));
  for (const name of EVENTS) driver.on(name, (first) => void seen[name].push(first));
  t.after(() => driver.abort());
  return { driver, seen };
}
