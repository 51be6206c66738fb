// What a real master and a real agent answered about their logs, and an agent that lies about names.
import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { fakeCluster } from '../support/fake-agent.js';
import { readRecording } from '../support/recordings.js';

const RECORDING = readRecording('clusterd/server-logs');

function replyIn(note, who) {
  const from = RECORDING.findIndex(({ message }) => message === note);
  return RECORDING.slice(from).find((line) => line.kind === 'reply' && line.who === who);
}

const readOf = (file, { offset, length }) => ({
  message: { type: 'READ_FILE', read_file: { size: file.length, data: file.subarray(offset, offset + length) } },
});

for (const [note, code, advice] of [
  ['no log_dir', 3, /serves no log.*--log_dir/],
  ['closed by an ACL', 4, /access_mesos_logs/],
]) {
  test(`a log that is missing or closed says why: ${note}`, async (t) => {
    const ofMaster = { READ_FILE: replyIn(note, 'master') };
    const { cli } = await fakeCluster(t, { ofMaster, answer: () => replyIn(note, 'agent') });
    await cli.fails(code, advice, '--read-only master logs -f');
    await cli.fails(code, advice, '--read-only agent logs a1');
  });
}

test('the lines that reading a log adds to it are neither shown nor counted', async (t) => {
  const reads = ['master', 'agent'].map((who) =>
    Buffer.from(replyIn('a read finds itself in the log', who).message.read_file.data, 'base64'),
  );
  let log = Buffer.concat([Buffer.from('one\ntwo\n'), ...reads, Buffer.from('three\n')]);
  const answer = ({ read_file }) => readOf((log = Buffer.concat([log, ...reads])), read_file);
  const { cli } = await fakeCluster(t, { answer });
  assert.equal(await cli.ok('--read-only agent logs a1 -n 2'), 'two\nthree');
});

test('master info tells what a real master does', async (t) => {
  const { message } = replyIn('the leader', 'master');
  const { cli, master } = await fakeCluster(t, { ofMaster: { GET_MASTER: { message } } });
  const { uptime_seconds, ...info } = await cli.json('--read-only master info');
  assert.equal(typeof uptime_seconds, 'number');
  assert.deepEqual(info, {
    leader: `http://${master.address}`,
    id: message.get_master.master_info.id,
    hostname: '127.0.0.1',
    version: '1.11.0',
    started_at: '2026-12-26T12:31:54.016Z',
    elected_at: '2026-12-26T12:31:54.022Z',
  });

  const { intercept } = master;
  master.intercept = (request, response) => {
    if (request.call?.type === 'GET_MASTER') return response.writeHead(403).end();
    if (request.path !== '/state') return intercept(request, response);
    return response.writeHead(200, { 'content-type': 'application/json' }).end('{"version":"1.9.0","start_time":1}');
  };
  assert.match(await cli.ok('--read-only master info'), /^Version\t1\.9\.0\nUptime\t\d+d/m);
});

test('a name from an agent leads nowhere but into the target folder', async (t) => {
  const names = ['..', '../../up', '/etc/rooted', '..\\back', 'fine'];
  const answers = {
    GET_FLAGS: () => ({ message: { type: 'GET_FLAGS', get_flags: { flags: [{ name: 'work_dir', value: '/work' }] } } }),
    LIST_FILES: () => ({
      message: { type: 'LIST_FILES', list_files: { file_infos: names.map((path) => ({ path, size: 2 })) } },
    }),
    READ_FILE: ({ read_file }) => readOf(Buffer.from('hi'), read_file),
  };
  const { cli } = await fakeCluster(t, { answer: (call) => answers[call.type](call) });
  const { stderr } = await cli.succeeds('--read-only download web * .* -o a/b/c');
  assert.match(stderr, /Skipped '\.\.'/);
  assert.deepEqual(readdirSync(join(cli.home, 'a'), { recursive: true }).sort(), [
    'b',
    'b/c',
    'b/c/fine',
    'b/c/rooted',
    'b/c/up',
  ]);
});
