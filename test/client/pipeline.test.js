import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { test } from 'node:test';
import { Dialer } from '../../src/client/http/dialer.js';
import { Pipeline } from '../../src/client/http/pipeline.js';

const HEADERS = { 'content-type': 'text/plain' };

test('the calls of one turn leave in one write, on a new connection and on one that has been idle', async (t) => {
  let received = 0;
  const server = createServer((request, response) => {
    received++;
    request.resume().on('end', () => response.writeHead(202, { 'content-length': 0 }).end());
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const dialer = new Dialer({});
  t.after(() => {
    dialer.close();
    server.close();
  });
  let writes;
  const pipeline = new Pipeline(new URL(`http://127.0.0.1:${server.address().port}/calls`), {
    route: (url) => dialer.route(url),
    dial: (url, done) =>
      dialer.dial(url, (error, socket) => {
        writes = t.mock.method(socket, '_writev').mock;
        done(error, socket);
      }),
  });
  const post = () => new Promise((settle) => pipeline.post(HEADERS, Buffer.from('call'), settle));

  for (const round of [1, 2, 3]) {
    assert.deepEqual(new Set(await Promise.all(Array.from({ length: 50 }, post))), new Set([undefined]));
    assert.deepEqual([received, writes.callCount()], [round * 50, round]);
  }
});
