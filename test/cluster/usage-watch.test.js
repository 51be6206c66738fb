import assert from 'node:assert/strict';
import { createServer } from 'node:http';
import { test } from 'node:test';
import { MasterConnection } from '../../src/client/connection.js';
import { unknownAgent } from '../../src/cluster/records.js';
import { UsageWatch, useBetween } from '../../src/cluster/usage-watch.js';
import { Changes } from '../../src/util/changes.js';
import { listen } from '../support/fake-master.js';
import { readRecording } from '../support/recordings.js';

const readings = (agent) =>
  readRecording('clusterd/holdings').flatMap(({ who, kind, message }) =>
    who === agent && kind === 'reply' ? message : [],
  );

const statisticsOf = (name) =>
  readings('a1').map(
    ({ get_containers: { containers } }) =>
      containers.find(({ executor_id: id }) => id.value.startsWith(name)).resource_statistics,
  );

test("a real agent's two readings give the cpu, the throttling and the memory", () => {
  const burn = useBetween(...statisticsOf('burn'));
  assert.ok(burn.cpus > 0.2 && burn.cpus < 0.45, `${burn.cpus} cpus under a limit of 0.4`);
  assert.ok(burn.throttledPeriods > 0 && burn.throttledPeriods <= burn.periods);
  const hog = useBetween(...statisticsOf('hog'));
  assert.ok(hog.cpus < 0.05 && hog.memBytes > 150e6 && hog.memLimitBytes === 332 * 2 ** 20);
});

test('what was not reported, or has no earlier reading of the same container, is null and not 0', () => {
  const [first, second] = statisticsOf('burn');
  const earlierRun = { ...first, cpus_user_time_secs: 1e6 };
  for (const before of [undefined, second, earlierRun]) assert.equal(useBetween(before, second).cpus, null);
  assert.deepEqual(new Set(Object.values(useBetween({ timestamp: 1 }, { timestamp: 2 }))), new Set([null]));
});

test('sixteen agents are asked at a time however many clients look, and one that fails is asked once', async (t) => {
  const seen = { open: 0, most: 0, failing: 0 };
  const server = createServer((request, response) => {
    if (request.url.startsWith('/S7/')) return (seen.failing++, response.writeHead(403).end());
    seen.most = Math.max(seen.most, ++seen.open);
    setTimeout(() => {
      seen.open--;
      response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(readings('a2')[0]));
    }, 10);
  });
  await listen(t, server);
  const { port } = server.address();
  const agentUrl = `http://127.0.0.1:${port}/{id}`;
  const connection = new MasterConnection({ master: `127.0.0.1:${port}`, contentType: 'json', agentUrl });
  t.after(() => connection.close());
  const agents = Array.from({ length: 50 }, (_, n) => ({ ...unknownAgent(`S${n}`), pid: 'slave(1)@127.0.0.1:1' }));
  agents[8].state = 'unreachable';

  const watch = new UsageWatch(new Changes());
  const [measured] = await Promise.all([1, 2].map(() => watch.measure(connection, agents, false)));
  assert.ok(seen.most > 1 && seen.most <= 16, `${seen.most} at once`);
  assert.equal(seen.failing, 2);
  assert.match(measured.get('S7').problem, /HTTP 403/);
  assert.equal(measured.get('S8').problem, 'It is unreachable.');
  assert.equal([...measured.values()].filter((answer) => answer.size === 1).length, 48);
});
