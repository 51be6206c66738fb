// Each mistake gets one clear line and its exit code, and costs nothing.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { test } from 'node:test';
import { localOnly, useCli } from '../support/cli.js';

const cli = useCli();

async function refusedInOneLine(...args) {
  assert.equal((await cli.fails(...args)).split('\n').length, 2, 'one line');
}

test('a task that does not fit is refused, and the offer is not spent', async () => {
  const [offer] = await cli.json('offers');
  await refusedInOneLine(2, /9999 cpus/, `accept ${offer.id} --cpus 9999 -- true`);
  await refusedInOneLine(2, /';'/, `accept ${offer.id} --resources cpus:1,mem:128 -- true`);
  await refusedInOneLine(2, /fpga/, `accept ${offer.id} --resources fpga:1 -- true`);
  assert.deepEqual(await cli.json('tasks --all'), []);
  await cli.ok(`accept ${offer.id} -- true`);
});

test('a stale offer is named as such', async () => {
  const [offer] = await cli.json('offers');
  await cli.ok(`decline ${offer.id}`);
  await refusedInOneLine(3, /offer/i, `accept ${offer.id} -- true`);
  await refusedInOneLine(3, /offer/i, `decline ${offer.id}`);
});

test('a name is whole or unique, or nothing is done', async () => {
  const launch = (name) => cli.ok(`run --detach --name ${name} -- sleep 600`);
  const [ten, ...twins] = await Promise.all(['web-10', 'twin', 'twin'].map(launch));
  await refusedInOneLine(3, /'web-1'/, 'kill web-1');
  const complaint = await cli.fails(3, /twin/, 'kill twin');
  for (const id of twins) assert.ok(complaint.includes(id), complaint);
  await refusedInOneLine(3, /nothing-like-it/, 'kill web-10 nothing-like-it');
  assert.deepEqual((await cli.ok('tasks -q')).split('\n').sort(), [ten, ...twins].sort());
  await cli.ok('kill --all --yes');
});

test('whatever is not there exits 3', async () => {
  const lines = ['inspect', 'wait', 'logs', 'cancel', 'shutdown', 'reconcile', 'preemptions accept', 'agent drain -y'];
  for (const line of lines) await refusedInOneLine(3, /'ghost'/, `${line} ghost`);
  for (const line of ['message ghost hi', 'broadcast ghost hi', 'scale ghost 2', 'accept ghost -- true']) {
    await refusedInOneLine(3, /'ghost'/, line);
  }
});

test('an address that is no Mesos master exits 4', async (t) => {
  const website = createServer((_, response) => response.end('<html>Welcome</html>')).listen(0, '127.0.0.1');
  await once(website, 'listening');
  const address = `127.0.0.1:${website.address().port}`;
  t.after(() => cli.run(`stop -m ${address}`));
  try {
    for (const command of ['offers', 'agents']) await refusedInOneLine(4, /Mesos/, `${command} -m ${address}`);
  } finally {
    website.close().closeAllConnections();
  }
  await cli.ok(`stop -m ${address}`);
  for (const command of ['status', 'tasks -A', 'start', 'run -- true']) {
    await refusedInOneLine(4, new RegExp(address), `-m ${address} ${command}`);
  }
});

test('wrong credentials exit 4, and are not shown', localOnly, async (t) => {
  const { url } = await cli.json('local status');
  const stranger = cli.as('stranger').with({ MESOS_MASTER: url });
  t.after(() => stranger.run('stop'));
  cli.file('credential', 'nobody hunter2');
  assert.doesNotMatch(await stranger.fails(4, /credential/i, 'offers --credential credential'), /hunter2/);
});

test('call names a misspelt field or enum value', async () => {
  await refusedInOneLine(2, /GET_AGNETS.*GET_AGENTS/, 'call operator GET_AGNETS');
  await refusedInOneLine(2, /timeuot.*timeout/, 'call operator', [
    '{"type":"GET_METRICS","get_metrics":{"timeuot":{}}}',
  ]);
  await refusedInOneLine(2, /JSON/, 'call operator --yes', ['{"type":']);
});

test("a job file's error names the file, the line and the field, and submits nothing", async () => {
  cli.file('typo.yaml', '- id: good\n  cmd: "true"\n- id: bad\n  cmd: "true"\n  instnaces: 2\n');
  await refusedInOneLine(2, /typo\.yaml.*\b5\b.*instnaces.*instances/, 'submit typo.yaml');
  cli.file('template.json', '{\n  "id": "t",\n  "cmd": "true",\n  "cpus": {{ cpus }}\n}');
  await refusedInOneLine(2, /template\.json.*\b4\b/, 'submit template.json');
  await refusedInOneLine(2, /100,000/, 'submit', [cli.file('many.json', { id: 'm', cmd: 'true', instances: 100_001 })]);
  await refusedInOneLine(2, /4 MiB/, 'submit', [cli.file('huge.json', ' '.repeat(5 * 2 ** 20))]);
  await refusedInOneLine(2, /no such file/, 'submit absent.json');
  assert.deepEqual(await cli.json('jobs'), []);
});
