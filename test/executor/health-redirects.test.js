import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { test } from 'node:test';
import { watchHealth } from '../../src/system/health-check.js';

test('an HTTP check is judged by where its redirects end', async (t) => {
  const answers = { '/up': [200], '/down': [500], '/nowhere': [302], '/loop': [302, { location: '/loop' }] };
  const server = createServer(({ url }, response) =>
    response.writeHead(...(answers[url] ?? [307, { location: url.replace('/to', '') }])).end(),
  );
  t.after(() => server.close());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const verdicts = {};
  for (const path of ['/to/to/up', '/to/down', '/nowhere', '/loop']) {
    const done = new AbortController();
    await watchHealth(
      { http: { port: server.address().port, path }, delay_seconds: 0, grace_period_seconds: 0 },
      { env: {}, signal: done.signal, onHealth: (healthy) => done.abort((verdicts[path] = healthy)) },
    );
  }
  assert.deepEqual(verdicts, { '/to/to/up': true, '/to/down': false, '/nowhere': true, '/loop': false });
});
